"""What a contest's games add up to."""

from collections import Counter
from typing import Any

from arena.league.contest.plan import Fixture, Plan
from arena.league.contest.ratings import rate
from arena.league.contest.sequential import BOUND, SequentialTest
from arena.league.match import Game, Thinking
from arena.league.players import numbered
from arena.league.tally import Tally
from arena.workers.forfeit import without_paths

Json = dict[str, Any]


class Standings:
    def __init__(self, plan: Plan, seed: int) -> None:
        self.plan, self.seed = plan, seed
        self.names = numbered([without_paths(player.name) for player in plan.players])
        self.variations = numbered([without_paths(name) for name in plan.variations])
        self.pairings = {fixture: plan.pairing(fixture, seed) for fixture in plan.fixtures}
        self.games: dict[Fixture, list[Game]] = {fixture: [] for fixture in plan.fixtures}
        self.test = None if plan.margin is None else SequentialTest(plan.margin)

    def add(self, fixture: Fixture, game: Game) -> None:
        games = self.games[fixture]
        games.append(game._replace(forfeits=tuple(one and one.for_others() for one in game.forfeits)))
        if self.test and game.side:
            self.test.add([1 - (games[-2].balance + game.balance) / 2])

    @property
    def played(self) -> int:
        return sum(map(len, self.games.values()))

    @property
    def is_settled(self) -> bool:
        return self.test is not None and self.test.verdict != "undecided"

    def tallies(self, variation: int | None = None, to_rate: bool = False) -> dict[tuple[int, int], Tally]:
        """For each two players that met, both ways round; in one variation, or in all.

        A game that both forfeit is lost by both. `to_rate` counts it as even, since ratings only compare.
        """
        points: dict[tuple[int, int], list[float]] = {}
        for fixture, games in self.games.items():
            if games and variation in (None, fixture.variation):
                for place in range(1 if to_rate else 2):
                    earned = (game.balance if to_rate else game.points_of(place) for game in games)
                    points.setdefault((fixture[place], fixture[1 - place]), []).extend(earned)
        return {players: Tally(earned) for players, earned in points.items()}

    def table(self, variation: int | None = None, anchor: str | None = None) -> list[Json]:
        """A row for each player, best first. Equal ratings share a rank."""
        tallies = self.tallies(variation)
        if not tallies:
            return []
        once = self.tallies(variation, to_rate=True)
        points: list[list[float]] = [[] for _ in self.names]
        for (player, _), tally in tallies.items():
            points[player] += tally.points
        forfeits = Counter(one["bot"] for one in self.forfeits(variation) for _ in range(one["games"]))
        # A broken bot's rating is far off and vague. In the average, it would shift and blur all the others.
        working = [at for at, name in enumerate(self.names) if 2 * forfeits[name] < len(points[at])]
        ratings = rate(once, len(self.names), [self.names.index(anchor)] if anchor else working)
        rows = [
            {"rank": 1 + sum(other.value > rating.value for other in ratings), "bot": name}
            | {"elo": rating.value, "elo_interval": [rating.low, rating.high]}
            | Tally(earned).to_json()
            | {"forfeits": forfeits[name]}
            for name, rating, earned in zip(self.names, ratings, points, strict=True)
        ]
        return sorted(rows, key=lambda row: row["rank"])

    def forfeits(self, variation: int | None = None) -> list[Json]:
        """For each bot and reason: how many games it cost, and the first of them."""
        found: dict[tuple[int, str], Json] = {}
        for fixture, games in self.games.items():
            for game in games if variation in (None, fixture.variation) else ():
                for place, forfeit in enumerate(game.forfeits):
                    if forfeit:
                        first = {"bot": self.names[fixture[place]], "games": 0} | forfeit._asdict()
                        first |= {"opponent": self.names[fixture[1 - place]], "turn": game.turns + 1}
                        found.setdefault((fixture[place], forfeit.reason), first)["games"] += 1
        return [found[key] for key in sorted(found)]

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
