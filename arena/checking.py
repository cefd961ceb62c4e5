"""Validation whose errors name the source, the entry and the field."""

import difflib
import reprlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, TypeAdapter, ValidationError

from arena.errors import DataError

_READ, _SHOWN = 50, 5
_PLAIN_WORDS = {
    "extra_forbidden": "unknown field",
    "missing": "missing",
    "string_too_short": "it is empty",
    "model_type": "expected an object, in { }",
    "union_tag_not_found": 'has no "step"',
}


def as_id(text: Any) -> Any:
    """Read "Walk Away" as walk_away."""
    return "_".join(text.lower().split()) if isinstance(text, str) else text


AnyCase = BeforeValidator(as_id)
_ID, _ONE_LINE = r"^[a-z][a-z0-9_]*$", r"^[^\x00-\x1f\x7f-\x9f]*$"
_PATTERNS_IN_WORDS = {
    _ID: "an id is a letter from a to z, then such letters, digits and _",
    _ONE_LINE: "expected one line of text, without tabs or control characters",
}
Id = Annotated[str, StringConstraints(pattern=_ID, max_length=60), AnyCase]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=_ONE_LINE)]
Title = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60, pattern=_ONE_LINE)
]


class Model(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )


def check[Checked](kind: type[Checked] | TypeAdapter[Checked], obj: Any, source: str) -> Checked:
    adapter = kind if isinstance(kind, TypeAdapter) else TypeAdapter(kind)
    try:
        return adapter.validate_python(obj)
    except ValidationError as error:
        # Each branch of a union finds fault with the same value, and the last is the most lenient.
        by_path = {_path(fault["loc"], obj): fault for fault in error.errors(include_url=False)[:_READ]}
        faults = [f"{path}: {_describe(path, fault)}" for path, fault in by_path.items()]
        # A file from a later release may differ everywhere, and then that is the one thing to say.
        faults = [fault for fault in faults if fault.startswith("version: ")] or faults
        more = " (and more)" if len(faults) > _SHOWN else ""
        raise DataError(f"{source}: {'; '.join(faults[:_SHOWN])}{more}") from None


def _path(keys: tuple[Any, ...], obj: Any) -> str:
    path = ""
    for key in keys:
        if not isinstance(obj, dict | list | tuple) or (
            isinstance(obj, dict) and as_id(obj.get("step")) == key
        ):
            continue  # pydantic names the branch of a union, which is no key of the file
        path += f"[{key}]" if isinstance(key, int) else f".{key!s:.60}"
        obj = obj.get(key) if isinstance(obj, dict) else obj[key] if _has_item(obj, key) else None
    return path.lstrip(".") or "the whole"


def _describe(path: str, fault: Any) -> str:
    given, words = fault["input"], fault["msg"].removeprefix("Value error, ")
    if fault["type"] in _PLAIN_WORDS:
        return _PLAIN_WORDS[fault["type"]]
    if fault["type"] == "string_too_long":
        return f"it has more than {fault['ctx']['max_length']} characters"
    if fault["type"] in ("too_short", "too_long"):
        return words.replace(" after validation", "")
    if path == "version" and not isinstance(given, str):
        return f"this release cannot read version {given!r:.20} ({words.lower()})"
    if path == "version":
        words = "expected a number without quotes"
    return (
        f"{_PATTERNS_IN_WORDS.get(fault.get('ctx', {}).get('pattern'), words)}, not {reprlib.repr(given):.60}"
    )


def _has_item(obj: Any, key: Any) -> bool:
    return isinstance(key, int) and key < len(obj)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put this place in front of any DataError from inside."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{place}: {error}") from None


def known(name: Any, names: Collection[str], what: str) -> str:
    """The name as it is spelt among `names`, or an error that suggests the nearest."""
    if name in names or (name := as_id(name)) in names:
        return name
    near = difflib.get_close_matches(str(name)[:100], names, n=1)
    hint = (
        f"did you mean {near[0]}?" if near else f"choose from {', '.join(names)}" if len(names) <= 16 else ""
    )
    raise DataError(f"unknown {what} {name!r:.60}{'; ' if hint else ''}{hint}")
