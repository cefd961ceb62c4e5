"""The builder's test of a team against the presets, at a bounded cost to the server."""

import time
from typing import Any

from arena.league.tally import Tally
from arena.league.teams.field import Field, Team
from arena.server.thinking import RULES

GAMES = 192
SECONDS = 5.0  # on a slow or busy machine it stops here, with fewer games and a wider interval
AGENT = "tree"
_SEED = 0  # always the same battles, so that a change in the score comes from a change in the team


def against_presets(team: Team, digest: str) -> dict[str, Any]:
    """The tally over all presets, and in `presets` the one against each that it met."""
    rules = RULES[digest]
    field, points = Field.of(rules, ["presets"], AGENT, AGENT), list[float]()
    by_preset: dict[str, list[float]] = {}
    names, deadline = list(rules.presets), None
    while len(points) < GAMES and (deadline is None or time.monotonic() < deadline):
        pair = [field.play(team, _SEED, len(points) + side).points for side in range(2)]
        by_preset.setdefault(names[len(points) // 2 % len(names)], []).extend(pair)
        points += pair
        deadline = deadline or time.monotonic() + SECONDS  # from here, since the first pair may have compiled
    presets = [
        {"name": rules.presets[name]["name"]} | Tally(one).to_json() for name, one in by_preset.items()
    ]
    return Tally(points).to_json() | {"agent": AGENT, "presets": presets}
