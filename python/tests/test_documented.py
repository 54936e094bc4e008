"""Runs the Python in the README, the manual and the examples."""

import re
import subprocess
import sys

import pytest
from conftest import DOG, ROOT

# Makes every run small, and every cluster local.
PRELUDE = """
import functools, sphyl

def small(start):
    @functools.wraps(start)
    def start_small(*body, settings={}, **rest):
        short = {**settings, "trial.duration": 1, "search.optimiser.updates": 1}
        return start(*body, **rest | {"population": 12, "generations": 2, "settings": short})
    return start_small

sphyl.evolve, sphyl.train = small(sphyl.evolve), small(sphyl.train)
"""


def run(*words):
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def python_in(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    return [it for it in blocks if "stable_baselines3" not in it and "tcp://" not in it]


def test_the_manual(tmp_path):
    (tmp_path / "dog.xml").symlink_to(DOG)
    run("-c", PRELUDE + "\n".join(python_in("docs/python.md")))


@pytest.mark.parametrize(
    ("example", "flags"), [("map_elites", ["--batch=24"]), ("cma_es", ["--batch=12"])]
)
def test_an_example_improves_on_its_start(example, flags):
    printed = run(ROOT / "examples" / f"{example}.py", "--iterations=6", "--duration=1", *flags)
    figures = [float(line.split()[-1]) for line in printed.splitlines()]
    assert figures[-1] > figures[0]
