"""Teams as players write them, checked against the building rules."""

import json
import re
from typing import Annotated, Any, Literal

from pydantic import Field

from arena.checking import Id, Model, Text, Title, at, check, known
from arena.engine.rules.builds import MAX_BORROWED, attribute
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import MAX_PRESETS
from arena.engine.state.vocabulary import ATTRIBUTE_NAMES, RANKS, SLOTS, TEAM_SIZE
from arena.errors import DataError
from arena.files import FilePath
from arena.outputs import write_output

Weight = Annotated[int | float, Field(ge=0, le=1_000_000)]


class Weights(Model):
    """A point of the attribute triangle. Only the proportions matter."""

    strength: Weight = 0
    dexterity: Weight = 0
    intellect: Weight = 0


class Choice(Model):
    id: Id
    rank: int = Field(ge=1, le=RANKS)


class Build(Model):
    race: Id
    role: Id
    gender: Id
    weights: Weights = Weights(strength=1, dexterity=1, intellect=1)
    abilities: list[Choice] = Field(max_length=SLOTS)


class Team(Model):
    version: Literal[1] = 1
    name: Title = "Unnamed"
    summary: Text = ""
    units: list[Build] = Field(min_length=TEAM_SIZE, max_length=TEAM_SIZE)


class PresetsFile(Model):
    version: Literal[1]
    presets: dict[Id, Team] = Field(max_length=MAX_PRESETS)


def check_team(obj: Any, rules: Rules, source: str = "team") -> dict[str, Any]:
    """The team in its normal form, or a DataError that says which rule it breaks."""
    team = check(Team, obj, source).model_dump()
    with at(source):
        loadouts(team, rules)
    return team


def team_fault(team: dict[str, Any], rules: Rules) -> str | None:
    """Why these rules forbid a team that is of the right shape, or None if they allow it."""
    try:
        loadouts(team, rules)
    except DataError as error:
        return str(error)
    return None


def save_team(path: FilePath, team: dict[str, Any]) -> None:
    text = json.dumps(team, indent=2, ensure_ascii=False)
    # Weights, and each ability, on a line.
    tidy = re.sub(
        r'\{\n\s+("(?:id|strength)"[^{}]*?)\s+\}', lambda found: f"{{{' '.join(found[1].split())}}}", text
    )
    write_output(path, tidy + "\n")


def describe_team(team: dict[str, Any]) -> str:
    """Two lines for each unit."""
    return "\n".join(
        f"{unit['gender']} {unit['race']} {unit['role']}: "
        + ", ".join(f"{name} {weight:g}" for name, weight in unit["weights"].items() if weight)
        + "\n  "
        + ", ".join(f"{one['id']} {one['rank']}" for one in unit["abilities"])
        for unit in team["units"]
    )


def loadouts(team: dict[str, Any], rules: Rules) -> list[tuple[Any, ...]]:
    """A team of the right shape, as rows of `tables.LOADOUT`."""
    rows = []
    for index, build in enumerate(team["units"]):
        with at(f"units[{index}]"):
            figures = attributes(build, rules)
            abilities = _ability_rows(build, rules)
        padding = [0] * (SLOTS - len(abilities))
        rows.append(
            (rules.role_index[build["role"]], list(figures.values()), len(abilities), abilities + padding)
        )
    return rows


def attributes(build: dict[str, Any], rules: Rules) -> dict[str, int]:
    """The strength, dexterity and intellect that a build comes to."""
    parts = {}
    for field in ("race", "role", "gender"):
        entries = rules.source[f"{field}s"]
        with at(field):
            parts[field] = entries[known(build[field], entries, field)]
    if build["role"] not in parts["race"]["roles"]:
        raise DataError(
            f"role: a {build['race']} can be {', '.join(parts['race']['roles'])}, not {build['role']}"
        )
    total = sum(build["weights"].values())
    if total == 0:
        raise DataError("weights: at least one must be above 0")
    ceilings = (parts["race"]["ceiling"], parts["role"]["ceiling"], parts["gender"])
    return {
        name: attribute(
            sum(ceiling[name] for ceiling in ceilings),
            *(build["weights"][other] / total for other in ATTRIBUTE_NAMES if other != name),
        )
        for name in ATTRIBUTE_NAMES
    }


def open_abilities(race: str, role: str, rules: Rules) -> tuple[list[str], list[str]]:
    """The role's own abilities, and those that it may borrow in this race."""
    row = rules.tables["roles"][0, rules.role_index[role]]
    race_index = list(rules.source["races"]).index(race)
    own, lent = (
        row["own"][: row["own_count"]],
        row["borrowable"][race_index, : row["borrowable_count"][race_index]],
    )
    return [rules.ability_ids[index] for index in own], [rules.ability_ids[index] for index in lent]


def _ability_rows(build: dict[str, Any], rules: Rules) -> list[int]:
    own, borrowable = open_abilities(build["race"], build["role"], rules)
    names = [choice["id"] for choice in build["abilities"]]
    for slot, name in enumerate(names):
        with at(f"abilities[{slot}].id"):
            known(name, rules.ability_index, "ability")
            if name in names[:slot]:
                raise DataError(f"{name} is carried twice")
            if name not in own and name not in borrowable:
                owner = rules.source["abilities"][name]["role"]
                raise DataError(f"a {build['race']} {build['role']} cannot borrow the {owner}'s {name}")
    borrowed = [name for name in names if name not in own]
    if len(borrowed) > MAX_BORROWED:
        raise DataError(
            f"abilities: at most {MAX_BORROWED} may be borrowed, but these are: {', '.join(borrowed)}"
        )
    return [rules.ability_index[choice["id"]] * RANKS + choice["rank"] - 1 for choice in build["abilities"]]
