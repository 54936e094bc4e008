"""The types and the checks of arguments that several modules share."""

import json
import operator
import os
import secrets
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

FilePath: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Settings: TypeAlias = Mapping[str, Any]
Row: TypeAlias = dict[str, Any]
# The place that messages name, the key, and the value as the command line would have it.
Override: TypeAlias = tuple[str, str, str]


def warn(message: str) -> None:
    """Warns at the first line of the stack that is not Sphyl's."""
    level, frame = 1, sys._getframe()
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


def whole(name: str, value: Any, least: int, most: int) -> int:
    """The argument `name`, which must be a whole number in this range."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least:,} to {most:,}, not {number}")
    return number


def checked_threads(threads: int | None) -> int | None:
    return None if threads is None else whole("threads", threads, 1, 4096)


def checked_seed(seed: int | None) -> int:
    """With none, a fresh one."""
    return secrets.randbits(63) if seed is None else whole("seed", seed, 0, 2**64 - 1)


def finite(name: str, values: ArrayLike, shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    """The argument `name`, which must be an array of this shape with only finite numbers."""
    try:
        with np.errstate(over="ignore"):
            array: NDArray[Any] = np.asarray(values, dtype=dtype)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers of shape {shape}: {error}") from None
    if array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    is_finite = np.isfinite(array)
    if not is_finite.all():
        place = np.argwhere(~is_finite)[0].tolist()
        raise ValueError(f"{name}{place} is {array[tuple(place)]}, and must be a finite number")
    return array


def _spelled(place: str, value: Any) -> str:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int | float | os.PathLike):
        return str(value)
    if isinstance(value, list | tuple | range):
        words = [(item, _spelled(place, item)) for item in value]
        quoted = [
            json.dumps(word, ensure_ascii=False) if isinstance(item, str | os.PathLike) else word
            for item, word in words
        ]
        return f"[{', '.join(quoted)}]"
    raise TypeError(f"{place} must be a number, a string, a bool or a list, not {value!r}")


def overrides(settings: Settings | None, **named: Any) -> list[Override]:
    """The named arguments that were given, and then the settings, whose sections may be nested."""
    found = [(key, key, _spelled(key, it)) for key, it in named.items() if it is not None]
    if not isinstance(settings, Mapping | None):
        raise TypeError(f"settings must be a dict like {{'trial.duration': 5}}, not {settings!r}")

    def add(prefix: str, section: Settings) -> None:
        for name, value in section.items():
            key, place = f"{prefix}{name}", f"settings['{prefix}{name}']"
            if isinstance(value, Mapping):
                add(f"{key}.", value)
            else:
                found.append((place, key, _spelled(place, value)))

    add("", settings or {})
    return found
