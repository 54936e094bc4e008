"""Compares `--env` with Gymnasium itself, state by state.

against_gymnasium.py SPHYL

The states are those of episodes under random actions. An observation must be equal to rounding.
After one control, both engines having taken small steps, so must the ending, and the next
observation and the reward nearly. Gymnasium reads some quantities one step late, which small
steps also put right.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import gymnasium
import mujoco
import numpy as np

TASKS = ["Swimmer", "Hopper", "HalfCheetah", "Walker2d", "Ant", "Humanoid"]
STATES, FINER = 150, 40


def visit(task: str) -> tuple[str, float, list[dict[str, Any]]]:
    """The model's file, the small step, and Gymnasium's answer at each state."""
    env: Any = gymnasium.make(f"{task}-v5").unwrapped
    env.model.opt.timestep /= FINER
    env.frame_skip *= FINER
    env.reset(seed=1)
    env.action_space.seed(1)
    states = []
    for _ in range(STATES):
        env.set_state(env.data.qpos, env.data.qvel)
        mujoco.mj_normalizeQuat(env.model, env.data.qpos)
        ctrl = env.action_space.sample().astype(float)
        state = {"qpos": env.data.qpos.tolist(), "qvel": env.data.qvel.tolist()}
        env.data.ctrl[:] = 0
        mujoco.mj_forward(env.model, env.data)
        before = env._get_obs().tolist()
        after, reward, ended, _, _ = env.step(ctrl)
        answer = {"observation": before, "next_observation": after.tolist(), "reward": reward}
        states.append({**state, "ctrl": ctrl.tolist(), **answer, "terminated": bool(ended)})
        if ended:
            env.reset()
    return env.fullpath, env.model.opt.timestep, states


def check(sphyl: str, task: str) -> bool:
    model, step, theirs = visit(task)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "states.json")
        file.write_text(json.dumps({"states": theirs}))
        command = [
            sphyl,
            "dynamics",
            model,
            "--env",
            task,
            "--dt",
            str(step),
            "--states",
            str(file),
        ]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    ours = [json.loads(line) for line in lines.splitlines()]

    def gaps(key: str) -> Any:
        a, b = (np.array([[state[key]] for state in side], float) for side in (ours, theirs))
        return (np.abs(a - b) / (1 + np.abs(b))).reshape(STATES, -1)

    # Contact forces come last, and exist only once a step has been taken.
    forces = {"Ant": 78, "Humanoid": 78}.get(task, 0)
    motion = slice(0, -forces or None)
    now = gaps("observation")[:, motion].max()
    after = gaps("next_observation")
    later = np.quantile(after[:, motion].max(axis=1), 0.5)
    pressed = np.quantile(after[:, -forces:].max(axis=1), 0.5) if forces else 0.0
    reward = np.quantile(gaps("reward"), [0.5, 0.95])
    endings = sum(state["terminated"] for state in theirs)
    differ = int((gaps("terminated") > 0).sum())
    print(
        f"{task}: observation {now:.1e}, next {later:.1e}, forces {pressed:.1e}, "
        f"reward {reward[0]:.1e} (95%: {reward[1]:.1e}), {differ} of {endings} endings differ"
    )
    limits = [(now, 1e-5), (later, 0.03), (pressed, 0.1), (reward[0], 0.005), (reward[1], 0.05)]
    return differ == 0 and all(gap < limit for gap, limit in limits)


if __name__ == "__main__":
    sys.exit(sum(not check(sys.argv[1], task) for task in TASKS))
