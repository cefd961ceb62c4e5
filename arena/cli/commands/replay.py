"""`arena replay`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.app import app


@app.command()
def replay(
    file: Annotated[
        Path, typer.Argument(help="A replay, as `arena match --replays` or the server saves it.")
    ],
    team: Annotated[
        int | None, typer.Option(min=0, max=1, help="Show only what this team could see.")
    ] = None,
    boards: Annotated[bool, typer.Option(help="Draw the board before each turn.")] = True,
    delay: Annotated[float, typer.Option(min=0, max=60, help="Seconds to wait after each turn.")] = 0,
) -> None:
    """Show a replay in the terminal."""
    from arena.engine.battle import Battle
    from arena.league.replay import Replay

    def draw(battle: Battle) -> None:
        if boards:
            print(f"\n{battle if team is None else battle.view(team)}\n")
        time.sleep(delay)

    loaded = Replay.load(file)
    battle = loaded.battle()
    # Names are other people's text, and !r keeps their control characters off the terminal.
    print(f"Team 0 is {loaded.players[0]!r} and team 1 is {loaded.players[1]!r}")
    draw(battle)
    turn = battle.turn
    for _, events, battle in loaded.steps():
        for event in events if team is None else events.seen_by(team):
            print(event)
        if battle.turn != turn or battle.result:
            draw(battle)
        turn = battle.turn
    if not battle.result:
        print(
            repr(str(loaded.outcome))[1:-1] if loaded.outcome else "The replay stops before the battle ends"
        )
