"""The quick calls from Python into the kernel, with the scratch space that each thread keeps for them."""

import threading

import numpy as np

from arena.engine.actions import Action
from arena.engine.rules.legality import ALLOWED, list_legal, refusal
from arena.engine.rules.play import play
from arena.engine.rules.secrecy import conceal_one
from arena.engine.state.records import Array, new_state
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import TABLES
from arena.engine.state.vocabulary import NONE
from arena.engine.state.work import DECISIONS, new_work
from arena.jit.kernel import bind, entry


@entry
def _advance(state: Array, tables: Array, work: Array, code: int, roll: float) -> int:
    """Play an action, unless `code` is NONE, and list the next ones. A refusal comes back negated."""
    if code != NONE:
        refused = refusal(state[0], tables[0], code)
        if refused != ALLOWED:
            return -refused
        if not np.isnan(roll):  # otherwise the caller has loaded the dice
            for decision in range(DECISIONS):
                work[0].loaded[decision] = roll
        play(state[0], tables[0], work[0], code)
    return list_legal(state[0], tables[0], work[0].legal)


class _Scratch:
    def __init__(self) -> None:
        self.work = new_work()
        self.logged_work = new_work(logging=True)
        self.codes = memoryview(self.work["legal"][0])
        self.advance = bind(_advance, new_state(), np.empty(0, TABLES), self.work, 0, 0.0)
        self.conceal = bind(conceal_one, new_state(), 0)

    def legal_actions(self, state: Array, rules: Rules) -> list[Action]:
        count = self.advance(state, rules.tables, self.work, NONE, 0.0)
        return [*map(rules.action_at, self.codes[:count])]

    def log(self, state: Array, rules: Rules, code: int, dice: float | list[float]) -> list[tuple[int, ...]]:
        """Play an action on `state` and return its raw events."""
        work = self.logged_work
        work["loaded"] = dice
        self.advance(state, rules.tables, work, code, np.nan)
        return work["events"][0, : work["event_count"].item()].tolist()


class _PerThread(threading.local):
    def __getattr__(self, _: str) -> _Scratch:
        # Made on first use, so that importing compiles nothing.
        self.scratch = _Scratch()
        return self.scratch


this_thread = _PerThread()
