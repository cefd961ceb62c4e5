"""`arena serve`, and the host's commands `arena ban` and `arena backup`."""

import threading
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.app import app
from arena.cli.exits import leave_bots_behind
from arena.errors import ArenaError

Database = Annotated[
    str | None, typer.Option(help="A SQLite file, sqlite:///FILE or postgresql://...  [default: arena.db]")
]


def _option(text: str) -> typer.models.OptionInfo:
    return typer.Option(help=text, show_default=False)


@app.command()
def serve(
    context: typer.Context,
    host: Annotated[str | None, _option("Address to listen on; 0.0.0.0 lets other machines in.")] = None,
    port: Annotated[int | None, _option("Port to listen on.  [default: 8000]")] = None,
    database: Database = None,
    rules: Annotated[Path | None, _option("Modded rule data for new matches.")] = None,
    ruleset: Annotated[
        str | None, _option("arena, classic or a file, for new matches.  [default: arena]")
    ] = None,
    turn_seconds: Annotated[float | None, _option("The turn clock.  [default: 90]")] = None,
    missed_turns: Annotated[int | None, _option("Missed turns that abandon a match.  [default: 3]")] = None,
    bot: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=SPEC", help="Host a bot, or by NAME alone an installed one. Repeatable."),
    ] = None,
    bot_after: Annotated[float | None, _option("Seconds in the queue before a bot.  [default: 15]")] = None,
    bot_seconds: Annotated[float | None, _option("A bot's time for one decision.  [default: 5]")] = None,
    bot_threads: Annotated[int | None, _option("Workers for each kind of work.  [default: 2]")] = None,
    max_exhibitions: Annotated[int | None, _option("Bot-against-bot matches at once.  [default: 8]")] = None,
    max_connections: Annotated[int | None, _option("Connections to this node.  [default: 10000]")] = None,
    max_per_address: Annotated[int | None, _option("Connections from one address.  [default: 100]")] = None,
    guests_per_hour: Annotated[int | None, _option("New guests from one address.  [default: 200]")] = None,
    matches_per_hour: Annotated[int | None, _option("Unrated matches per address.  [default: 1000]")] = None,
    events_per_second: Annotated[float | None, _option("Events from one connection.  [default: 50]")] = None,
    auth_seconds: Annotated[float | None, _option("Time for a connection to sign in.  [default: 10]")] = None,
    request_seconds: Annotated[float | None, _option("Time to send an HTTP request.  [default: 20]")] = None,
    trusted_proxies: Annotated[str | None, _option("Networks whose X-Forwarded-For is believed.")] = None,
    allowed_origins: Annotated[str | None, _option("Other sites whose pages may connect.")] = None,
    websocket_only: Annotated[bool | None, _option("Refuse long polling, as a load balancer needs.")] = None,
    log_level: Annotated[str | None, _option("debug, info, warning or error.  [default: info]")] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the game in a browser.")] = False,
) -> None:
    """Host the game, on loopback unless told otherwise.

    Each setting can also come from the environment: --turn-seconds from ARENA_TURN_SECONDS, and so on.
    """
    import webbrowser

    from arena.server import run
    from arena.server.settings import load_settings

    def show(url: str) -> None:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    flags = {name: value for name, value in context.params.items() if name != "open_browser"}
    run.serve(load_settings(**flags), on_ready=show if open_browser else None)
    leave_bots_behind()


@app.command()
def ban(
    player: Annotated[str, typer.Argument(help="A name or an id.")],
    database: Database = None,
    mute: Annotated[bool, typer.Option("--mute", help="Only keep them out of chat.")] = False,
    lift: Annotated[bool, typer.Option("--lift", help="Undo a ban or a mute.")] = False,
) -> None:
    """Ban a player from a server. A running server disconnects them within a second."""
    from arena.server.settings import load_settings
    from arena.server.store import accounts, connect

    with connect.transaction(connect.parse_url(load_settings(database=database).database)) as db:
        found = accounts.named(db, player)
        found = [user for user in found if user.id == player] or found
        if not found:
            raise ArenaError(f"no player has the name or id {player!r}")
        if len(found) > 1:
            ids = "".join(
                f"\n  {user.id}  {'registered' if user.login else 'guest'}, rated {user.mu:.0f}"
                for user in found
            )
            raise ArenaError(
                f"{len(found)} players are called {player!r}; give one's id (oldest first):{ids}"
            )
        if lift:
            change, done = accounts.pardon, "may play and chat again"
        else:
            change, done = (accounts.silence, "is muted") if mute else (accounts.ban, "is banned")
        change(db, found[0].id)
    typer.echo(f"{found[0].name} ({found[0].id}) {done}.")


@app.command()
def backup(
    target: Annotated[Path, typer.Argument(help="The file to write.")], database: Database = None
) -> None:
    """Copy a server's database, even while it runs."""
    from arena.server.settings import load_settings
    from arena.server.store import connect
    from arena.server.store.backup import back_up

    back_up(connect.parse_url(load_settings(database=database).database), target)
    typer.echo(f"Wrote {target} ({target.stat().st_size:,} bytes).")
