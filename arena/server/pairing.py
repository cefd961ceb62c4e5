"""Who in the queue plays whom."""

from collections.abc import Sequence
from itertools import pairwise

FIRST_WINDOW = 150
WIDENING_PER_SECOND = 60


def pair(ratings: Sequence[float], waits: Sequence[float]) -> list[tuple[int, int]]:
    """Pairs of indices, closest ratings first. A gap is allowed once either has waited long enough for it."""
    by_rating = sorted(range(len(ratings)), key=lambda index: (ratings[index], -waits[index]))
    neighbours = sorted(pairwise(by_rating), key=lambda two: ratings[two[1]] - ratings[two[0]])
    pairs: list[tuple[int, int]] = []
    taken: set[int] = set()
    for low, high in neighbours:
        window = FIRST_WINDOW + WIDENING_PER_SECOND * max(waits[low], waits[high])
        if ratings[high] - ratings[low] <= window and taken.isdisjoint((low, high)):
            pairs.append((low, high))
            taken.update((low, high))
    return pairs
