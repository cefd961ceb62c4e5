"""The training pipelines. Installed as `arena.training`, so siblings are imported relatively.

Names load on first use, since reading samples needs no PyTorch.
"""

import importlib
from typing import Any

_HOMES = {
    "Sample": "arena.ai.learning.samples",
    "append_samples": "arena.ai.learning.samples",
    "read_samples": "arena.ai.learning.samples",
    "SampleDataset": ".torch_dataset",
    "Settings": ".mlp",
    "Yardstick": ".yardstick",
    "generate_samples": ".generation",
    "ranking_loss": ".losses",
    "train_network": ".course",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
