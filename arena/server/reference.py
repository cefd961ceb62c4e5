"""The reference part of docs/protocol.md, made from the message models so that it cannot drift.

After changing an event: python -m arena.server.reference docs/protocol.md
"""

import inspect
import sys
import types
import typing
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from arena.server import hooks, messages, replies
from arena.server.node import load_handlers

MARKER = "<!-- Below here, `python -m arena.server.reference docs/protocol.md` writes the page. -->\n"
_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null", Any: "any"}


def _type_name(kind: Any, shapes: list[type[BaseModel]]) -> str:
    """Models met on the way are added to `shapes`."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Annotated:
        return _type_name(parts[0], shapes)
    if origin in (typing.Union, types.UnionType):
        return " or ".join(_type_name(part, shapes) for part in parts)
    if origin is typing.Literal:
        return " or ".join(f'`"{part}"`' for part in parts)
    if origin is list:
        return f"list of {_type_name(parts[0], shapes)}"
    if origin is dict:
        return "object"
    if kind in _SCALARS:
        return _SCALARS[kind]
    if kind not in shapes:
        shapes.append(kind)
    return f"[{kind.__name__}](#{kind.__name__.lower()})"


def _table(heading: str, model: type[BaseModel], shapes: list[type[BaseModel]]) -> list[str]:
    rows = []
    for name, field in model.model_fields.items():
        notes = [field.description or ""]
        if not field.is_required():
            shown = type(field.default) in (bool, int, float)
            notes.append(f"Default {str(field.default).lower()}." if shown else "Optional.")
        rows.append(f"| `{name}` | {_type_name(field.annotation, shapes)} | {' '.join(notes).strip()} |")
    return [f"| {heading} | Type | Notes |", "|---|---|---|", *rows, ""] if rows else []


def render() -> str:
    load_handlers()
    shapes: list[type[BaseModel]] = []
    lines = [
        "",
        "## The `auth` object",
        "",
        *_table("Field", messages.Auth, shapes),
        "## Events to the server",
        "",
    ]
    for name, event in sorted(hooks.EVENTS.items()):
        cost = f" Counts as {event.cost} events." if event.cost > 1 else ""
        lines += [f"### `{name}`", "", (inspect.getdoc(event.handler) or "") + cost, ""]
        lines += _table("Send", event.request, shapes)
        if event.reply in (replies.Update, replies.Lobby, replies.Account):
            lines += [f"The answer has the fields of {_type_name(event.reply, shapes)}.", ""]
        else:
            lines += _table("Answer", event.reply, shapes)
    lines += ["## Events to the client", "", "| Event | Content | When |", "|---|---|---|"]
    lines += [
        f"| `{name}` | {_type_name(model, shapes)} | {when} |"
        for name, (model, when) in replies.PUSHED.items()
    ]
    lines += ["", "## Objects", ""]
    for shape in shapes:  # It grows as the tables name further objects.
        lines += [f"### {shape.__name__}", "", *_table("Field", shape, shapes)]
    return "\n".join(lines)


def rewritten(page: str) -> str:
    return page[: page.index(MARKER)] + MARKER + render()


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(rewritten(path.read_text(encoding="utf-8")), encoding="utf-8")
