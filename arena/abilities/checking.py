"""Validation whose errors name the source, the entry and the field."""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, TypeAdapter, ValidationError

from arena.errors import DataError

Checked = TypeVar("Checked")
_SHOWN = 5


def as_id(text: Any) -> Any:
    """Read "Walk Away" as walk_away."""
    return "_".join(text.lower().split()) if isinstance(text, str) else text


AnyCase = BeforeValidator(as_id)
Id = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=60), AnyCase]
Title = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=60, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$"
    ),
]


class Model(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )


def check(kind: type[Checked] | TypeAdapter[Checked], obj: Any, source: str) -> Checked:
    adapter = kind if isinstance(kind, TypeAdapter) else TypeAdapter(kind)
    try:
        return adapter.validate_python(obj)
    except ValidationError as error:
        faults = [_describe(fault, obj) for fault in error.errors(include_url=False)]
        # A file from a later release may differ everywhere, and then that is the one thing to say.
        faults = [fault for fault in faults if fault.startswith("version: ")] or faults
        more = f" (and {len(faults) - _SHOWN} more)" if len(faults) > _SHOWN else ""
        raise DataError(f"{source}: {'; '.join(faults[:_SHOWN])}{more}") from None


def _describe(fault: Any, obj: Any) -> str:
    path = ""
    for key in fault["loc"]:
        if isinstance(obj, dict) and obj.get("step") == key:
            continue  # pydantic names the branch of a union, which is no key of the file
        path += f"[{key}]" if isinstance(key, int) else f".{key!s:.60}"
        obj = obj.get(key) if isinstance(obj, dict) else obj[key] if _has_item(obj, key) else None
    path = path.lstrip(".") or "the whole"
    if fault["type"] == "extra_forbidden":
        return f"{path}: unknown field"
    if fault["type"] == "missing":
        return f"{path}: missing"
    if path == "version":
        return f"version: this release cannot read version {fault['input']!r:.20} ({fault['msg'].lower()})"
    return f"{path}: {fault['msg'].removeprefix('Value error, ')}, not {fault['input']!r:.60}"


def _has_item(obj: Any, key: Any) -> bool:
    return isinstance(obj, list) and isinstance(key, int) and key < len(obj)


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
