"""`arena serve`, from the first log line to the last."""

import asyncio
import gc
import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from sqlalchemy import URL

import arena
from arena.ai import registry
from arena.engine.terrain.maps import make_map
from arena.errors import ArenaError
from arena.server.browser.outlook import outlook
from arena.server.match import seen
from arena.server.node import Node
from arena.server.settings import Settings
from arena.server.store import connect
from arena.server.waiting import waiting_page

SHUTDOWN_SECONDS = 4

log = logging.getLogger("arena.server")


def serve(settings: Settings, on_ready: Callable[[str], object] | None = None) -> None:
    """Serve until SIGINT or SIGTERM. `on_ready` is given the server's URL once a page answers there."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(settings.log_level.upper())
    rules = arena.load_rules(settings.rules, ruleset=settings.ruleset)
    url = connect.parse_url(settings.database)
    with connect.transaction(url, create=True):
        pass

    def show_waiting(port: int) -> None:
        nonlocal settings, on_ready
        settings = settings.model_copy(update={"port": port})
        log.info("compiling; until that is done, port %d has a page that says so", port)
        helper.enter_context(_compiling_a_bot())
        if on_ready:
            on_ready(_address(settings.host, port))
            on_ready = None

    with ExitStack() as helper:
        with waiting_page(settings.host, settings.port, show_waiting):
            _warm_up(rules)
        if sys.platform == "win32":
            loop_factory = None
        else:
            import uvloop

            loop_factory = uvloop.new_event_loop
            _allow_sockets(settings.max_connections)
        with suppress(KeyboardInterrupt), asyncio.Runner(loop_factory=loop_factory) as runner:
            runner.run(_serve(settings, url, rules, on_ready))


def _address(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def _compiling_a_bot() -> Iterator[None]:
    """On another core meanwhile, so that the first match need not wait long for it."""
    script = f"from arena.server.thinking import practise; practise({registry.LEVELS[0].agent!r})"
    with subprocess.Popen([sys.executable, "-P", "-c", script], stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


def _warm_up(rules: arena.Rules) -> None:
    """Do once all that an action needs, so that nothing compiles on the event loop."""
    arena.warm_up()
    start = arena.new_battle(seed=0, teams=("random", None), rules=rules, walls=make_map("ruins")).position()
    battle = arena.load_position(start, seed=0, rules=rules).copy()
    view = battle.view(battle.team_to_act)
    outlook(view)
    view.preview(move := view.legal_actions()[0])
    seen(battle.play(move), None)
    battle.view(None).to_json()


def _allow_sockets(count: int) -> None:
    """Many systems start a process with room for only 1,024 open files."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = count + 256 if hard == resource.RLIM_INFINITY else min(hard, count + 256)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


async def _serve(
    settings: Settings, url: URL, rules: arena.Rules, on_ready: Callable[[str], object] | None
) -> None:
    node = Node(settings, url, rules)
    stop = asyncio.Event()
    if sys.platform != "win32":  # There, Ctrl-C cancels this task instead.
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    # A full collection over Numba's and SQLAlchemy's objects would stall every match for a tenth of a second.
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000)
    # The loop takes the GIL anew for each message, and by default waits 5 ms for a thread that holds it.
    sys.setswitchinterval(0.001)
    try:
        try:
            port = await node.start()
        except OSError as error:
            raise ArenaError(f"cannot listen on {settings.host}:{settings.port}: {error.strerror}") from None
        address = _address(settings.host, port)
        log.info("Arena is at %s (Ctrl-C stops it)", address)
        if on_ready is not None:
            on_ready(address)
        await stop.wait()
        log.info("stopping; matches resume at the next start")
        # Whatever was acknowledged is on disk, so a database that hangs need not hold up the exit.
        last_resort = threading.Timer(SHUTDOWN_SECONDS, os._exit, [0])
        last_resort.daemon = True
        last_resort.start()
    finally:
        await node.stop()
