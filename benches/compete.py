"""Plays the last champion of each run against the champion of each run's generation 0.

Usage: python3 benches/compete.py SPHYL RUN...
"""

import json
import subprocess
import sys

# A score must be over this to be a win. At 1.05, the rival is a tenth farther from the cube.
WIN = 1.05


def scores(sphyl: str, creatures: list[str], rival: str) -> list[float]:
    """The score of each creature in a bout against the rival."""
    command = [sphyl, "eval", "--json", "--against", rival, *creatures]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [json.loads(line)["fitness"] for line in lines.splitlines()]


def main() -> None:
    """Prints a row for each early champion, and then the wins."""
    sphyl, *runs = sys.argv[1:]
    late: list[float] = []
    for run in runs:
        row = scores(sphyl, runs, f"{run}@0")
        print(f"{run}@0", *(f"{score:.2f}" for score in row))
        late += row
    wins, ahead = (sum(score > bar for score in late) for bar in (WIN, 1))
    print(f"{wins} wins of {len(late)}; ahead in {ahead}; mean score {sum(late) / len(late):.2f}")


if __name__ == "__main__":
    main()
