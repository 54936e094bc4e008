"""Checks `sphyl compare` against SciPy, on a study's runs.csv as pandas reads it.

Usage: against_scipy.py SPHYL
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

TINY = "--population 6 --generations 2 --set trial.duration=0.5 --set confirm.enabled=false"
# Unequal samples on both sides of the exact test's limit of 8, under names that need quoting.
CONDITIONS = {
    'two, "quoted"': ("search.elite=0.1", "1..2"),
    "eight": ("search.elite=0.2", "11..18"),
    "nine; é": ("search.elite=0.4", "21..29"),
    "twenty": ("physics.dt=1/60", "31..50"),
}
# Without ties, with many, and with nothing else.
COLUMNS = ["best", "mass", "best_parts", "evaluations", "unstable"]


def holm(p: list[float]) -> list[float]:
    """From the definition: the greatest (m - rank) p over all that are no greater."""
    ranked = sorted(p)
    return [min(1, max((len(p) - k) * q for k, q in enumerate(ranked) if q <= x)) for x in p]


@cache
def check_interval(sample: tuple[float, ...], interval: tuple[float, ...]) -> None:
    """Two bootstraps differ by chance, so each end must lie near its share of SciPy's."""
    medians = stats.bootstrap(
        (sample,), np.median, method="percentile", n_resamples=20_000, rng=1
    ).bootstrap_distribution
    for end, share in zip(interval, [0.025, 0.975], strict=True):
        low, high = np.quantile(medians, [share - 0.008, share + 0.008])
        assert low - 1e-12 <= end <= high + 1e-12, (sample, interval)


def check(sphyl: str, study: Path) -> None:
    for name, (setting, seeds) in CONDITIONS.items():
        design = ["--vary", "task=swim,walk", "--condition", f"{name}:{setting}", "--seeds", seeds]
        command = [sphyl, "sweep", *TINY.split(), *design, "--out", str(study)]
        subprocess.run(command, check=True, capture_output=True)
    runs = pd.read_csv(study / "runs.csv")
    assert list(runs["condition"].unique()) == list(CONDITIONS)
    assert len(runs) == 78 and not runs.isna().any(axis=None)

    methods: Counter[str] = Counter()
    for column in COLUMNS:
        command = [sphyl, "compare", str(study), "--by", "condition", "--column", column, "--json"]
        pairs = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
        assert len(pairs) == 12
        for pair in pairs:
            within = runs[runs["task"] == pair["within"]["task"]]
            a, b = (list(within[within["condition"] == pair[side]][column]) for side in "ab")
            truth = stats.mannwhitneyu(a, b)
            has_ties = len(set(a + b)) < len(a + b)
            assert pair["u"] == truth.statistic, pair
            # Where every value is the same, some versions of SciPy give no p.
            assert np.isclose(pair["p"], np.nan_to_num(truth.pvalue, nan=1), 1e-10, 0), pair
            wins = [(x > y) + (x == y) / 2 for x in a for y in b]
            assert np.isclose(pair["effect"], np.mean(wins)), pair
            assert np.allclose([pair["median_a"], pair["median_b"]], [np.median(a), np.median(b)])
            check_interval(tuple(a), tuple(pair["interval_a"]))
            check_interval(tuple(b), tuple(pair["interval_b"]))
            methods["exact" if pair["exact"] else "ties" if has_ties else "asymptotic"] += 1
        assert np.allclose([pair["p_holm"] for pair in pairs], holm([pair["p"] for pair in pairs]))
    assert len(methods) == 3, methods
    print(f"{methods.total()} tests agree with SciPy: {dict(methods)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(sys.argv[1], Path(scratch) / "study")
