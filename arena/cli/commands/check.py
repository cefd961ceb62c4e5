"""`arena check`."""

import json
from typing import Annotated

import typer

from arena.cli import options
from arena.cli.app import app


@app.command()
def check(
    bot: options.AgentSpec,
    games: Annotated[int, typer.Option(min=1, max=100_000, help="Rounded up to a multiple of 8.")] = 16,
    seed: options.Seed = 0,
    data: options.Data = None,
    ruleset: options.Ruleset = "arena",
    time_limit: options.TimeLimit = 1.0,
    memory_limit: options.MemoryLimit = 1024,
    load_limit: options.LoadLimit = 30.0,
    as_json: options.AsJson = False,
) -> None:
    """Try a bot for legality, speed and repeatability, as a contest would run it. Exits with 1 if it fails."""
    from arena.content.rules import load_rules
    from arena.league.inspection import TRIALS, inspect_bot
    from arena.league.players import Limits

    rules = load_rules(data, ruleset=ruleset)
    pairs, limits = -(-games // (2 * len(TRIALS))), Limits(time_limit, memory_limit, load_limit)
    with options.progress_bar(bot, 4 * pairs * len(TRIALS)) as advance:
        findings, scores = inspect_bot(bot, pairs, seed, limits, lambda: advance(1), rules)
    passed = all(finding.passed for finding in findings)
    if as_json:
        checks = {one.check: {"passed": one.passed, "detail": one.detail} for one in findings}
        tallies = {opponent: tally.to_json() for opponent, tally in scores.items()}
        print(json.dumps({"bot": bot, "passed": passed, "checks": checks, "scores": tallies}))
    else:
        words = {True: "ok", False: "FAILED", None: "not tried"}
        for finding in findings:
            print(f"{finding.check:<14} {words[finding.passed]:<6} {finding.detail}".rstrip())
        for opponent, tally in scores.items():
            print(f"Against {opponent}: {tally}")
    raise typer.Exit(0 if passed else 1)
