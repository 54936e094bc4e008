"""Environment steps a second on one thread, called from Python: Sphyl and its rivals in one run.

    pip install . envpool mjbatch imageio packaging && python benches/environments.py

All take the same uniformly random actions and reset the episodes that end. They take turns, and
each figure is the median of its turns. mjbatch has no tasks, so its figure is for physics alone:
it observes and rewards nothing, and is reset as often as Gymnasium's episodes end.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import envpool
import gymnasium
import mjbatch
import numpy as np
import sphyl
from numpy.typing import NDArray

# Takes the actions, and says how many episodes they ended.
Stepper = Callable[[NDArray[np.float32]], int]
WARM_UP = 60


def of_vector_env(envs: Any) -> Stepper:
    envs.reset()

    def step(actions: NDArray[np.float32]) -> int:
        _, _, terminated, truncated, _ = envs.step(actions)
        return int(np.count_nonzero(terminated | truncated))

    return step


def of_mjbatch(task: str, count: int, episode_length: float) -> Stepper:
    env: Any = gymnasium.make(task).unwrapped
    batch = mjbatch.Batch(env.model, count, num_threads=1)
    controls, generator = batch.bind("ctrl"), np.random.default_rng(0)

    def step(actions: NDArray[np.float32]) -> int:
        controls[:] = actions
        batch.step(nstep=env.frame_skip)
        ended = generator.random(count) < 1 / episode_length
        if ended.any():
            batch.reset(ended)
        return int(ended.sum())

    return step


def turn(step: Stepper, actions: NDArray[np.float32], seconds: float) -> tuple[float, int, int]:
    """Its time, its environment steps and the episodes that it ended."""
    started, steps, ended = time.perf_counter(), 0, 0
    while steps < WARM_UP and not seconds or time.perf_counter() - started < seconds:
        ended += step(actions[steps % len(actions)])
        steps += 1
    return time.perf_counter() - started, steps * actions.shape[1], ended


def measure(task: str, count: int, seconds: float, turns: int) -> dict[str, tuple[float, float]]:
    """Each engine's steps a second, and the mean length of its episodes."""
    ours = sphyl.make_vec(task, num_envs=count, threads=1)
    ours.action_space.seed(0)
    actions = np.array([ours.action_space.sample() for _ in range(997)])
    steppers = {
        "Sphyl": of_vector_env(ours),
        "EnvPool": of_vector_env(envpool.make_gymnasium(task, num_envs=count, num_threads=1)),
        "Gymnasium": of_vector_env(gymnasium.make_vec(task, count, vectorization_mode="sync")),
    }
    warmed = {name: turn(step, actions, 0) for name, step in steppers.items()}
    _, steps, ended = warmed["Gymnasium"]
    steppers["mjbatch"] = of_mjbatch(task, count, steps / max(ended, 1))
    turn(steppers["mjbatch"], actions, 0)
    rounds = [
        {
            name: turn(step, np.roll(actions, 97 * number, 0), seconds)
            for name, step in steppers.items()
        }
        for number in range(1, turns + 1)
    ]
    return {
        name: (
            statistics.median(it[name][1] / it[name][0] for it in rounds),
            sum(it[name][1] for it in rounds) / max(1, sum(it[name][2] for it in rounds)),
        )
        for name in steppers
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=["Hopper-v5", "Ant-v5", "Humanoid-v5"])
    parser.add_argument("--envs", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=1, help="of each turn")
    parser.add_argument("--turns", type=int, default=5)
    args = parser.parse_args()
    names = ["envpool", "gymnasium", "mjbatch", "mujoco"]
    print(f"sphyl {sphyl.__version__}", *(f"{name} {version(name)}" for name in names), sep=", ")
    print(f"{'task':16}{'engine':11}{'steps/s':>9}{'Sphyl is':>10}{'episode':>9}")
    for task in args.tasks:
        results = measure(task, args.envs, args.seconds, args.turns)
        for name, (rate, length) in results.items():
            ratio = results["Sphyl"][0] / rate
            print(f"{task:16}{name:11}{rate:9,.0f}{ratio:9.1f}x{length:9.0f}", flush=True)


if __name__ == "__main__":
    main()
