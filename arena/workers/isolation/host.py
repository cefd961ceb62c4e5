"""The process that a worker or one outside bot runs in. A bot is told the rules, its own seed and its team's views."""

import faulthandler
import gc
import io
import json
import os
import pickle
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import psutil
from numba.core import event

from arena.ai.agent import Agent
from arena.ai.reasons import reasons
from arena.ai.registry import agent_maker
from arena.content.rules import rules_from_text
from arena.engine.battle import View
from arena.engine.state.rule_set import Rules
from arena.errors import ArenaError
from arena.workers.chance import BotChance
from arena.workers.forfeit import Forfeit, Reason
from arena.workers.isolation import offspring, wire
from arena.workers.isolation.prints import Prints

# Elsewhere, forking is missing or the system's libraries do not survive it.
CAN_FORK = sys.platform == "linux"
_LONGEST_SUMMARY = 200
_GAME_OVER = 117  # an exit status that a bot is unlikely to choose


def serve(port: int, password: str, folder: str, forks: bool) -> NoReturn:
    prints = _move_in(folder)
    link = socket.create_connection(("127.0.0.1", port))
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    link.sendall(password.encode())
    event.register("numba:compiler_lock", _ClockStopper(link))
    kind, body = wire.read_frame(link)
    if kind == wire.WORK:
        _work(link, body)
    spec, sys.path[:] = json.loads(body)
    try:
        with BotChance(0).lent():
            make = agent_maker(spec)
            # What its import started serves every game. What an agent starts ends with that agent's game.
            lasting = [child.pid for child in offspring.children()]
            summary = (type(make(0)).__doc__ or "").strip().partition("\n\n")[0][:_LONGEST_SUMMARY]
    except BaseException as error:
        _fail(link, error, "load")
    forks = forks and psutil.Process().num_threads() == 1  # a fork would lose the bot's threads
    gc.freeze()  # or each fork's collector would copy every page
    wire.say(link, wire.READY, os.getpid(), summary)
    while True:
        offspring.end_children(lasting)
        seed, _, text = wire.read_frame(link)[1].partition(b" ")
        rules = rules_from_text(text.decode())
        prints.clear()
        if not forks:
            _play(link, make, int(seed), rules)
        elif child := os.fork():
            _await_game(link, child)
        else:
            # A fresh copy for each game carries over no leak, and no memory of what the other team hides.
            _play(link, make, int(seed), rules)
            os._exit(_GAME_OVER)


def _move_in(folder: str) -> Prints:
    if hasattr(os, "setsid"):
        os.setsid()  # so that whatever the bot starts can be ended with it
    offspring.adopt_orphans()
    os.chdir(folder)
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nothing, stream)
    faults = os.open(Path(wire.FAULTS_FILE), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    faulthandler.enable(faults)
    if hasattr(faulthandler, "register"):
        faulthandler.register(signal.SIGTERM, faults, chain=True)  # shows where it hung
    prints: Any = Prints()
    sys.stdout = sys.stderr = io.TextIOWrapper(prints, "utf-8", "backslashreplace", write_through=True)
    return prints


def _play(link: socket.socket, make: Callable[[int], Agent], seed: int, rules: Rules) -> None:
    try:
        with BotChance(seed).lent():
            agent = make(seed)
            wire.say(link, wire.READY, os.getpid(), "")
            while (request := wire.read_frame(link))[0] != wire.FINISH:
                if request[0] == wire.EXPLAIN:
                    seconds, *seen = pickle.loads(request[1])
                    *earlier, view = (View.from_bytes(one, rules) for one in seen)
                    wire.say(link, wire.EXPLAINED, reasons(agent, view, earlier, seconds).to_json())
                    continue
                action = agent.act(View.from_bytes(request[1], rules))
                try:
                    link.sendall(b"%d\n" % rules.codes[action])
                except (KeyError, TypeError):
                    wire.say(link, wire.FAILED, *Forfeit.not_an_action(action))
    except BaseException as error:
        _fail(link, error, "crash")


def _work(link: socket.socket, job: bytes) -> NoReturn:
    gc.freeze()
    try:
        while True:
            try:
                outcome = pickle.dumps(pickle.loads(job)())
            except ArenaError as error:
                outcome = pickle.dumps(ArenaError(str(error)))
            link.sendall(b"%d\n%b" % (len(outcome), outcome))
            job = wire.read_frame(link)[1]
    except BaseException as error:
        _fail(link, error, "crash")


def _await_game(link: socket.socket, child: int) -> None:
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status != _GAME_OVER:
        how = f"exit status {status}" if status >= 0 else signal.strsignal(-status)
        wire.say(link, wire.FAILED, "crash", f"its process ended ({how})", "")


def _fail(link: socket.socket, error: BaseException, reason: Reason) -> NoReturn:
    try:
        wire.say(link, wire.FAILED, *Forfeit.of(error, reason))
    finally:
        os._exit(1)


class _ClockStopper(event.Listener):
    """A bot is not charged for Numba's time, or a cold cache would forfeit the first game."""

    def __init__(self, link: socket.socket) -> None:
        self._link, self._depth = link, 0

    def on_start(self, _: event.Event) -> None:
        self._depth += 1
        if self._depth == 1:
            wire.say(self._link, wire.COMPILING)

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            wire.say(self._link, wire.COMPILED)
