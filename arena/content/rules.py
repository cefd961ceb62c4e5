"""Rules from the shipped data, from a mod, or from the JSON that a replay carries."""

import copyreg
import functools
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field

from arena.abilities.compiler import compile_abilities, compile_roles, has_cell_areas
from arena.abilities.loading import DATA, PARTS, put_in_order
from arena.abilities.schema import AbilitiesFile, RolesFile
from arena.abilities.step_compiler import read_condition
from arena.checking import Model, at, check, known
from arena.content.rulesets import (
    CLASSIC,
    DEFAULT,
    SHIPPED,
    Ruleset,
    RulesetFile,
    find_ruleset,
    read_ruleset,
    set_figures,
)
from arena.content.teams import PresetsFile, loadouts
from arena.engine.rules.board import geometry
from arena.engine.rules.setup import MAX_RANDOM_WALLS
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import TABLES
from arena.errors import DataError
from arena.files import FilePath, read_json
from arena.numbers import takes_plain

_PARTIAL = ("abilities", "effects", "presets")  # what `rules_needed` leaves some of out
_NO_LIMIT = 2**31 - 1


class Options(Model):
    model_config = ConfigDict(frozen=True)

    turn_limit: int | None = Field(50, ge=1, le=1_000_000)
    survivors_win: bool = False
    wall_count: int = Field(10, ge=0, le=MAX_RANDOM_WALLS)
    ruleset: Ruleset = Ruleset(name=CLASSIC)
    cell_areas: bool | None = None
    """Set only where the data has such areas. False in battles stored by release 0.1.0, which had none."""

    def to_json(self) -> dict[str, Any]:
        """What release 0.1.0 did not have is left out, so that the same rules keep the digest in its files."""
        later = {
            name for name in ("ruleset", "cell_areas") if getattr(self, name) == getattr(Options(), name)
        }
        return self.model_dump(exclude=later)


@takes_plain
def load_rules(
    path: FilePath | None = None,
    turn_limit: int | None = 50,
    survivors_win: bool = False,
    wall_count: int = 10,
    ruleset: FilePath = DEFAULT,
) -> Rules:
    """The shipped rules, or a mod: an abilities.json, or a folder with any of that, roles.json and presets.json.

    `turn_limit=None` lifts the limit. With `survivors_win`, the side with more units alive wins at the limit.
    `ruleset` is "arena", "classic" or a file. It changes nothing in a file of the mod's.
    """
    options = {"turn_limit": turn_limit, "survivors_win": survivors_win, "wall_count": wall_count}
    checked, ruleset_file = check(Options, options, "rule options"), find_ruleset(ruleset)
    if path is None:
        if ruleset_file in SHIPPED.values():
            return _shipped(ruleset_file, checked)
        return _from_files({}, ruleset_file, checked)
    mod = Path(path)
    own = {part: mod / f"{part}.json" for part in PARTS if (mod / f"{part}.json").exists()}
    if mod.is_dir() and not own:
        raise DataError(f"{mod}: holds none of abilities.json, roles.json and presets.json")
    return _from_files(own or {"abilities": mod}, ruleset_file, checked)


@functools.lru_cache(maxsize=16)
def _shipped(ruleset_file: Path, options: Options) -> Rules:
    return _from_files({}, ruleset_file, options)


@functools.cache
def default_rules() -> Rules:
    return load_rules()


def _from_files(own: dict[str, Path], ruleset_file: Path, options: Options) -> Rules:
    ruleset = read_ruleset(ruleset_file)
    parts = {
        part: _own_part(part, own[part]) if part in own else _shipped_part(part, ruleset, str(ruleset_file))
        for part in PARTS
    }
    return _build(parts, options.model_copy(update={"ruleset": ruleset.in_play()}))


def _own_part(part: str, path: Path) -> tuple[Any, str]:
    return put_in_order(read_json(path), part), str(path)


def _shipped_part(part: str, ruleset: RulesetFile, source: str) -> tuple[Any, str]:
    """A shipped file as the ruleset has it, and the file to blame for a fault in it."""
    if part == "presets" and ruleset.presets is not None:
        return put_in_order({"version": 1, "presets": ruleset.presets}, part), source
    data = read_json(DATA / f"{part}.json")
    with at(f"{source}: figures"):
        is_changed = set_figures(data, ruleset.figures)
    return data, f"{source}: figures" if is_changed else f"the shipped {part}.json"


@takes_plain
def rules_from_json(obj: Any, source: str = "rules") -> Rules:
    """Rebuild what `Rules.to_json` wrote."""
    if not isinstance(obj, dict):
        raise DataError(f"{source}: expected an object")
    parts = {
        part: ({key: obj[key] for key in ("version", *keys) if key in obj}, source)
        for part, keys in PARTS.items()
    }
    return _build(parts, check(Options, obj.get("options", {}), f"{source}: options"))


@functools.lru_cache(maxsize=32)
def rules_from_text(text: str) -> Rules:
    """As `rules_from_json`, and compiled once for each process that the text reaches."""
    return rules_from_json(json.loads(text))


@functools.lru_cache(maxsize=32)
def _pickled(rules: Rules) -> tuple[Any, ...]:
    """Rules travel as their source, which is under a two-hundredth of their tables."""
    return _unpickled, (zlib.compress(json.dumps(rules.source).encode()),)


@functools.lru_cache(maxsize=32)
def _unpickled(packed: bytes) -> Rules:
    return rules_from_text(zlib.decompress(packed).decode())


copyreg.pickle(Rules, _pickled)


def _build(parts: dict[str, tuple[Any, str]], options: Options) -> Rules:
    abilities = check(AbilitiesFile, *parts["abilities"])
    roles = check(RolesFile, *parts["roles"])
    presets = check(PresetsFile, *parts["presets"])
    cell_areas = options.cell_areas is not False if has_cell_areas(abilities) else None
    options = options.model_copy(update={"cell_areas": cell_areas})
    tables = np.zeros(1, TABLES)
    for name, values in geometry().items():
        tables[name] = values
    tables["turn_limit"] = options.turn_limit or _NO_LIMIT
    tables["survivors_win"], tables["wall_count"] = options.survivors_win, options.wall_count
    options.ruleset.compile(tables)
    with at(parts["abilities"][1]):
        for name, ability in abilities.abilities.items():
            with at(f"abilities.{name}.role"):
                known(ability.role, roles.roles, "role")
        compile_abilities(abilities, tables, bool(options.cell_areas))
    with at(parts["roles"][1]):
        compile_roles(roles, abilities.abilities, tables)
    source = abilities.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    source |= roles.model_dump(mode="json", exclude_defaults=True) | presets.model_dump()
    rules = Rules(source | {"options": options.to_json()}, tables)
    tables["preset_count"] = len(rules.presets)
    for index, (name, team) in enumerate(rules.presets.items()):
        with at(f"{parts['presets'][1]}: presets.{name}"):
            tables["presets"][0, index] = loadouts(team, rules)
    return rules


def rules_needed(rules: Rules, position: dict[str, Any]) -> dict[str, Any]:
    """As `Rules.to_json`, but with only the abilities and effects that a battle from this position can meet."""
    source, units = rules.source, position["units"]
    carried = {ability["id"] for unit in units for ability in unit["abilities"] + unit.get("seen", [])}
    abilities = {name: ability for name, ability in source["abilities"].items() if name in carried}
    waiting = [effect["id"] for unit in units for effect in unit["effects"]] + list(_effects_named(abilities))
    wanted = set()
    for name in waiting:
        if name not in wanted:
            wanted.add(name)
            waiting += _effects_named(source["effects"][name])
    effects = {name: effect for name, effect in source["effects"].items() if name in wanted}
    return source | {"abilities": abilities, "effects": effects, "presets": {}}


def rules_around(needed: Any, source: str) -> Rules:
    """Read what `rules_needed` wrote. If all of it is as shipped, these are the whole shipped rules.

    They are compiled already, and from only the abilities in play an AI would guess the hidden ones too well.
    """
    options = check(Options, needed.get("options", {}), f"{source}: options")
    if options.ruleset.name in SHIPPED:
        shipped = load_rules(
            None, options.turn_limit, options.survivors_win, options.wall_count, options.ruleset.name
        )
        if needed.keys() == shipped.source.keys() and all(
            needed[key] == whole or (key in _PARTIAL and _is_part(needed[key], whole))
            for key, whole in shipped.source.items()
        ):
            return shipped
    return stored_rules(needed, source)


def stored_rules(obj: dict[str, Any], source: str = "rules") -> Rules:
    """Rules that a battle was played under. Those with areas around a cell say so, unless they are from before any."""
    return rules_from_json(obj | {"options": {"cell_areas": False} | obj.get("options", {})}, source)


def _is_part(part: Any, whole: dict[str, Any]) -> bool:
    return isinstance(part, dict) and part.items() <= whole.items()


def _effects_named(data: Any) -> Iterator[str]:
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        if isinstance(value, dict | list):
            yield from _effects_named(value)
        elif key == "effect":
            yield value
        elif key in ("condition", "requires"):
            name, argument = read_condition(value, 1)
            if name == "lacks":
                yield argument
