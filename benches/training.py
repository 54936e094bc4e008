"""How soon `sphyl train --env` reaches the thresholds of the paper on ARS, and how much of its
return the exported policy keeps in Gymnasium.

training.py SPHYL FOLDER [--seeds N...] [--tasks NAME...] [--stop] [--check]

The runs go into FOLDER. The time is that at which a generation's mean over 16 starts first passes.
With `--stop`, a run ends there. With `--check`, a run must pass, and keep 70% in Gymnasium.
"""

import argparse
import csv
import json
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Any

import gymnasium
import numpy as np

THRESHOLDS = {
    "Swimmer": 325,
    "Hopper": 3120,
    "HalfCheetah": 3430,
    "Walker2d": 4390,
    "Ant": 3580,
    "Humanoid": 6000,
}
EPISODES = 10


def in_gymnasium(task: str, file: Path) -> float:
    """The mean return of a policy file."""
    policy, env = json.loads(file.read_text()), gymnasium.make(f"{task}-v5")
    mean, std, ranges = (np.array(policy[key]) for key in ("mean", "std", "ranges"))
    layers = [(np.array(it["weights"]), it["bias"], it["activation"]) for it in policy["layers"]]
    total = 0.0
    for seed in range(EPISODES):
        observation, over = env.reset(seed=seed)[0], False
        while not over:
            x = (observation - mean) / std
            for weights, bias, activation in layers:
                x = np.tanh(weights @ x + bias) if activation == "tanh" else weights @ x + bias
            observation, reward, ended, cut, _ = env.step(x.clip(*ranges.T))
            total, over = total + float(reward), ended or cut
    return total / EPISODES


def train(sphyl: str, task: str, seed: int, run: Path, stops: bool) -> list[float]:
    """Seconds to the threshold and to the end, and the return here and in Gymnasium."""
    env: Any = gymnasium.make(f"{task}-v5").unwrapped
    command = [sphyl, "train", env.fullpath, "--env", task, "--seed", str(seed), "--out", str(run)]
    stats, started, passed = run / "stats.csv", time.monotonic(), float("inf")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            time.sleep(0.25)
            rows = list(csv.DictReader(stats.read_text().splitlines())) if stats.exists() else []
            if any(float(row["best"] or 0) >= THRESHOLDS[task] for row in rows):
                passed = min(passed, time.monotonic() - started)
            if stops and time.monotonic() - started > passed + 0.5:
                child.terminate()
                child.wait()
    whole = time.monotonic() - started
    own = json.loads(subprocess.check_output([sphyl, "eval", str(run), "--json"]))["return"]
    file = run.with_suffix(".json")
    subprocess.run([sphyl, "export", str(run), "-o", str(file)], capture_output=True, check=True)
    return [passed, whole, own, in_gymnasium(task, file)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sphyl")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--tasks", nargs="+", choices=THRESHOLDS, default=list(THRESHOLDS))
    parser.add_argument("--stop", action="store_true")
    parser.add_argument("--check", action="store_true")
    args = parser.parse_args()
    print("| Task | Seed | Seconds to pass | Whole run | Return | In Gymnasium | Kept |")
    for task in args.tasks:
        rows = []
        for seed in args.seeds:
            row = train(args.sphyl, task, seed, args.folder / f"{task}-{seed}", args.stop)
            rows.append([*row, 100 * row[3] / row[2]])
            print(f"| {task} | {seed} |", *(f"{it:.0f} |" for it in rows[-1]), flush=True)
            assert not args.check or (row[2] >= THRESHOLDS[task] and row[3] >= 0.7 * row[2])
        print(f"| {task} | median |", *(f"{median(it):.0f} |" for it in zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
