"""What a unit can do, as a value."""

import re
from typing import Any, NamedTuple

import numpy as np

from arena.errors import DataError
from arena.numbers import plain

type Cell = tuple[int, int]

_TEXT = re.compile(r"(?P<verb>[a-z][a-z0-9_]*)\s+(?P<x>-?\d{1,4})(?:\s*,\s*(?P<y>-?\d{1,4}))?")
_FORMS = (
    '{"type": "move", "to": [x, y]}, {"type": "ability", "ability": id, "target": unit}, '
    '{"type": "ability", "ability": id, "to": [x, y]} or {"type": "end_turn"}'
)


class Action(NamedTuple):
    """A move `to` a cell, an `ability` used on a `target` unit or `to` a cell, or the end of the turn."""

    type: str
    ability: str | None = None
    target: int | None = None
    to: Cell | None = None

    @classmethod
    def from_json(cls, obj: Any) -> "Action":
        match plain(obj):
            case {"type": "end_turn", **rest} if not rest:
                return cls("end_turn")
            case {"type": "move", "to": [x, y], **rest} if _whole(x, y) and not rest:
                return cls("move", to=(x, y))
            case {"type": "ability", "ability": str(name), "target": unit, **rest} if (
                _whole(unit) and not rest
            ):
                return cls("ability", name, target=unit)
            case {"type": "ability", "ability": str(name), "to": [x, y], **rest} if _whole(x, y) and not rest:
                return cls("ability", name, to=(x, y))
        raise DataError(f"{obj!r:.100} is not an action; an action is {_FORMS}")

    @classmethod
    def parse(cls, text: str) -> "Action":
        """Read what `str(action)` writes: "move 3,4", "prowler 5", "speed_of_light 3,4" or "end_turn"."""
        words = text.strip().lower()
        if words == "end_turn":
            return cls("end_turn")
        found = _TEXT.fullmatch(words)
        if found and found["y"]:
            cell = (int(found["x"]), int(found["y"]))
            return cls("move", to=cell) if found["verb"] == "move" else cls("ability", found["verb"], to=cell)
        if found and found["verb"] != "move":
            return cls("ability", found["verb"], target=int(found["x"]))
        raise DataError(f'{text!r:.100} is not an action; try "move 3,4", "prowler 5" or "end_turn"')

    def to_json(self) -> dict[str, Any]:
        obj: dict[str, Any] = {"type": self.type}
        if self.ability is not None:
            obj["ability"] = self.ability
        if self.target is not None:
            obj["target"] = plain(self.target)
        if self.to is not None:
            obj["to"] = list(plain(self.to))
        return obj

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        """To NumPy it is one object and no sequence, so that `np.random.choice` can pick from a list of them."""
        holder = np.empty((), object)
        holder[()] = self
        return holder

    def __str__(self) -> str:
        verb = self.ability or self.type
        if self.to is not None:
            return f"{verb} {','.join(map(str, self.to))}"
        return verb if self.target is None else f"{verb} {self.target}"


def _whole(*numbers: Any) -> bool:
    return all(type(number) is int for number in numbers)
