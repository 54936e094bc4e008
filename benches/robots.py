"""Real robots in Sphyl and in MuJoCo.

robots.py SPHYL FOLDER [--speed SCENE]

Every scene under FOLDER must load and run. Under `--compliance model`, each free base must be
within 20 mm of MuJoCo's after 0.5 s from its first keyframe. With `--speed`, it times a full batch
of one scene against MuJoCo instead, standing and driven, on one core.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

SECONDS, TOLERANCE = 0.5, 0.02
BATCH, TIMED_SECONDS, REPEATS = 16, 60, 5


def sim(sphyl: str, scenes: list[Path], *flags: object) -> tuple[list[dict[str, Any]], list[str]]:
    """The results, and the warnings or errors."""
    command = [sphyl, "sim", *map(str, scenes), "--json", "--threads", "1", *map(str, flags)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr.splitlines()


def started(model: mujoco.MjModel) -> mujoco.MjData:
    data = mujoco.MjData(model)
    if model.nkey:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    return data


def check(sphyl: str, scene: Path, name: str) -> bool:
    model = mujoco.MjModel.from_xml_path(str(scene))
    data = started(model)
    mujoco.mj_step(model, data, round(SECONDS / model.opt.timestep))
    flags = ["--duration", SECONDS, *(["--keyframe", 0] if model.nkey else [])]
    soft, said = sim(sphyl, [scene], *flags, "--compliance", "model")
    stiff, _ = sim(sphyl, [scene], *flags)
    if [end["status"] for end in soft + stiff] != ["ok", "ok"]:
        print(f"| {name} | FAILS: {' '.join(said[-1:]) or 'unstable'} | | | |")
        return False
    gaps = [np.abs(np.array(end["qpos"]) - data.qpos) for end in soft + stiff]
    free = model.jnt_qposadr[model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)]
    # A spatial tendon is left out, so a loose object that hangs from one falls.
    hung = model.site_bodyid[model.wrap_objid[model.wrap_type == int(mujoco.mjtWrap.mjWRAP_SITE)]]
    free = np.setdiff1d(free, model.jnt_qposadr[np.isin(model.jnt_bodyid, hung)])
    bases = [max((np.linalg.norm(gap[at : at + 3]) for at in free), default=0) for gap in gaps]
    single = model.jnt_qposadr[model.jnt_type >= int(mujoco.mjtJoint.mjJNT_SLIDE)]
    shown = [f"{1000 * base:.1f}" if len(free) else "" for base in bases]
    print(
        f"| {name} | {shown[0]} | {shown[1]} | {gaps[0][single].max(initial=0):.3f} | {len(said)} |"
    )
    return bool(bases[0] < TOLERANCE)


def mujoco_step_time(model: mujoco.MjModel, is_driven: bool) -> float:
    """Only its own steps are timed, 30 calls to a second."""
    data, spent, ticks = started(model), 0.0, 30 * 10
    low, high = model.actuator_ctrlrange.T
    steps = round(1 / 30 / model.opt.timestep)
    for tick in range(ticks):
        if is_driven:
            wave = np.sin(2 * np.pi * tick / 30 + 2.4 * np.arange(model.nu))
            data.ctrl = (low + high) / 2 + (high - low) / 2 * wave
        start = time.perf_counter()
        mujoco.mj_step(model, data, steps)
        spent += time.perf_counter() - start
    return float(spent / (ticks * steps))


def sphyl_step_time(sphyl: str, scene: Path, flags: list[str]) -> float:
    """Less the time of one step, which is that of reading the model."""
    times, steps = [], 0
    for seconds in (1e-6, TIMED_SECONDS):
        start = time.perf_counter()
        ends, _ = sim(sphyl, [scene] * BATCH, "--keyframe", 0, "--duration", seconds, *flags)
        times.append(time.perf_counter() - start)
        assert [end["status"] for end in ends] == ["ok"] * BATCH
        steps = sum(end["steps"] for end in ends)
    return (times[1] - times[0]) / steps


def speed(sphyl: str, scene: Path) -> None:
    model = mujoco.MjModel.from_xml_path(str(scene))
    print("| Drive | Compliance | MuJoCo, µs | Sphyl, µs | Ratio |\n|---|---|---|---|---|")
    for drive in ("none", "sine"):
        for compliance in ("stiff", "model"):
            flags = ["--drive", drive, "--compliance", compliance]
            pairs = [
                (mujoco_step_time(model, drive == "sine"), sphyl_step_time(sphyl, scene, flags))
                for _ in range(REPEATS)
            ]
            theirs, ours = np.median(pairs, axis=0) * 1e6
            print(f"| {drive} | {compliance} | {theirs:.1f} | {ours:.2f} | {theirs / ours:.1f}x |")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sphyl")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--speed", type=Path)
    arguments = parser.parse_args()
    if arguments.speed:
        return speed(arguments.sphyl, arguments.folder / arguments.speed)
    scenes = sorted({*arguments.folder.rglob("*scene*.xml"), *arguments.folder.rglob("*_cube.xml")})
    print("| Scene | Base, mm | Stiff, mm | Worst joint | Warnings |\n|---|---|---|---|---|")
    passed = [check(arguments.sphyl, it, str(it.relative_to(arguments.folder))) for it in scenes]
    print(f"{sum(passed)} of {len(scenes)} pass")
    sys.exit(not (scenes and all(passed)))


if __name__ == "__main__":
    main()
