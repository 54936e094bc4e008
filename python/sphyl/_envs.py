"""Gymnasium's environments, vectorised and single."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from sphyl import _native
from sphyl._batch import MAX_BODIES, Batch, Body, Model
from sphyl._common import Bools, FilePath, Floats, Row, checked_seed, finite, whole
from sphyl._gymnasium import ASSETS, MODEL_FILES, model_file, task_named
from sphyl._tasks import CustomTask, GymnasiumTask

EPISODE_LENGTH = _native.Tasks.LENGTH
RENDER_MODES = ["rgb_array"]


def _task(
    body: Body, count: int, threads: int | None, visuals: bool, options: dict[str, Any]
) -> GymnasiumTask | CustomTask:
    name = task_named(body)
    own = ["xml_file"] if name else list(CustomTask.__init__.__kwdefaults__ or {})
    if unknown := set(options) - set(own):
        known = ", ".join([*(VectorEnv.__init__.__kwdefaults__ or {}), *own])
        hint = f". For a task of your own on its body, give sphyl.Model({name!r})" if name else ""
        raise TypeError(f"there is no option {min(unknown)!r}; there are {known}{hint}")
    if name is None:
        model = body if isinstance(body, Model) else Model(body, visuals=visuals)
        return CustomTask(model, count, threads, **options)
    file: FilePath = options.get("xml_file", model_file(name))
    if file in MODEL_FILES.values() and not Path(file).exists():
        file = ASSETS / file
    return GymnasiumTask(name, Model(file, compliance="model", visuals=visuals), count, threads)


def _autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    for mode in AutoresetMode:
        if given == mode or str(given).replace("_", "").lower() == mode.value.lower():
            return mode
    raise ValueError(f"autoreset_mode must be NextStep, SameStep or Disabled, not {given!r}")


class VectorEnv(gymnasium.vector.VectorEnv):  # type: ignore[type-arg, unused-ignore]
    """Many copies of one environment, stepped in SIMD lanes. `make_vec` describes the arguments.

    Attributes:
        batch: the bodies, for their `qpos`, `qvel` and the rest.
        dt: the seconds that an action lasts.
    """

    def __init__(
        self,
        body: Body,
        num_envs: int = 1,
        *,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = EPISODE_LENGTH,
        render_mode: str | None = None,
        width: int = 480,
        height: int = 480,
        **options: Any,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be None or 'rgb_array', not {render_mode!r}")
        self.num_envs = whole("num_envs", num_envs, 1, MAX_BODIES)
        self._task = _task(body, self.num_envs, threads, render_mode is not None, options)
        self.batch: Batch = self._task.batch
        self.dt: float = self._task.period
        self.render_mode, self._size = render_mode, (width, height)
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = {
            "autoreset_mode": self.autoreset_mode,
            "render_modes": RENDER_MODES,
            "render_fps": round(1 / self.dt),
        }
        longest = 2**62 if max_episode_steps is None else max_episode_steps
        self._longest = whole("max_episode_steps", longest, 1, 2**62)

        low, high = self.batch.models[0].control_ranges.astype(np.float32).T
        self.single_action_space = Box(low, high, dtype=np.float32)
        shape = (self._task.observation_size,)
        self.single_observation_space = Box(-np.inf, np.inf, shape, np.float64)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

        self._is_seeded = np.zeros(self.num_envs, dtype=bool)
        self._has_ended = np.zeros(self.num_envs, dtype=bool)
        self._lengths = np.zeros(self.num_envs, dtype=np.int64)
        self._observations = np.zeros((self.num_envs, *shape))

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, Row]:
        """Resets all, or those in `options["reset_mask"]`. Environment i gets the seed `seed + i`."""
        count = self.num_envs
        if unknown := set(options or {}) - {"reset_mask"}:
            raise ValueError(f"the only option is 'reset_mask', not {unknown.pop()!r}")
        mask = np.asarray((options or {}).get("reset_mask", np.ones(count, dtype=bool)))
        if mask.shape != (count,) or mask.dtype != bool or not mask.any():
            raise ValueError(f"reset_mask must be {count} bools, of which some are True")
        seeds: Any = [None] * count if seed is None else seed
        if np.ndim(seeds) == 0:
            first = whole("seed", seed, 0, 2**64 - count)
            super().reset(seed=first)
            seeds = range(first, first + count)
        if len(seeds) != count:
            raise ValueError(f"there are {len(seeds)} seeds, for {count} environments")
        for index in mask.nonzero()[0].tolist():
            if seeds[index] is not None or not self._is_seeded[index]:
                self._task.seed(index, checked_seed(seeds[index]))
                self._is_seeded[index] = True
        observations = self._observations.copy()
        columns = np.zeros((count, len(self._task.columns)))
        self._restart(mask, observations, columns)
        self._observations[:] = observations
        return observations, self._info(columns, mask.copy())

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Bools, Bools, Row]:
        """One action for each environment. One that blows up terminates, with `info["diverged"]`."""
        checked = finite("actions", actions, self.batch.control_shape, np.float32)
        if not self._is_seeded.all():
            raise ResetNeeded("call `reset` before `step`")
        mode, had_ended = self.autoreset_mode, self._has_ended
        if mode is AutoresetMode.DISABLED and had_ended.any():
            raise ResetNeeded(f"environment {had_ended.argmax()} has ended, and was not reset")
        return self._step(checked)

    def _step(self, actions: NDArray[np.float32]) -> tuple[Floats, Floats, Bools, Bools, Row]:
        mode = self.autoreset_mode
        observations, columns = self._task.step(actions)
        self._lengths += 1
        if mode is AutoresetMode.NEXT_STEP and self._has_ended.any():
            self._restart(self._has_ended.copy(), observations, columns)
        rewards, terminated = columns[:, 0].copy(), columns[:, 1] != 0
        truncated = self._lengths >= self._longest
        self._has_ended = ended = terminated | truncated
        final: Row = {}
        if mode is AutoresetMode.SAME_STEP and ended.any():
            last = np.full(self.num_envs, None, dtype=object)
            for index in ended.nonzero()[0]:
                last[index] = observations[index].copy()
            final = {
                "final_obs": last,
                "final_info": self._info(columns * ended[:, None], ended.copy()),
            }
            final |= {"_final_obs": ended.copy(), "_final_info": ended.copy()}
            self._restart(ended.copy(), observations, columns)
        self._observations[:] = observations
        info = self._info(columns, np.ones(self.num_envs, dtype=bool)) | final
        return observations, rewards, terminated, truncated, info

    def _restart(self, mask: Bools, observations: Floats, columns: Floats) -> None:
        observations[mask], columns[mask] = self._task.reset(mask)
        self._lengths[mask], self._has_ended[mask] = 0, False

    def _info(self, columns: Floats, mask: Bools) -> Row:
        # All the keys share it.
        mask.flags.writeable = False
        info: Row = {"diverged": columns[:, 2] != 0, "_diverged": mask}
        for name, values in zip(self._task.columns[3:], columns.T[3:], strict=True):
            info[name], info[f"_{name}"] = values, mask
        return info

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        """A picture of each environment, if `render_mode` is "rgb_array"."""
        if self.render_mode is None:
            return None
        return tuple(self.batch.render(index, *self._size) for index in range(self.num_envs))


class Env(gymnasium.Env[Floats, NDArray[np.float32]]):
    """One environment, which `make` and `gymnasium.make("sphyl/Ant-v5")` give.

    It costs as much as a `VectorEnv` of eight, whose `batch` and `dt` it has.
    """

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 60}  # noqa: RUF012

    def __init__(self, body: Body, *, render_mode: str | None = None, **options: Any) -> None:
        self._arguments = body, {"render_mode": render_mode, **options}
        self._all = VectorEnv(
            body,
            autoreset_mode=AutoresetMode.DISABLED,
            max_episode_steps=None,
            render_mode=render_mode,
            **options,
        )
        self.batch, self.dt, self.render_mode = self._all.batch, self._all.dt, render_mode
        self.metadata = {**self.metadata, "render_fps": self._all.metadata["render_fps"]}
        # Resets draw from a generator of their own, which is seeded again if this one is replaced.
        self._known_generator: np.random.Generator | None = None
        self.action_space = self._all.single_action_space
        self.observation_space = self._all.single_observation_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, Row]:
        """Starts an episode."""
        super().reset(seed=seed)
        if seed is None and self.np_random is not self._known_generator:
            seed = int(self.np_random.integers(2**63))
        self._known_generator = self.np_random
        observations, info = self._all.reset(seed=seed)
        return observations[0], _first(info)

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, Row]:
        """Takes one action."""
        checked = finite("action", action, self.batch.control_shape[1:], np.float32)
        if not self._all._is_seeded[0]:
            raise ResetNeeded("call `reset` before `step`")
        observations, rewards, terminated, _, info = self._all._step(checked[None])
        return observations[0], float(rewards[0]), bool(terminated[0]), False, _first(info)

    def render(self) -> Any:
        """A picture of shape (height, width, 3), if `render_mode` is "rgb_array"."""
        return (self._all.render() or [None])[0]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts afresh, as one of Gymnasium's own does."""
        body, options = self._arguments
        return partial(Env, body, **options), (), {"spec": self.spec}


def _first(info: Row) -> Row:
    return {key: values[0].item() for key, values in info.items() if not key.startswith("_")}


def make_vec(body: Body, num_envs: int = 1, **options: Any) -> VectorEnv:
    """A `gymnasium.vector.VectorEnv` of `num_envs` environments.

    `body` is "Swimmer-v5", "Hopper-v5", "HalfCheetah-v5", "Walker2d-v5", "Ant-v5" or "Humanoid-v5",
    with Gymnasium's own model, observation, reward, ending and reset. Or it is any `Model`, model
    file or creature: that observes `qpos` (less a free root's x and y) and `qvel`, is rewarded
    with the speed of its centre of mass along +x, and never terminates.

    Options for all:
        threads: by default one for each core. They never change a result.
        autoreset_mode: any of Gymnasium's three; by default `NEXT_STEP`.
        max_episode_steps: 1,000 by default, or None for no limit.
        render_mode, width, height: "rgb_array" makes `render` give pictures of that size.

    For the six tasks:
        xml_file: another model, in the place of Gymnasium's.

    For any other body:
        frame_skip: physics steps for each action; by default as near to 1/60 s as they come.
        reset_noise_scale: the most that a reset adds to a joint's position, or to any speed.
        observe(batch), reward(batch, actions), terminate(batch): your own functions of the
            `Batch`, which give a row for each environment. Under `NEXT_STEP`, the rows of those
            that have just ended are not used.
    """
    return VectorEnv(body, num_envs, **options)


def make(body: Body, **options: Any) -> gymnasium.Env[Floats, NDArray[np.float32]]:
    """One environment, with Gymnasium's usual wrappers. It takes what `make_vec` does."""
    if options.get("max_episode_steps", 0) is None:
        options["max_episode_steps"] = -1
    name = task_named(body)
    if name is not None:
        return gymnasium.make(f"sphyl/{name}", **options)
    return gymnasium.make("sphyl/Body-v0", body=body, **options)


def _register(name: str, **kwargs: str) -> None:
    gymnasium.register(
        f"sphyl/{name}",
        entry_point="sphyl:Env",
        vector_entry_point="sphyl:VectorEnv",
        max_episode_steps=EPISODE_LENGTH,
        reward_threshold=gymnasium.spec(name).reward_threshold if kwargs else None,
        kwargs=kwargs,
    )


_register("Body-v0")
for _name in MODEL_FILES:
    _register(_name, body=_name)
