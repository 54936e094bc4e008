"""Models and creatures, stepped together under your own controls."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sphyl import _native
from sphyl._common import Bools, Floats, checked_threads, finite, whole
from sphyl._creatures import Creature, CreatureLike, is_single
from sphyl._gymnasium import model_file, task_named
from sphyl._native import State

__all__ = ["Batch", "Model", "State"]

MAX_BODIES = 100_000


class Model:
    """A body in its world, ready to be stepped.

    Args:
        source: an MJCF or URDF file, MJCF text, or a task such as "Ant-v5" for Gymnasium's model.
            Or a jointed creature, which is set down alone in its own world, without its brain.
        compliance: "model" makes a file's contacts as soft as it asks, and is the default for
            Gymnasium's. "stiff" is evolution's, and the default for the rest.
        floating: gives a URDF's base a free joint, and sets it down on a ground plane.
        keyframe: the name or number of the keyframe that a reset gives; by default the rest pose.
        visuals: whether to read the meshes that only pictures need.

    Attributes:
        nq, nv, nu: how many numbers its `qpos`, its `qvel` and its controls have.
        timestep: its own step, in seconds.
        link_names, actuator_names: in their order. Link i is MuJoCo's body i + 1.
        control_ranges: (nu, 2); infinite where there is none.
    """

    def __init__(
        self,
        source: CreatureLike,
        *,
        compliance: Literal["stiff", "model"] | None = None,
        floating: bool = False,
        keyframe: str | int | None = None,
        visuals: bool = False,
    ) -> None:
        given, task = source, task_named(source)
        compliance = compliance or ("model" if task else "stiff")
        if compliance not in ("stiff", "model"):
            raise ValueError(f"compliance must be 'stiff' or 'model', not {compliance!r}")
        is_soft, key = compliance == "model", None if keyframe is None else str(keyframe)
        source = model_file(task) if task else source
        if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<"):
            if floating:
                raise ValueError("floating is for URDF files, and MJCF has its own joints")
            text = source.lstrip("\ufeff \t\r\n")
            self._native = _native.Model.parse(text, is_soft, visuals, key)
        elif isinstance(source, str | os.PathLike) and _native.is_model(source):
            self._native = _native.Model.open(source, is_soft, floating, visuals, key)
            source = Path(source).absolute()
        elif is_soft or floating or key is not None:
            raise ValueError("compliance, floating and keyframe are for models, not creatures")
        else:
            source = Creature(source)
            self._native = _native.Model.of_creature(source._native)
        self._make_again = partial(
            Model,
            given if task else source,
            compliance=compliance,
            floating=floating,
            keyframe=key,
            visuals=visuals,
        )
        self.name = self._native.name
        self.nq, self.nv, self.nu = self._native.sizes
        self.timestep = self._native.timestep
        # The seconds for which an environment holds an action, unless it is told otherwise.
        self._period = 1 / 60
        if task:
            own = _native.Tasks(task, self._native, 0)
            self.timestep, self._period = own.dt, own.period
        self.link_names = self._native.link_names
        self.actuator_names = self._native.actuator_names
        self.control_ranges: Floats = np.array(self._native.control_ranges).reshape(self.nu, 2)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._make_again, ()

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: nq {self.nq}, nv {self.nv}, nu {self.nu}>"


Body: TypeAlias = Model | CreatureLike
Indices: TypeAlias = ArrayLike | slice | None


class Batch:
    """Bodies that are stepped together, alike or not. None ever affects another.

    Every array has a row for each body, in MuJoCo's coordinates, padded with zeros to the longest.
    It is a copy, and read-only. `indices` are as NumPy takes them, and all by default.

    Args:
        bodies: a `Model`, or anything that makes one; or several.
        count: how many copies there are of them, one after another.
        dt: the step, in seconds; by default each model's own.
        precision: "f64" is the reference, and about eight times as slow.
        threads: by default one for each core. They never change a result.

    Attributes:
        models, dt: each body's `Model`, and its step.
        control_shape: (bodies, the most controls that any has).
    """

    def __init__(
        self,
        bodies: Body | Iterable[Body],
        count: int = 1,
        *,
        dt: float | None = None,
        precision: Literal["f32", "f64"] = "f32",
        threads: int | None = None,
    ) -> None:
        if precision not in ("f32", "f64"):
            raise ValueError(f"precision must be 'f32' or 'f64', not {precision!r}")
        given: Any = [bodies] if is_single(bodies) else list(bodies)  # type: ignore[arg-type]
        whole(
            "the number of bodies", len(given) * whole("count", count, 1, MAX_BODIES), 1, MAX_BODIES
        )
        # A body that is named many times is read once.
        keys = [it if isinstance(it, str | Path) else id(it) for it in given]
        read: dict[object, Model] = {}
        for index, (key, it) in enumerate(zip(keys, given, strict=True)):
            try:
                read[key] = read.get(key) or (it if isinstance(it, Model) else Model(it))
            except ValueError as error:
                raise ValueError(f"body {index}: {error}") from None
        self.models: list[Model] = [read[key] for key in keys] * count
        steps = [it.timestep if dt is None else dt for it in self.models]
        natives = [(it._native, step) for it, step in zip(self.models, steps, strict=True)]
        self._native = _native.Batch(natives, precision == "f64", checked_threads(threads))
        self.dt: Floats = np.array(steps, dtype=float)
        self._widths = {
            name: np.array([getattr(it, name) for it in self.models]) for name in ("nq", "nv", "nu")
        }
        self.control_shape = (len(self), int(self._widths["nu"].max()))
        self._arrays: dict[str, NDArray[Any]] = {}

    def __len__(self) -> int:
        return len(self.models)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Batch cannot be copied or pickled; `restore` what it `save`s in another")

    def __repr__(self) -> str:
        return f"<Batch of {len(self)}>"

    def step(self, controls: ArrayLike | None = None, steps: int = 1) -> None:
        """Takes so many steps, without the interpreter's lock.

        `controls` has the `control_shape`, or is a list of each body's own. They hold until they
        are set again.
        """
        rows = None if controls is None else self._rows("controls", controls, "nu", slice(None))
        steps = whole("steps", steps, 0, 2**40)
        with self._changing():
            self._native.step(rows, steps)

    def reset(
        self,
        indices: Indices = None,
        *,
        qpos: ArrayLike | None = None,
        qvel: ArrayLike | None = None,
    ) -> None:
        """Puts bodies back at their starts, or at `qpos` and `qvel`, which have a row for each.

        Without `qvel`, a body that is given `qpos` is still.
        """
        chosen, coordinates = self._chosen(indices), None
        if qpos is not None:
            still = np.zeros((len(chosen), self._widths["nv"].max()))
            speeds = still if qvel is None else self._rows("qvel", qvel, "nv", chosen)
            coordinates = (self._rows("qpos", qpos, "nq", chosen), speeds)
        elif qvel is not None:
            raise ValueError("qvel needs a qpos")
        with self._changing():
            self._native.reset(chosen, coordinates)

    def save(self, indices: Indices = None) -> list[State]:
        """Each body's whole state, from which it continues bit for bit. It lives in memory only."""
        return self._native.save(self._chosen(indices))

    def restore(self, states: State | Sequence[State], indices: Indices = None) -> None:
        """Gives each body a saved state of its model, from any batch; or all of them the same one."""
        chosen = self._chosen(indices)
        each = [states] * len(chosen) if isinstance(states, State) else list(states)
        if len(each) != len(chosen):
            raise ValueError(f"there are {len(each)} states, for {len(chosen)} bodies")
        if not all(isinstance(it, State) for it in each):
            raise TypeError("states must come from `Batch.save`")
        with self._changing():
            self._native.restore(list(zip(chosen, each, strict=True)))

    def render(self, index: int = 0, width: int = 480, height: int = 480) -> NDArray[np.uint8]:
        """A picture of one body, of shape (height, width, 3)."""
        index = whole("index", index, -len(self), len(self) - 1) % len(self)
        size = whole("width", width, 16, 4096), whole("height", height, 16, 4096)
        return self._native.render(index, *size)

    @property
    def qpos(self) -> Floats:
        """(bodies, nq). Quaternions are w x y z."""
        return self._array("qpos")

    @property
    def qvel(self) -> Floats:
        """(bodies, nv)."""
        return self._array("qvel")

    @property
    def link_positions(self) -> Floats:
        """(bodies, links, 3): MuJoCo's `xpos`, without the world's."""
        return self._array("link_positions")

    @property
    def link_orientations(self) -> Floats:
        """(bodies, links, 4): MuJoCo's `xquat`, without the world's."""
        return self._array("link_orientations")

    @property
    def contact_forces(self) -> Floats:
        """(bodies, links, 3): the sum on each link in the last step, in the world's axes."""
        return self._array("contact_forces")

    @property
    def centre_of_mass(self) -> Floats:
        """(bodies, 3), of all that can move."""
        return self._array("centre_of_mass")

    @property
    def time(self) -> Floats:
        """(bodies,): the seconds since each one's reset."""
        return self._array("time")

    @property
    def diverged(self) -> Bools:
        """(bodies,): whether each has blown up. Its numbers are then NaN, until it is reset."""
        return self._array("diverged")

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._arrays = {}

    def _array(self, name: str) -> NDArray[Any]:
        # If another thread steps meanwhile, this fills a dict that is no longer used.
        arrays = self._arrays
        if not arrays:
            read = self._native.read()
            for array in read.values():
                array.flags.writeable = False
            arrays.update(read)
        return arrays[name]

    def _chosen(self, indices: Indices) -> list[int]:
        key: Any = indices if isinstance(indices, slice | None) else np.asarray(indices)
        if isinstance(key, np.ndarray) and key.size == 0:
            return []
        try:
            return list(np.arange(len(self))[key].ravel().tolist())
        except IndexError as error:
            raise ValueError(f"indices: {error}") from None

    def _rows(self, name: str, given: Any, size: str, chosen: list[int] | slice) -> NDArray[Any]:
        """A matrix as wide as the widest body needs, from one or from rows of their own lengths."""
        widths, dtype = self._widths[size][chosen], np.float32 if size == "nu" else np.float64
        shape = (len(widths), int(self._widths[size].max()))
        if isinstance(given, list | tuple | np.ndarray) and getattr(given, "shape", None) != shape:
            is_one_row = len(widths) == 1 and all(np.ndim(it) == 0 for it in np.atleast_1d(given))
            given = [given] if is_one_row else given
            if np.iterable(given) and [np.shape(it) for it in given] == [(it,) for it in widths]:
                given = [np.pad(np.asarray(row), (0, shape[1] - len(row))) for row in given]
        return finite(name, given, shape, dtype)
