"""Prints the medians and rank correlations of the study that symmetry.toml describes.

Usage: python3 examples/symmetry.py STUDY
"""

import csv
import math
import statistics
import sys
from pathlib import Path

MEASURES = ["path_efficiency", "energy_efficiency", "distance"]
Run = dict[str, str]


def column(runs: list[Run], name: str) -> list[float]:
    """One measure of each run's champion."""
    return [float(run[name]) for run in runs]


def ranks(values: list[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    ordered = sorted(values)
    return [ordered.index(value) + (ordered.count(value) - 1) / 2 for value in values]


def p_value(rho: float, count: int) -> float:
    """Two-sided, by Student's t: by chance alone, asin(rho) has the density cos^(count - 3)."""

    def tail(start: float) -> float:
        step = (math.pi / 2 - start) / 1000
        return step * sum(math.cos(start + (i + 0.5) * step) ** (count - 3) for i in range(1000))

    return tail(math.asin(min(abs(rho), 1.0))) / tail(0.0)


def spearman(runs: list[Run], measure: str) -> str:
    """The rank correlation of symmetry with a measure, or a dash if there is none to take."""
    xs, ys = column(runs, "symmetry"), column(runs, measure)
    if len(runs) < 3 or len(set(xs)) < 2 or len(set(ys)) < 2:
        return "-"
    rho = statistics.correlation(ranks(xs), ranks(ys))
    return f"{rho:+.2f} (p = {p_value(rho, len(runs)):.2g})"


def print_row(label: str, cells: list[str]) -> None:
    """A row of either table."""
    print(f"{label:<32}", *(f"{cell:>20}" for cell in cells))


def main() -> None:
    """Prints a table of medians and one of correlations."""
    if len(sys.argv) != 2 or not (table := Path(sys.argv[1], "runs.csv")).is_file():
        sys.exit(__doc__)
    with table.open(newline="") as file:
        runs = list(csv.DictReader(file))
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(run["fitness.formula"], []).append(run)

    names = ["symmetry", *MEASURES]
    print_row("median, when selected for", names)
    for formula, group in groups.items():
        print_row(formula, [f"{statistics.median(column(group, name)):.3f}" for name in names])
    print()
    print_row("Spearman's rho of symmetry with", MEASURES)
    for label, group in {"all": runs, **groups}.items():
        print_row(f"{label} ({len(group)})", [spearman(group, name) for name in MEASURES])


if __name__ == "__main__":
    main()
