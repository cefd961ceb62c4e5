"""The search of one turn, under any evaluation."""

import math
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numba.extending import is_jitted

from arena.ai.agent import Explanation, Line, guess_seed, require_turn
from arena.ai.search.determinization import BuildPrior, determinize
from arena.ai.search.evaluators import CompiledEvaluator, Evaluator
from arena.ai.search.lines import all_lines, draw_tree, explain_search, varied_lines
from arena.ai.search.tree import MAX_DEPTH, MAX_NODES, expand, first_action, this_thread
from arena.checking import known
from arena.engine.actions import Action
from arena.engine.battle import Battle, View
from arena.engine.playouts import MAX_TURNS
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import NONE
from arena.errors import DataError
from arena.jit.kernel import entry

type Prior = Callable[[Battle, list[Action]], Sequence[float] | Mapping[Action, float]]

# By name, so that each is loaded only if it is asked for.
EVALUATIONS = {
    "hand": "arena.ai.search.hand:Hand",
    "tactician": "arena.ai.tactician.evaluator:Influence",
    "champion": "arena.ai.champion.evaluator:NetworkValue",
}


class Search:
    """An agent that plays the first action of the best line through this turn, then plans again.

    `evaluation` is a name in EVALUATIONS, a Python or Numba function of `(battle, team)`, or a PyTorch module.
    `nodes` is the most positions tried a decision, and `last_nodes` how many the last one took.
    `prior(battle, actions)` weighs the actions at each node, and `builds` is a prior over the enemy's builds.
    """

    def __init__(
        self,
        evaluation: Any = "hand",
        seed: int = 0,
        nodes: int = 3000,
        depth: int = MAX_DEPTH,
        *,
        prior: Prior | None = None,
        builds: BuildPrior | None = None,
        energy_worth: float | None = None,
    ) -> None:
        if not isinstance(builds, BuildPrior | None):
            raise DataError(f"builds must be a BuildPrior, not {builds!r:.100}")
        if prior is not None and not callable(prior):
            raise DataError(f"prior must be a function of (battle, actions), not {prior!r:.100}")
        self._evaluator, self._prior, self._builds = _evaluator(evaluation), prior, builds
        # Without a call back to Python, a whole search is one call.
        is_compiled = isinstance(self._evaluator, CompiledEvaluator) and prior is None
        self._compiled: Any = self._evaluator if is_compiled else None
        self.seed, self.nodes, self.last_nodes = guess_seed(seed), nodes, 0
        self._evaluator.context["depth"] = _within("depth", depth, MAX_DEPTH)
        if energy_worth is not None:
            if not 0 <= energy_worth < math.inf:
                raise DataError(f"energy_worth must be a number of at least 0, not {energy_worth}")
            self._evaluator.context["energy_worth"] = energy_worth

    @property
    def nodes(self) -> int:
        return self._evaluator.context["budget"].item()

    @nodes.setter
    def nodes(self, nodes: int) -> None:
        self._evaluator.context["budget"] = _within("nodes", nodes, MAX_NODES)

    def act(self, view: View) -> Action:
        require_turn(view)
        return self._search(view)

    def _search(self, view: View) -> Action:
        # One guess at what is hidden serves a whole turn, or the plan would change with every step.
        tree, rules, seed = this_thread.tree, view.rules, self.seed + view.turn
        if not self._compiled:
            code = self._search_in_steps(determinize(view, seed, self._builds))
        elif self._builds:
            code = self._compiled.decide(tree, rules, determinize(view, seed, self._builds).state, NONE)
        else:
            code = self._compiled.decide(tree, rules, view.state, seed)
        self._evaluator.check()
        self.last_nodes = tree["tried"].item()
        return rules.actions[code]

    def _search_in_steps(self, root: Battle) -> int:
        evaluator, rules = self._evaluator, root.rules
        with this_thread.keeping() as tree:
            evaluator.open_root(tree, root)
            while True:
                if self._prior:
                    _order(tree, rules, self._prior)
                evaluator.rate_children(tree, rules)
                if not (
                    _expand(tree, rules.tables)
                    or (evaluator.flush(tree, rules) and _expand(tree, rules.tables))
                ):
                    return _best_action(tree)

    def lines(self, view: View, count: int = 5) -> list[Line]:
        """The best ways to play this turn, best first. No two differ only in where the unit walks."""
        Search.act(self, view)
        return varied_lines(this_thread.tree, view.rules, count)

    def explain(self, view: View) -> Explanation:
        return explain_search(this_thread.tree, view.rules, Search.act(self, view))

    def show_tree(self, view: View, width: int = 3) -> str:
        """The tree that it considers for this view, as text."""
        Search.act(self, view)
        return draw_tree(all_lines(this_thread.tree, view.rules), width)

    def evaluate(self, battle: Battle, team: int) -> float:
        """The evaluation's score for a team."""
        if team not in (0, 1):
            raise DataError(f"team must be 0 or 1, not {team!r}")
        score = self._evaluator.value(_whole(battle), int(team))
        self._evaluator.check()
        return score

    def roll_out(self, battle: Battle, turns: int | None = None, seed: int = 0) -> Battle:
        """A copy of the battle after so many turns, or at its end, on this seed's dice.

        Both teams play by this search, each from its own view.
        """
        rolled = _whole(battle).copy(seed)
        end = rolled.turn + (MAX_TURNS if turns is None else int(turns))
        if self._compiled and not self._builds:
            self._compiled.play_turns(rolled, end, guess_seed(seed))
            self._evaluator.check()
        while not rolled.result and rolled.turn < end:
            rolled.play(self.act(rolled.view(rolled.team_to_act)))
        return rolled


def _whole(battle: Battle) -> Battle:
    if not isinstance(battle, Battle):
        raise DataError(f"expected a battle, such as determinize(view), not a {type(battle).__name__}")
    return battle


def _within(name: str, number: int, most: int) -> int:
    if not isinstance(number, int | np.integer) or not 1 <= number <= most:
        raise DataError(f"{name} must be a whole number from 1 to {most:,}, not {number!r}")
    return number


def _evaluator(evaluation: Any) -> Evaluator:
    if isinstance(evaluation, Evaluator):
        return evaluation
    if isinstance(evaluation, str):
        return pkgutil.resolve_name(EVALUATIONS[known(evaluation, EVALUATIONS, "evaluation")])()
    if not callable(evaluation):
        raise DataError(f"an evaluation is a name, a function or a PyTorch module, not {evaluation!r:.100}")
    from arena.ai.search.leaves import FunctionEvaluator, ModuleEvaluator
    from arena.ai.search.numba_evaluator import NumbaEvaluator

    if is_jitted(evaluation):
        return NumbaEvaluator(evaluation)
    return (
        ModuleEvaluator(evaluation.eval())
        if hasattr(evaluation, "parameters")
        else FunctionEvaluator(evaluation)
    )


def _order(tree: Array, rules: Rules, prior: Prior) -> None:
    """Put the open node's actions in the prior's order, without those that it gives no weight."""
    codes = tree["actions"][0, : tree["action_count"].item()]
    if not len(codes):
        return
    place = tree["nodes"]["place"][0, tree["parent"].item()]
    actions = [*map(rules.action_at, codes.tolist())]
    given = prior(Battle(tree["pool"][0, place].tobytes(), rules), actions.copy())
    weights = np.asarray(
        [given.get(action, 0) for action in actions] if isinstance(given, Mapping) else given
    )
    if weights.shape != codes.shape or weights.dtype.kind not in "biuf" or not (weights >= 0).all():
        raise DataError(
            f"a prior must give {len(codes)} weights of at least 0, one an action, not {given!r:.200}"
        )
    kept = codes[np.argsort(-weights.astype(np.float64), kind="stable")[: np.count_nonzero(weights)]]
    codes[: len(kept)], tree["action_count"] = kept, len(kept)


@entry
def _expand(tree: Array, tables: Array) -> bool:
    return expand(tree[0], tables[0])


@entry
def _best_action(tree: Array) -> int:
    return first_action(tree[0], tree[0].best)
