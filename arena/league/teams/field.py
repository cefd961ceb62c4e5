"""A field of teams, and the games of any team against it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from arena.content.setups import TeamChoice, resolve_team
from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import TEAM_SIZE
from arena.errors import DataError
from arena.files import FilePath
from arena.league.conditions import Conditions
from arena.league.match import Pairing, games_per_job
from arena.league.players import Player, trusted
from arena.league.tally import Tally
from arena.workers.executor import Crew

type Team = dict[str, Any]


class Outcome(NamedTuple):
    """From the side of the team on trial. `own` and `theirs` are the shares of their health that the teams kept."""

    points: float
    own: float
    theirs: float
    turns: int


@dataclass(frozen=True)
class Field:
    """`rivals` are teams, or "random" for random builds. The first player has the team on trial."""

    rivals: tuple[Team | str, ...]
    players: tuple[Player, Player]
    conditions: Conditions

    @classmethod
    def of(
        cls,
        rules: Rules,
        rivals: Sequence[TeamChoice] = ("presets",),
        agent: str = "tree",
        opponent: str = "tree",
        map: FilePath = "classic",
        remote: bool = False,
    ) -> "Field":
        teams: list[Team | str] = []
        for rival in rivals:
            team = resolve_team(rival, rules)
            teams += [team] if team else rules.presets.values()
        if not teams:
            raise DataError("a field needs at least one team")
        return cls(
            tuple(teams),
            (trusted(agent, remote), trusted(opponent, remote)),
            Conditions.of("random", rules, map),
        )

    def rival(self, number: int) -> Team | str:
        return self.rivals[number // 2 % len(self.rivals)]

    def play(self, team: Team, seed: int, number: int) -> Outcome:
        """Games 2k and 2k + 1 share their rival and walls, with the sides swapped."""
        side = number % 2
        teams = [self.rival(number), team] if side else [team, self.rival(number)]
        pairing = Pairing(self.players, replace(self.conditions, teams=teams), seed)
        game, battle = pairing.play_out(number)
        pairing.raise_forfeits(game)
        kept = [0.0, 0.0]
        for unit in battle.units:
            kept[unit.team != side] += unit.health / unit.max_health / TEAM_SIZE
        return Outcome(game.points, kept[0], kept[1], game.turns)


class Job(NamedTuple):
    field: Field
    seed: int
    games: list[tuple[Team, int]]


def play_job(job: Job) -> list[Outcome]:
    return [job.field.play(team, job.seed, number) for team, number in job.games]


def play_games(
    crew: Crew, field: Field, seed: int, games: list[tuple[Team, int]], advance: Callable[[int], object]
) -> list[Outcome]:
    """Each of `games` is a team with the number of the game that it is to play."""
    size, outcomes = games_per_job(len(games)), []
    for played in crew.map(
        play_job, (Job(field, seed, games[at:][:size]) for at in range(0, len(games), size))
    ):
        outcomes += played
        advance(len(played))
    return outcomes


def try_team(
    team: Team, field: Field, games: int, seed: int, crew: Crew, advance: Callable[[int], object] = int
) -> Tally:
    """The team's results over the field, on battles that no search with this seed has met."""
    numbered = [(team, number) for number in range(games)]
    return Tally(
        [one.points for one in play_games(crew, field, derive_seed(seed, "trial"), numbered, advance)]
    )
