"""The search under a Python function or a PyTorch module. Its leaves wait in a batch for their scores."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from arena.ai.search.drivers import context_record, new_context
from arena.ai.search.evaluation import WIN
from arena.ai.search.evaluators import Evaluator
from arena.ai.search.tree import ROOT, TRIAL, admit, finish_turn, rate, start, this_thread, try_next
from arena.engine.battle import Battle
from arena.engine.observation.encoding import encode_copy
from arena.engine.rules.legality import legal_uses
from arena.engine.state.copying import copy_battle
from arena.engine.state.records import BATTLE, Array, new_state, record
from arena.engine.state.rule_set import Rules
from arena.engine.state.vocabulary import FEATURE_COUNT, MAX_LEGAL, NONE, ONGOING, TEAM_SIZE
from arena.errors import DataError
from arena.jit.kernel import entry

MODULE_BATCH = 256
_CAPACITY = MODULE_BATCH + MAX_LEGAL
_LEAF = record(odds="f8", signature="i8", parent="i4", code="i4")
_CONTEXT = context_record(count="i4", leaves=(_LEAF, _CAPACITY))


@entry
def _set_root(tree: Array, state: Array) -> None:
    tree[0].pool[ROOT], tree[0].team = state[0], state[0].active // TEAM_SIZE


@entry
def _start(context: Array, tree: Array, tables: Array, score: float) -> None:
    context[0].count = 0
    start(tree[0], tables[0], context[0].budget, context[0].depth, context[0].energy_worth, score)


@entry
def _gather(context: Array, trees: Array, tables: Array, battles: Array) -> int:
    tree = trees[0]
    while try_next(tree, tables[0]):
        if admit(tree):
            leaf = context[0].leaves[context[0].count]
            leaf.odds, leaf.signature, leaf.parent, leaf.code = (
                tree.odds,
                tree.signature,
                tree.parent,
                tree.code,
            )
            battles[context[0].count] = tree.pool[TRIAL]
            context[0].count += 1
    return context[0].count


@entry
def _rate(context: Array, trees: Array, tables: Array, battles: Array, scores: Array) -> None:
    tree = trees[0]
    for place in range(len(scores)):
        leaf = context[0].leaves[place]
        tree.odds, tree.signature, tree.parent, tree.code = leaf.odds, leaf.signature, leaf.parent, leaf.code
        tree.pool[TRIAL] = battles[place]
        rate(tree, tables[0], scores[place])
    context[0].count = 0


@entry
def _finish_turns(tree: Array, tables: Array, battles: Array) -> None:
    for battle in battles:
        finish_turn(battle, tables[0], tree[0])


@entry
def _encode(tree: Array, tables: Array, battles: Array, spare: Array, values: Array) -> None:
    for place in range(len(battles)):
        copy_battle(spare, 0, battles, place)
        encode_copy(spare[0], tables[0], tree[0].work[0], legal_uses(spare[0], tables[0]), values[place])


class LeafEvaluator(Evaluator):
    batch = 1  # the fewest leaves that are scored together, though a node's children always are

    def __init__(self, function: Any) -> None:
        self.function, self.context = function, new_context(_CONTEXT)
        self._battles = new_state()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_battles": new_state()}

    @abstractmethod
    def _scores(self, battles: Array, rules: Rules, team: int) -> Any: ...

    def _leaf_scores(self, tree: Array, battles: Array, rules: Rules) -> Array:
        return self._checked(battles, rules, tree["team"].item())

    def _checked(self, battles: Array, rules: Rules, team: int) -> Array:
        scores = np.asarray(self._scores(battles, rules, team))
        if scores.shape != battles.shape or scores.dtype.kind not in "biuf" or not np.isfinite(scores).all():
            raise DataError(
                f"an evaluation must give one finite number for each position, not {scores!r:.200}"
            )
        return scores.astype(np.float64)

    def value(self, battle: Battle, team: int) -> float:
        return self._checked(battle.state, battle.rules, team).item()

    def open_root(self, tree: Array, battle: Battle) -> None:
        if len(self._battles) < _CAPACITY:
            self._battles = np.zeros(_CAPACITY, BATTLE)
        _set_root(tree, battle.state)
        _start(
            self.context,
            tree,
            battle.rules.tables,
            self._leaf_scores(tree, battle.state, battle.rules).item(),
        )

    def rate_children(self, tree: Array, rules: Rules) -> None:
        if _gather(self.context, tree, rules.tables, self._battles) >= self.batch:
            self.flush(tree, rules)

    def flush(self, tree: Array, rules: Rules) -> bool:
        battles = self._battles[: self.context["count"].item()]
        if len(battles):
            _rate(self.context, tree, rules.tables, battles, self._leaf_scores(tree, battles, rules))
        return len(battles) > 0


class FunctionEvaluator(LeafEvaluator):
    function: Callable[[Battle, int], float]

    def _scores(self, battles: Array, rules: Rules, team: int) -> list[float]:
        contents = battles.view(np.uint8).reshape(len(battles), -1)
        return [self.function(Battle(content.tobytes(), rules), team) for content in contents]


class ModuleEvaluator(LeafEvaluator):
    """A value network is asked about the start of the next turn, or it would count on energy that is never spent."""

    batch = MODULE_BATCH

    def _leaf_scores(self, tree: Array, battles: Array, rules: Rules) -> Array:
        ended = np.frombuffer(bytearray(battles.view(np.uint8)), BATTLE)
        _finish_turns(tree, rules.tables, ended)
        return super()._leaf_scores(tree, ended, rules)

    def _scores(self, battles: Array, rules: Rules, team: int) -> Array:
        import torch

        values = np.empty((len(battles), FEATURE_COUNT), np.float32)
        _encode(this_thread.tree, rules.tables, battles, new_state(), values)
        device = next((parameter.device for parameter in self.function.parameters()), "cpu")
        with torch.inference_mode():
            given = self.function(torch.from_numpy(values).to(device))
        if not isinstance(given, torch.Tensor) or given.numel() != len(battles):
            shape = tuple(given.shape) if isinstance(given, torch.Tensor) else type(given).__name__
            raise DataError(
                f"a value network must give one number for each row of {values.shape}, not {shape}"
            )
        scores = given.cpu().float().numpy().ravel() * np.where(battles["active"] // TEAM_SIZE == team, 1, -1)
        results = np.where(battles["winner"] == NONE, 0, np.where(battles["winner"] == team, WIN, -WIN))
        return np.where(battles["reason"] == ONGOING, scores, results)
