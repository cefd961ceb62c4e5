"""A ruleset: the pressure that ends a long battle, and the figures and presets in which it departs from the data."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from arena.abilities.loading import DATA
from arena.checking import Id, Model, Text, Title, as_id, at, check, known
from arena.content.teams import Team
from arena.engine.state.records import SIDE, Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import MAX_PRESETS
from arena.errors import DataError
from arena.files import FilePath, read_json

DEFAULT, CLASSIC = "arena", "classic"
SHIPPED = {name: DATA / "rulesets" / f"{name}.json" for name in (DEFAULT, CLASSIC)}
_TABLES = ("abilities", "effects", "roles", "races", "genders")
_KEY = re.compile(r"\[(\d{1,4})\]|([^.\[\]]+)")

Turn = Annotated[int, Field(ge=1, le=1_000_000)]
Share = Annotated[float, Field(gt=0, le=1)]


class _Fixed(Model):
    model_config = ConfigDict(frozen=True)


class Frenzy(_Fixed):
    from_turn: Turn
    rise: Share


class Blaze(_Fixed):
    from_turn: Turn
    every: Turn
    damage: Share
    safe: Annotated[int, Field(ge=0, lt=SIDE, multiple_of=2)]
    """The side of the square in the middle that never burns."""


class Ruleset(_Fixed):
    """What is left of a ruleset once its figures and presets are in the data."""

    name: Title
    frenzy: Frenzy | None = None
    blaze: Blaze | None = None

    def compile(self, tables: Array) -> None:
        if self.frenzy:
            tables["frenzy"] = self.frenzy.rise, self.frenzy.from_turn - 1
        tables["blaze"]["every"] = 1
        if blaze := self.blaze:
            tables["blaze"] = blaze.damage, blaze.from_turn - 1, blaze.every, (SIDE - blaze.safe) // 2


class RulesetFile(Ruleset):
    version: Literal[1] = 1
    name: Title = "unnamed"
    summary: Text = ""
    figures: dict[str, Any] = {}
    presets: Annotated[dict[Id, Team], Field(max_length=MAX_PRESETS)] | None = None

    def in_play(self) -> Ruleset:
        return Ruleset(name=self.name, frenzy=self.frenzy, blaze=self.blaze)


def find_ruleset(choice: FilePath) -> Path:
    """The file of a shipped ruleset's name, or the file that is named."""
    if not isinstance(choice, str | os.PathLike):
        raise DataError(f"ruleset: expected {', '.join(SHIPPED)} or a file, not {choice!r:.60}")
    is_file = "." in str(choice) or os.path.isfile(choice)  # noqa: PTH113 (it never raises)
    if isinstance(choice, str) and (as_id(choice) in SHIPPED or not is_file):
        return SHIPPED[known(choice, SHIPPED, "ruleset")]
    return Path(choice)


def read_ruleset(path: Path) -> RulesetFile:
    file = check(RulesetFile, read_json(path), str(path))
    for place in file.figures:
        with at(f"{path}: figures: {place:.100}"):
            if len(keys := _keys(place)) < 3:
                raise DataError('expected the place of one figure, such as "abilities.fireball.range"')
            known(keys[0], _TABLES, "table")
            value = file.figures[place]
            if any(isinstance(one, dict | list) for one in (value if isinstance(value, list) else [value])):
                raise DataError(
                    "expected a number, a formula or a list of them; only a mod defines abilities"
                )
    return file


def _keys(place: str) -> list[Any]:
    return [int(index) if index else as_id(name) for index, name in _KEY.findall(place)]


def set_figures(data: dict[str, Any], figures: dict[str, Any]) -> bool:
    """Set those that belong in this data file, and say if there were any. None takes a figure away."""
    own = {place: value for place, value in figures.items() if _keys(place)[0] in data}
    for place, value in own.items():
        with at(f"{place:.100}"):
            table, name, *way, last = _keys(place)
            holder = data[table][known(name, data[table], "name")]
            for key in way:
                holder = _inside(holder, key, {})
            if isinstance(old := _inside(holder, last, None), dict):
                raise DataError("this holds several figures; name one of them")
            if old is value is None:
                raise DataError("there is no such figure to take away")
            holder[last] = value
            if value is None:
                del holder[last]
    return bool(own)


def _inside(holder: Any, key: str | int, blank: Any) -> Any:
    if isinstance(holder, dict) and isinstance(key, str):
        return holder.setdefault(key, blank)
    if isinstance(holder, list) and isinstance(key, int) and key < len(holder):
        return holder[key]
    raise DataError(f"the data has no {f'[{key}]' if isinstance(key, int) else key} there")


def describe_ruleset(rules: Rules) -> dict[str, Any]:
    """Its `name`, and in `rules` a sentence for each rule that it adds to FOTM's, by the rule's name."""
    ruleset, said = Ruleset(**rules.source["options"].get("ruleset", {"name": rules.ruleset})), {}
    if frenzy := ruleset.frenzy:
        said["frenzy"] = f"From turn {frenzy.from_turn}, all damage rises by {100 * frenzy.rise:g}% a turn."
    if blaze := ruleset.blaze:
        pace = "turn" if blaze.every == 1 else f"{blaze.every} turns"
        rest = f"only the middle {blaze.safe} × {blaze.safe} is safe" if blaze.safe else "no cell is safe"
        said["blaze"] = (
            f"From turn {blaze.from_turn}, the edge of the board burns whoever is on it for "
            f"{100 * blaze.damage:g}% of full health after every turn, and the fire spreads inwards every {pace} "
            f"until {rest}."
        )
    return {"name": ruleset.name, "rules": said}
