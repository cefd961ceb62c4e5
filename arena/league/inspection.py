"""Trying a bot as a contest would, for legality, speed and repeatability."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.league.conditions import Conditions
from arena.league.hosts import hosts
from arena.league.match import Game, Pairing, Thinking
from arena.league.players import Limits, Player, player_of
from arena.league.tally import Tally

# Random builds bring out every ability, and `greedy` brings about deaths and stuns.
TRIALS = (("random", "presets"), ("greedy", "presets"), ("random", "random"), ("greedy", "random"))


class Finding(NamedTuple):
    """`passed` is None for a check that an earlier failure kept from being made."""

    check: str
    passed: bool | None
    detail: str


def inspect_bot(
    spec: str,
    pairs: int,
    seed: int,
    limits: Limits,
    on_game: Callable[[], object] = lambda: None,
    rules: Rules | None = None,
) -> tuple[list[Finding], dict[str, Tally]]:
    """Play `pairs` pairs in each trial and then again, up to the first forfeit. Also gives scores by opponent."""
    bot, trials = player_of(spec, limits), []
    for opponent, teams in TRIALS:
        players = (bot, Player(opponent, opponent))
        trials.append(Pairing(players, Conditions.of(teams, rules), derive_seed(seed, opponent, teams)))
    schedule = [(trial, number) for number in range(2 * pairs) for trial in trials]
    games = _play(schedule, on_game)
    again = [] if games[-1].forfeits[0] else _play(schedule, on_game)
    last, thinking = (again or games)[-1], Thinking.total([game.thinking[0] for game in games])
    if forfeit := last.forfeits[0]:
        failed = "speed" if forfeit.reason == "timeout" else "legality"
        where = "" if forfeit.reason == "load" else f" in turn {last.turns + 1}"
        failure = Finding(failed, False, f"{forfeit.reason}{where}: {forfeit}")
        checks = ("legality", "speed", "repeatability")
        return [failure if check == failed else Finding(check, None, "") for check in checks], {}
    times = f"{thinking.mean * 1e3:.2f} ms a decision, at most {thinking.longest * 1e3:.1f}"
    points: dict[str, list[float]] = {}
    for place, (opponent, _) in enumerate(TRIALS):
        points.setdefault(opponent, []).extend(game.points for game in games[place :: len(TRIALS)])
    findings = [
        Finding("legality", True, f"{thinking.decisions:,} legal actions in {len(games)} games"),
        Finding("speed", True, f"{times}; the limit is {limits.seconds * 1e3:g}"),
        _repeatability(games, again),
    ]
    return findings, {opponent: Tally(earned) for opponent, earned in points.items()}


def _play(schedule: list[tuple[Pairing, int]], on_game: Callable[[], object]) -> list[Game]:
    games = []
    with closing(hosts):  # so that the second run shares no process with the first
        for pairing, number in schedule:
            games.append(pairing.play(number))
            on_game()
            if games[-1].forfeits[0]:
                break
    return games


def _repeatability(games: list[Game], again: list[Game]) -> Finding:
    differing = sum(first.codes != second.codes for first, second in zip(games, again, strict=True))
    if not differing:
        return Finding("repeatability", True, "the same seeds gave the same games")
    advice = "Take a `seed` in the constructor, and do not depend on the clock or on the order of a set."
    return Finding(
        "repeatability", False, f"{differing} of {len(games)} games changed on the same seeds. {advice}"
    )
