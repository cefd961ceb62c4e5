"""The page that answers while the engine compiles, so that a first start shows something at once."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from aiohttp import web

from arena.server.browser import pages

PATIENCE_SECONDS = 3  # a start with everything compiled ends sooner, and shows no page


async def _not_yet(request: web.Request) -> web.Response:
    if request.path == "/":
        response = pages.files()["waiting.html"].response(request)
    else:
        response = web.Response(text="Arena is compiling its engine.\n")
    response.set_status(503)
    response.headers.update({"Retry-After": "2", "Cache-Control": "no-store"})
    return response


@contextmanager
def waiting_page(host: str, port: int, on_shown: Callable[[int], object]) -> Iterator[None]:
    """`on_shown` is given the port, which is free again afterwards. A thread serves it, since Ctrl-C needs this one."""
    is_ready = threading.Event()

    async def serve() -> None:
        app = web.Application()
        app.add_routes([*pages.routes, web.route("*", "/{path:.*}", _not_yet)])
        await (runner := web.AppRunner(app, access_log=None, shutdown_timeout=0.2)).setup()
        with suppress(OSError):  # which the server itself will meet, and put in words
            await web.TCPSite(runner, host, port).start()
            on_shown(runner.addresses[0][1])
            while not is_ready.is_set():
                await asyncio.sleep(0.05)
        await runner.cleanup()

    thread = threading.Thread(
        target=lambda: is_ready.wait(PATIENCE_SECONDS) or asyncio.run(serve()), daemon=True
    )
    thread.start()
    try:
        yield
    finally:
        is_ready.set()
        thread.join()
