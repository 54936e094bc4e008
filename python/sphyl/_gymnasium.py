"""The six tasks that Sphyl shares with Gymnasium, and where it keeps their models."""

import re
from pathlib import Path

import gymnasium

ASSETS = Path(gymnasium.__file__).parent / "envs" / "mujoco" / "assets"
MODEL_FILES = {
    "Swimmer-v5": "swimmer.xml",
    "Hopper-v5": "hopper.xml",
    "HalfCheetah-v5": "half_cheetah.xml",
    "Walker2d-v5": "walker2d.xml",
    "Ant-v5": "ant.xml",
    "Humanoid-v5": "humanoid.xml",
}


def task_named(name: object) -> str | None:
    """The task that an argument names, if any. Letter case and the prefix `sphyl/` do not count."""
    if not isinstance(name, str):
        return None
    plain = name.lower().removeprefix("sphyl/")
    found = next((task for task in MODEL_FILES if task.lower() == plain), None)
    looks_like_one = re.fullmatch(r"\w+-v\d+", plain) or plain in (
        "ant",
        "humanoid",
        "walker2d",
        "halfcheetah",
        "swimmer",
    )
    if found is None and looks_like_one and not Path(name).exists():
        raise ValueError(f"Sphyl has no task {name!r}; it has {', '.join(MODEL_FILES)}")
    return found


def model_file(task: str) -> Path:
    """The installed Gymnasium's own."""
    return ASSETS / MODEL_FILES[task]
