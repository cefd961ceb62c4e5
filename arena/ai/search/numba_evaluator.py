"""The search under a user's Numba function of `(battle, team)`."""

import functools
import math
from typing import Any

from numba.core.errors import NumbaError

from arena.ai.search.drivers import Context, context_record, drive, new_context
from arena.ai.search.evaluators import CompiledEvaluator
from arena.ai.search.tree import TRIAL, Tree
from arena.engine.state.records import BATTLE
from arena.engine.state.tables import Tables
from arena.errors import DataError
from arena.jit.kernel import kernel
from arena.jit.pointers import call_score, score_callback

_CONTEXT = context_record(address="i8", has_failed="?", copy=(BATTLE, 1))


@kernel
def _score(context: Context, tree: Tree, tables: Tables, place: int) -> float:
    battle = tree.pool[place]
    if place != TRIAL:  # the root is played on from, so a function that writes to it gets a copy
        context.copy[0] = tree.pool[place]
        battle = context.copy[0]
    score = call_score(context.address, battle, tree.team)
    context.has_failed |= not math.isfinite(score)
    return score if math.isfinite(score) else 0.0


@functools.cache
def _callback(function: Any) -> Any:
    try:
        return score_callback(function, BATTLE)
    except KeyError as error:  # which is how Numba takes an unknown field
        raise DataError(f"{function.__name__} reads a field {error} that the state does not have") from None
    except NumbaError as error:
        raise DataError(
            f"Numba cannot compile {function.__name__}(battle, team) to a number: {error}"
        ) from None


class NumbaEvaluator(CompiledEvaluator):
    driver = drive(_score)

    def __init__(self, function: Any) -> None:
        self.function, self.context = function, new_context(_CONTEXT)
        self.context["address"] = _callback(function).address

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An address means nothing in another process."""
        vars(self).update(state)
        self.context["address"] = _callback(self.function).address

    def check(self) -> None:
        if self.context["has_failed"].item():
            self.context["has_failed"] = False
            raise DataError(
                f"the evaluation {self.function.__name__} raised, or gave a score that is not finite"
            )
