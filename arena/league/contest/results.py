"""The files that a contest leaves."""

import json
from pathlib import Path
from typing import Any

from arena.files import write_whole
from arena.league.contest.page import contest_page
from arena.league.contest.scores import Json
from arena.league.contest.standings import Standings
from arena.league.report.spreadsheet import write_csv


def save_results(standings: Standings, results: Json, folder: Path, replays: bool = False) -> None:
    """`results` is `standings.to_json()`. With `replays`, every game also gets a file for `arena replay`."""
    write_whole(folder / "results.json", json.dumps(results, indent=1, ensure_ascii=False) + "\n")
    write_csv(
        folder / "standings.csv", (row | results["think_times"][row["bot"]] for row in results["standings"])
    )
    write_csv(folder / "cross_table.csv", results["cross_table"])
    if past := results["history"]:
        dated = (
            {key: one[key] for key in ("round", "began")} | row for one in past for row in one["standings"]
        )
        write_csv(folder / "history.csv", dated)
    rows: list[dict[str, Any]] = []
    for fixture, games in standings.games.items():
        for game in games:
            forfeits = [forfeit.reason if forfeit else "" for forfeit in game.forfeits]
            teams = standings.pairings[fixture].team_names(game.number)
            logs = [path if (folder / path).exists() else "" for path in standings.log_paths(fixture, game)]
            rows.append(
                {
                    "game": len(rows),
                    "first": standings.names[fixture.first],
                    "second": standings.names[fixture.second],
                    "variation": standings.variations[fixture.variation],
                    "first_team": game.side,
                    "first_points": game.points,
                    "reason": game.result.reason,
                    "turns": game.turns,
                    "first_forfeit": forfeits[0],
                    "second_forfeit": forfeits[1],
                    "message": "; ".join(forfeit.message for forfeit in game.forfeits if forfeit),
                    "first_team_name": teams[0],
                    "second_team_name": teams[1],
                    "first_log": logs[0],
                    "second_log": logs[1],
                }
            )
            if replays:
                standings.pairings[fixture].replay(game).save(
                    folder / "replays" / f"game-{len(rows) - 1:05}.json"
                )
    write_csv(folder / "games.csv", rows)
    write_whole(folder / "report.html", contest_page(standings, results))
