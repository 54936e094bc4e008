"""Evolves the bodies and brains of 3D virtual creatures, on its own physics engine.

    run = sphyl.evolve(task="walk", population=60, generations=5, out="run")
    envs = sphyl.make_vec("Ant-v5", num_envs=64)
    batch = sphyl.Batch(["eel", "robot.xml"])

docs/python.md in the project's repository is the manual.
"""

from sphyl import _native
from sphyl._batch import Batch, Model, State
from sphyl._creatures import Creature, mate, mutate, random, zoo
from sphyl._envs import Env, VectorEnv, make, make_vec
from sphyl._runs import Run, evolve, resume, train, untrained
from sphyl._trials import Trajectory, audit, evaluate, trajectory

__version__: str = _native.VERSION

__all__ = [
    "Batch",
    "Creature",
    "Env",
    "Model",
    "Run",
    "State",
    "Trajectory",
    "VectorEnv",
    "audit",
    "evaluate",
    "evolve",
    "make",
    "make_vec",
    "mate",
    "mutate",
    "random",
    "resume",
    "train",
    "trajectory",
    "untrained",
    "zoo",
]
