"""The columns, and where a view's record keeps each."""

from typing import Any, NamedTuple

import pyarrow as pa

from arena.content.positions import ActionsTaken, Count, Index, Stacks, Turns
from arena.engine.state.vocabulary import ATTRIBUTE_NAMES, POOL_NAMES, UNITS

VERSION = 1
TEXT = pa.dictionary(pa.int32(), pa.string())
FLOOR, WALL_MARK, ROW_END = b"."[0], b"#"[0], b"/"[0]

# Each with its type, and the bounds that it has in a position.
TURN = {
    "turn": (pa.int32(), Count),
    "active": (pa.int8(), Index),
    "actions_taken": (pa.int16(), ActionsTaken),
}
CELLS = {"cell": ("x", "y"), "last_seen": ("last_seen_x", "last_seen_y")}


class Listed(NamedTuple):
    """A unit's list. An item has an `id` and a `rank`, which the record keeps as one row, and then the `numbers`."""

    length: str
    rows: tuple[str, ...]
    ids: str
    numbers: dict[str, tuple[tuple[str, ...], Any, Any]]


LISTS = {
    "abilities": Listed(
        "slot_count", ("abilities",), "ability_ids", {"cooldown": (("cooldowns",), pa.int16(), Turns)}
    ),
    "seen": Listed("seen_count", ("seen",), "ability_ids", {"ready": (("seen_ready",), pa.int32(), Count)}),
    "effects": Listed(
        "effect_count",
        ("effects", "row"),
        "effect_ids",
        {
            "caster": (("effects", "caster"), pa.int8(), Index),
            "left": (("effects", "left"), pa.int16(), Turns),
            "stacks": (("effects", "stacks"), pa.int16(), Stacks),
            "amount": (("effects", "amount"), pa.int32(), Count),
        },
    ),
}


def field_of(records: Any, path: tuple[str, ...]) -> Any:
    return field_of(records[path[0]], path[1:]) if path else records


def _items(listed: Listed) -> Any:
    fields = {"id": TEXT, "rank": pa.int8()} | {name: kind for name, (_, kind, _) in listed.numbers.items()}
    return pa.list_(
        pa.field("element", pa.struct([pa.field(*one, nullable=False) for one in fields.items()]), False)
    )


_UNIT = (
    {"role": TEXT}
    | dict.fromkeys(ATTRIBUTE_NAMES, pa.int16())
    | dict.fromkeys(CELLS["cell"], pa.int8())
    | dict.fromkeys(POOL_NAMES, pa.int32())
    | {"initiative_points": pa.float64()}
    | {name: _items(listed) for name, listed in LISTS.items()}
    | dict.fromkeys(CELLS["last_seen"], pa.int8())
    | {"seen_all": pa.bool_()}
)
_COLUMNS = (
    dict.fromkeys(("battle", "chooser", "action"), TEXT)
    | {"team": pa.int8()}
    | {name: kind for name, (kind, _) in TURN.items()}
    | {"walls": TEXT}
    | {f"unit{index}_{name}": kind for index in range(UNITS) for name, kind in _UNIT.items()}
    | {"version": pa.int8(), "rules": TEXT, "rule_data": pa.string()}
)
SCHEMA = pa.schema(
    pa.field(name, kind, nullable=name.endswith(("_x", "_y", "rule_data"))) for name, kind in _COLUMNS.items()
)
