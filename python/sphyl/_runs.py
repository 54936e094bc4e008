"""Runs of evolution and of training, each in a folder that every command opens."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from sphyl import _native
from sphyl._batch import Model
from sphyl._common import FilePath, Override, Row, Settings, checked_threads, overrides, warn, whole
from sphyl._creatures import Creature, CreatureLike, is_single
from sphyl._delegate import Fitness, FitnessFunction, delegate_for, formula_of
from sphyl._gymnasium import model_file, task_named

REAL_COLUMNS = {"best", "mean", "mean_parts", "diversity"}


class Run(os.PathLike[str]):
    """A run's folder, finished or not. Each property reads the files as they are now.

    Wherever a creature is expected, a run stands for its champion.
    """

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path).absolute()
        self._folder = _native.Folder(self.path)

    @property
    def champion(self) -> Creature:
        """The fittest so far."""
        return Creature(self.path)

    @property
    def stats(self) -> list[Row]:
        """The rows of stats.csv, one for each generation. `pandas.DataFrame` takes them."""
        columns, rows = self._folder.stats()
        return [
            {
                name: int(it) if it.is_integer() and name not in REAL_COLUMNS else it
                for name, it in zip(columns, row, strict=True)
            }
            for row in rows
        ]

    @property
    def settings(self) -> Row:
        """Every setting, by section."""
        return dict(json.loads(self._folder.settings()))

    @property
    def population(self) -> list[Creature]:
        """The living, as of the last checkpoint."""
        return [Creature(it) for it in self._folder.population()]

    @property
    def gallery(self) -> dict[str, Creature]:
        """The best of each kind, fittest first, if the search keeps niches."""
        return {kind: Creature(file) for kind, file in self._folder.gallery()}

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self.path,)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"


class Progress:
    """What python/src/runs.rs tells of a run."""

    def __init__(self, is_shown: bool | None) -> None:
        self.folder: Path | None = None
        is_watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self._is_shown = is_watched if is_shown is None else is_shown
        self._bar: Any = None

    def start(self, folder: Path, done: int, total: int) -> None:
        self.folder = folder
        if self._is_shown:
            # Its import looks for a notebook's widgets, which takes a moment.
            from tqdm.auto import tqdm

            self._bar = tqdm(desc=folder.name, initial=done, total=total, unit="gen")

    def show(self, generation: int, best: float, mean: float) -> None:
        if self._bar is not None:
            self._bar.set_postfix_str(f"best {best:.3f}, mean {mean:.3f}", refresh=False)
            self._bar.update(generation + 1 - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _finish(work: Callable[[Progress], None], is_shown: bool | None, has_function: bool) -> Run:
    progress = Progress(is_shown)
    try:
        work(progress)
    except BaseException as error:
        if progress.folder and sys.version_info >= (3, 11):
            rest = ", fitness=..." if has_function else ""
            error.add_note(f"sphyl.resume({str(progress.folder)!r}{rest}) continues the run")
        raise
    finally:
        progress.close()
    assert progress.folder
    run = Run(progress.folder)
    if run.stats[-1]["best"] <= 0:
        warn("no creature scored anything; a fitness under 0 counts as 0")
    return run


def _start(
    plan: _native.Plan,
    out: FilePath | None,
    force: bool,
    fitness: Fitness | None,
    executor: Executor | None,
    chunksize: int,
    threads: int | None,
    progress: bool | None,
) -> Run:
    threads = checked_threads(threads)
    delegate = delegate_for(fitness, executor, chunksize, threads)
    return _finish(
        lambda watcher: plan.run(out, force, watcher, delegate, threads),
        progress,
        callable(fitness),
    )


def evolve(
    task: str | None = None,
    *,
    preset: str | None = None,
    population: int | None = None,
    generations: int | None = None,
    seed: int | None = None,
    founders: CreatureLike | Iterable[CreatureLike] = (),
    config: FilePath | None = None,
    settings: Settings | None = None,
    fitness: Fitness | None = None,
    out: FilePath | None = None,
    force: bool = False,
    executor: Executor | None = None,
    chunksize: int = 32,
    threads: int | None = None,
    progress: bool | None = None,
) -> Run:
    """Evolves creatures, and writes the same files as `sphyl evolve`, whose defaults it has.

    Args:
        task: "swim", "walk", "walk-upright", "jump", "follow-swim", "follow-walk" or "compete".
        preset: the settings to start from, such as "menagerie" or "sims".
        population: creatures in each generation.
        generations: how many.
        seed: fixes every random choice.
        founders: creatures, or runs for their last populations, to start from.
        config: a TOML file of settings.
        settings: any single ones, such as `{"trial.duration": 5}`.
        fitness: a formula, or a function of `(measures)` or of `(measures, trajectory)` that scores
            one trial. `measures` is a dict, with the task's own `score`. Under 0 counts as 0.
        out: the run's folder; by default a new one under runs/.
        force: whether to replace a run that is there.
        executor: runs the trials, on one thread each. It never changes a result.
        chunksize: the trials in each of the executor's tasks.
        threads: of this process; by default one for each core. They never change a result.
        progress: whether to show a bar; by default, on a terminal or in a notebook.

    After Ctrl-C, or an exception in the function or the executor, `resume` continues the run.
    """
    with tempfile.TemporaryDirectory() as scratch:
        names = []
        each: Any = [founders] if is_single(founders) else founders
        for number, founder in enumerate(each):
            if not isinstance(founder, str | os.PathLike):
                names.append(str(Path(scratch, f"founder-{number}.json")))
                Creature(founder).save(names[-1])
            else:
                names.append(os.fspath(founder))
        changes = formula_of(fitness) + overrides(
            settings,
            preset=preset,
            seed=seed,
            task=task,
            population=population,
            generations=generations,
            founders=names or None,
        )
        plan = _native.Plan.evolution(config, changes)
    return _start(plan, out, force, fitness, executor, chunksize, threads, progress)


def _training(
    body: CreatureLike, env: str | None, config: FilePath | None, changes: list[Override]
) -> _native.Plan:
    if env is not None and any(key == "task" for _, key, _ in changes):
        raise ValueError("give `env` or `task`, not both")
    if isinstance(body, Model):
        raise TypeError("training reads a model in its own way, so give its file, and not a Model")
    if task := task_named(body):
        return _native.Plan.training(model_file(task), env or task, config, changes)
    given = body if isinstance(body, str | os.PathLike) else Creature(body)._native
    return _native.Plan.training(given, env, config, changes)


def train(
    body: CreatureLike,
    *,
    env: str | None = None,
    task: str | None = None,
    population: int | None = None,
    generations: int | None = None,
    seed: int | None = None,
    config: FilePath | None = None,
    settings: Settings | None = None,
    fitness: Fitness | None = None,
    out: FilePath | None = None,
    force: bool = False,
    executor: Executor | None = None,
    chunksize: int = 32,
    threads: int | None = None,
    progress: bool | None = None,
) -> Run:
    """Trains a controller for one body, and writes the same files as `sphyl train`.

    `body` is a model's file, a creature, or one of Gymnasium's tasks, such as "Hopper-v5". `env`
    sets such a task for a model of your own. The rest is as in `evolve`.
    """
    changes = formula_of(fitness) + overrides(
        settings, task=task, generations=generations, population=population, seed=seed
    )
    plan = _training(body, env, config, changes)
    return _start(plan, out, force, fitness, executor, chunksize, threads, progress)


def untrained(
    body: CreatureLike,
    *,
    env: str | None = None,
    task: str | None = None,
    config: FilePath | None = None,
    settings: Settings | None = None,
) -> Creature:
    """The creature that `train` would start from, whose `parameters` your own optimiser can tune."""
    return Creature(_training(body, env, config, overrides(settings, task=task)).untrained())


def resume(
    run: FilePath,
    *,
    generations: int | None = None,
    fitness: FitnessFunction | None = None,
    executor: Executor | None = None,
    chunksize: int = 32,
    threads: int | None = None,
    progress: bool | None = None,
) -> Run:
    """Continues a run from its checkpoint, to `generations` in all. It ends as an unbroken one would.

    A run does not store its `fitness` function, so give that again. The rest is as in `evolve`.
    """
    if isinstance(fitness, str):
        raise TypeError("a run keeps its formula, so `fitness` can only be its function")
    total = None if generations is None else whole("generations", generations, 1, 10_000_000)
    threads = checked_threads(threads)
    delegate = delegate_for(fitness, executor, chunksize, threads)
    return _finish(
        lambda watcher: _native.resume(run, total, watcher, delegate, threads),
        progress,
        fitness is not None,
    )
