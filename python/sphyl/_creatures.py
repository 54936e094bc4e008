"""Creatures, and their variation."""

from __future__ import annotations

import base64
import html
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias, TypeGuard, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sphyl import _native
from sphyl._common import FilePath, Row, Settings, checked_seed, finite, overrides, warn, whole

MAX_COUNT = 1_000_000


class Creature:
    """A genome, with the settings that it grows and is scored under. It plays in a notebook.

    `source` is a creature file, a run folder for its champion, `RUN@GENERATION`, or a name from
    the zoo. Wherever a creature is expected, any of those will do.
    """

    def __init__(self, source: CreatureLike) -> None:
        if isinstance(source, Creature):
            self._native: _native.Creature = source._native
        elif isinstance(source, _native.Creature):
            self._native = source
        elif isinstance(source, str | os.PathLike):
            if _native.is_model(source):
                raise ValueError(f"{source} is a model; `untrained` or `train` makes it a creature")
            self._native = _native.Creature.open(source)
        else:
            raise TypeError(f"expected a creature, a path or a name from the zoo, not {source!r}")

    @classmethod
    def from_json(cls, text: str) -> Creature:
        """Reads the text of a creature file."""
        return cls(_native.Creature.from_json(text))

    def to_json(self) -> str:
        """The text of its file."""
        return self._native.to_json()

    def save(self, path: FilePath) -> None:
        """Writes its file, which every command opens."""
        self._native.save(path)

    @property
    def name(self) -> str | None:
        """What its owner calls it."""
        return self._native.name

    @name.setter
    def name(self, name: str | None) -> None:
        self._native = self._native.named(name)

    @property
    def fitness(self) -> float:
        """What its run recorded; 0 for one that no run has scored. `evaluate` scores any."""
        return self._native.fitness

    @property
    def generation(self) -> int:
        """The generation that it was born in."""
        return self._native.generation

    @property
    def task(self) -> str:
        """What it is scored for."""
        return self._native.task

    @property
    def parts(self) -> int:
        """How many links its body has; 0 if its genome grows none."""
        return self._native.parts

    @property
    def settings(self) -> Row:
        """A copy of its settings, by section."""
        return dict(json.loads(self.to_json())["settings"])

    def with_settings(self, settings: Settings) -> Creature:
        """An unscored copy under other settings, such as `{"trial.duration": 5}`."""
        return Creature(self._native.with_settings(overrides(settings)))

    @property
    def parameters(self) -> NDArray[np.float32]:
        """Its controller, as numbers that an optimiser may tune. Assign a whole array to it.

        A trained creature's are its weights. An evolved one's are changes to its brain's tempo,
        weights and phases, so they start at 0. Once they are set, it counts as trained: its body is
        fixed, and `mutate` varies only them. Trusses, swarms and competitors have none.
        """
        parameters = self._native.parameters()
        parameters.flags.writeable = False
        return parameters

    @parameters.setter
    def parameters(self, parameters: ArrayLike) -> None:
        array = finite("parameters", parameters, self.parameters.shape, np.float32)
        self._native = self._native.with_parameters(array)

    def with_parameters(self, parameters: ArrayLike) -> Creature:
        """An unscored copy with these `parameters`."""
        copy = Creature(self)
        copy.parameters = parameters
        return copy

    def render(self, out: FilePath, *flags: str) -> None:
        """Draws it to a .png, .gif or .mp4 file, with any further flags of `sphyl render`."""
        self._command("render", out, flags)

    def export(self, out: FilePath, *flags: str) -> None:
        """Writes it as .xml for MuJoCo, .glb, .stl, or a policy's .json, as `sphyl export` does."""
        self._command("export", out, flags)

    def _command(self, name: str, out: FilePath, flags: tuple[str, ...]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "creature.json")
            self.save(file)
            words = [
                sys.executable,
                "-m",
                "sphyl",
                name,
                str(file),
                f"--out={out}",
                *map(str, flags),
            ]
            done = subprocess.run(words, capture_output=True, text=True, check=False)
        said = done.stderr.replace(str(file), "the creature").strip()
        if done.returncode:
            raise (ValueError if done.returncode == 2 else OSError)(said.replace("error: ", "", 1))
        for line in said.splitlines():
            if line.startswith("warning: "):
                warn(line.removeprefix("warning: "))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Creature) and self._native == other._native

    def __reduce__(self) -> tuple[Any, ...]:
        return Creature.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        score = f", fitness {self.fitness:.3f}" if self.fitness else ""
        return f"<Creature{name}: {self.task}, {self.parts} parts{score}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        if not self.parts:
            return {}
        page, png = self._native.notebook()
        frame = (
            f'<iframe srcdoc="{html.escape(page)}" title="{html.escape(repr(self))}" '
            'sandbox="allow-scripts" style="width: 100%; max-width: 720px; height: 440px; '
            'border: 0"></iframe>'
        )
        return {"text/html": frame, "image/png": base64.b64encode(png).decode()}


CreatureLike: TypeAlias = Creature | FilePath | _native.Creature


def is_single(creatures: object) -> TypeGuard[CreatureLike]:
    """Whether an argument is one creature, and not several."""
    return isinstance(creatures, str) or not isinstance(creatures, Iterable)


def listed(creatures: CreatureLike | Iterable[CreatureLike]) -> list[_native.Creature]:
    each: Any = [creatures] if is_single(creatures) else creatures
    return [Creature(one)._native for one in each]


def zoo() -> dict[str, str]:
    """The built-in creatures: each name, with what it does."""
    return dict(_native.zoo())


@overload
def random(
    count: None = None,
    *,
    task: str | None = None,
    preset: str | None = None,
    config: FilePath | None = None,
    settings: Settings | None = None,
    seed: int | None = None,
) -> Creature: ...
@overload
def random(
    count: int,
    *,
    task: str | None = None,
    preset: str | None = None,
    config: FilePath | None = None,
    settings: Settings | None = None,
    seed: int | None = None,
) -> list[Creature]: ...
def random(
    count: int | None = None,
    *,
    task: str | None = None,
    preset: str | None = None,
    config: FilePath | None = None,
    settings: Settings | None = None,
    seed: int | None = None,
) -> Creature | list[Creature]:
    """A random creature, or a list of `count`, under settings that are given as to `evolve`.

    With no `seed`, every call gives others. Some grow no body, or cannot move, and score 0.
    """
    number = 1 if count is None else whole("count", count, 0, MAX_COUNT)
    changes = overrides(settings, preset=preset, task=task)
    made = [Creature(it) for it in _native.random(number, config, changes, checked_seed(seed))]
    return made[0] if count is None else made


@overload
def mutate(  # type: ignore[overload-overlap]
    creatures: CreatureLike, *, mutations: int = 2, seed: int | None = None
) -> Creature: ...
@overload
def mutate(
    creatures: Iterable[CreatureLike], *, mutations: int = 2, seed: int | None = None
) -> list[Creature]: ...
def mutate(
    creatures: CreatureLike | Iterable[CreatureLike], *, mutations: int = 2, seed: int | None = None
) -> Creature | list[Creature]:
    """A child with so many mutations: of one creature, or of each of several.

    With no `seed`, every call gives others.
    """
    mutations, seed = whole("mutations", mutations, 0, 1000), checked_seed(seed)
    parents = enumerate(listed(creatures), start=1)
    children = [Creature(it.child(None, False, mutations, seed, place)) for place, it in parents]
    return children[0] if is_single(creatures) else children


def mate(
    first: CreatureLike,
    second: CreatureLike,
    *,
    graft: bool = False,
    mutations: int = 0,
    seed: int | None = None,
) -> Creature:
    """A child of two by crossover, or by grafting, with the first parent's settings."""
    mutations, seed = whole("mutations", mutations, 0, 1000), checked_seed(seed)
    parent, other = listed([first, second])
    return Creature(parent.child(other, graft, mutations, seed, 1))
