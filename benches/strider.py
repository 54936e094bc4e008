"""Who is right about `strider`? Its exported gait under a third law of contact.

MuJoCo gives only the smooth dynamics. The ground is explicit springs with Coulomb friction, at a
step fine enough for them, and shares no code with either engine's contacts.

    sphyl export strider -o strider.xml && python3 benches/strider.py strider.xml
"""

import sys
from pathlib import Path

import mujoco
import numpy as np

FRICTION = 0.4


def distance(path: Path, stiffness: float, damping: float, rate: int) -> float:
    """How far it goes on springs of this stiffness, with `rate` steps a second."""
    commands = np.loadtxt(path.with_suffix(".controls.csv"), delimiter=",", skiprows=1)
    model = mujoco.MjModel.from_xml_path(str(path))
    model.opt.timestep = 1 / rate
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    mujoco.mj_forward(model, data)
    start = data.subtree_com[1].copy()
    # Each body is one capsule, and touches under its two ends.
    ends = model.geom_size[1:, 1, None, None] * np.array([[-1.0], [1.0]])
    stretch = np.zeros((model.nbody - 1, 2, 3))
    for row in np.repeat(commands, rate // 60, axis=0):
        data.ctrl = row[1:]
        mujoco.mj_step1(model, data)
        points = data.geom_xpos[1:, None] + ends * data.geom_xmat[1:, None, 2::3]
        points[..., 2] -= model.geom_size[1:, 0, None]
        motion = data.cvel[1:, None]
        velocity = motion[..., 3:] + np.cross(motion[..., :3], points - data.subtree_com[1])
        depth = -points[..., 2]
        normal = np.maximum(0, stiffness * depth - damping * velocity[..., 2]) * (depth > 0)
        velocity[..., 2] = 0
        stretch += velocity / rate
        force = -stiffness * stretch - 0.2 * damping * velocity
        held = np.minimum(1, FRICTION * normal / (np.linalg.norm(force, axis=-1) + 1e-12))
        force *= held[..., None]
        stretch = np.where((held < 1)[..., None], -force / stiffness, stretch)
        force[..., 2] = normal
        data.xfrc_applied[1:, :3] = force.sum(1)
        data.xfrc_applied[1:, 3:] = np.cross(points - data.xipos[1:, None], force).sum(1)
        mujoco.mj_step2(model, data)
    return float(np.linalg.norm((data.subtree_com[1] - start)[:2]))


if __name__ == "__main__":
    for springs in (2.5e5, 2.5e3, 9600), (2.5e6, 5e3, 19200):
        print(f"{springs[0]:.1e} N/m: {distance(Path(sys.argv[1]), *springs):.1f} m", flush=True)
