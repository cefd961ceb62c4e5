"""A contest before it is played: the players, the variations and the order of the games."""

import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

from arena.abilities.loading import DATA
from arena.ai.fingerprint import fingerprint
from arena.engine.rules.dice import derive_seed
from arena.errors import DataError
from arena.league.conditions import Conditions
from arena.league.match import Pairing, games_per_job
from arena.league.players import Player, is_shipped, player_of, shipped_files
from arena.workers.forfeit import without_paths

MAX_PLAYERS = 500
MAX_GAMES = 5_000_000


class Fixture(NamedTuple):
    """Two players and a variation, each by its place in the plan."""

    first: int
    second: int
    variation: int


@dataclass(frozen=True)
class Plan:
    """Each fixture is `games` games. In a gauntlet, only the first `challengers` players meet all the others.

    With a `margin` in Elo, the contest stops once a sequential test can say whether the second player is better.
    """

    players: list[Player]
    variations: dict[str, Conditions]
    games: int
    challengers: int | None = None
    margin: float | None = None

    def __post_init__(self) -> None:
        count = len(self.players)
        if not 2 <= count <= MAX_PLAYERS:
            raise DataError(f"a contest takes from 2 to {MAX_PLAYERS} bots, not {count}")
        if self.games < 2 or self.games % 2:
            raise DataError(f"games are played in pairs, so their number must be even, not {self.games}")
        if self.challengers is not None and not 0 < self.challengers < count:
            raise DataError("a gauntlet needs a challenger and at least one bot for it to meet")
        if self.margin is not None and count != 2:
            raise DataError(f"a sequential test compares 2 bots, not {count}")
        if self.margin is not None and not 0 < self.margin <= 800:
            raise DataError(f"the margin must be above 0 and at most 800 Elo, not {self.margin}")
        if self.total > MAX_GAMES:
            raise DataError(f"that is {self.total:,} games, and the limit is {MAX_GAMES:,}")

    @cached_property
    def fixtures(self) -> list[Fixture]:
        pairs = itertools.combinations(range(len(self.players)), 2)
        return [
            Fixture(first, second, variation)
            for first, second in pairs
            if self.challengers is None or first < self.challengers <= second
            for variation in range(len(self.variations))
        ]

    @property
    def total(self) -> int:
        return self.games * len(self.fixtures)

    def pairing(self, fixture: Fixture, seed: int) -> Pairing:
        """Its battles depend on the names alone, so adding a bot changes no other bot's games."""
        players = self.players[fixture.first], self.players[fixture.second]
        name, conditions = list(self.variations.items())[fixture.variation]
        return Pairing(players, conditions, derive_seed(seed, players[0].name, players[1].name, name))

    def schedule(self) -> Iterator[tuple[Fixture, range]]:
        """Round by round, so that any stretch of it is fair to every variation."""
        size = min(games_per_job(self.total), 20 if self.margin is None else 4)
        for start in range(0, self.games, size):
            for fixture in self.fixtures:
                yield fixture, range(self.games)[start:][:size]

    def to_json(self) -> dict[str, Any]:
        """Equal for two plans only if the games of one may stand for those of the other."""
        players = [
            {
                "name": one.name,
                "spec": one.spec,
                "files": _files(one),
                "limits": one.limits and asdict(one.limits),
            }
            for one in self.players
        ]
        variations = [
            [name, hashlib.sha256(repr(conditions).encode()).hexdigest()]
            for name, conditions in self.variations.items()
        ]
        form = {"games": self.games, "challengers": self.challengers, "margin": self.margin}
        return {"bots": players, "variations": variations} | form

    def differences(self, stored: dict[str, Any], stored_at: float) -> list[str]:
        """In words, what keeps a stored plan's games from standing for this one's."""
        mine = self.to_json()
        if [bot["name"] for bot in stored["bots"]] == [bot["name"] for bot in mine["bots"]]:
            pairs = zip(stored["bots"], mine["bots"], strict=True)
            stored = stored | {"bots": [_as_of_today(old, new, stored_at) for old, new in pairs]}
            changed = [
                path
                for old, new in zip(stored["bots"], mine["bots"], strict=True)
                for path, _ in sorted(old["files"].items() ^ new["files"].items())
            ]
            if changed:
                return [f"bots ({without_paths(changed[0])} has changed)"]
        return [key for key, value in mine.items() if stored.get(key) != value]


def _files(player: Player) -> dict[str, str]:
    """The shipped weights go by their names alone, since Arena may be installed elsewhere by the next run."""
    shipped = fingerprint(shipped_files(player.spec))
    return dict(player.files) | {file.name: digest for file, digest in shipped.items()}


def _as_of_today(old: dict[str, Any], new: dict[str, Any], stored_at: float) -> dict[str, Any]:
    """A contest of version 1 knows only the bot's own file. Each other is taken as it is if it is the older."""
    if "files" in old:
        return old
    spec = player_of(old["spec"]).spec if is_shipped(old["spec"]) else old["spec"]
    files = {
        path: digest
        for path, digest in new["files"].items()
        if digest == old["file"] or (DATA / path).stat().st_mtime <= stored_at
    }
    is_same = old["file"] is None or old["file"] in files.values()
    return {"name": old["name"], "spec": spec, "files": files if is_same else {}, "limits": old["limits"]}
