"""Games between two agents, on paired seeds with the sides swapped."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from arena.abilities.loading import default_rules, rules_from_json
from arena.abilities.setups import Teams, resolve_teams
from arena.ai.agent import Agent
from arena.ai.registry import make_agent
from arena.api import new_battle
from arena.engine.actions import Action
from arena.engine.battle import Battle
from arena.engine.dice import derive_seed
from arena.engine.playouts import MAX_TURNS
from arena.engine.rules import Rules
from arena.engine.standing import Result
from arena.errors import DataError
from arena.league.executor import run_jobs
from arena.league.replay import Replay
from arena.league.tally import Tally

_GAMES_PER_JOB = 10


def play_battle(battle: Battle, agents: Sequence[Agent]) -> Iterator[Action]:
    """Let `agents[team]` play each team to the end, yielding each action once it is played."""
    while battle.result is None and battle.turn < MAX_TURNS:
        team = battle.team_to_act
        action = agents[team].act(battle.view(team))
        battle.play(action)
        yield action


class Game(NamedTuple):
    """`side` is the team that the match's first agent played."""

    number: int
    side: int
    result: Result
    turns: int

    @property
    def points(self) -> float:
        return 0.5 if self.result.winner is None else float(self.result.winner == self.side)


@dataclass(frozen=True)
class _Job:
    players: tuple[str, str]
    numbers: range
    seed: int
    teams: Any
    rules: str
    replays: Path | None


@lru_cache(maxsize=8)
def _rules(text: str) -> Rules:
    return rules_from_json(json.loads(text))


def _play_games(job: _Job) -> list[Game]:
    games, rules = [], _rules(job.rules)
    for number in job.numbers:
        pair, side = divmod(number, 2)
        seed = derive_seed(job.seed, "battle", pair)
        battle = new_battle(seed, job.teams, rules)
        start = battle.position()
        names = (job.players[side], job.players[1 - side])
        agents = [
            make_agent(name, derive_seed(job.seed, "agent", number, team)) for team, name in enumerate(names)
        ]
        actions = list(play_battle(battle, agents))
        result = battle.result or Result(None, "turn_limit")
        if job.replays:
            Replay(rules, start, seed, actions, names, result).save(job.replays / f"game-{number:05}.json")
        games.append(Game(number, side, result, battle.turn))
    return games


def play_match(
    first: str,
    second: str,
    games: int = 100,
    seed: int = 0,
    teams: Teams = None,
    rules: Rules | None = None,
    workers: int | None = None,
    replays: Path | None = None,
    on_game: Callable[[Game], object] | None = None,
) -> Tally:
    """The result from the first agent's side. It does not depend on `workers`."""
    if games < 1:
        raise DataError(f"a match needs at least 1 game, not {games}")
    rules = rules or default_rules()
    shared = (seed, resolve_teams(teams, rules), json.dumps(rules.source), replays)
    jobs = (
        _Job((first, second), range(games)[start:][:_GAMES_PER_JOB], *shared)
        for start in range(0, games, _GAMES_PER_JOB)
    )
    points = []
    for played in run_jobs(_play_games, jobs, workers):
        for game in played:
            points.append(game.points)
            if on_game:
                on_game(game)
    return Tally(points)
