"""The battles of a study: each preset against each other, and random builds against each other."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

from arena.engine.dice import derive_seed
from arena.engine.rules import Rules
from arena.engine.vocabulary import TEAM_SIZE
from arena.errors import DataError
from arena.files import FilePath
from arena.league.conditions import Conditions
from arena.league.executor import run_jobs
from arena.league.match import Job, Pairing, games_per_job
from arena.league.players import trusted

RANDOM_BUILDS = ("random", "random")

Feature = tuple[str, str]  # a group, such as "roles", and a name in it


class Record(NamedTuple):
    """One battle. `points` are team 0's, and `edges` how many more of each feature it had than team 1."""

    points: float
    turns: int
    edges: dict[Feature, int]
    carried: Counter[str]
    used: Counter[str]


# By the two teams' names and the game's number, which name the same deal under a mod.
Records = dict[tuple[tuple[str, str], int], Record]


class Study:
    """About `preset_battles` among the presets, shared out evenly, and `build_battles` between random builds."""

    def __init__(
        self,
        rules: Rules,
        agent: str,
        preset_battles: int,
        build_battles: int,
        seed: int = 0,
        map: FilePath = "classic",
    ) -> None:
        matchups = list(itertools.permutations(rules.presets, 2)) if preset_battles else []
        counts = {matchup: -(-preset_battles // len(matchups)) for matchup in matchups}
        counts[RANDOM_BUILDS] = build_battles
        self.rules, self.total = rules, sum(counts.values())
        if not self.total:
            raise DataError("there is nothing to play: these rules have fewer than two presets")
        self._agent, self._seed = agent, seed
        self._parts = [
            (matchup, count, Conditions.of(matchup, rules, map)) for matchup, count in counts.items()
        ]

    def play(
        self,
        workers: int | None = None,
        cluster: str | None = None,
        on_battles: Callable[[int], object] = int,
    ) -> Records:
        players, size = trusted(self._agent, self._agent, bool(cluster)), games_per_job(self.total)
        jobs: list[tuple[tuple[str, str], Job]] = []
        for matchup, count, conditions in self._parts:
            pairing = Pairing(players, conditions, derive_seed(self._seed, *matchup))
            numbers = range(0, 2 * count, 2)  # against itself, the second game of a pair would add little
            jobs += [(matchup, Job(pairing, numbers[at:][:size])) for at in range(0, count, size)]
        records: Records = {}
        with closing(run_jobs(_record_job, (job for _, job in jobs), workers, cluster)) as results:
            for (matchup, job), played in zip(jobs, results, strict=False):
                for number, record in zip(job.numbers, played, strict=True):
                    if matchup != RANDOM_BUILDS:
                        record = record._replace(edges=_preset_edges(*matchup))
                    records[matchup, number] = record
                on_battles(len(played))
        return records


def _preset_edges(first: str, second: str) -> dict[Feature, int]:
    # A preset's roles and abilities always come together, so its battles say nothing of any one of them.
    return {
        ("presets", first): 1,
        ("presets", second): -1,
        ("matchups", f"{first} v {second}"): 1,
        ("matchups", f"{second} v {first}"): -1,
    }


def _record_job(job: Job) -> list[Record]:
    return [_record(job.pairing, number) for number in job.numbers]


def _record(pairing: Pairing, number: int) -> Record:
    game, units = pairing.play(number), pairing.battle(number).position()["units"]
    pairing.raise_forfeits(game)
    edges = Counter(feature for unit in units[:TEAM_SIZE] for feature in _features(unit))
    edges.subtract(feature for unit in units[TEAM_SIZE:] for feature in _features(unit))
    carried = Counter(ability["id"] for unit in units for ability in unit["abilities"])
    used = Counter(action.ability for action in game.actions(pairing.conditions.rules) if action.ability)
    return Record(game.points, game.turns, {one: edge for one, edge in edges.items() if edge}, carried, used)


def _features(unit: dict[str, Any]) -> Iterator[Feature]:
    yield "roles", unit["role"]
    for ability in unit["abilities"]:
        yield "abilities", ability["id"]
        yield "ranks", str(ability["rank"])
        yield "ability_ranks", f"{ability['id']} {ability['rank']}"
