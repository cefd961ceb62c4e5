"""The search under the hand-written evaluation."""

from arena.ai.search.appraisal import APPRAISAL, appraise
from arena.ai.search.drivers import Context, context_record, drive, new_context
from arena.ai.search.evaluation import Weights, evaluate
from arena.ai.search.evaluators import CompiledEvaluator
from arena.ai.search.tree import MEMOS, ROOT, TRIAL, Tree
from arena.engine.state.records import Array, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import NONE
from arena.jit.kernel import kernel

ENERGY_WORTH = 3.0
# The weights travel as a record, so that trying others compiles nothing.
WEIGHTS = record(**dict.fromkeys(Weights._fields, "f8"))
HAND = context_record(appraisal=APPRAISAL, weights=WEIGHTS)
_USUAL = Weights()


def new_hand(weights: Weights = _USUAL, budget: int = 0) -> Array:
    context = new_context(HAND, ENERGY_WORTH, budget)
    context["weights"] = tuple(weights)
    return context


@kernel
def begin(context: Context, tree: Tree, tables: Tables) -> None:
    appraise(context.appraisal, tree.pool[ROOT], tables)


@kernel
def score(context: Context, tree: Tree, tables: Tables, place: int) -> float:
    memo = tree.memos[tree.fingerprint & MEMOS - 1]
    is_known = place == TRIAL and memo.search == tree.search and memo.fingerprint == tree.fingerprint
    memo.search, memo.fingerprint = tree.search if place == TRIAL else NONE, tree.fingerprint
    return evaluate(
        tree.pool[place], tables, context.appraisal, tree.team, context.weights, memo.units, is_known
    )


class Hand(CompiledEvaluator):
    driver = drive(score, begin)

    def __init__(self) -> None:
        self.context = new_hand()


open_root, rate_children, search = Hand.driver.open_root, Hand.driver.rate_children, Hand.driver.search
