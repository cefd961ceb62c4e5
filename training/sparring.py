"""The battles of self-play, as jobs for the cores or a cluster: which rules, teams and map each has."""

import functools
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from arena.ai.champion.analyst import Analyst
from arena.ai.champion.selfplay import Player, Recording, Table
from arena.ai.champion.value import ValueNetwork
from arena.api import new_battle
from arena.content.maps import MapChoice, walls_for
from arena.content.rules import rules_from_text
from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.engine.terrain.maps import CLASSIC, STYLES
from arena.league.teams.changes import Hold, Workshop

GAMES_PER_JOB = 50
_EPSILON = 0.12
_SEARCHED = "searched"
# In shares. None is a preset. The presets are few, and so need fewer games.
_TEAMS = {(None, None): 3, ("random", "random"): 13, (_SEARCHED, None): 3, ("random", None): 1}
_FIRST_RULES = 3  # shares, to one for any others
_MAPS = dict.fromkeys(STYLES, 1) | {CLASSIC: 16}
_GOING_ON = {0: 1, 30: 1}  # cheap and dear searches mixed, as in KataGo
_CHANGES, _OPENINGS = 60, 3


class Bout(NamedTuple):
    """Games between two players, each under one of the rules. Without `record`, only verdicts return.

    `teams` and `map` are as in `Conditions`. Without them, each game draws its own.
    """

    rules_texts: tuple[str, ...]
    first: Player
    second: Player
    seed: int
    numbers: range
    record: bool = False
    teams: Any = None
    map: MapChoice | None = None
    tags: tuple[str, ...] = ()  # that the hand-written evaluation is recorded with

    def jobs(self) -> Iterator["Bout"]:
        starts = range(0, len(self.numbers), GAMES_PER_JOB)
        return (self._replace(numbers=self.numbers[start : start + GAMES_PER_JOB]) for start in starts)


def play_bout(bout: Bout) -> list[Recording]:
    """In game n the first player is team n % 2. Unless they are recorded, games 2k and 2k + 1 share a battle."""
    rulesets = [*map(rules_from_text, bout.rules_texts)]
    table, played = Table(bout.first, bout.second, bout.tags), []
    job_seed = derive_seed(bout.seed, "team", bout.numbers.start)
    searched = functools.cache(lambda rules: search_team(bout.first, rules, job_seed))
    for number in bout.numbers:
        seed = derive_seed(bout.seed, number if bout.record else number // 2)
        rng = random.Random(seed)
        rules = rng.choice(rulesets[:1] * _FIRST_RULES + rulesets[1:])
        kinds = bout.teams or _draw(rng, _TEAMS)
        first, second = (searched(rules) if kind == _SEARCHED else kind for kind in kinds)
        teams = rng.choice([(first, second), (second, first)])
        battle = new_battle(
            seed, teams, rules, walls_for(_draw(rng, _MAPS) if bout.map is None else bout.map, seed)
        )
        epsilon, going_on = _EPSILON if bout.record else None, _draw(rng, _GOING_ON)
        played.append(table.play(battle, number % 2, derive_seed(seed, "play"), epsilon, going_on))
    return played


def _draw(rng: random.Random, shares: dict[Any, int]) -> Any:
    return rng.choices(list(shares), list(shares.values()))[0]


def search_team(player: Player, rules: Rules, seed: int) -> dict[str, Any]:
    """A preset or a random team, changed for as long as a network likes its chances better.

    Where the network is wrong, the games that follow teach it so.
    """
    rng, models = random.Random(seed), [unit for team in rules.presets.values() for unit in team["units"]]
    workshop = Workshop(rules, Hold(), models, seed)
    builds = workshop.start(rng.choice([None, rng.choice([*rules.presets.values()])["units"]]))
    if not isinstance(player, ValueNetwork):
        return {"units": builds}
    analyst = Analyst(player)

    def chances(units: list[Any]) -> float:
        battles = (new_battle(seed + one, ({"units": units}, None), rules) for one in range(_OPENINGS))
        return sum(analyst.chances(battle, 0) for battle in battles)

    best = chances(builds)
    for _ in range(_CHANGES):
        if (changed := workshop.changed(builds, workshop.draw(builds))) and (hope := chances(changed)) > best:
            builds, best = changed, hope
    return {"units": builds}
