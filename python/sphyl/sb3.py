"""The kind of vectorised environment that Stable-Baselines3 takes.

from sphyl.sb3 import make_vec_env
PPO("MlpPolicy", make_vec_env("Hopper-v5", n_envs=64)).learn(1_000_000)
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from sphyl._batch import Body
from sphyl._envs import VectorEnv

__all__ = ["SphylVecEnv", "make_vec_env"]


class SphylVecEnv(VecEnv):  # type: ignore[misc, unused-ignore]
    """It takes what `sphyl.make_vec` does. `envs` is that `VectorEnv`."""

    def __init__(self, body: Body, n_envs: int = 1, **options: Any) -> None:
        self.envs = VectorEnv(body, n_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        super().__init__(n_envs, self.envs.single_observation_space, self.envs.single_action_space)
        self.metadata["render_fps"] = self.envs.metadata["render_fps"]

    def reset(self) -> NDArray[np.float64]:
        observations, _ = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        ended = terminated | truncated
        names = [name for name in info if not name.startswith(("_", "final_"))]
        final = info.get("final_info", info)
        columns = [np.where(ended, final[name], info[name]).tolist() for name in names]
        infos = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
        for index in ended.nonzero()[0]:
            infos[index]["terminal_observation"] = info["final_obs"][index]
            infos[index]["TimeLimit.truncated"] = not terminated[index]
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[NDArray[np.uint8] | None]:
        return self.envs.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"cannot set {attr_name!r}: the environments are not separate objects")

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        raise AttributeError(
            f"cannot call {method_name!r}: the environments are not separate objects"
        )

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def make_vec_env(body: Body, n_envs: int = 1, seed: int | None = None, **options: Any) -> VecEnv:
    """A `SphylVecEnv` in a `VecMonitor`, which records each episode's return and length."""
    envs = SphylVecEnv(body, n_envs, **options)
    envs.seed(seed)
    return VecMonitor(envs)
