"""Trials that an executor runs, or that a function of the user's scores."""

from __future__ import annotations

import inspect
import math
import numbers
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Executor, Future, wait
from dataclasses import dataclass
from typing import Any, TypeAlias

import cloudpickle

from sphyl import _native
from sphyl._common import Floats, Override, whole


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory:
    """A creature's own motion in one trial, with 60 rows a second. Vectors are in the world's axes.

    Attributes:
        time: (T,) seconds since scoring began.
        centre_of_mass: (T, 3).
        link_positions: (T, links, 3).
        link_orientations: (T, links, 4), as w x y z.
        ground_forces: (T, links, 3), in newtons.
        joint_positions: (T, degrees of freedom), without the root's. A ball joint gives its
            rotation vector.
        joint_speeds: the same shape.
        controls: (T, actuators).
    """

    time: Floats
    centre_of_mass: Floats
    link_positions: Floats
    link_orientations: Floats
    ground_forces: Floats
    joint_positions: Floats
    joint_speeds: Floats
    controls: Floats

    def __repr__(self) -> str:
        return f"<Trajectory: {len(self.time)} rows, {self.link_positions.shape[1]} links>"


Measures: TypeAlias = dict[str, float]
FitnessFunction: TypeAlias = Callable[[Measures], float] | Callable[[Measures, Trajectory], float]
Fitness: TypeAlias = str | FitnessFunction


def _takes_trajectory(function: Callable[..., Any]) -> bool:
    try:
        signature = inspect.signature(function)
    except ValueError:
        return False

    def takes(count: int) -> bool:
        try:
            signature.bind(*[None] * count)
        except TypeError:
            return False
        return True

    if not (takes(1) or takes(2)):
        raise TypeError("a fitness function takes (measures) or (measures, trajectory)")
    # A second parameter with a default, as in `lambda measures, weight=2`, is not for it.
    seconds = list(signature.parameters.values())[1:2]
    return takes(2) and all(it.default is it.empty or it.default is None for it in seconds)


def _reply(request: bytes, function: Callable[..., Any] | None, threads: int | None) -> bytes:
    if function is None:
        return _native.run_request(request, None, False, threads)

    def score(measures: Measures, fields: dict[str, Floats] | None) -> float:
        value = function(measures) if fields is None else function(measures, Trajectory(**fields))
        if not (isinstance(value, numbers.Real) or getattr(value, "shape", None) == ()):
            raise TypeError(f"the fitness function must return a number, not {value!r}")
        if not math.isfinite(value):
            raise ValueError(f"the fitness function returned {value}, and must be finite")
        return float(value)

    return _native.run_request(request, score, _takes_trajectory(function), threads)


def _reply_on_worker(request: bytes, pickled_function: bytes) -> bytes:
    return _reply(request, cloudpickle.loads(pickled_function), 1)


class Delegate:
    """What python/src/delegate.rs calls."""

    def __init__(
        self,
        function: FitnessFunction | None,
        executor: Executor | None,
        chunksize: int,
        threads: int | None,
    ) -> None:
        self._function, self._executor, self._threads = function, executor, threads
        self.has_function = function is not None
        self.request_size = chunksize * (1 if executor else _native.thread_count(threads))
        if executor:
            try:
                # Unlike pickle, it takes lambdas and a notebook's functions.
                self._pickled_function: bytes = cloudpickle.dumps(function)
            except Exception as error:
                cause = f"the fitness function cannot be sent to an executor: {error}"
                raise TypeError(cause) from error
            # A pool of processes forks now, before there is a run whose lock they would share.
            executor.submit(int).result()

    def run(self, requests: list[bytes]) -> list[bytes]:
        if not self._executor:
            return [_reply(request, self._function, self._threads) for request in requests]
        futures = []
        try:
            for request in requests:
                futures.append(
                    self._executor.submit(_reply_on_worker, request, self._pickled_function)
                )
            # A Dask client's own futures are of another kind.
            if all(isinstance(future, Future) for future in futures):
                for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                    future.result()
            return [future.result() for future in futures]
        except BaseException:
            for future in futures:
                future.cancel()
            raise


def delegate_for(
    fitness: Fitness | None, executor: Executor | None, chunksize: int, threads: int | None
) -> Delegate | None:
    """None if the trials need nothing of Python."""
    function = None if isinstance(fitness, str) else fitness
    if function is not None:
        if not callable(function):
            raise TypeError(f"fitness must be a formula or a function, not {function!r}")
        _takes_trajectory(function)
    if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {executor!r}")
    chunksize = whole("chunksize", chunksize, 1, 8192)
    is_needed = function is not None or executor is not None
    return Delegate(function, executor, chunksize, threads) if is_needed else None


def formula_of(fitness: Fitness | None) -> list[Override]:
    """The setting that stands for `fitness`."""
    formula = fitness if isinstance(fitness, str) else "function"
    return [] if fitness is None else [("fitness", "fitness.formula", formula)]
