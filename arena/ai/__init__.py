"""The AIs. Each sees only a view, and has one required method: `act`."""

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    """Let `arena.ai.mlp` work after a bare `import arena`."""
    try:
        return importlib.import_module(f"{__name__}.{name}")
    except ModuleNotFoundError as error:
        raise AttributeError(name) from error
