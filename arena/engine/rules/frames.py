"""The stack of step lists under way. It stands in for recursion, which a GPU would not allow."""

from arena.engine.state.records import Held, Unit
from arena.engine.state.vocabulary import NONE
from arena.engine.state.work import MAX_FRAMES, OVERFLOWED, Frame, Work, mention
from arena.jit.kernel import kernel

NOT_BEGUN = -1


@kernel
def push(work: Work, steps: int, caster: int, subject: Unit) -> bool:
    """Have these steps run next. When the stack is full they are dropped, and the log says so."""
    if steps == NONE:
        return False
    if work.depth == MAX_FRAMES:
        mention(work, OVERFLOWED, subject)
        return False
    frame = work.frames[work.depth]
    work.depth += 1
    frame.step = steps
    frame.caster = caster
    frame.subject = subject.index
    frame.queue = NOT_BEGUN
    frame.odds = work.odds
    frame.cause = NONE
    return True


@kernel
def push_nested(work: Work, steps: int, outer: Frame, subject: Unit, dealt: int) -> None:
    """Push steps that are written inside another step, and so share its variables."""
    if push(work, steps, outer.caster, subject):
        frame = work.frames[work.depth - 1]
        frame.dealt = dealt
        frame.cause = outer.cause
        frame.stacks = outer.stacks
        frame.amount = outer.amount
        frame.left = outer.left


@kernel
def push_effect(work: Work, steps: int, held: Held, holder: Unit) -> None:
    """Push an effect's own steps. They keep its numbers even if the held goes meanwhile."""
    if push(work, steps, held.caster, holder):
        frame = work.frames[work.depth - 1]
        frame.cause = held.row
        frame.stacks = held.stacks
        frame.amount = held.amount
        frame.left = held.left
