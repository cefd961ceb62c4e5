"""Counted move trees, which chess programmers call perft."""

from arena.engine.battle import Battle


def perft(battle: Battle, depth: int, roll: float = 0.5) -> int:
    """How many sequences of exactly `depth` legal actions there are, with every draw pinned to `roll`."""
    if depth <= 1:
        return len(battle.legal_actions()) if depth == 1 else 1
    total = 0
    for action in battle.legal_actions():
        after = battle.copy()
        after.play(action, roll)
        total += perft(after, depth - 1, roll)
    return total
