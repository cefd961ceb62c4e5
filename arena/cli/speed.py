"""How fast the engine and the AIs run, beside OpenSpiel's chess as a yardstick of the machine."""

import importlib.util
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from arena.ai.registry import make_agent
from arena.ai.tree.agent import TreeAgent
from arena.api import Batch, new_battle, playouts
from arena.engine.battle import View
from arena.jit.threads import cores
from arena.league.match import play_battle

_ROUNDS = 5
_FIRST_MOVE = "import arena; battle = arena.new_battle(); battle.play(battle.legal_actions()[0])"
# A piece of work returns how much it did, and the seconds that count if not all of them do.
Work = Callable[[], float | tuple[float, float]]


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    ratio: str = ""


def _rate(work: Work, seconds: float) -> float:
    done = spent = 0.0
    while spent < seconds:
        began = time.perf_counter()
        amount = work()
        amount, taken = amount if isinstance(amount, tuple) else (amount, time.perf_counter() - began)
        done, spent = done + amount, spent + taken
    return done / spent


def _chess() -> Work:
    import pyspiel

    game = pyspiel.load_game("chess")

    def play() -> int:
        state, actions, choose = game.new_initial_state(), 0, random.choice
        while not state.is_terminal():
            state.apply_action(choose(state.legal_actions()))
            actions += 1
        return actions

    return play


def _python_loop() -> int:
    battle, actions, choose = new_battle(random.getrandbits(32)), 0, random.choice
    while battle.result is None:
        battle.play(choose(battle.legal_actions()))
        actions += 1
    return actions


def _batch_steps(count: int) -> Work:
    batch, rng = Batch(count, threads=1), np.random.default_rng(0)

    def step() -> tuple[int, float]:
        ids = ((1 + rng.random(batch.masks.shape, np.float32)) * batch.masks).argmax(axis=1)
        began = time.perf_counter()
        batch.step(ids)
        return len(batch.observations), time.perf_counter() - began

    return step


def _views() -> list[View]:
    views, agent = [], TreeAgent()
    for seed in range(4):
        battle = new_battle(seed)
        views += [
            battle.view(battle.team_to_act) for _ in play_battle(battle, [agent, agent]) if not battle.result
        ]
    return views


def _tree_nodes(views: list[View]) -> Work:
    agent = TreeAgent()
    return lambda: sum(agent.last_nodes for view in views if agent.act(view))


def _decisions(name: str, views: list[View]) -> Work:
    agent = make_agent(name)
    return lambda: len([agent.act(view) for view in views])


def measure(seconds: float) -> Iterator[Figure]:
    """The pieces of work take turns, so that a noisy moment hits all alike. Each figure is a median."""
    views = _views()
    works: dict[str, Work] = (
        {"OpenSpiel chess, Python loop": _chess()} if importlib.util.find_spec("pyspiel") else {}
    )
    works |= {
        "playouts": lambda: playouts(2000, random.getrandbits(32), threads=1).actions,
        "playouts, random builds": lambda: playouts(2000, random.getrandbits(32), 1, "random").actions,
        "legal_actions and play, Python loop": _python_loop,
        f"playouts, {cores()} threads": lambda: playouts(4000 * cores(), random.getrandbits(32)).actions,
        "Batch(256).step with observations": _batch_steps(256),
        "Batch(4096).step with observations": _batch_steps(4096),
        "tree": _tree_nodes(views),
    }
    works |= {f"a decision of {name}": _decisions(name, views) for name in ("greedy", "tree", "mlp", "cart")}
    for work in works.values():
        work()
    rounds = [{name: _rate(work, seconds / _ROUNDS) for name, work in works.items()} for _ in range(_ROUNDS)]
    rates = {name: statistics.median(rates[name] for rates in rounds) for name in works}
    chess = rates.get("OpenSpiel chess, Python loop")
    for name, rate in rates.items():
        if name.startswith("a decision"):
            yield Figure(name, 1e6 / rate, "µs")
        elif name.endswith("threads"):
            yield Figure(name, rate, "actions/s", f"{rate / rates['playouts']:.2f}× one thread")
        elif name == "tree" or name.startswith("Batch"):
            yield Figure(name, rate, "nodes/s" if name == "tree" else "steps/s")
        else:
            yield Figure(name, rate, "actions/s", f"{rate / chess:.1f}× chess" if chess else "")
    yield Figure("a battle", new_battle().state.nbytes, "bytes")
    yield Figure("warm start to the first move", 1000 * statistics.median(_start({}) for _ in range(3)), "ms")


def measure_compile() -> Figure:
    with tempfile.TemporaryDirectory() as cache:
        return Figure("first start, with compiling", 1000 * _start({"NUMBA_CACHE_DIR": cache}), "ms")


def _start(settings: dict[str, str]) -> float:
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", _FIRST_MOVE], env=os.environ | settings, check=True, capture_output=True
    )
    return time.perf_counter() - began
