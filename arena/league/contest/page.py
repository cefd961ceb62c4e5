"""A contest's HTML report."""

import itertools
from collections.abc import Iterator

from arena.league.contest import tables
from arena.league.contest.scores import Json
from arena.league.contest.sequential import BOUND
from arena.league.contest.standings import Standings
from arena.league.replay import Replay
from arena.league.report import Estimate, Html, heat, interval_chart, line_chart, page, section, table, tag
from arena.league.report.viewer import replay_viewer

MAX_REPLAYS = 40


def contest_page(standings: Standings, results: Json) -> str:
    form = "Round robin" if standings.plan.challengers is None else "Gauntlet"
    summary = f"{form} of {len(standings.names)} bots: {results['games']:,} games, seed {results['seed']}."
    return page("Arena contest", tag("p", summary), *_sections(standings, results))


def _sections(standings: Standings, results: Json) -> Iterator[Html]:
    if standings.test:
        path = [(0, 0.0), *zip(itertools.count(2, 2), standings.test.path)]
        chart = line_chart({"": path}, "games", "log-likelihood ratio", marks=(-BOUND, BOUND))
        yield section("Sequential test", tables.verdict_line(results["sequential_test"]), chart)
    ratings = {row["bot"]: Estimate(row["elo"], *row["elo_interval"]) for row in results["standings"]}
    yield section(
        "Standings",
        f"Elo is measured from {results['anchor'] or 'the average of the working bots'}, with 95% intervals. "
        "A draw scores half. Times are for one decision.",
        table(*tables.standings_table(results)),
        interval_chart(ratings, "{:+z.0f}", marks=[0]),
    )
    if results["history"]:
        yield _over_time(results["history"])
    cross = tables.cross_cells(results)
    rows = [
        [f"{place}. {name}", *(_cell(cell, "{draw_rate:.0%}") for cell in cells)]
        for place, (name, cells) in enumerate(cross.items(), 1)
    ]
    headings = [tag("span", place, title=name) for place, name in enumerate(cross, 1)]
    yield section(
        "Cross-table",
        "The row's score against the column, above the share drawn.",
        table(["", *headings], rows),
    )
    if results["variations"]:
        rows = [
            [name, *(_cell(cell, "Elo {elo:+z.0f}") for cell in cells)]
            for name, cells in tables.variation_cells(results).items()
        ]
        note = "Score and rating under each variation. A bot that adapts keeps its place along the row."
        yield section("Variations", note, table(["", *results["variations"]], rows))
    if results["forfeits"]:
        yield section("Forfeits", "Open a line for the first such game.", *map(_forfeit, results["forfeits"]))
    if results["left_out"]:
        yield section("Left out", "", table(("Submission", "Reason"), results["left_out"].items()))
    note = "Games between neighbours in the standings, from the top down. Invisible units are shown."
    yield section(
        "Replays",
        note,
        replay_viewer(dict(itertools.islice(_highlights(standings, list(cross)), MAX_REPLAYS))),
    )


def _over_time(history: list[Json]) -> Html:
    ratings: dict[str, list[tuple[float, float]]] = {row["bot"]: [] for row in history[-1]["standings"]}
    for one in history:
        for row in one["standings"]:
            ratings.setdefault(row["bot"], []).append((one["round"], row["elo"]))
    rows = [
        (
            one["round"]
            if one is history[-1]
            else tag("a", one["round"], href=f"rounds/{one['round']}/report.html"),
            one["began"][:16].replace("T", " "),
            one["pairings_played"],
            tables.changes_line(one) if place else f"{len(one['new'])} bots",
        )
        for place, one in enumerate(history)
    ]
    return section(
        "Ratings over time",
        "Each bot's Elo as it stood after each round. A round's number leads to its report.",
        line_chart(ratings, "round", "Elo", "{:+z.0f}"),
        table(("Round", "Began, UTC", "Pairings played", "Bots"), rows),
    )


def _cell(cell: Json | None, remark: str) -> Html:
    if cell is None:
        return Html()
    low, high = cell["interval"]
    hint = f"{cell['wins']} wins, {cell['draws']} draws, {cell['losses']} losses; {low:.0%} to {high:.0%}"
    return heat(cell["score"], f"{cell['score']:.0%}", tag("small", remark.format_map(cell)), hint=hint)


def _forfeit(forfeit: Json) -> Html:
    where = tag("p", f"Against {forfeit['opponent']}, in turn {forfeit['turn']}.")
    trace = tag("pre", forfeit["traceback"]) if forfeit["traceback"] else ""
    return tag("details", tag("summary", tables.forfeit_line(forfeit)), where, trace)


def _highlights(standings: Standings, ranking: list[str]) -> Iterator[tuple[str, Replay]]:
    """Neighbours in the ranking first, so that every bot is seen before any is seen again."""
    places = [ranking.index(name) for name in standings.names]
    variations = standings.variations
    for fixture in sorted(
        standings.games, key=lambda one: (abs(places[one.first] - places[one.second]), places[one.first])
    ):
        if games := [game for game in standings.games[fixture] if game.codes]:
            game = min(games, key=lambda one: (any(one.forfeits), one.result.winner is None))
            replay = standings.pairings[fixture].replay(game)
            varied = f" ({variations[fixture.variation]})" * (len(variations) > 1)
            yield " v ".join(replay.players) + varied, replay
