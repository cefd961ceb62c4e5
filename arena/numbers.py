"""The one way in for numbers: NumPy's values, and a tensor's, as Python's own."""

import functools
from collections.abc import Callable
from typing import Any

_PLAIN = frozenset((str, int, float, bool, type(None)))


def plain(value: Any) -> Any:
    """The value with each NumPy number or array in it made Python's."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is dict:
        return {plain(key): plain(inner) for key, inner in value.items()}
    if kind is list or kind is tuple:
        return kind(map(plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def takes_plain[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function that users call: it is given `plain` of each argument."""

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        return function(*map(plain, arguments), **(options and plain(options)))

    return call
