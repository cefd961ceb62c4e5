"""`cart`: a decision tree, learned from samples, that gives the same seven scores as the perceptron."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.abilities.loading import DATA
from arena.ai.agent import Explanation
from arena.ai.learning.weights import load_weights, stamped
from arena.ai.mlp.matcher import Matcher
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.observation.encoding import encode
from arena.engine.observation.features import FEATURE_NAMES
from arena.engine.state.records import Array
from arena.engine.state.vocabulary import BEHAVIOUR_NAMES, BEHAVIOURS
from arena.errors import DataError

SHIPPED = DATA / "cart.safetensors"
LEAF = -1


class Cart(NamedTuple):
    """Nodes in scikit-learn's order: go `left` if the feature is at most the threshold."""

    feature: list[int]
    threshold: list[float]
    left: list[int]
    right: list[int]
    scores: Array

    def path(self, values: Array) -> list[int]:
        """The nodes from the root to a leaf."""
        nodes, inputs = [0], values.tolist()
        while self.left[node := nodes[-1]] != LEAF:
            nodes.append(
                (self.left if inputs[self.feature[node]] <= self.threshold[node] else self.right)[node]
            )
        return nodes

    def test(self, node: int, child: int) -> str:
        relation = "<=" if child == self.left[node] else ">"
        return f"{FEATURE_NAMES[self.feature[node]]} {relation} {self.threshold[node]:.3g}"

    def rules(self, depth: int, node: int = 0, indent: str = "") -> str:
        """The tree as nested conditions, cut off `depth` levels down."""
        if self.left[node] == LEAF or depth == 0:
            named = zip(BEHAVIOUR_NAMES, self.scores[node].tolist(), strict=True)
            scores = (
                ", ".join(f"{name} {score:.2f}" for name, score in named if score >= 0.05) or "end the turn"
            )
            return f"{indent}{scores}{'' if self.left[node] == LEAF else ' ...'}"
        return "\n".join(
            f"{indent}if {self.test(node, child)}:\n{self.rules(depth - 1, child, indent + '  ')}"
            for child in (self.left[node], self.right[node])
        )


def load_cart(weights: Path | None = None) -> Cart:
    return _load(*stamped(weights or SHIPPED))


@functools.lru_cache(maxsize=8)
def _load(path: Path, _modified: int) -> Cart:
    tensors, places, _ = load_weights(path, "cart", FEATURE_NAMES)
    try:
        feature, threshold, left, right, scores = (tensors[name] for name in Cart._fields)
        forks = np.flatnonzero(left != LEAF)
        # Children come after their parent, so no path can loop.
        is_tree = all(((side[forks] > forks) & (side[forks] < len(left))).all() for side in (left, right))
        if is_tree and scores.shape == (len(threshold), BEHAVIOURS) and len(threshold) == len(left) > 0:
            return Cart(
                np.take(places, feature).tolist(), threshold.tolist(), left.tolist(), right.tolist(), scores
            )
    except (KeyError, IndexError):
        pass
    raise DataError(f"{path}: its arrays do not make a tree")


class CartAgent:
    def __init__(self, seed: int = 0, weights: Path | None = None) -> None:
        self.cart = load_cart(weights)
        self.matcher = Matcher(seed)

    def act(self, view: View) -> Action:
        return self.matcher.choose(view, self.cart.scores[self.cart.path(encode(view))[-1]])

    def explain(self, view: View) -> Explanation:
        path = self.cart.path(encode(view))
        explanation = self.matcher.explain(view, self.cart.scores[path[-1]])
        explanation.summary = "because " + " and ".join(map(self.cart.test, path, path[1:]))
        return explanation
