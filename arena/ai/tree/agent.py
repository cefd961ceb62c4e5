"""`tree` and `greedy`: the search with the hand-written evaluation, a whole turn deep or one action deep."""

from typing import Annotated

from pydantic import Field

from arena.ai.agent import NODES
from arena.ai.search.searcher import Search
from arena.ai.search.tree import MAX_NODES


class TreeAgent(Search):
    """Plays the first action of the best line through this turn, then plans again.

    With `guide`, the shipped `mlp` network orders and prunes the search.
    """

    def __init__(
        self,
        seed: int = 0,
        nodes: Annotated[int, Field(ge=1, le=MAX_NODES, description=NODES)] = 3000,
        guide: bool = False,
    ) -> None:
        if guide:
            from arena.ai.mlp.guide import Guided  # the network takes long to load, and few want it
        super().__init__(Guided() if guide else "hand", seed, nodes)


class GreedyAgent(Search):
    """Plays the single action that leaves the best position."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__("hand", seed, depth=1)
