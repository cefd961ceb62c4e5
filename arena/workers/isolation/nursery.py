"""A process that starts and ends hosts. It has the engine loaded, and has never seen a contest's seed.

It reads one request a line. No bot's code runs here, so when its input closes, even because the referee was
killed, it can end every host and remove their folders.
"""

import contextlib
import json
import multiprocessing
import os
import pkgutil
import shutil
import signal
import sys
import tempfile
from typing import Any

import psutil

from arena.ai.registry import make_agent
from arena.api import new_battle, warm_up
from arena.workers.isolation import host, offspring


def main() -> None:
    hosts: dict[int, tuple[Any, str]] = {}
    offspring.adopt_orphans()
    try:
        for line in sys.stdin:
            verb, *arguments = json.loads(line)
            if verb == "end" and arguments[0] in hosts:  # or else an earlier nursery started it
                _end(hosts, *arguments)
            elif verb == "learn":
                pkgutil.resolve_name(arguments[0])(*arguments[1:])
            print(json.dumps(_start(hosts, *arguments) if verb == "start" else None), flush=True)
    except BrokenPipeError:
        pass
    finally:
        for pid in list(hosts):
            _end(hosts, pid)
    os._exit(0)  # the referee is waiting, and unloading Numba is slow


def _load_kernels() -> None:
    warm_up()
    battle = new_battle()
    view = battle.view(battle.team_to_act)
    make_agent("greedy").act(view)
    view.preview(view.legal_actions()[0])


def _start(hosts: dict[int, tuple[Any, str]], port: int, password: str, forks: bool) -> tuple[int, str]:
    folder = tempfile.mkdtemp(prefix="arena-bot-")
    context: Any = multiprocessing.get_context("fork" if forks else "spawn")
    process = context.Process(target=host.serve, args=(port, password, folder, forks))
    process.start()
    hosts[process.pid] = process, folder
    return process.pid, folder


def _end(hosts: dict[int, tuple[Any, str]], pid: int) -> None:
    process, folder = hosts.pop(pid)
    if process.is_alive():  # once a host is gone, a process with its number is a stranger
        offspring.end_tree(psutil.Process(pid))
    if hasattr(os, "killpg") and (process.is_alive() or not psutil.pid_exists(pid)):
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    process.join()
    if host.CAN_FORK:  # elsewhere multiprocessing has a helper of its own here, and no orphan is adopted
        offspring.end_children(hosts)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _load_kernels()
    main()
