"""Checks `sphyl` on the URDF robots of the PyPI package example-robot-data.

Each must load, or be refused for a known reason. Its mass must be the sum of the file's, and its
accelerations those of MuJoCo's own import. Two quadrupeds must come to rest on the ground.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

REFUSED = {"ur3.urdf": "has no <link>"}
MUST_MATCH = ("solo12.urdf", "go1.urdf", "ur5_robot.urdf")
MUST_REST = ("solo12.urdf", "go1.urdf")
# After these warnings, the masses are not the file's.
MASS_ADDED = ("as dense as water", "is given 1 g")
# As a share of a state's largest acceleration, if that is over 1.
TOLERANCE = 1e-9


def run(sphyl: str, *words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sphyl, *words], capture_output=True, text=True, check=False)


def stated_mass(urdf: Path) -> float:
    masses = ElementTree.parse(urdf).findall("link/inertial/mass")
    return sum(float(mass.attrib["value"]) for mass in masses)


def bare(urdf: Path) -> str:
    """The robot without its shapes, and with a ball's inertia for each that MuJoCo refuses."""
    robot = ElementTree.parse(urdf).getroot()
    for link in robot.findall("link"):
        for shape in link.findall("visual") + link.findall("collision"):
            link.remove(shape)
    for section in robot.findall("mujoco") + robot.findall("gazebo"):
        robot.remove(section)
    for inertia in robot.findall("link/inertial/inertia"):
        names = [["i" + min(a, b) + max(a, b) for a in "xyz"] for b in "xyz"]
        tensor = [[float(inertia.attrib[name]) for name in row] for row in names]
        least, middle, most = np.linalg.eigvalsh(tensor)
        if most > 0 and (least < 1e-13 or least + middle < most):
            inertia.attrib = {it: str(most * (it[1] == it[2])) for row in names for it in row}
    return ElementTree.tostring(robot, encoding="unicode")


def acceleration_error(sphyl: str, robot: str) -> float | None:
    """The worst over some random states, or None if MuJoCo refuses the robot or nothing moves."""
    try:
        model = mujoco.MjModel.from_xml_string(robot)
    except ValueError:
        return None
    if model.nv == 0:
        return None
    for name in ("CONSTRAINT", "ACTUATION", "SPRING", "DAMPER"):
        model.opt.disableflags |= int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{name}"))
    data, rng, states = mujoco.MjData(model), np.random.default_rng(1), []
    for _ in range(4):
        mujoco.mj_resetData(model, data)
        mujoco.mj_integratePos(model, data.qpos, rng.uniform(-1, 1, model.nv), 1.0)
        data.qvel[:] = rng.uniform(-3, 3, model.nv)
        mujoco.mj_forward(model, data)
        values = (data.qpos, data.qvel, data.qfrc_applied, data.qacc)
        states.append(dict(zip(("qpos", "qvel", "qfrc", "qacc"), (it.tolist() for it in values))))
    with tempfile.TemporaryDirectory() as folder:
        urdf, path = Path(folder) / "robot.urdf", Path(folder) / "states.json"
        urdf.write_text(robot)
        path.write_text(json.dumps({"states": states}))
        lines = run(sphyl, "dynamics", urdf, "--states", path).stdout.splitlines()
    if len(lines) != len(states):
        return float("inf")
    ours = np.array([json.loads(line)["qacc"] for line in lines])
    theirs = np.array([state["qacc"] for state in states])
    return float((abs(ours - theirs).max(axis=1) / abs(theirs).max(axis=1, initial=1)).max())


def resting_faults(sphyl: str, urdf: Path) -> list[str]:
    """With its motors off, it folds up. It must then lie still, in the ground by under 1 cm."""
    ends = [run(sphyl, "sim", urdf, "--floating", "--json", "--duration", it) for it in "45"]
    before, end = (json.loads(it.stdout) for it in ends)
    if end["status"] != "ok":
        return ["it blows up on the ground"]
    moved = np.linalg.norm(np.subtract(end["com_end"], before["com_end"]))
    claims = {
        f"it moves {moved:.4f} m in its fifth second": moved < 0.002,
        f"it sinks {end['max_penetration']:.4f} m": end["max_penetration"] < 0.01,
        "it does not end on the ground": 0 < end["com_end"][2] <= end["com_start"][2],
    }
    return [fault for fault, holds in claims.items() if not holds]


def check(sphyl: str, urdf: Path) -> tuple[str, list[str]]:
    """A line about one robot, and its faults."""
    done = run(sphyl, "sim", urdf, "--floating", "--json", "--duration", "0.5")
    if done.returncode != 0:
        is_known = done.returncode == 2 and REFUSED.get(urdf.name, "\0") in done.stderr
        return "refused", [] if is_known else [done.stderr.strip()]
    report, faults = json.loads(done.stdout), []
    if report["status"] != "ok":
        faults.append("it blows up")
    mass = stated_mass(urdf)
    if abs(report["mass"] - mass) > 1e-9 * mass and not any(it in done.stderr for it in MASS_ADDED):
        faults.append(f"its mass is {report['mass']} kg, and the file's {mass}")
    line = f"{report['mass']:.3f} kg"

    error = acceleration_error(sphyl, bare(urdf))
    if error is not None:
        line += f", accelerations within {error:.0e} of MuJoCo's"
        if not error < TOLERANCE:
            faults.append("its accelerations are not MuJoCo's")
    elif urdf.name in MUST_MATCH:
        faults.append("it cannot be compared with MuJoCo")
    if urdf.name in MUST_REST:
        faults += resting_faults(sphyl, urdf)
    return line, faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sphyl", help="the program")
    parser.add_argument("folder", type=Path, help="where `pip install --target` put the package")
    arguments = parser.parse_args()
    # MuJoCo would log its warnings to a file in the current folder.
    mujoco.set_mju_user_warning(lambda _: None)
    files = sorted(arguments.folder.glob("cmeel.prefix/share/example-robot-data/**/*.urdf"))
    failures = [f"{name} is missing" for name in MUST_MATCH if all(it.name != name for it in files)]
    for urdf in files:
        line, faults = check(arguments.sphyl, urdf)
        print(f"{urdf.name}: {line}", flush=True)
        failures += [f"{urdf.name}: {fault}" for fault in faults]
    print(f"{len(files)} robots, {len(failures)} failures")
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
