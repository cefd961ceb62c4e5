"""`arena connect`: an agent plays on a server."""

from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli.app import app
from arena.errors import ArenaError


@app.command()
def connect(
    agent: Annotated[str, typer.Argument(help='A name, "name:option=value" or "file.py:Class".')],
    url: Annotated[str, typer.Option(help="The server.")] = "http://127.0.0.1:8000",
    games: Annotated[int, typer.Option(min=0, help="Matches to play; 0 plays until Ctrl-C.")] = 1,
    name: Annotated[str | None, typer.Option(help="The name to play under.")] = None,
    token: Annotated[str | None, typer.Option(envvar="ARENA_TOKEN", help="Play as this account.")] = None,
    team: Annotated[str | None, typer.Option(help='A preset, a team file or "random".')] = None,
    against: Annotated[str | None, typer.Option(help="One of the server's bots or levels.")] = None,
    invite: Annotated[str | None, typer.Option(help="Accept the invitation with this code.")] = None,
    seed: Annotated[int, typer.Option(help="The agent's seed.")] = 0,
) -> None:
    """Let an agent play on a server, by default in the rated queue. It reconnects by itself."""
    import asyncio

    import arena
    from arena.client import Client
    from arena.files import read_json
    from arena.league.players import blaming

    if invite and (against or games != 1):
        raise ArenaError("an invitation is for one match, so --invite takes neither --against nor --games")
    is_file = team is not None and (team.endswith(".json") or Path(team).is_file())
    choice: dict[str, Any] = {"team": read_json(Path(str(team))) if is_file else team}
    player = arena.make_agent(agent, seed=seed)
    # Compiling on the first decision would come out of a turn's clock.
    arena.warm_up()
    guest = name or (agent.rpartition(":")[2] if ".py:" in agent.lower() else agent.partition(":")[0])

    async def play() -> None:
        async with Client(url, guest=guest, token=token) as client:
            if token is None:
                typer.echo(
                    f"Playing as {guest}. To keep this account's rating, next time add --token {client.token}"
                )
            elif name is not None:
                await client.call("account:rename", {"name": name})
            event, request = (
                ("invite:accept", choice | {"code": invite}) if invite else ("queue:join", choice)
            )
            if against:
                levels = [level["name"] for level in (await client.call("bots:list"))["levels"]]
                event, request = "match:bot", choice | {"level" if against in levels else "agent": against}
            played = 0
            while played < games or not games:
                if event == "queue:join":
                    typer.echo("Waiting for an opponent...")
                typer.echo(_outcome(await client.play(player, await client.find_match(event, request))))
                played += 1

    with blaming(agent):
        asyncio.run(play())


def _outcome(update: dict[str, Any]) -> str:
    team, result = update["team"], update["result"]
    me, opponent = update["players"][team], update["players"][1 - team]
    verb = "Drew with" if result["winner"] is None else "Beat" if result["winner"] == team else "Lost to"
    change = me["rating_change"]
    rating = "" if change is None else f" Rating {me['rating'] + change} ({change:+})."
    who = f"the {opponent['name']} bot" if opponent["bot"] and not opponent["id"] else opponent["name"]
    return f"{verb} {who} ({result['reason']}) in match {update['match']}.{rating}"
