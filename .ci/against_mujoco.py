"""Checks the sphyl binary against MuJoCo.

against_mujoco.py SPHYL reference FOLDER   stored accelerations, and robots that move sensibly
against_mujoco.py SPHYL models MODEL...    accelerations and one second of motion, computed afresh
against_mujoco.py SPHYL export             evolved creatures, replayed by the lines in docs/mjcf.md
"""

import json
import re
import runpy
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

REPOSITORY = Path(__file__).resolve().parent.parent
SPHYL = Path(sys.argv[1]).resolve()
Json = dict[str, Any]
failures: list[str] = []


def sphyl(*arguments: object) -> str:
    command = [str(word) for word in (SPHYL, *arguments)]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"sphyl {arguments} failed:\n{done.stderr}")
    return done.stdout


def sphyl_json(*arguments: object) -> list[Json]:
    return [json.loads(line) for line in sphyl(*arguments, "--json").splitlines()]


def expect_under(what: str, value: float, limit: float) -> None:
    passed = value < limit
    print(f"{'ok  ' if passed else 'FAIL'} {what}: {value:.3g} (limit {limit:.3g})")
    if not passed:
        failures.append(what)


def check_accelerations(model: Path, states: Path) -> None:
    """Against each state's largest acceleration, which sets MuJoCo's own rounding error."""
    ours = np.array([line["qacc"] for line in sphyl_json("dynamics", model, "--states", states)])
    theirs = np.array([state["qacc"] for state in json.loads(states.read_text())["states"]])
    assert ours.shape == theirs.shape, model
    error = np.abs(ours - theirs).max(axis=1) / np.abs(theirs).max(axis=1)
    expect_under(f"{model.stem}, relative error of qacc", error.max(), 1e-8)


def set_sine(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    time = np.floor(data.time * 30 + 1e-6) / 30
    low, high = model.actuator_ctrlrange.T
    wave = np.sin(2 * np.pi * time + 2.4 * np.arange(model.nu))
    data.ctrl = (low + high) / 2 + (high - low) / 2 * wave


def centre_of_mass(model: mujoco.MjModel, data: mujoco.MjData) -> np.ndarray:
    """Of all that can move."""
    mujoco.mj_kinematics(model, data)
    return np.asarray(np.average(data.xipos, 0, model.body_mass * (model.body_weldid > 0)))


def check_robot(path: Path) -> None:
    """Limp, it loses energy and sinks as far as in MuJoCo. Driven, it stays in one piece."""
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    start = centre_of_mass(model, data)
    mujoco.mj_step(model, data, round(10 / model.opt.timestep))
    (limp,) = sphyl_json("sim", path)
    (driven,) = sphyl_json("sim", path, "--drive", "sine")
    assert limp["status"] == driven["status"] == "ok", path
    name = path.stem
    expect_under(f"{name}, error of com_start", np.abs(limp["com_start"] - start).max(), 1e-6)
    expect_under(f"{name} limp, energy gained", limp["energy_end"] - limp["energy_start"], 1e-3)
    # MuJoCo's soft friction lets the ant's feet creep outward, and it sinks by 0.09 m.
    height = abs(limp["com_end"][2] - centre_of_mass(model, data)[2])
    expect_under(f"{name} limp, final height against MuJoCo's", height, 0.15)
    gained = driven["energy_end"] - driven["energy_start"]
    expect_under(f"{name} driven, energy beyond motor work", gained - driven["motor_work"], 1)
    expect_under(f"{name} driven, depth in the ground", driven["max_penetration"], 0.05)
    qpos = np.array(driven["qpos"])[model.jnt_qposadr]
    beyond = np.maximum(model.jnt_range[:, 0] - qpos, qpos - model.jnt_range[:, 1])
    expect_under(f"{name} driven, beyond a joint stop", (beyond * model.jnt_limited).max(), 0.05)


def check_reference(folder: Path) -> None:
    answers = sorted(folder.glob("reference/*.json"))
    robots = sorted(folder.glob("models/*.xml"))
    assert answers and robots, f"nothing to check in {folder}"
    for states in answers:
        (model,) = [
            *folder.glob(f"models/{states.stem}.xml"),
            *folder.glob(f"corpus/*/{states.stem}.xml"),
        ]
        check_accelerations(model, states)
    for robot in robots:
        check_robot(robot)


def random_states(path: Path) -> list[Json]:
    """With only gravity and armature acting, as in `sphyl dynamics`."""
    model = mujoco.MjModel.from_xml_path(str(path))
    for name in ("CONSTRAINT", "ACTUATION", "SPRING", "DAMPER"):
        model.opt.disableflags |= int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{name}"))
    rng = np.random.default_rng(1)
    states = []
    for _ in range(8):
        data = mujoco.MjData(model)
        mujoco.mj_integratePos(model, data.qpos, rng.uniform(-1, 1, model.nv), 1)
        data.qvel, data.qfrc_applied = rng.uniform(-3, 3, (2, model.nv))
        mujoco.mj_forward(model, data)
        fields = {
            "qpos": data.qpos,
            "qvel": data.qvel,
            "qfrc": data.qfrc_applied,
            "qacc": data.qacc,
        }
        states.append({name: values.tolist() for name, values in fields.items()})
    return states


def check_model(path: Path) -> None:
    """Motion tests what accelerations leave out: springs, dampers, actuators and contacts."""
    Path("states.json").write_text(json.dumps({"states": random_states(path)}))
    check_accelerations(path, Path("states.json"))

    model = mujoco.MjModel.from_xml_path(str(path))
    model.opt.timestep = 1 / 30000
    data = mujoco.MjData(model)
    keyframe = ["--keyframe", 0] if model.nkey else []
    if keyframe:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    for _ in range(30):
        set_sine(model, data)
        mujoco.mj_step(model, data, 1000)
    flags = ["--dt", "1/30000", "--duration", 1, "--drive", "sine", "--precision", "f64"]
    (ours,) = sphyl_json("sim", path, *flags, *keyframe)
    gap = np.zeros(model.nv)
    mujoco.mj_differentiatePos(model, gap, 1, data.qpos, np.array(ours["qpos"]))
    expect_under(f"{path.stem}, error of qpos after 1 s", np.abs(gap).max(), 0.02)


def check_export() -> None:
    (replay,) = re.findall(
        r"```python\n(.*?)```", (REPOSITORY / "docs/mjcf.md").read_text(), re.DOTALL
    )
    Path("replay.py").write_text(replay)
    for task in ("walk", "swim"):
        sphyl(
            "evolve",
            "--task",
            task,
            "--population",
            48,
            "--generations",
            5,
            "--seed",
            1,
            "--out",
            task,
        )
        sphyl("export", task, "-o", "creature.xml")
        names = runpy.run_path("replay.py")
        model, data = names["model"], names["data"]
        (ours,) = sphyl_json("eval", task)
        expect_under(f"{task}, MuJoCo's warnings", data.warning.number.sum(), 1)
        expect_under(f"{task}, error of the time replayed", abs(data.time - ours["duration"]), 1e-6)
        expect_under(
            f"{task}, error of the count of parts", abs(model.nbody - 1 - ours["parts"]), 1
        )
        Path("states.json").write_text(json.dumps({"states": random_states(Path("creature.xml"))}))
        check_accelerations(Path("creature.xml"), Path("states.json"))


def check_terrain() -> None:
    """A creature that settled on our bumps must lie just on MuJoCo's height field."""
    model, data = exported("scuttler", {"roughness": 0.05, "slope": 10})
    for name, sink, touches in (("5 mm higher", -0.005, False), ("5 mm lower", 0.01, True)):
        data.qpos[2] -= sink
        mujoco.mj_forward(model, data)
        parts = {max(pair) for pair in data.contact.geom if min(pair) == model.geom("ground").id}
        wrong = 3 - len(parts) if touches else len(parts)
        expect_under(f"rough ground, parts wrongly on or off it when {name}", wrong, 1)


def exported(name: str, world: Json) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """A creature of the zoo in another world, as it lies when its trial starts."""
    creature = json.loads(sphyl("zoo", name))
    creature["settings"]["world"] = world
    Path("moved.json").write_text(json.dumps(creature))
    sphyl("export", "moved.json", "-o", "moved.xml")
    model = mujoco.MjModel.from_xml_path("moved.xml")
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    return model, data


def check_blocks() -> None:
    """A creature that settled on our steps or rubble must lie just on MuJoCo's boxes."""
    for terrain in ("steps", "rubble"):
        world = {"terrain": terrain, "roughness": 0.05, "bump_length": 0.3, "slope": 10}
        model, data = exported("scuttler", world)
        mujoco.mj_forward(model, data)
        first = data.contact.geom.min(axis=1)
        on_blocks = (first > model.geom("ground").id) & (model.geom_bodyid[first] == 0)
        expect_under(f"{terrain}, contacts with blocks short of two", 2 - on_blocks.sum(), 1)
        expect_under(f"{terrain}, deepest overlap", -data.contact.dist.min(), 0.003)


def check_motors() -> None:
    """With motors that lose force with speed, a walker's commands must take it as far in MuJoCo."""
    model, data = exported("scuttler", {"no_load_speed": 8})
    mujoco.mj_forward(model, data)
    start = data.subtree_com[1, :2].copy()
    for row in np.loadtxt("moved.controls.csv", delimiter=",", skiprows=1):
        data.ctrl = row[1:]
        mujoco.mj_step(model, data, nstep=round(1 / 60 / model.opt.timestep))
    (ours,) = sphyl_json("eval", "scuttler", "--set", "world.no_load_speed=8")
    ratio = np.linalg.norm(data.subtree_com[1, :2] - start) / ours["distance"]
    expect_under("slowed motors, relative error of the distance", abs(ratio - 1), 0.2)


def check_pressure() -> None:
    """MuJoCo's drag on a box must be the pressure that our tests hold quadratic drag to."""
    size = np.array([0.4, 0.3, 0.02])
    geom = f'<geom type="box" size="{" ".join(map(str, size / 2))}"/>'
    world = f"<worldbody><body><freejoint/>{geom}</body></worldbody>"
    model = mujoco.MjModel.from_xml_string(f'<mujoco><option density="1000"/>{world}</mujoco>')
    data = mujoco.MjData(model)
    one, other = np.roll(size, 1), np.roll(size, 2)
    data.qvel = [1, -2, 3, -4, 5, 6]
    mujoco.mj_forward(model, data)
    areas = np.concatenate([one * other, size * (one**4 + other**4) / 32])
    error = np.abs(data.qfrc_passive / (-500 * areas * data.qvel * np.abs(data.qvel)) - 1).max()
    expect_under("a box in water, relative error of the pressure", error, 1e-6)


def main() -> None:
    paths = [Path(name).resolve() for name in sys.argv[3:]]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        match sys.argv[2], paths:
            case "reference", [folder]:
                check_reference(folder)
            case "models", [_, *_]:
                for path in paths:
                    check_model(path)
            case "export", []:
                check_export()
                check_terrain()
                check_blocks()
                check_motors()
                check_pressure()
            case _:
                sys.exit(__doc__)
    if failures:
        sys.exit("failed: " + "; ".join(failures))


if __name__ == "__main__":
    main()
