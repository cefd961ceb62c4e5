# mypy cannot follow pyproject.toml's mapping of training/ to arena.training, so this stands in for it.
from typing import Any

def __getattr__(name: str) -> Any: ...
