"""A contest's results in words and columns, the same for the terminal and the report."""

from arena.league.contest.scores import Json

Table = tuple[list[str], list[list[str]]]


def standings_table(results: Json) -> Table:
    headings = [
        "bot",
        "rank",
        "Elo",
        "95%",
        "score",
        "wins",
        "draws",
        "losses",
        "forfeits",
        "mean ms",
        "longest ms",
    ]
    rows = []
    for row in results["standings"]:
        times, margin = results["think_times"][row["bot"]], row["elo_interval"][1] - row["elo"]
        rating = [f"{row['elo']:+z.0f}", f"±{margin:.0f}", f"{row['score']:.1%}"]
        counts = [str(row[key]) for key in ("wins", "draws", "losses", "forfeits")]
        rows.append(
            [
                row["bot"],
                str(row["rank"]),
                *rating,
                *counts,
                f"{times['mean_ms']:.2f}",
                f"{times['longest_ms']:.1f}",
            ]
        )
    return headings, rows


def cross_cells(results: Json) -> dict[str, list[Json | None]]:
    """Each bot's row of the cross-table, in the order of the standings."""
    names = [row["bot"] for row in results["standings"]]
    cells = {(cell["bot"], cell["opponent"]): cell for cell in results["cross_table"]}
    return {name: [cells.get((name, opponent)) for opponent in names] for name in names}


def variation_cells(results: Json) -> dict[str, list[Json | None]]:
    """Each bot's row in the standings of each variation."""
    tables = [{row["bot"]: row for row in table} for table in results["variations"].values()]
    return {row["bot"]: [table.get(row["bot"]) for table in tables] for row in results["standings"]}


def forfeit_line(forfeit: Json) -> str:
    games = f"{forfeit['games']} game{'s' * (forfeit['games'] > 1)}"
    return f"{forfeit['bot']} forfeited {games} ({forfeit['reason']}): {forfeit['message']}"


def verdict_line(test: Json) -> str:
    challenger, baseline = test["challenger"], test["baseline"]
    verdicts = {
        "better": f"{challenger} is better than {baseline}",
        "not better": f"{challenger} is not {test['margin']:g} Elo better than {baseline}",
        "undecided": f"It is too early to say whether {challenger} is better than {baseline}",
    }
    evidence = f"log-likelihood ratio {test['log_likelihood_ratio']:.2f}, bounds ±{test['bound']:.2f}"
    return f"{verdicts[test['verdict']]} ({test['games']} games; {evidence})."


def changes_line(changes: Json) -> str:
    parts = [f"{kind}: {', '.join(changes[kind])}" for kind in ("changed", "new", "gone") if changes[kind]]
    return "; ".join(parts) or "the same bots"
