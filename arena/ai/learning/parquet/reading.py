"""Columns as a block of samples, checked as a view in JSON is."""

import functools
import re
from collections.abc import Callable
from typing import Any, get_args

import numpy as np

from arena.ai.learning.parquet import schema
from arena.ai.learning.parquet.schema import LISTS, Listed, field_of
from arena.ai.learning.sample import Block, Coded
from arena.checking import known
from arena.content.positions import Attribute, Coordinate, Count, Points, Rank, fault_in_words
from arena.engine.actions import Action
from arena.engine.rules.legality import ALLOWED, refusal
from arena.engine.rules.secrecy import conceal
from arena.engine.rules.soundness import SOUND, Fault, settle_soundly
from arena.engine.state.records import BATTLE, CELLS, EMPTY, NOWHERE, SIDE, WALL, Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import ATTRIBUTE_NAMES, BUFF, NONE, POOL_NAMES, RANKS, TEAM_SIZE, UNITS
from arena.errors import DataError
from arena.jit.kernel import long_entry

_MAP = re.compile(rf"(?:[.#]{{{SIDE}}}/){{{SIDE - 1}}}[.#]{{{SIDE}}}")
_parsed = functools.lru_cache(maxsize=4096)(Action.parse)


class RowError(DataError):
    """`row` counts from the start of the batch."""

    def __init__(self, row: Any, message: str) -> None:
        super().__init__(message)
        self.row = int(row)


class _Column:
    """`owners` has the row of each value, if they are the items of lists."""

    def __init__(self, name: str, array: Any, owners: Array | None = None) -> None:
        self._name, self._array, self._owners = name, array, owners

    def refuse(self, is_wrong: Any, words: str) -> None:
        if np.any(is_wrong):
            place = np.argmax(is_wrong)
            raise RowError(place if self._owners is None else self._owners[place], f"{self._name}: {words}")

    def whole(self) -> Any:
        if self._array.null_count:
            self.refuse(self._array.is_null().to_numpy(zero_copy_only=False), "a value is missing")
        return self._array

    def numbers(self, bounded: Any) -> Array:
        values, (low, high) = self.whole().to_numpy(), _bounds(bounded)
        if len(values) and not low <= values.min() <= values.max() <= high:
            self.refuse(~((low <= values) & (values <= high)), f"must be from {low:,.0f} to {high:,.0f}")
        return values

    def read(self, meaning: Callable[[str], Any] = str, among: Array | None = None) -> Coded:
        """Each text that occurs, or that occurs `among` some values, is given its meaning once."""
        places = self.whole().indices.to_numpy()
        used = np.flatnonzero(np.bincount(places if among is None else places[among]))
        values = []
        for place, text in zip(used.tolist(), self._array.dictionary.take(used).to_pylist(), strict=True):
            try:
                values.append(meaning(text))
            except DataError as error:
                self.refuse((places == place) & (True if among is None else among), str(error))
        renumbered = np.zeros(len(self._array.dictionary), np.int32)
        renumbered[used] = np.arange(len(used))
        return Coded(values, renumbered[places])

    def under(self, rules: Coded, meaning: Callable[[Rules, str], int]) -> Array:
        """The number that each text has in its own row's rules."""
        numbers = np.zeros(len(self._array), np.int16)
        for place, one in enumerate(rules.values):
            among = (
                None
                if len(rules.values) == 1
                else rules.places[self._owners if self._owners is not None else ...] == place
            )
            found = self.read(functools.partial(meaning, one), among)
            if found.values:
                np.copyto(
                    numbers,
                    np.array(found.values, np.int16)[found.places],
                    where=True if among is None else among,
                )
        return numbers


@functools.cache
def _bounds(bounded: Any) -> tuple[float, float]:
    least, most = get_args(bounded)[1].metadata
    return least.ge, most.le


def _number_in(index: str, what: str) -> Callable[[Rules, str], int]:
    def number(rules: Rules, name: str) -> int:
        numbers = getattr(rules, index)
        return numbers[name if name in numbers else known(name, numbers, what)]

    return number


_NUMBER_OF = {
    "role_ids": _number_in("role_index", "role"),
    "ability_ids": _number_in("ability_index", "ability"),
    "effect_ids": _number_in("effect_index", "effect"),
}


def _code(rules: Rules, text: str) -> int:
    if (code := rules.codes.get(_parsed(text))) is None:
        raise DataError(f"{text!r:.100} is no action under these rules")
    return code


def _map(text: str) -> bytes:
    if not _MAP.fullmatch(text):
        raise DataError(f'expected {SIDE} rows of {SIDE} marks, "#" or ".", with "/" between them')
    return f"{text}/".encode()


def to_block(batch: Any, rules_for: Callable[[str], Rules]) -> Block:
    """`batch` has the schema's types. Raises RowError."""

    def column(name: str) -> _Column:
        return _Column(name, batch.column(name))

    column("version").refuse(
        column("version").whole().to_numpy() != schema.VERSION, f"this release reads only {schema.VERSION}"
    )
    states, rules = np.zeros(batch.num_rows, BATTLE), column("rules").read(rules_for)
    for name, (_, bounded) in schema.TURN.items():
        states[name] = column(name).numbers(bounded)
    is_other = column("team").whole().to_numpy() != states["active"] // TEAM_SIZE
    column("team").refuse(is_other, "it is not the team of the active unit")
    maps = column("walls").read(_map)
    marks = (
        np.frombuffer(b"".join(maps.values), np.uint8).reshape(-1, SIDE, SIDE + 1)[:, :, :SIDE].swapaxes(1, 2)
    )
    boards = np.where(marks == schema.WALL_MARK, WALL, EMPTY).astype(np.int8).reshape(-1, CELLS)
    states["board"][:, :CELLS] = boards[maps.places]
    for index in range(UNITS):
        _read_unit(states["units"][:, index], batch, f"unit{index}_", rules)
    block = Block(
        states, column("action").under(rules, _code), rules, column("chooser").read(), column("battle").read()
    )
    for one, rows in block.by_rules():
        row, fault = _settle_all(states, one.tables, rows, block.codes)
        if row != NONE and fault[0] != SOUND:
            raise RowError(row, fault_in_words(fault, states[row : row + 1], one))
        if row != NONE:
            view, action, *_ = block[row]
            raise RowError(row, f'action: "{action}" is not legal in this view: {view.refusal(action)}')
    return block


def _read_unit(unit: Array, batch: Any, prefix: str, rules: Coded) -> None:
    def column(name: str) -> _Column:
        return _Column(prefix + name, batch.column(prefix + name))

    unit["role"] = column("role").under(rules, _NUMBER_OF["role_ids"])
    for place, name in enumerate(ATTRIBUTE_NAMES):
        unit["attributes"][:, place] = column(name).numbers(Attribute)
    for name in POOL_NAMES:
        unit[name] = column(name).numbers(Count)
    unit["initiative_points"] = column("initiative_points").numbers(Points)
    unit["seen_all"] = column("seen_all").whole().to_numpy(zero_copy_only=False)
    for field, names in schema.CELLS.items():
        arrays = [batch.column(prefix + name) for name in names]
        has_x, has_y = (array.is_valid().to_numpy(zero_copy_only=False) for array in arrays)
        column(names[1]).refuse(has_x != has_y, "a cell has both its x and its y, or neither")
        x, y = (
            _Column(prefix + name, array.fill_null(0)).numbers(Coordinate)
            for name, array in zip(names, arrays, strict=True)
        )
        unit[field] = np.where(has_x, x * SIDE + y, NOWHERE)
    for name, listed in LISTS.items():
        _read_list(unit, listed, prefix + name, column(name), rules)


def _read_list(unit: Array, listed: Listed, name: str, column: _Column, rules: Coded) -> None:
    offsets, stored = column.whole().offsets.to_numpy(), field_of(unit, listed.rows)
    counts = np.diff(offsets)
    column.refuse(counts > stored.shape[1], f"more than {stored.shape[1]} items")
    owners, items = np.repeat(np.arange(len(unit)), counts), column.whole().flatten()
    places = np.arange(len(owners)) - (offsets - offsets[0])[owners]
    fields = {
        field.name: _Column(f"{name}.{field.name}", array, owners)
        for field, array in zip(items.type, items.flatten(), strict=True)
    }
    rows = fields["id"].under(rules, _NUMBER_OF[listed.ids]) * RANKS + fields["rank"].numbers(Rank) - 1
    if listed is LISTS["effects"]:  # the record has a unit's buffs first
        is_buff = np.array([one.effect_rows["traits"] & BUFF != 0 for one in rules.values])[
            rules.places[owners], rows
        ]
        places[np.argsort(2 * owners + ~is_buff, kind="stable")] = places.copy()
        unit["buff_count"] = np.bincount(owners[is_buff], minlength=len(unit))
    unit[listed.length], stored[owners, places] = counts, rows
    for field, (path, _, bounded) in listed.numbers.items():
        field_of(unit, path)[owners, places] = fields[field].numbers(bounded)


@long_entry
def _settle_all(states: Array, tables: Array, rows: Array, codes: Array) -> tuple[int, Fault]:
    """Make each a view. Return the first row with a fault or an illegal action, or NONE."""
    for row in rows:
        team = states[row].active // TEAM_SIZE
        fault = settle_soundly(states[row], tables[0], 1 << team)
        if fault[0] == SOUND:
            conceal(states[row], team)
        if fault[0] != SOUND or refusal(states[row], tables[0], codes[row]) != ALLOWED:
            return row, fault
    return NONE, (SOUND, 0, 0)
