"""A standing league: each round keeps the games between bots that are as they were, and plays only the others."""

import shutil
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from arena.league.contest.plan import Fixture, fixtures_of, versions
from arena.league.contest.scores import Json, Scores, shown_names
from arena.league.contest.store import Round, Store
from arena.league.match import Game

_RESULTS = (
    "results.json",
    "report.html",
    "standings.csv",
    "cross_table.csv",
    "games.csv",
    "history.csv",
    "replays",
)


class Series(NamedTuple):
    """The games of one fixture, and the round that played them."""

    round: Round
    games: list[Game]


class Stage(NamedTuple):
    """A round with all the games that count in it. A fixture is the way round that it was played."""

    round: Round
    series: dict[Fixture, Series]

    @property
    def fresh(self) -> list[Fixture]:
        return [fixture for fixture, series in self.series.items() if series.round is self.round]


def read_stages(store: Store, rounds: Sequence[Round]) -> list[Stage]:
    """The last round's own games are left for its standings to add."""
    stages, whole = [], dict[tuple[str, str, int], Series]()
    for current in rounds:
        bots, series = list(versions(current.plan).values()), {}
        for fixture in fixtures_of(len(bots), current.plan["challengers"], len(current.plan["variations"])):
            for way in (fixture, fixture.swapped()):
                if earlier := whole.get((bots[way.first], bots[way.second], way.variation)):
                    series[way] = earlier
                    break
            else:
                series[fixture] = Series(current, [])
        for fixture, game in store.games(current.number) if current is not rounds[-1] else ():
            series[fixture].games.append(game)
        for (first, second, variation), one in series.items():
            if len(one.games) == current.plan["games"]:
                whole[bots[first], bots[second], variation] = one
        stages.append(Stage(current, series))
    return stages


def changes(before: Round | None, now: Round) -> dict[str, list[str]]:
    """The bots that are new, changed and gone."""
    old, new = (
        dict(zip(shown_names(names := versions(one.plan)), names.values(), strict=True)) if one else {}
        for one in (before, now)
    )
    return {
        "new": [name for name in new if name not in old],
        "changed": [name for name in new if old.get(name, new[name]) != new[name]],
        "gone": [name for name in old if name not in new],
    }


def history(stages: Sequence[Stage], anchor: str | None) -> Iterator[Json]:
    """The standings after each round that was finished, the last included. A bot's versions count from 1."""
    seen: dict[str, list[str]] = {}
    before = None
    for stage in (one for one in stages if one.round.is_finished or one is stages[-1]):
        bots = versions(stage.round.plan)
        numbers = {}
        for name, version in zip(shown_names(bots), bots.values(), strict=True):
            known = seen.setdefault(name, [])
            known += [version] * (version not in known)
            numbers[name] = known.index(version) + 1
        scores = Scores(list(numbers), {fixture: one.games for fixture, one in stage.series.items()})
        yield {
            "round": stage.round.number,
            "began": datetime.fromtimestamp(stage.round.began_at, UTC).isoformat(timespec="seconds"),
            "seed": stage.round.seed,
            "pairings_played": len({fixture[:2] for fixture in stage.fresh}),
            **changes(before, stage.round),
            "standings": [
                {"bot": row["bot"], "version": numbers[row["bot"]]} | row
                for row in scores.table(None, anchor if anchor in numbers else None)
            ],
        }
        before = stage.round


def put_away(folder: Path, number: int) -> None:
    """Move a round's results aside, before the next writes its own."""
    for name in _RESULTS:
        if (folder / name).exists():
            (kept := folder / "rounds" / str(number) / name).parent.mkdir(parents=True, exist_ok=True)
            if kept.is_dir():  # the same replays, from a run that was stopped here
                shutil.rmtree(kept)
            (folder / name).replace(kept)
