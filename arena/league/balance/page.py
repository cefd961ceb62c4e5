"""A balance study as tables, and as the files that it leaves."""

import json
from collections.abc import Iterator
from pathlib import Path

from arena.content.teams import describe_team, save_team
from arena.engine.state.vocabulary import RANKS
from arena.files import write_whole
from arena.league.balance.summary import FAIR_RANGE, GROUPS, Json
from arena.league.report import Estimate, Html, heat, interval_chart, page, section, table, tag
from arena.league.report.spreadsheet import write_csv

_MOST_CHANGES = 25
_EXTRAS = {"uses": "{:.1f}", "turns": "{:.1f}", "median_turns": "{:g}", "ground_deaths": "{:.0%}"}


def save_results(results: Json, folder: Path) -> None:
    write_whole(folder / "results.json", json.dumps(results, indent=1) + "\n")
    for name, team in results.get("teams", {}).items():
        save_team(folder / "teams" / f"{name}.json", team)
    rows = (
        {"group": group} | row | {"uses": row.get("uses", "")} for group in GROUPS for row in results[group]
    )
    write_csv(folder / "scores.csv", rows)
    summary = (
        "{agent} against itself under the {ruleset} ruleset, seed {seed}. Intervals are 95%; a draw scores half."
    ).format(**results)
    write_whole(folder / "report.html", page("Arena balance", tag("p", summary), *_sections(results)))


def score_table(heading: str, rows: list[Json]) -> tuple[list[str], list[list[str]]]:
    extras = {key: form for key, form in _EXTRAS.items() if key in rows[0]}
    return [
        heading,
        "score",
        "95% interval",
        "drawn",
        "battles",
        *(key.replace("_", " ") for key in extras),
    ], [
        [row["name"], f"{row['score']:.1%}", _range(row), f"{row['draw_rate']:.0%}", str(row["battles"])]
        + [form.format(row[key]) for key, form in extras.items()]
        for row in rows
    ]


def share_table(heading: str, rows: list[Json]) -> tuple[list[str], list[list[str]]]:
    return [heading, "of units", "of teams"], [
        [row["name"], f"{row['share']:.0%}", f"{row['teams']:.0%}"] for row in rows
    ]


def _range(row: Json, form: str = "{:.1%}") -> str:
    return " to ".join(map(form.format, row["interval"]))


def change_table(changes: list[Json]) -> tuple[list[str], list[list[str]]]:
    return ["changed", "before", "after", "change", "95% interval"], [
        [
            _label(row),
            f"{row['before']:.1%}",
            f"{row['after']:.1%}",
            f"{row['change']:+.1%}",
            _range(row, "{:+.1%}"),
        ]
        for row in changes
    ]


def _label(change: Json) -> str:
    return f"{change['group']}: {change['name']}"


def edit_line(edit: Json) -> str:
    before, after = (
        "nothing" if one is None else f"{json.dumps(one):.80}" for one in (edit["before"], edit["after"])
    )
    return f"{edit['path']}: from {before} to {after}"


def fairness_line(results: Json) -> str:
    limits, unfair = "{:.0%} to {:.0%}".format(*FAIR_RANGE), results["unfair_presets"]
    return f"Outside {limits}: {', '.join(unfair)}." if unfair else f"Every preset scores from {limits}."


def _sections(results: Json) -> Iterator[Html]:
    if "changes" in results:
        yield _mod_section(results)
    note = "The score here is team 0's, and shows whether one side of the board is better."
    yield section("Battles", note, table(*score_table("teams", results["overall"])))
    if results["presets"]:
        names = [row["name"] for row in results["presets"]]
        matchups = {row["name"]: row for row in results["matchups"]}
        grid = [[name, *(_cell(matchups.get(f"{name} v {other}")) for other in names)] for name in names]
        note = (
            f"Each preset against all the others, then the row against the column. {fairness_line(results)}"
        )
        yield section("Presets", note, _chart(results["presets"], *FAIR_RANGE), table(["", *names], grid))
    if "teams" in results:
        yield from _searched_sections(results)
    if results["roles"]:
        note = "From random builds: the score of the team that had more {}."
        yield section("Roles", note.format("units of the role"), _chart(results["roles"]))
        yield section("Ranks", note.format("abilities at the rank"), _chart(results["ranks"]))
        note = note.format("units with the ability") + " An ability's score includes that of its usual role."
        yield section("Abilities", note, _chart(results["abilities"]))
        ranks = {row["name"]: row for row in results["ability_ranks"]}
        grid = [
            [
                row["name"],
                f"{row['uses']:.1f}",
                *(_cell(ranks.get(f"{row['name']} {rank + 1}")) for rank in range(RANKS)),
            ]
            for row in results["abilities"]
        ]
        note = "Uses are for one unit in one battle. Under each score is its interval."
        yield section("Abilities by rank", note, table(["", "uses", *range(1, RANKS + 1)], grid))


def _searched_sections(results: Json) -> Iterator[Html]:
    yield section("Searched teams against the presets", "", _chart(results["against_presets"]))
    yield section(
        "Against the searched teams",
        "The presets, and each against the others.",
        _chart(results["against_searched"]),
    )
    note = "The share of the searched teams' units, and of the teams, that have each."
    yield section("Roles in searched teams", note, table(*share_table("role", results["role_shares"])))
    yield section(
        "Abilities in searched teams", note, table(*share_table("ability", results["ability_shares"]))
    )
    builds = ([name, tag("pre", describe_team(team))] for name, team in results["teams"].items())
    yield section("The searched teams", "Each is also a file in teams/.", table(["", "units"], builds))


def _mod_section(results: Json) -> Html:
    changes = [row for row in results["changes"] if row["change"]][:_MOST_CHANGES]
    chart = interval_chart(
        {_label(row): Estimate(row["change"], *row["interval"]) for row in changes}, "{:+.0%}", [0]
    )
    clear = [row for row in results["changes"] if row["clear"]]
    verdict = (
        table(*change_table(clear))
        if clear
        else tag("p", "No score changed by more than chance would explain.")
    )
    edits = tag("ul", *(tag("li", edit_line(edit)) for edit in results["edits"]))
    note = "The same seeds were played with and without the mod. The sections below are with it."
    return section("What the mod changed", note, edits, verdict, chart)


def _chart(rows: list[Json], *marks: float) -> Html:
    return interval_chart(
        {row["name"]: Estimate(row["score"], *row["interval"]) for row in rows}, marks=[0.5, *marks]
    )


def _cell(row: Json | None) -> Html:
    if row is None:
        return Html()
    return heat(
        row["score"],
        f"{row['score']:.0%}",
        tag("small", _range(row, "{:.0%}")),
        hint=f"{row['battles']} battles",
    )
