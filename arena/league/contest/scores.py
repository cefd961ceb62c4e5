"""What games add up to: points, ratings and forfeits."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from arena.league.contest.plan import Fixture
from arena.league.contest.ratings import rate
from arena.league.match import Game
from arena.league.players import numbered
from arena.league.tally import Tally
from arena.workers.forfeit import without_paths

Json = dict[str, Any]


def shown_names(names: Iterable[str]) -> list[str]:
    return numbered([without_paths(name) for name in names])


class Scores:
    def __init__(self, names: list[str], games: dict[Fixture, list[Game]]) -> None:
        self.names, self.games = names, games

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
