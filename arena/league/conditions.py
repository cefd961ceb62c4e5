"""What battles are fought under: the rules, the teams and the map."""

import functools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from arena.api import new_battle
from arena.checking import Model, as_id, at, check, known
from arena.content.maps import MapChoice, resolve_map, walls_for
from arena.content.rules import default_rules, load_rules, rules_from_text
from arena.content.rulesets import DEFAULT
from arena.content.setups import Teams, resolve_teams
from arena.content.teams import loadouts
from arena.engine.battle import Battle
from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import TEAM_SIZE
from arena.engine.terrain.maps import CLASSIC
from arena.errors import DataError
from arena.files import FilePath

STANDARD = "standard"
_SETTING = re.compile(r"(?:^|,)\s*([A-Za-z_-]+)\s*=")


@dataclass(frozen=True)
class Conditions:
    """Plain data that names no file, so that another machine can deal the same battles."""

    rules_text: str
    teams: Any
    map: MapChoice

    @classmethod
    def of(cls, teams: Teams = None, rules: Rules | None = None, map: FilePath = "classic") -> "Conditions":
        rules = rules or default_rules()
        sides = resolve_teams(teams, rules)
        is_usual = sides[0] == sides[1] and not isinstance(sides[0], dict)  # such set-ups are cached
        return cls(json.dumps(rules.source), sides[0] if is_usual else sides, resolve_map(map))

    @property
    def rules(self) -> Rules:
        return rules_from_text(self.rules_text)

    def battle(self, seed: int) -> Battle:
        return new_battle(seed, self.teams, self.rules, walls_for(self.map, seed))

    @property
    def sides(self) -> list[Any]:
        return list(self.teams) if isinstance(self.teams, list | tuple) else [self.teams] * 2

    def bringing(self, own: Sequence[Any], seed: int) -> "Conditions":
        """With each side's own team, if it has one, in the place of a preset by lot."""
        if not any(own):
            return self
        # By the seed alone, so that a bot without a team has the same preset on either side.
        presets: list[Any] = list(self.rules.presets.values()) or [None]
        drawn = presets[derive_seed(seed, "preset") % len(presets)]
        return replace(
            self, teams=[given or brought or drawn for given, brought in zip(self.sides, own, strict=True)]
        )

    def team_names(self, seed: int) -> list[str]:
        """Of the battle with this seed, by side."""
        rules, sides = self.rules, self.sides
        if None in sides:
            # Only the classic map draws on the dice that pick the presets, and any other takes long to make.
            units = new_battle(seed, self.teams, rules, None if self.map == CLASSIC else []).units
            builds = [
                (unit.role, *unit.attributes.values(), *(row for row, _ in unit.slots())) for unit in units
            ]
            dealt = (tuple(builds[:TEAM_SIZE]), tuple(builds[TEAM_SIZE:]))
            sides = [side or _presets_by_builds(rules)[team] for side, team in zip(sides, dealt, strict=True)]
        return [side if isinstance(side, str) else side["name"] for side in sides]


@functools.lru_cache(maxsize=16)
def _presets_by_builds(rules: Rules) -> dict[Any, dict[str, Any]]:
    return {
        tuple(
            (rules.role_ids[role], *figures, *rows[:count])
            for role, figures, count, rows in loadouts(team, rules)
        ): team
        for team in rules.presets.values()
    }


class Variation(Model):
    """Conditions as they are typed on a command line."""

    teams: str = "presets"
    map: str = "classic"
    walls: int = 10
    turn_limit: int = 50
    survivors_win: bool = False
    data: str | None = None
    ruleset: str = DEFAULT

    def conditions(self) -> Conditions:
        if self.walls != Variation().walls and as_id(self.map) != "classic":
            raise DataError(f"walls counts the walls of the classic map, but the map is {self.map}")
        rules = load_rules(self.data, self.turn_limit, self.survivors_win, self.walls, self.ruleset)
        return Conditions.of(self.teams, rules, self.map)

    def varied(self, text: str) -> "Variation":
        """With the changes in a text such as "walls=0,turn_limit=30". "standard" changes nothing."""
        before, *parts = _SETTING.split(text)
        if as_id(before) not in ("", STANDARD) or not text.strip():
            raise DataError(f'write "{STANDARD}" or settings such as "walls=0,turn_limit=30"')
        names = [known(name.replace("-", "_"), Variation.model_fields, "setting") for name in parts[::2]]
        if len(set(names)) < len(names):
            raise DataError("a setting is given twice; use one --vary for each value")
        changes = dict(zip(names, map(str.strip, parts[1::2]), strict=True))
        return check(Variation, self.model_dump() | changes, "settings")

    def each(self, texts: Sequence[str]) -> dict[str, Conditions]:
        """The conditions of each variation, under its text; without any, these alone."""
        varied = {}
        for text in texts:
            with at(f"variation {text!r:.100}"):
                varied[text.strip()] = self.varied(text).conditions()
        return varied or {STANDARD: self.conditions()}
