"""Scores, trajectories and audits of single creatures."""

import json
from collections.abc import Iterable
from concurrent.futures import Executor
from typing import overload

from sphyl import _native
from sphyl._common import Row, Settings, checked_threads, overrides
from sphyl._creatures import Creature, CreatureLike, is_single, listed
from sphyl._delegate import Fitness, Trajectory, delegate_for, formula_of

__all__ = ["Trajectory", "audit", "evaluate", "trajectory"]


@overload
def evaluate(  # type: ignore[overload-overlap]
    creatures: CreatureLike,
    *,
    task: str | None = None,
    settings: Settings | None = None,
    fitness: Fitness | None = None,
    executor: Executor | None = None,
    chunksize: int = 32,
    threads: int | None = None,
) -> Row: ...
@overload
def evaluate(
    creatures: Iterable[CreatureLike],
    *,
    task: str | None = None,
    settings: Settings | None = None,
    fitness: Fitness | None = None,
    executor: Executor | None = None,
    chunksize: int = 32,
    threads: int | None = None,
) -> list[Row]: ...
def evaluate(
    creatures: CreatureLike | Iterable[CreatureLike],
    *,
    task: str | None = None,
    settings: Settings | None = None,
    fitness: Fitness | None = None,
    executor: Executor | None = None,
    chunksize: int = 32,
    threads: int | None = None,
) -> Row | list[Row]:
    """Scores a creature, or each of several: a dict of `status`, `fitness` and every measure.

    `pandas.DataFrame` takes the list. Pass many at once, since a thread steps eight for the price
    of one. Under its own settings a creature gets the fitness that its run recorded, with any
    confirming trials; under changed ones, only the task's trials. The rest is as in `evolve`.
    """
    natives, threads = listed(creatures), checked_threads(threads)
    changes = formula_of(fitness) + overrides(settings, task=task)
    delegate = delegate_for(fitness, executor, chunksize, threads)
    rows: list[Row] = json.loads(_native.evaluate(natives, changes, delegate, threads))
    for row in rows:
        del row["file"]
    return rows[0] if is_single(creatures) else rows


def trajectory(creature: CreatureLike) -> Trajectory:
    """The motion of a creature's first trial."""
    return Trajectory(**_native.trajectory(Creature(creature)._native))


@overload
def audit(creatures: CreatureLike, *, threads: int | None = None) -> Row: ...  # type: ignore[overload-overlap]
@overload
def audit(creatures: Iterable[CreatureLike], *, threads: int | None = None) -> list[Row]: ...
def audit(
    creatures: CreatureLike | Iterable[CreatureLike], *, threads: int | None = None
) -> Row | list[Row]:
    """Whether a gait is real: a dict of `verdict`, `reasons`, `checks` and more, or a list of them.

    The verdict is `sound`, `fragile` or `exploit`. `pandas.DataFrame` takes the `checks`.
    """
    rows: list[Row] = json.loads(_native.audit(listed(creatures), checked_threads(threads)))
    return rows[0] if is_single(creatures) else rows
