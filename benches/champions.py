"""Evolves champions on the default settings, and prints what they keep as a Markdown table.

Runs that FOLDER already holds are finished and used, not evolved again. The MuJoCo column needs
`pip install mujoco`. docs/audit.md has the method and the result.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

TASKS = ("swim", "walk")
HEADINGS = (
    "Champion",
    "Parts",
    "m/s",
    "Body lengths/s",
    "5× as long",
    "1/8 step",
    "Rapier",
    "MuJoCo",
    "Verdict",
)


class Figures(NamedTuple):
    """The shares are of the distance in its own trial; None where an engine gave no result."""

    speed: float
    relative_speed: float
    longer: float | None
    eighth_step: float | None
    rapier: float | None
    mujoco: float | None

    def cells(self) -> list[str]:
        shares = ("none" if share is None else f"{share:.0%}" for share in self[2:])
        return [f"{self.speed:.2f}", f"{self.relative_speed:.2f}", *shares]


def call(sphyl: Path, *arguments: object) -> str:
    command = [str(word) for word in (sphyl, *arguments)]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def study(sphyl: Path, run: Path, task: str, seed: int) -> tuple[Figures, list[str]]:
    """One champion's figures, and its row of the table."""
    if run.exists():
        call(sphyl, "resume", run)
    else:
        call(sphyl, "evolve", "--task", task, "--seed", seed, "--out", run)
    outcome: dict[str, Any] = json.loads(call(sphyl, "eval", run, "--json"))
    audit: dict[str, Any] = json.loads(call(sphyl, "audit", run, "--json"))
    values = {check["name"]: check["value"] for check in audit["checks"]}
    figures = Figures(
        speed=outcome["speed"],
        relative_speed=outcome["speed"] / outcome["body_length"],
        longer=values["longer"],
        eighth_step=values["eighth_step"],
        rapier=values.get("rapier"),
        mujoco=values.get("mujoco"),
    )
    failed = ", ".join(f"`{check['name']}`" for check in audit["checks"] if not check["passed"])
    verdict = audit["verdict"] + (f" ({failed})" if failed else "")
    return figures, [f"{task}, seed {seed}", str(outcome["parts"]), *figures.cells(), verdict]


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_medians(label: str, rows: list[Figures]) -> None:
    known = ([value for value in column if value is not None] for column in zip(*rows, strict=True))
    speeds, relative_speeds, *shares = known
    kept = (median(values) if values else None for values in shares)
    medians = Figures(median(speeds), median(relative_speeds), *kept)
    print_row([f"**{label}, median**", "", *(f"**{cell}**" for cell in medians.cells()), ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sphyl", type=Path, help="the binary")
    parser.add_argument("folder", type=Path, help="where the runs are kept")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    arguments = parser.parse_args()
    sphyl = Path(shutil.which(arguments.sphyl) or arguments.sphyl).resolve()

    print_row(list(HEADINGS))
    print_row(["---", *["--:"] * (len(HEADINGS) - 2), "---"])
    everyone: list[Figures] = []
    for task in TASKS:
        champions = []
        for seed in arguments.seeds:
            figures, row = study(sphyl, arguments.folder / f"{task}-{seed}", task, seed)
            champions.append(figures)
            print_row(row)
        print_medians(task, champions)
        everyone += champions
    print_medians("all", everyone)


if __name__ == "__main__":
    main()
