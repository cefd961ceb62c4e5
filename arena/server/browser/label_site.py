"""The small site behind `arena label`. It writes a file, so it is for loopback and for whoever has its key."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import web

import arena
from arena.ai import registry
from arena.errors import ArenaError
from arena.files import parse_json
from arena.server.browser import pages, studies, study
from arena.server.browser.catalogue import catalogue
from arena.server.browser.labelling import Labelling
from arena.server.workers import WORKERS, Workers, in_thread


def label_app(session: Labelling, key: str) -> web.Application:
    one_at_a_time = asyncio.Lock()

    def carry_out(request: web.Request, content: bytes) -> dict[str, Any]:
        verb = request.match_info["verb"]
        if verb in ("choose", "skip", "undo") and request.query.get("number") != str(session.number):
            raise ArenaError("that position is no longer the one on offer")
        if verb == "choose":
            session.choose(arena.Action.from_json(parse_json(content, "the action")))
        elif verb == "skip":
            session.skip()
        elif verb == "undo":
            session.undo()
        elif verb == "take":
            replay = studies.open_replay(content)
            session.take(replay, studies.step_of(replay, request.query.get("step", "")))
        state = {"ok": True, "agents": list(registry.AGENTS), **session.to_json()}
        if request.query.get("rules") != state["rules"]:
            state["catalogue"] = catalogue(session.position.view.rules)
        return state

    async def handle(request: web.Request) -> web.Response:
        try:
            if not secrets.compare_digest(
                request.headers.get("X-Key", "").encode(errors="replace"), key.encode()
            ):
                raise ArenaError("open the whole link that `arena label` printed, with its key")
            content = await study.upload(request)
            async with one_at_a_time:
                return pages.pack_json(await in_thread(lambda: carry_out(request, content))).response(request)
        except (ArenaError, OSError) as error:
            return pages.refuse(request, error)

    async def page(request: web.Request) -> web.Response:
        return pages.files()["label.html"].response(request)

    app = web.Application()
    app[WORKERS] = Workers(1)
    app.add_routes([web.get("/", page), web.post("/label/{verb:show|choose|skip|undo|take}", handle)])
    app.add_routes([*pages.routes, *study.routes])
    return app


def serve_labelling(session: Labelling, port: int, on_ready: Callable[[str], object]) -> None:
    """Serve until Ctrl-C."""
    key = secrets.token_urlsafe(16)

    async def serve() -> None:
        runner = web.AppRunner(label_app(session, key), access_log=None, shutdown_timeout=5)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, "127.0.0.1", port).start()
            except OSError as error:
                raise ArenaError(f"cannot listen on port {port}: {error.strerror}") from None
            on_ready(f"http://127.0.0.1:{runner.addresses[0][1]}/#{key}")
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()

    with suppress(KeyboardInterrupt):
        asyncio.run(serve())
