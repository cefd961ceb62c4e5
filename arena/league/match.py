"""Games between two agents, on paired seeds with the sides swapped. Every contest is made of these."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from arena.ai.agent import Agent
from arena.ai.registry import AgentChoice
from arena.content.setups import Teams
from arena.engine.actions import Action
from arena.engine.battle import Battle, View
from arena.engine.playouts import MAX_TURNS
from arena.engine.refusals import IllegalActionError
from arena.engine.rules.dice import derive_seed
from arena.engine.standing import Result
from arena.engine.state.rule_set import Rules
from arena.errors import DataError
from arena.files import FilePath
from arena.league.conditions import Conditions
from arena.league.hosts import hosts
from arena.league.players import Player, is_shipped, trusted
from arena.league.replay import Replay
from arena.league.tally import Tally
from arena.numbers import plain
from arena.outputs import claim_folder
from arena.workers.chance import BotChance
from arena.workers.executor import WorkerError, run_jobs
from arena.workers.forfeit import BotError, Forfeit, ForfeitError, without_paths


def play_battle(battle: Battle, agents: Sequence[Agent]) -> Iterator[Action]:
    """Let `agents[team]` play each team to the end, yielding each action once it is played."""
    while battle.result is None and battle.turn < MAX_TURNS:
        team = battle.team_to_act
        action = agents[team].act(battle.view(team))
        battle.play(action)
        yield action


class Thinking(NamedTuple):
    """Time on the wall clock."""

    decisions: int = 0
    seconds: float = 0.0
    longest: float = 0.0

    @classmethod
    def total(cls, parts: Sequence["Thinking"]) -> "Thinking":
        decisions, seconds, longest = zip(cls(), *parts, strict=True)
        return cls(sum(decisions), sum(seconds), max(longest))

    @property
    def mean(self) -> float:
        return self.seconds / max(1, self.decisions)


class Game(NamedTuple):
    """`side` is the team that the first player had. The last three run first player, second player."""

    number: int
    side: int
    result: Result
    turns: int
    codes: bytes
    thinking: tuple[Thinking, ...]
    forfeits: tuple[Forfeit | None, ...]
    prints: tuple[str, ...] = ("", "")  # of bots in processes of their own

    @property
    def points(self) -> float:
        return self.points_of(0)

    def points_of(self, player: int) -> float:
        """0 is the first player. A forfeit earns nothing, even if the other player forfeits too."""
        if self.forfeits[player]:
            return 0.0
        return 0.5 if self.result.winner is None else float(self.result.winner == self.side ^ player)

    @property
    def balance(self) -> float:
        """How the first player did beside the second, from 0 to 1."""
        return (1 + self.points_of(0) - self.points_of(1)) / 2

    def actions(self, rules: Rules) -> list[Action]:
        return [*map(rules.action_at, array("h", self.codes))]


@dataclass(frozen=True)
class Pairing:
    """Two players and the endless series of games between them. Games 2k and 2k + 1 share their battle."""

    players: tuple[Player, Player]
    conditions: Conditions
    seed: int

    def battle_seed(self, number: int) -> int:
        return derive_seed(self.seed, "battle", number // 2)

    def _conditions(self, number: int) -> Conditions:
        own = [player.team and player.team.under(self.conditions.rules) for player in self.players]
        return self.conditions.bringing(own[:: -1 if number % 2 else 1], self.battle_seed(number))

    def battle(self, number: int) -> Battle:
        return self._conditions(number).battle(self.battle_seed(number))

    def team_names(self, number: int) -> list[str]:
        """The first player's, then the second's."""
        return self._conditions(number).team_names(self.battle_seed(number))[:: -1 if number % 2 else 1]

    def replay(self, game: Game) -> Replay:
        rules, start = self.conditions.rules, self.battle(game.number).position()
        names = (without_paths(self.players[game.side].name), without_paths(self.players[1 - game.side].name))
        return Replay(rules, start, self.battle_seed(game.number), game.actions(rules), names, game.result)

    def play(self, number: int) -> Game:
        return self.play_out(number)[0]

    def play_out(self, number: int) -> tuple[Game, Battle]:
        """One game, and its battle at the end. A player that fails forfeits, and if neither can start, both do."""
        battle, side, codes = self.battle(number), number % 2, array("h")
        with ExitStack() as table:
            seats = [
                _Seat(self.players[side ^ team], derive_seed(self.seed, "agent", number, team))
                for team in (0, 1)
            ]
            for seat in seats:
                seat.sit(table, self.conditions.rules_text)
            try:
                if not any(seat.forfeit for seat in seats):
                    for action in play_battle(battle, seats):
                        codes.append(battle.rules.codes[action])
            except ForfeitError as error:
                seats[battle.team_to_act].forfeit = error.args[0]
            except IllegalActionError as error:
                seats[battle.team_to_act].played_illegally(error, battle.rules)
        failed = [team for team, seat in enumerate(seats) if seat.forfeit]
        result = battle.result or Result(None, "turn_limit")
        if failed:
            result = Result(1 - failed[0] if len(failed) == 1 else None, "forfeit")
        seats = [seats[side], seats[1 - side]]
        thinking = tuple(Thinking(len(one.times), sum(one.times), max(one.times, default=0)) for one in seats)
        forfeits, prints = zip(*((seat.forfeit, seat.printed) for seat in seats), strict=True)
        return Game(number, side, result, battle.turn, codes.tobytes(), thinking, forfeits, prints), battle

    def raise_forfeits(self, game: Game) -> None:
        for player, forfeit in zip(self.players, game.forfeits, strict=True):
            if forfeit:
                where = f"{player.name} failed in game {game.number}, turn {game.turns + 1}: "
                raise BotError(f"{'' if forfeit.reason == 'load' else where}{forfeit}")


class _Seat:
    """One team's agent for one game: timed, and with whatever it raises turned into a forfeit."""

    def __init__(self, player: Player, seed: int) -> None:
        self._player, self._seed = player, seed
        self.times: list[float] = []
        self.forfeit: Forfeit | None = None
        self.printed = ""

    def sit(self, table: ExitStack, rules_text: str) -> None:
        player, seed = self._player, self._seed
        self._agent: Agent
        if player.limits:
            try:
                self._agent = bot = table.enter_context(hosts.seat(player, seed, rules_text))
                table.callback(lambda: setattr(self, "printed", bot.printed()))
            except ForfeitError as error:
                self.forfeit, self.printed = error.args
            return
        try:
            if not is_shipped(player.spec):
                player.load()  # what it imports may have a generator to seed
                table.enter_context(BotChance(seed).lent())
            self._agent = player.make(seed)
        except WorkerError:
            raise
        except (Exception, SystemExit) as error:
            self.forfeit = Forfeit.of(error, "load")

    def act(self, view: View) -> Action:
        began = perf_counter()
        try:
            self._last = self._agent.act(view)
        except ForfeitError:
            raise
        except (Exception, SystemExit) as error:
            raise ForfeitError(Forfeit.of(error)) from None
        finally:
            self.times.append(perf_counter() - began)
        return self._last

    def played_illegally(self, error: IllegalActionError, rules: Rules) -> None:
        try:
            action = rules.actions[rules.codes[self._last]]
            self.forfeit = Forfeit("illegal", f'"{action}" is illegal: {error}')
        except (KeyError, TypeError):
            self.forfeit = Forfeit.not_an_action(self._last)


class Job(NamedTuple):
    pairing: Pairing
    numbers: range


def play_job(job: Job) -> list[Game]:
    return [job.pairing.play(number) for number in job.numbers]


def games_per_job(games: int) -> int:
    """Whole pairs: few in a short run, so that slow bots still use every core."""
    return 2 * max(1, min(10, games // 64))


def pairing_of(
    first: AgentChoice,
    second: AgentChoice,
    seed: int = 0,
    teams: Teams = None,
    rules: Rules | None = None,
    map: FilePath = "classic",
    on_cluster: bool = False,
) -> Pairing:
    """Of two trusted agents. Without `teams`, each may bring its own."""
    players = trusted(first, on_cluster, teams is None), trusted(second, on_cluster, teams is None)
    return Pairing(players, Conditions.of(teams, rules, map), seed)


def play_match(
    first: AgentChoice,
    second: AgentChoice,
    games: int = 100,
    seed: int = 0,
    teams: Teams = None,
    rules: Rules | None = None,
    workers: int | None = None,
    replays: FilePath | None = None,
    on_game: Callable[[Game], object] | None = None,
    map: FilePath = "classic",
    cluster: str | None = None,
) -> Tally:
    """The result from the first agent's side. It does not depend on `workers`. A failing bot raises BotError.

    A class or an agent, given in place of a name or a file, plays in this process; an agent plays every game itself.
    """
    games, seed = plain(games), plain(seed)
    if games < 1:
        raise DataError(f"a match needs at least 1 game, not {games}")
    pairing, size = pairing_of(first, second, seed, teams, rules, map, bool(cluster)), games_per_job(games)
    workers = 1 if any(player.given is not None for player in pairing.players) else workers
    jobs = (Job(pairing, range(games)[start:][:size]) for start in range(0, games, size))
    points = []
    if replays:
        claim_folder(replays)
    with closing(run_jobs(play_job, jobs, workers, cluster)) as results:
        for played in results:
            for game in played:
                if replays and game.codes:
                    pairing.replay(game).save(Path(replays, f"game-{game.number:05}.json"))
                pairing.raise_forfeits(game)
                points.append(game.points)
                if on_game:
                    on_game(game)
    return Tally(points)
