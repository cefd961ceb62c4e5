"""Growing the `cart` decision tree from labelled samples."""

from pathlib import Path

import numpy as np

from arena.ai.learning.weights import save_weights
from arena.engine.observation.features import FEATURE_NAMES
from arena.errors import MissingExtraError

from .dataset import Dataset


def train(data: Dataset, out: Path, depth: int = 14, leaf: int | None = None, seed: int = 0) -> int:
    """Fit a regression tree to the chosen classes, save it, and return its number of leaves.

    A leaf holds at least `leaf` samples; by default 1 in 4,000.
    """
    try:
        from sklearn.tree import DecisionTreeRegressor
    except ModuleNotFoundError:
        raise MissingExtraError("Training a tree", "train") from None
    leaf = leaf or 1 + data.size // 4000
    model = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=leaf, random_state=seed % 2**32)
    # Column by column is the order in which scikit-learn reads them.
    tree = model.fit(data.inputs.astype(np.float32, order="F"), data.labels.astype(np.float64)).tree_
    tensors = {
        "feature": tree.feature.clip(0).astype(np.int32),
        "threshold": tree.threshold.astype(np.float32),
        "left": tree.children_left.astype(np.int32),
        "right": tree.children_right.astype(np.int32),
        "scores": tree.value[:, :, 0].astype(np.float32),
    }
    save_weights(out, "cart", tensors, FEATURE_NAMES, samples=data.size, depth=depth, leaf=leaf, seed=seed)
    return int(tree.n_leaves)
