"""Inputs that a user adds to the 520, each worked out from the view by a function with a name."""

import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from arena.engine.battle import View
from arena.engine.state.records import Array
from arena.errors import DataError

type Inputs = Mapping[str, Callable[[View], Any]]

MAX_VALUES = 4096  # of all the inputs together
LARGEST = 60_000  # training keeps inputs in half precision


def sizes_of(inputs: Inputs, view: View) -> dict[str, int]:
    """How many numbers each input gives."""
    if not isinstance(inputs, Mapping):
        raise DataError('inputs: expected names with functions, such as {"danger": danger}')
    for name, function in inputs.items():
        if not (isinstance(name, str) and callable(function)):
            raise DataError(
                f"input {name!r}: expected a name with a function of the view, not {function!r:.60}"
            )
    sizes = {name: len(_values(name, function, view)) for name, function in inputs.items()}
    if sum(sizes.values()) > MAX_VALUES:
        largest = max(sizes, key=sizes.__getitem__)
        raise DataError(f"input {largest!r} takes the inputs past their limit of {MAX_VALUES:,} numbers")
    return sizes


def measure(inputs: Inputs, sizes: Mapping[str, int], view: View) -> list[float]:
    """The inputs' numbers, in the order of `sizes`."""
    numbers: list[float] = []
    for name, size in sizes.items():
        values = _values(name, inputs[name], view)
        if len(values) != size:
            raise DataError(
                f"input {name!r} gave {len(values)} numbers in turn {view.turn + 1}, and {size} before"
            )
        numbers += values
    return numbers


def _values(name: str, function: Callable[[View], Any], view: View) -> list[float]:
    try:
        given = function(view)
    except Exception as error:
        raise DataError(f"input {name!r} failed in turn {view.turn + 1}: {located(error)}") from error
    try:
        values: Array = np.asarray(given)
    except (TypeError, ValueError, RuntimeError):
        values = np.asarray(None)
    numbers = values.ravel().tolist() if values.dtype.kind in "biuf" else []
    if not numbers or not all(-LARGEST <= number <= LARGEST for number in numbers):
        raise DataError(
            f"input {name!r} gave {given!r:.60} in turn {view.turn + 1}; "
            f"expected a number, or an array of them, from -{LARGEST:,} to {LARGEST:,}"
        )
    return numbers


def located(error: Exception) -> str:
    """An error in a user's code, with the last line that it passed through outside the libraries."""
    ours = str(Path(__file__).parents[2])
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [one for one in frames if not one.filename.startswith(ours) and "-packages" not in one.filename]
    where = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{where}"
