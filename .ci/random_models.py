"""Runs seeded random MJCF models in Sphyl and in MuJoCo, and compares where their joints end.

random_models.py SPHYL [FIRST_SEED [COUNT [FOLDER]]]

Models that differ stay in FOLDER, if one is given. Every MJCF word that docs/mjcf.md claims must
occur in some model.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import mujoco
import numpy as np
from random_mjcf import Drop, Mechanism

RATE, SECONDS = 24000, 0.3
# The error allowed, as a share of how far the model moved. An impact magnifies any difference.
TOLERANCES = {Mechanism: 0.01, Drop: 0.15}
# What it claims, and no model here can show.
ELSEWHERE = {"include", "mocap", "strippath", "assetdir", "maxhullvert", "site1", "site2", "nkey"}


def run(model: mujoco.MjModel, rate: int) -> np.ndarray | None:
    """Where it ends; `None` if MuJoCo cannot follow it, or a driven ball passes half a turn."""
    model.opt.timestep = 1 / rate
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    mujoco.mj_step(model, data, round(SECONDS * rate))
    # Past half a turn, a ball joint's servo pulls the other way in Sphyl; see docs/robots.md.
    on_joints = model.actuator_trntype <= int(mujoco.mjtTrn.mjTRN_JOINTINPARENT)
    driven = model.actuator_trnid[on_joints, 0]
    balls = driven[model.jnt_type[driven] == int(mujoco.mjtJoint.mjJNT_BALL)]
    is_past = (data.qpos[model.jnt_qposadr[balls]] < 0).any()
    return None if is_past or data.warning.number.any() else np.array(data.qpos)


def distance(model: mujoco.MjModel, one: np.ndarray, other: np.ndarray) -> float:
    difference = np.zeros(model.nv)
    mujoco.mj_differentiatePos(model, difference, 1, one, other)
    return float(np.abs(difference).max())


def draw(kind: type[Mechanism | Drop], seed: int, path: Path) -> tuple[mujoco.MjModel, np.ndarray]:
    """Writes a model that MuJoCo takes, and in which MuJoCo's own answer has converged."""
    draft = kind(seed)
    while True:
        draft.start(path.parent, path.stem)
        xml = draft.draw()
        path.write_text(xml)
        try:
            model = mujoco.MjModel.from_xml_path(str(path))
        except ValueError:
            continue
        if model.nv == 0:
            continue
        qvel, ctrl = draft.numbers(model.nv, -0.7, 0.7), draft.numbers(model.nu, -1.2, 1.2)
        qpos = model.qpos0.copy()
        mujoco.mj_integratePos(model, qpos, np.array(qvel), -0.02)
        lists = {"qpos": qpos, "qvel": qvel, "ctrl": ctrl}
        fields = (f'{name}="{" ".join(map(str, numbers))}"' for name, numbers in lists.items())
        key = f"<key {' '.join(fields)}/>"
        path.write_text(xml.replace("</mujoco>", f"<keyframe>{key}</keyframe></mujoco>"))
        model = mujoco.MjModel.from_xml_path(str(path))
        coarse, fine = run(model, RATE // 4), run(model, RATE)
        if coarse is None or fine is None:
            continue
        moved = distance(model, model.qpos0, fine)
        if (
            moved < 2.5
            and distance(model, coarse, fine) < min(0.5 * TOLERANCES[kind], 0.02) * moved
        ):
            return model, fine


def unused_claims(paths: list[Path]) -> set[str]:
    manual = (Path(__file__).resolve().parent.parent / "docs/mjcf.md").read_text()
    table = re.findall(r"^\|.*", manual.split("## What is read")[1].split("**")[0], re.MULTILINE)
    used = {word for path in paths for word in re.findall(r"\w+", path.read_text())}
    return set(re.findall(r"`(\w+)`", "".join(table))) - used - ELSEWHERE


def compare(sphyl: str, seeds: range, folder: Path) -> list[str]:
    drawn = []
    for seed in seeds:
        kind = Drop if seed % 4 == 0 else Mechanism
        path = folder / f"{kind.__name__.lower()}-{seed}.xml"
        drawn.append((path, TOLERANCES[kind], *draw(kind, seed, path)))
    paths = [path for path, *_ in drawn]
    flags = ["--dt", f"1/{RATE}", "--duration", str(SECONDS), "--keyframe", "0", "--json"]
    command = [sphyl, "sim", *map(str, paths), *flags, "--compliance", "model"]
    done = subprocess.run(
        [*command, "--precision", "f64"], capture_output=True, text=True, check=False
    )
    ends = {line["file"]: line["qpos"] for line in map(json.loads, done.stdout.splitlines())}
    failures = [f"no model uses {word}" for word in sorted(unused_claims(paths))]
    errors = []
    for path, tolerance, model, theirs in drawn:
        said = [line for line in done.stderr.splitlines() if f"{path}:" in line]
        ours, moved = ends.get(str(path)), distance(model, model.qpos0, theirs)
        error = distance(model, theirs, np.array(ours)) / (moved + 0.01) if ours else np.inf
        # A model with a warning is allowed to differ, since its user is told.
        if ours and said:
            print(f"warned, off by {error:.3f}: {said[0]}")
        elif error > tolerance:
            failures.append(f"{path.name} is off by {error:.3f} of its motion {' '.join(said)}")
        else:
            errors.append(error)
            path.unlink()
    print(f"{len(errors)} of {len(seeds)} agree; their median error is {np.median(errors):.2g}")
    if len(errors) < 0.95 * len(seeds):
        failures.append("too few models agree without a warning")
    return failures


def main() -> None:
    mujoco.set_mju_user_warning(lambda _: None)
    sphyl, first, count, *kept = sys.argv[1:] + ["0", "400"][len(sys.argv) - 2 :]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(kept[0] if kept else scratch)
        folder.mkdir(exist_ok=True)
        failures = compare(sphyl, range(int(first), int(first) + int(count)), folder)
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
