"""Servers on loopback with the benchmark's inputs, ready and idle."""

import asyncio
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil

from arena.client import Client
from benchmarks.interfaces.inputs import Inputs
from tests.browser import rig


async def _visit(url: str) -> None:
    """Ask what the lobby asks, at which the server gets its workers ready."""
    async with Client(url) as client:
        await client.call("bots:list")


@contextmanager
def idle_site(given: Inputs, *options: object) -> Iterator[rig.Site]:
    """`arena serve` on a copy of the stored matches, once it has loaded its bots."""
    with rig.running(given.fresh(), "serve", "--database", given.copy(given.database[0]), *options) as site:
        with ThreadPoolExecutor(1) as aside:  # Playwright keeps a loop running in this thread
            aside.submit(asyncio.run, _visit(site.url)).result()
        process, before = psutil.Process(site.process.pid), -1.0
        while (
            used := sum(sum(one.cpu_times()[:4]) for one in (process, *process.children(True)))
        ) > before + 0.05:
            before = used
            time.sleep(0.5)
        yield site
