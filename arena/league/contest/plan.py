"""A contest before it is played: the players, the variations and the order of the games."""

import hashlib
import itertools
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from arena.abilities.loading import DATA
from arena.ai.fingerprint import fingerprint
from arena.ai.registry import split_spec
from arena.engine.rules.dice import derive_seed
from arena.errors import DataError
from arena.league.conditions import Conditions
from arena.league.match import Pairing, games_per_job
from arena.league.players import Player, is_shipped, player_of, shipped_files

MAX_PLAYERS = 500
MAX_GAMES = 5_000_000


class Fixture(NamedTuple):
    """Two players and a variation, each by its place in the plan."""

    first: int
    second: int
    variation: int

    def swapped(self) -> "Fixture":
        return Fixture(self.second, self.first, self.variation)


def fixtures_of(players: int, challengers: int | None, variations: int) -> list[Fixture]:
    return [
        Fixture(first, second, variation)
        for first, second in itertools.combinations(range(players), 2)
        if challengers is None or first < challengers <= second
        for variation in range(variations)
    ]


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
        for player, conditions in itertools.product(self.players, self.variations.values()):
            if player.team:
                player.team.under(conditions.rules)

    @cached_property
    def fixtures(self) -> list[Fixture]:
        return fixtures_of(len(self.players), self.challengers, len(self.variations))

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
            | ({"team": one.team.text} if one.team else {})
            for one in self.players
        ]
        variations = [
            [name, hashlib.sha256(repr(conditions).encode()).hexdigest()]
            for name, conditions in self.variations.items()
        ]
        form = {"games": self.games, "challengers": self.challengers, "margin": self.margin}
        return {"bots": players, "variations": variations} | form

    def as_of_today(self, stored: dict[str, Any], stored_at: float) -> dict[str, Any]:
        """A stored plan of any version, in this one's form."""
        present = {bot["name"]: bot["files"] for bot in self.to_json()["bots"]}
        return stored | {
            "bots": [_as_of_today(bot, present.get(bot["name"], {}), stored_at) for bot in stored["bots"]]
        }


def versions(plan: dict[str, Any]) -> dict[str, str]:
    """For each bot, a text that changes with anything that decides its play, but not with where it lies."""
    found = {}
    for bot in plan["bots"]:
        target, options = split_spec(bot["spec"])
        words = [
            Path(word).name if Path(word).is_absolute() else word for word in (target, *options.values())
        ]
        files = sorted((Path(path).name, digest) for path, digest in bot["files"].items())
        found[bot["name"]] = json.dumps([bot["name"], words, list(options), files, bot.get("team")])
    return found


def differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """In words, what keeps one plan from being a later round of the other. Bots may change, come and go."""
    found = [key for key in ("variations", "games", "margin") if old[key] != new[key]]
    limits = {json.dumps(bot["limits"]) for bot in old["bots"] + new["bots"] if bot["limits"]}
    found += ["limits"] * (len(limits) > 1) + ["challengers"] * (
        bool(old["challengers"]) != bool(new["challengers"])
    )
    before, now = versions(old), versions(new)
    if 2 * len(before.keys() & now.keys()) <= len(before):
        found.append("bots (a league keeps more than half of them from one round to the next)")
    elif new["margin"] is not None and [*before.values()] != [*now.values()]:
        found.append("bots (a sequential test has one round)")
    return found


def _files(player: Player) -> dict[str, str]:
    """The shipped weights go by their names alone, since Arena may be installed elsewhere by the next run."""
    shipped = fingerprint(shipped_files(player.spec))
    return dict(player.files) | {file.name: digest for file, digest in shipped.items()}


def _as_of_today(old: dict[str, Any], present: dict[str, str], stored_at: float) -> dict[str, Any]:
    """A contest of version 1 knows only the bot's own file. Each other is taken as it is if it is the older."""
    if "files" in old:
        return old
    spec = player_of(old["spec"]).spec if is_shipped(old["spec"]) else old["spec"]
    files = {
        path: digest
        for path, digest in present.items()
        if digest == old["file"] or (DATA / path).stat().st_mtime <= stored_at
    }
    is_same = old["file"] is None or old["file"] in files.values()
    return {"name": old["name"], "spec": spec, "files": files if is_same else {}, "limits": old["limits"]}
