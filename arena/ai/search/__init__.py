"""The search that Arena's own AIs are built on, for yours too. See docs/search.md."""

from arena.ai.search.determinization import BuildPrior, determinize
from arena.ai.search.perft import perft
from arena.ai.search.searcher import Search

__all__ = ["BuildPrior", "Search", "determinize", "perft"]
