"""Prints the kinds that some finished runs hold, as a Markdown table with a row for each run.

A run's creatures are the best of each kind in its gallery/ or its archive/, or else its champion.
docs/menagerie.md has the method and the results.
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

# A kind counts if it has this share of its run's greatest speed.
FAST_ENOUGH = 0.4
HEADINGS = ("Run", "Fastest, m/s", "Kinds that count", "Lines", "Active motors", "Left out")


def ask(sphyl: str, command: str, files: list[Path]) -> list[dict[str, Any]]:
    words = [str(word) for word in (sphyl, command, "--json", *files)]
    done = subprocess.run(words, check=True, capture_output=True, text=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def line_of(file: str) -> object:
    """Each founder draws the colour of its root, and no mutation changes that."""
    genome = json.loads(Path(file).read_text())["genome"]["graph"]
    return json.dumps(genome["nodes"][0].get("colour"))


def row(sphyl: str, run: Path, audit: bool) -> list[str]:
    files = [*run.glob("gallery/*.json"), *run.glob("archive/*.json")] or [run / "best.json"]
    outcomes = sorted(ask(sphyl, "eval", files), key=lambda one: one["fitness"])
    best = sorted({one["kind"]: one for one in outcomes}.values(), key=lambda one: -one["speed"])
    fastest = best[0]["speed"]
    fast = [one for one in best if one["speed"] >= FAST_ENOUGH * fastest]
    left_out = [f"{one['kind']} {one['speed'] / fastest:.0%}" for one in best[len(fast) :]]
    if audit:
        verdicts = [it["verdict"] for it in ask(sphyl, "audit", [one["file"] for one in fast])]
        left_out += [f"{one['kind']} {it}" for one, it in zip(fast, verdicts) if it != "sound"]
        fast = [one for one, verdict in zip(fast, verdicts) if verdict == "sound"]
    active = sum(one["active_motors"] for one in best) / sum(one["motors"] for one in best)
    kinds = f"{len(fast)}: " + ", ".join(one["kind"] for one in fast)
    lines = len({line_of(one["file"]) for one in fast})
    return [str(run), f"{fastest:.2f}", kinds, str(lines), f"{active:.0%}", ", ".join(left_out)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sphyl", help="the program")
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--audit", action="store_true", help="count only kinds that are sound")
    arguments = parser.parse_args()
    print("| " + " | ".join(HEADINGS) + " |\n" + "|---" * len(HEADINGS) + "|")
    for run in arguments.runs:
        print("| " + " | ".join(row(arguments.sphyl, run, arguments.audit)) + " |", flush=True)


if __name__ == "__main__":
    main()
