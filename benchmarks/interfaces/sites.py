"""Servers on loopback with the benchmark's inputs, ready and idle."""

from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from benchmarks.interfaces.inputs import Inputs
from tests.browser import rig


@contextmanager
def idle_site(given: Inputs, *options: object) -> Iterator[rig.Site]:
    """`arena serve` on a copy of the stored matches, once it has loaded its bots."""
    with rig.running(given.fresh(), "serve", "--database", given.copy(given.database[0]), *options) as site:
        process = psutil.Process(site.process.pid)
        while process.cpu_percent(0.5) > 10:
            pass
        yield site
