"""Work that a node does unasked, until it stops. A failure is logged, and costs nothing else."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Coroutine
from typing import Any

from arena.server.refusals import RefusedError

log = logging.getLogger(__name__)


class Background:
    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        if self.stopping.is_set():
            work.close()
            return
        task = asyncio.create_task(logged(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())  # In case it was cancelled before it began.

    def stop(self) -> None:
        self.stopping.set()
        for task in self._tasks:
            task.cancel()


async def logged(work: Awaitable[Any]) -> Any:
    try:
        return await work
    except RefusedError as refusal:
        log.debug("background work was put off: %s", refusal)
    except Exception:
        log.exception("background work failed")
