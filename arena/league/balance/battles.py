"""The battles of a study: among presets, among random builds, and of searched teams with each other and presets."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from typing import Any, NamedTuple

from arena.engine.events import Damaged, Died, Scorched
from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import TEAM_SIZE
from arena.errors import DataError
from arena.files import FilePath
from arena.league.conditions import Conditions
from arena.league.match import Game, Job, Pairing, games_per_job
from arena.league.players import trusted
from arena.league.teams.field import Team
from arena.workers.executor import run_jobs

RANDOM_BUILDS = ("random", "random")
PARTS = PRESETS, BUILDS, SEARCHED, MIXED = (
    "presets",
    "random builds",
    "searched teams",
    "searched teams and presets",
)

Feature = tuple[str, str]  # a group, such as "roles", and a name in it


class Record(NamedTuple):
    """One battle. `points` are team 0's, and `edges` how many more of each feature it had than team 1."""

    points: float
    turns: int
    deaths: int
    burnt: int  # of those deaths, the ones that the ground caused
    edges: dict[Feature, int]
    carried: Counter[str]
    used: Counter[str]
    part: str = BUILDS


# By the two teams' names and the game's number, which name the same deal under a mod.
Records = dict[tuple[tuple[str, str], int], Record]


class Study:
    """About `preset_battles` among the presets, shared out evenly, and `build_battles` between random builds.

    About `team_battles` are shared out among `teams`, which meet each other and the presets.
    """

    def __init__(
        self,
        rules: Rules,
        agent: str,
        preset_battles: int,
        build_battles: int,
        seed: int = 0,
        map: FilePath = "classic",
        teams: Mapping[str, Team] | None = None,
        team_battles: int = 0,
    ) -> None:
        self._teams = dict(teams or {})
        pairs = list(itertools.permutations([*rules.presets, *self._teams], 2))
        counts = _shared_out(preset_battles, [pair for pair in pairs if self._part(pair) == PRESETS])
        counts |= _shared_out(team_battles, [pair for pair in pairs if self._part(pair) != PRESETS])
        counts[RANDOM_BUILDS] = build_battles
        self.rules, self.total = rules, sum(counts.values())
        if not self.total:
            raise DataError("there is nothing to play: these rules have fewer than two presets")
        self._agent, self._seed = agent, seed
        self._parts = [
            (matchup, count, Conditions.of([self._teams.get(name, name) for name in matchup], rules, map))
            for matchup, count in counts.items()
        ]

    def _part(self, matchup: tuple[str, str]) -> str:
        return (
            BUILDS
            if matchup == RANDOM_BUILDS
            else (PRESETS, MIXED, SEARCHED)[len(self._teams.keys() & matchup)]
        )

    def _labelled(self, matchup: tuple[str, str], record: Record) -> Record:
        """A fixed team's roles and abilities always come together, so its battles say nothing of any one of them."""
        part, (first, second) = self._part(matchup), matchup
        if part == BUILDS:
            return record
        edges = {}
        for name, other, edge in ((first, second, 1), (second, first, -1)):
            if part == PRESETS:
                edges["presets", name] = edges["matchups", f"{name} v {other}"] = edge
            else:
                edges["against_searched" if other in self._teams else "against_presets", name] = edge
        return record._replace(part=part, edges=edges)

    def play(
        self,
        workers: int | None = None,
        cluster: str | None = None,
        on_battles: Callable[[int], object] = int,
    ) -> Records:
        players, size = (trusted(self._agent, bool(cluster)),) * 2, games_per_job(self.total)
        jobs: list[tuple[tuple[str, str], Job]] = []
        for matchup, count, conditions in self._parts:
            pairing = Pairing(players, conditions, derive_seed(self._seed, *matchup))
            numbers = range(0, 2 * count, 2)  # against itself, the second game of a pair would add little
            jobs += [(matchup, Job(pairing, numbers[at:][:size])) for at in range(0, count, size)]
        records: Records = {}
        with closing(run_jobs(_record_job, (job for _, job in jobs), workers, cluster)) as results:
            for (matchup, job), played in zip(jobs, results, strict=False):
                for number, record in zip(job.numbers, played, strict=True):
                    records[matchup, number] = self._labelled(matchup, record)
                on_battles(len(played))
        return records


def _shared_out(battles: int, matchups: list[tuple[str, str]]) -> dict[tuple[str, str], int]:
    return {matchup: -(-battles // len(matchups)) for matchup in matchups if battles}


def _record_job(job: Job) -> list[Record]:
    return [_record(job.pairing, number) for number in job.numbers]


def _record(pairing: Pairing, number: int) -> Record:
    game, units = pairing.play(number), pairing.battle(number).position()["units"]
    pairing.raise_forfeits(game)
    edges = Counter(feature for unit in units[:TEAM_SIZE] for feature in _features(unit))
    edges.subtract(feature for unit in units[TEAM_SIZE:] for feature in _features(unit))
    carried = Counter(ability["id"] for unit in units for ability in unit["abilities"])
    used = Counter(action.ability for action in game.actions(pairing.conditions.rules) if action.ability)
    leads = {one: edge for one, edge in edges.items() if edge}
    return Record(game.points, game.turns, *_deaths(pairing, game), leads, carried, used)


def _deaths(pairing: Pairing, game: Game) -> tuple[int, int]:
    """How many units died, and how many of them to the ground."""
    battle, deaths, burnt = pairing.battle(game.number), 0, 0
    for action in game.actions(battle.rules):
        alive = battle.state["alive"].item()
        events = battle.play(action)
        if battle.state["alive"].item() != alive:
            blows = [event for event in events if isinstance(event, Damaged | Scorched | Died)]
            causes = [blow for blow, following in itertools.pairwise(blows) if isinstance(following, Died)]
            deaths, burnt = deaths + len(causes), burnt + sum(isinstance(cause, Scorched) for cause in causes)
    return deaths, burnt


def _features(unit: dict[str, Any]) -> Iterator[Feature]:
    yield "roles", unit["role"]
    for ability in unit["abilities"]:
        yield "abilities", ability["id"]
        yield "ranks", str(ability["rank"])
        yield "ability_ranks", f"{ability['id']} {ability['rank']}"
