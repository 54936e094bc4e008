"""What an environment observes and rewards, for every body of a batch."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sphyl import _native
from sphyl._batch import Batch, Model
from sphyl._common import Bools, Floats, finite, whole

Actions: TypeAlias = NDArray[np.float32]
Observe: TypeAlias = Callable[[Batch], ArrayLike]
Reward: TypeAlias = Callable[[Batch, Actions], ArrayLike]
Terminate: TypeAlias = Callable[[Batch], ArrayLike]


class Readings(NamedTuple):
    """Each has a row for each body. The columns are a task's `columns`."""

    observations: Floats
    columns: Floats


class GymnasiumTask:
    """One of Gymnasium's six."""

    # The first three are the reward, and whether it has terminated and diverged.
    columns = _native.Tasks.COLUMNS

    def __init__(self, name: str, model: Model, count: int, threads: int | None) -> None:
        self._native = _native.Tasks(name, model._native, count)
        self.batch = Batch(model, count, dt=self._native.dt, threads=threads)
        self.period = self._native.period
        self.observation_size = self._native.observation_size

    def seed(self, index: int, seed: int) -> None:
        self._native.seed(index, seed)

    def reset(self, mask: Bools) -> Readings:
        """It reads only the bodies that it resets."""
        with self.batch._changing():
            return Readings(*self._native.reset(self.batch._native, mask))

    def step(self, actions: Actions) -> Readings:
        with self.batch._changing():
            return Readings(*self._native.step(self.batch._native, actions))


class CustomTask:
    """For any body: go along +x, unless the user's functions say otherwise."""

    columns = ("reward", "terminated", "diverged", "x_position", "y_position", "x_velocity")

    def __init__(
        self,
        model: Model,
        count: int,
        threads: int | None,
        *,
        frame_skip: int | None = None,
        reset_noise_scale: float = 0.01,
        observe: Observe | None = None,
        reward: Reward | None = None,
        terminate: Terminate | None = None,
    ) -> None:
        if not model.nu:
            raise ValueError("the body has no actuator, so there is no action to take")
        if not 0 <= reset_noise_scale <= 10:
            raise ValueError(f"reset_noise_scale must be from 0 to 10, not {reset_noise_scale}")
        for name, it in {"observe": observe, "reward": reward, "terminate": terminate}.items():
            if not (it is None or callable(it)):
                raise TypeError(f"{name} must be a function of the batch, not {it!r}")
        self.batch = Batch(model, count, threads=threads)
        usual = max(1, round(model._period / model.timestep))
        self._steps = usual if frame_skip is None else whole("frame_skip", frame_skip, 1, 10_000)
        self.period = self._steps * model.timestep
        self._observe, self._reward, self._terminate = observe, reward, terminate
        self._start = np.concatenate([self.batch.qpos[0], self.batch.qvel[0]])
        self._start_noise = np.full(self._start.shape, reset_noise_scale)
        self._hidden = 2 if model._native.is_free else 0
        if model._native.is_free:
            # Noise in the root's pose would start it inside the ground.
            self._start_noise[:7] = 0
        self._generators = [np.random.default_rng(0)] * count
        shape = np.shape(self._raw_observations())
        if len(shape) != 2:
            raise ValueError(f"observe must give the shape ({count}, numbers), not {shape}")
        self.observation_size = shape[1]

    def seed(self, index: int, seed: int) -> None:
        self._generators[index] = np.random.default_rng(seed)

    def reset(self, mask: Bools) -> Readings:
        """It reads only the bodies that it resets."""
        noise = [self._generators[it].uniform(-1, 1, len(self._start)) for it in mask.nonzero()[0]]
        starts, nq = self._start + self._start_noise * noise, self.batch.models[0].nq
        self.batch.reset(mask, qpos=starts[:, :nq], qvel=starts[:, nq:])
        columns = np.zeros((len(starts), len(self.columns)))
        columns[:, 3:5] = self.batch.centre_of_mass[mask, :2]
        return Readings(self._observations()[mask], columns)

    def step(self, actions: Actions) -> Readings:
        batch, before = self.batch, self.batch.centre_of_mass[:, 0]
        batch.step(actions, self._steps)
        x, y, _ = batch.centre_of_mass.T
        reward = speed = (x - before) / self.period
        if self._reward:
            reward = self._checked("reward", self._reward(batch, actions), ())
        ended = batch.diverged
        if self._terminate:
            given = np.asarray(self._terminate(batch))
            if given.dtype != bool:
                raise TypeError(f"terminate() must give bools, not {given.dtype}")
            ended = ended | (self._checked("terminate", given, ()) != 0)
        columns = np.column_stack([reward, ended, batch.diverged, x, y, speed])
        return Readings(self._observations(), np.nan_to_num(columns, copy=False))

    def _raw_observations(self) -> ArrayLike:
        if self._observe:
            return self._observe(self.batch)
        return np.hstack([self.batch.qpos[:, self._hidden :], self.batch.qvel])

    def _observations(self) -> Floats:
        return self._checked("observe", self._raw_observations(), (self.observation_size,))

    def _checked(self, function: str, values: ArrayLike, row: tuple[int, ...]) -> Floats:
        """A copy, with zeros for the bodies that have diverged."""
        array, shape = np.array(values, dtype=float), (len(self.batch), *row)
        if array.shape == shape:
            array[self.batch.diverged] = 0
        return finite(f"{function}()", array, shape, np.float64)
