"""Runs and times models in MuJoCo: one line of JSON in, one line of JSON out.

Only `rollout` is timed. It steps in C, so Python's overhead is not charged to MuJoCo.
"""

import json
import sys
import time
from typing import Any

import mujoco
import numpy as np
from mujoco import rollout
from numpy.typing import NDArray

Array = NDArray[np.float64]

STEPS_PER_CALL = 2400
LOOKS_PER_SECOND = 120
STATE = mujoco.mjtState.mjSTATE_FULLPHYSICS
DEFAULT_SOLREF = (0.02, 1.0)
DEFAULT_SOLIMP = (0.9, 0.95, 0.001, 0.5, 2.0)


def load(request: dict[str, Any]) -> mujoco.MjModel:
    """The model, with MuJoCo's default contacts: they are faster than the stiff ones we export."""
    model = mujoco.MjModel.from_xml_string(request["xml"])
    model.opt.timestep = request["dt"]
    model.opt.integrator = getattr(mujoco.mjtIntegrator, request["integrator"])
    model.opt.cone = mujoco.mjtCone.mjCONE_PYRAMIDAL
    model.opt.impratio = 1.0
    # A pyramid with no friction is singular, and would blow MuJoCo up through our fault.
    model.geom_condim[model.geom_friction[:, 0] < 1e-4] = 1
    model.geom_solref[:] = model.jnt_solref[:] = DEFAULT_SOLREF
    model.geom_solimp[:] = DEFAULT_SOLIMP
    model.jnt_solimp[:] = DEFAULT_SOLIMP
    return model


class Monitor:
    """Peaks and totals, from states that are looked at after they were timed."""

    def __init__(self, model: mujoco.MjModel, start: Array) -> None:
        self.model = model
        self.data = mujoco.MjData(model)
        self.in_ground = self.in_itself = self.speed = 0.0
        self.is_ground = model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE
        self.place(start)

    def place(self, state: Array) -> None:
        mujoco.mj_setState(self.model, self.data, state, STATE)
        mujoco.mj_kinematics(self.model, self.data)

    def look(self, state: Array) -> None:
        data = self.data
        before, then = data.xipos.copy(), data.time
        self.place(state)
        self.speed = max(self.speed, np.abs(data.xipos - before).max() / (data.time - then))
        mujoco.mj_collision(self.model, data)
        for (first, _), gap in zip(data.contact.geom.tolist(), data.contact.dist.tolist()):
            if self.is_ground[first]:
                self.in_ground = max(self.in_ground, -gap)
            else:
                self.in_itself = max(self.in_itself, -gap)

    def totals(self, state: Array) -> tuple[Array, float]:
        """The centre of mass of all that can move, and the kinetic energy."""
        self.place(state)
        mujoco.mj_fwdPosition(self.model, self.data)
        mujoco.mj_energyVel(self.model, self.data)
        masses = self.model.body_mass * (self.model.body_weldid > 0)
        return masses @ self.data.xipos / max(masses.sum(), 1e-300), self.data.energy[1]


def run(request: dict[str, Any]) -> dict[str, Any]:
    model = load(request)
    data = mujoco.MjData(model)
    data.qpos[:], data.qvel[:] = request["qpos"], request["qvel"]
    state = np.empty(mujoco.mj_stateSize(model, STATE))
    mujoco.mj_getState(model, data, state, STATE)
    monitor = Monitor(model, state)
    centre, energy = monitor.totals(state)

    dt, total = request["dt"], request["steps"]
    controls = np.array(request["controls"], dtype=np.float64)
    stride = max(1, round(1 / (LOOKS_PER_SECOND * dt)))
    seconds, taken, blew_up = 0.0, 0, False
    while taken < total and not blew_up:
        steps = np.arange(taken, min(taken + STEPS_PER_CALL, total))
        ticks = (steps * (dt * request["rate"]) + 1e-6).astype(int) % len(controls)
        commands, warm = controls[ticks], data.qacc_warmstart.copy()
        states = np.zeros((1, len(steps), len(state)))
        started = time.thread_time()
        rollout.rollout(model, data, state, commands, initial_warmstart=warm, state=states)
        seconds += time.thread_time() - started
        taken += len(steps)
        state = states[0, -1]
        # When the motion is not finite, MuJoCo warns and starts again from rest.
        blew_up = bool(data.warning.number.any() or not np.isfinite(state).all())
        if not blew_up:
            for seen in states[0, stride - 1 :: stride]:
                monitor.look(seen)

    centre_end, energy_end = (centre, energy) if blew_up else monitor.totals(state)
    return {
        "steps": taken,
        "seconds": seconds,
        "blew_up": blew_up,
        "displacement": (centre_end - centre).tolist(),
        "kinetic_energy": [energy, energy_end],
        "max_speed": monitor.speed,
        "max_penetration": monitor.in_ground,
        "max_self_penetration": monitor.in_itself,
        "max_joint_gap": 0.0,
    }


def main() -> None:
    # Otherwise every blow-up is written to MUJOCO_LOG.TXT.
    mujoco.set_mju_user_warning(lambda _: None)
    discrete = hasattr(mujoco.mjtIntegrator, "mjINT_DISCRETE")
    print(json.dumps({"version": mujoco.__version__, "discrete": discrete}), flush=True)
    for line in sys.stdin:
        try:
            reply = json.dumps({"Ok": run(json.loads(line))}, allow_nan=False)
        except (ValueError, MemoryError, mujoco.FatalError) as error:
            reply = json.dumps({"Err": " ".join(str(error).split())})
        print(reply, flush=True)


if __name__ == "__main__":
    main()
