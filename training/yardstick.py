"""The games against `random` and `greedy` by which a newly trained bot is measured."""

from dataclasses import dataclass, replace
from pathlib import Path

from arena.ai.registry import AgentChoice
from arena.content.rules import default_rules
from arena.content.setups import Teams
from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.files import FilePath
from arena.league.conditions import Conditions
from arena.league.match import play_match
from arena.league.tally import Tally

OPPONENTS = ("random", "greedy")


@dataclass(frozen=True)
class Yardstick:
    """`games` against each. Without `rules`, they are the samples'."""

    games: int = 200
    rules: Rules | None = None
    teams: Teams = None
    map: FilePath = "classic"

    def under(self, rules: Rules) -> "Yardstick":
        """With these rules, unless it has its own. A bad team or map is refused here."""
        rules = self.rules or rules
        # The rules in a replay of a mod have no presets.
        teams = self.teams or ("presets" if rules.presets else "random")
        Conditions.of(teams, rules, self.map)
        return replace(self, rules=rules, teams=teams)

    def play(self, agent: AgentChoice, seed: int) -> dict[str, Tally]:
        """On seeds that no sample came from."""
        battles = (self.games, derive_seed(seed, "trial"), self.teams, self.rules)
        return {name: play_match(agent, name, *battles, map=self.map) for name in OPPONENTS if self.games}

    def __str__(self) -> str:
        teams = Path(self.teams).name if isinstance(self.teams, str | Path) else "as given"
        return f"ruleset {(self.rules or default_rules()).ruleset}, teams {teams}, map {Path(self.map).name}"
