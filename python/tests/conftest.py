import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT / "tests" / "models"
DOG = ROOT / "examples" / "dog.xml"
# Enough for every kind of trial: early stops, and two rounds of confirmation.
SMALL = {"population": 24, "generations": 3, "seed": 5, "settings": {"trial.duration": 1}}
SMALL_FLAGS = ["--population=24", "--generations=3", "--seed=5", "--set=trial.duration=1"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*words, code=0, **options):
    """Runs the package's own command."""
    words = [sys.executable, "-m", "sphyl", *map(str, words)]
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert done.returncode == code, done.stderr
    return done


def files_of(run):
    folder = Path(os.fspath(run))
    files = {it.relative_to(folder): it.read_bytes() for it in folder.rglob("*") if it.is_file()}
    assert Path("checkpoint.bin") in files
    return files
