"""A contest's latest round as its games come in, and its results."""

from arena.league.contest.logs import log_path
from arena.league.contest.plan import Fixture, Plan
from arena.league.contest.rounds import Stage, history
from arena.league.contest.scores import Json, Scores, shown_names
from arena.league.contest.sequential import BOUND, SequentialTest
from arena.league.match import Game, Thinking


class Standings(Scores):
    def __init__(self, plan: Plan, stages: list[Stage]) -> None:
        series = stages[-1].series
        super().__init__(
            shown_names(player.name for player in plan.players),
            {fixture: one.games for fixture, one in series.items()},
        )
        self.plan, self.stages, self.seed = plan, stages, stages[-1].round.seed
        self.variations = shown_names(plan.variations)
        self.pairings = {
            fixture: plan.pairing(fixture, one.round.seed or 0) for fixture, one in series.items()
        }
        self.test = None if plan.margin is None else SequentialTest(plan.margin)
        for games in self.games.values():
            games[:] = map(_for_others, games)

    def add(self, fixture: Fixture, game: Game) -> None:
        games = self.games[fixture]
        games.append(_for_others(game))
        if self.test and game.side:
            self.test.add([1 - (games[-2].balance + game.balance) / 2])

    def log_paths(self, fixture: Fixture, game: Game) -> list[str]:
        """The first player's, then the second's."""
        names = self.names[fixture.first], self.names[fixture.second]
        where = self.stages[-1].series[fixture].round.number, fixture.variation, game.number
        return [log_path(*names, *where), log_path(names[1], names[0], *where)]

    @property
    def played(self) -> int:
        return sum(map(len, self.games.values()))

    @property
    def is_settled(self) -> bool:
        return self.test is not None and self.test.verdict != "undecided"

    def thinking(self) -> dict[str, Thinking]:
        parts: dict[str, list[Thinking]] = {name: [] for name in self.names}
        for fixture, games in self.games.items():
            for place in (0, 1):
                parts[self.names[fixture[place]]] += (game.thinking[place] for game in games)
        return {name: Thinking.total(spent) for name, spent in parts.items()}

    def to_json(self, anchor: str | None = None, left_out: dict[str, str] | None = None) -> Json:
        """One seed gives one object, but for `think_times`. `left_out` has the reason for each such submission."""
        varied = self.variations if len(self.variations) > 1 else []
        return {
            "format": "arena-contest",
            "version": 1,
            "seed": self.seed,
            "games": self.played,
            "anchor": anchor,
            "standings": self.table(None, anchor),
            "cross_table": [
                {"bot": self.names[player], "opponent": self.names[opponent]}
                | tally.to_json()
                | {"draw_rate": tally.draws / len(tally.points)}
                for (player, opponent), tally in sorted(self.tallies().items())
            ],
            "variations": {name: self.table(place, anchor) for place, name in enumerate(varied)},
            "forfeits": self.forfeits(),
            "left_out": left_out or {},
            "history": list(history(self.stages, anchor)) if len(self.stages) > 1 else [],
            "sequential_test": self.test and self._test_json(self.test),
            "think_times": {
                name: {"decisions": one.decisions, "mean_ms": one.mean * 1e3, "longest_ms": one.longest * 1e3}
                for name, one in self.thinking().items()
            },
        }

    def _test_json(self, test: SequentialTest) -> Json:
        return {
            "baseline": self.names[0],
            "challenger": self.names[1],
            "margin": test.margin,
            "verdict": test.verdict,
            "games": 2 * len(test.path),
            "log_likelihood_ratio": test.ratio,
            "bound": BOUND,
        }


def _for_others(game: Game) -> Game:
    return game._replace(forfeits=tuple(one and one.for_others() for one in game.forfeits), prints=("", ""))
