"""The teams that players would find: several searches against the presets, and what their results have in common."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from arena.api import check_team
from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.errors import DataError
from arena.league.teams.changes import Hold
from arena.league.teams.field import Field, Team
from arena.league.teams.search import ROUND, Search
from arena.workers.executor import Crew


def open_teams(files: Sequence[Path], rules: Rules) -> dict[str, Team]:
    """By their files' names, marked so that none is taken for a preset or for a search's result."""
    teams: dict[str, Team] = {}
    for file in files:
        if (name := f"own-{file.stem}") in teams:
            raise DataError(f"{file}: another team's file has this name too; rename one")
        teams[name] = check_team(file, rules)
    return teams


def search_teams(
    field: Field, count: int, games: int, seed: int, crew: Crew, advance: Callable[[int], object] = int
) -> dict[str, Team]:
    """`count` teams, each from a random start and `games` games, rounded up to whole rounds."""
    teams = {}
    for number in range(1, count + 1):
        rounds = Search(field, None, Hold(), "win", derive_seed(seed, "searched", number)).rounds(
            crew, advance
        )
        *_, team = itertools.islice(rounds, -(-games // ROUND))
        teams[f"searched-{number}"] = team | {"name": f"Searched {number}"}
    return teams


def shares(teams: list[Team], rules: Rules) -> dict[str, list[dict[str, Any]]]:
    """For each role and each ability, most common first: its `share` of the units, and the share of `teams` with it."""
    held = {
        "role_shares": (rules.role_ids, lambda unit: [unit["role"]]),
        "ability_shares": (rules.ability_ids, lambda unit: [one["id"] for one in unit["abilities"]]),
    }
    tables = {}
    for group, (names, of_unit) in held.items():
        by_team = [[name for unit in team["units"] for name in of_unit(unit)] for team in teams]
        units = Counter(itertools.chain(*by_team))
        whole = Counter(name for found in by_team for name in set(found))
        total = sum(len(team["units"]) for team in teams)
        rows = [
            {"name": name, "share": units[name] / total, "teams": whole[name] / len(teams)} for name in names
        ]
        tables[group] = sorted(rows, key=lambda row: -units[str(row["name"])])
    return tables
