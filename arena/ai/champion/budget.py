"""How a decision's nodes are shared out. With more, every part grows."""

from typing import NamedTuple

from arena.ai.champion.planning import MAX_PROPOSALS, Effort
from arena.ai.champion.rollouts import TURNS

_MOST_RIVALS = 32


class Budget(NamedTuple):
    own_turn: Effort
    rivals: int
    replays: int  # of each rival line
    later_turn: Effort
    roll_out: int  # about what one costs


def share_out(nodes: int) -> Budget:
    scale = (nodes / 5000) ** 0.5
    later = max(60, round(100 * scale**0.8))
    later_turn = Effort(later, 1 + later // 20, 0)
    roll_out = TURNS * (later + 2 * later_turn.proposals)
    own = 1100 * scale if nodes > 5 * roll_out else 0.8 * nodes
    own_turn = Effort(round(0.78 * own), min(MAX_PROPOSALS, round(0.05 * own)), round(0.14 * own))
    return Budget(
        own_turn, max(2, min(_MOST_RIVALS, round(9 * scale))), round(5 + 7 * scale), later_turn, roll_out
    )
