"""What battles are fought under: the rules, the teams and the map."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena.api import new_battle
from arena.checking import Model, as_id, at, check, known
from arena.content.maps import MapChoice, resolve_map, walls_for
from arena.content.rules import default_rules, load_rules, rules_from_text
from arena.content.rulesets import DEFAULT
from arena.content.setups import Teams, resolve_teams
from arena.engine.battle import Battle
from arena.engine.state.rule_set import Rules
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
