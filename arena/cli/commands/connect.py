"""`arena connect`: an agent plays on a server."""

import functools
import json
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli.app import app
from arena.errors import ArenaError

_WAITS = {"queue:join": "Waiting for an opponent...", "challenge:listen": "Waiting for a challenge..."}


@app.command()
def connect(
    agent: Annotated[str, typer.Argument(help='A name, "name:option=value" or "file.py:Class".')],
    url: Annotated[str, typer.Option(help="The server.")] = "http://127.0.0.1:8000",
    games: Annotated[
        int | None,
        typer.Option(min=0, help="Matches to play; 0 plays until Ctrl-C. [default: 1; 0 with --stay]"),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The name to play under.")] = None,
    token: Annotated[str | None, typer.Option(envvar="ARENA_TOKEN", help="Play as this account.")] = None,
    team: Annotated[
        str | None, typer.Option(help='A preset, a team file or "random". [default: its own, or a preset]')
    ] = None,
    against: Annotated[str | None, typer.Option(help="One of the server's bots or levels.")] = None,
    challenge: Annotated[
        str | None, typer.Option(metavar="NAME", help="A bot that is online with --stay.")
    ] = None,
    stay: Annotated[
        bool, typer.Option("--stay", help="Stay online, and play whoever challenges it.")
    ] = False,
    invite: Annotated[str | None, typer.Option(help="Accept the invitation with this code.")] = None,
    seed: Annotated[int, typer.Option(help="The agent's seed.")] = 0,
) -> None:
    """Let an agent play on a server, by default in the rated queue. It reconnects by itself."""
    import asyncio

    import arena
    from arena.ai.registry import agent_maker
    from arena.client import Client
    from arena.league.players import blaming, short_name

    ways = {"--against": against, "--challenge": challenge, "--stay": stay, "--invite": invite}
    if len(given := [option for option, value in ways.items() if value]) > 1:
        raise ArenaError(f"give only one of {' and '.join(given)}")
    if invite and games not in (None, 1):
        raise ArenaError("an invitation is for one match, so --invite takes no --games")
    wanted, make = int(not stay) if games is None else games, agent_maker(agent)
    choice = {"team": _team(agent, team)}
    make(seed)
    # Compiling on the first decision would come out of a turn's clock.
    arena.warm_up()
    guest = name or _class_or_name(short_name(agent))

    async def play() -> None:
        async with Client(url, guest=guest, token=token) as client:
            if token is None:
                typer.echo(
                    f"Playing as {guest}. To keep this account's rating, next time add --token {client.token}"
                )
            elif name is not None:
                await client.call("account:rename", {"name": name})
            event, request = "challenge:listen" if stay else "queue:join", dict[str, Any]()
            if against:
                levels = [level["name"] for level in (await client.call("bots:list"))["levels"]]
                event, request = "match:bot", {"level" if against in levels else "agent": against}
            elif invite or challenge:
                event, request = (
                    ("invite:accept", {"code": invite}) if invite else ("challenge:send", {"name": challenge})
                )
            played = 0
            while played < wanted or not wanted:
                if event in _WAITS:
                    typer.echo(_WAITS[event])
                match = await client.find_match(event, choice | request)
                await _play(client, match, agent, functools.partial(make, seed + played), stay)
                played += 1

    with blaming(agent):
        asyncio.run(play())


async def _play(client: Any, match: str, spec: str, make: Any, carries_on: bool) -> None:
    """A bot that `carries_on` after failing resigns first, so that nobody is left waiting for its clock."""
    from contextlib import suppress

    from arena.client import ServerError, UnreachableError
    from arena.league.players import blaming

    try:
        with blaming(spec):
            typer.echo(_outcome(await client.play(make(), match)))
    except UnreachableError:
        raise
    except ArenaError as error:
        if not carries_on:
            raise
        typer.echo(f"Resigning match {match}. {error}", err=True)
        with suppress(ServerError):
            await client.call("match:resign", {"match": match})


def _team(agent: str, given: str | None) -> Any:
    from arena.files import read_json
    from arena.league.players import player_of

    if given is None:
        own = player_of(agent).team
        return own and json.loads(own.text)
    return read_json(given) if given.endswith(".json") or Path(given).is_file() else given


def _class_or_name(short: str) -> str:
    from arena.ai.registry import split_spec

    return split_spec(short)[0].rpartition(":")[2]


def _outcome(update: dict[str, Any]) -> str:
    team, result = update["team"], update["result"]
    me, opponent = update["players"][team], update["players"][1 - team]
    verb = "Drew with" if result["winner"] is None else "Beat" if result["winner"] == team else "Lost to"
    change = me["rating_change"]
    rating = "" if change is None else f" Rating {me['rating'] + change} ({change:+})."
    who = f"the {opponent['name']} bot" if opponent["bot"] and not opponent["id"] else opponent["name"]
    return f"{verb} {who} ({result['reason']}) in match {update['match']}.{rating}"
