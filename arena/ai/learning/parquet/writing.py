"""A block of samples as columns."""

import functools
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from arena.ai.learning.parquet import schema
from arena.ai.learning.parquet.schema import LISTS, SCHEMA, Listed, field_of
from arena.ai.learning.sample import Block, Coded
from arena.engine.state.records import CELLS, NOWHERE, SIDE, WALL, Array
from arena.engine.state.vocabulary import (
    ATTRIBUTE_NAMES,
    INVISIBLE,
    POOL_NAMES,
    RANKS,
    REVEALED,
    TEAM_SIZE,
    UNITS,
)


def to_batch(block: Block) -> Any:
    """It states what `View.to_json` does. The first row under each set of rules carries them."""
    states, rules = block.states, block.rules
    teams = states["active"] // TEAM_SIZE
    pairs, places = np.unique(rules.places.astype(np.int64) << 16 | block.codes, return_inverse=True)
    actions = [str(rules.values[pair >> 16].actions[pair & 0xFFFF]) for pair in pairs.tolist()]
    rule_data: list[str | None] = [None] * len(block)
    for one, rows in block.by_rules():
        rule_data[rows[0]] = json.dumps(one.source)
    columns = {
        "battle": _text(block.battles),
        "chooser": _text(block.choosers),
        "action": _text(Coded(actions, places)),
        "team": teams,
        "walls": _text(_maps(states)),
        "version": np.full(len(block), schema.VERSION),
        "rules": _text(Coded([one.digest for one in rules.values], rules.places)),
        "rule_data": rule_data,
    } | {name: states[name] for name in schema.TURN}
    for index in range(UNITS):
        unit = _unit(states["units"][:, index], teams == index // TEAM_SIZE, rules)
        columns |= {f"unit{index}_{name}": values for name, values in unit}
    return pa.RecordBatch.from_arrays([_array(columns[one.name], one.type) for one in SCHEMA], schema=SCHEMA)


def _array(values: Any, kind: Any) -> Any:
    return values if isinstance(values, pa.Array) else pa.array(values, kind)


def _text(coded: Coded) -> Any:
    places, texts = _dictionary(tuple(coded.values))
    return pa.DictionaryArray.from_arrays(places.take(coded.places), texts, safe=False)


@functools.lru_cache(maxsize=16)  # every unit's columns have the same ids
def _dictionary(texts: tuple[str, ...]) -> tuple[Array, Any]:
    """Two sets of rules can name one thing, and a dictionary has each text once."""
    coded = Coded.of(texts)
    return coded.places, pa.array(coded.values, pa.string())


def _named(rules: Coded, ids: str, rows: Array, numbers: Array) -> Any:
    """The ids of things that are numbered as in each row's own rules."""
    names = [getattr(one, ids) for one in rules.values]
    if len(names) > 1:
        numbers = numbers + np.cumsum([0, *map(len, names)])[rules.places[rows]]
    return _text(Coded([name for some in names for name in some], numbers))


def _maps(states: Array) -> Coded:
    is_new = np.append(True, (states["walls"][1:] != states["walls"][:-1]).any(axis=1))
    boards = states["board"][is_new, :CELLS].reshape(-1, SIDE, SIDE).swapaxes(1, 2)
    marks = np.full((len(boards), SIDE, SIDE + 1), schema.ROW_END, np.uint8)
    marks[:, :, :SIDE] = np.where(boards == WALL, schema.WALL_MARK, schema.FLOOR)
    return Coded([one.tobytes()[:-1].decode() for one in marks], is_new.cumsum() - 1)


def _unit(unit: Array, is_own: Array, rules: Coded) -> Iterator[tuple[str, Any]]:
    yield "role", _named(rules, "role_ids", np.arange(len(unit)), unit["role"])
    yield from zip(ATTRIBUTE_NAMES, unit["attributes"].T, strict=True)
    yield from ((name, unit[name]) for name in (*POOL_NAMES, "initiative_points", "seen_all"))
    traits = unit["traits"]
    cells = {"cell": unit["cell"], "last_seen": np.where(traits & INVISIBLE, unit["last_seen"], NOWHERE)}
    for field, names in schema.CELLS.items():
        for name, values in zip(names, np.divmod(cells[field], SIDE), strict=True):
            yield name, pa.array(values.astype(np.int8), mask=cells[field] == NOWHERE)
    for name, listed in LISTS.items():
        counts = unit[listed.length] * ((is_own | (traits & REVEALED != 0)) if name == "abilities" else 1)
        yield name, _list(unit, listed, counts, rules, SCHEMA.field(f"unit0_{name}").type)


def _list(unit: Array, listed: Listed, counts: Array, rules: Coded, kind: Any) -> Any:
    offsets = np.append(0, counts.cumsum()).astype(np.int32)
    owners = np.repeat(np.arange(len(unit)), counts)
    where = owners, np.arange(len(owners)) - offsets[owners]
    rows = field_of(unit, listed.rows)[where]
    fields = {
        "id": _named(rules, listed.ids, owners, rows // RANKS),
        "rank": (rows % RANKS + 1).astype(np.int8),
    }
    fields |= {name: field_of(unit, path)[where] for name, (path, _, _) in listed.numbers.items()}
    if "amount" in fields:  # any other effect's is left over from the step that applied it
        keeps = np.array([one.effect_rows["keeps_amount"] for one in rules.values])
        fields["amount"] *= keeps[rules.places[owners], rows]
    items = list(kind.value_type)
    arrays = [_array(fields[item.name], item.type) for item in items]
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(arrays, fields=items), kind)
