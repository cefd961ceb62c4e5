"""Scratch space for carrying out one action: the stack of steps, loaded dice and the event log."""

from typing import Any

from arena.engine.state.records import MAX_EFFECTS, Array, Unit, record
from arena.engine.state.vocabulary import FEATURE_COUNT, MAX_LEGAL, NONE
from arena.jit.alignment import on_cache_line
from arena.jit.kernel import kernel

type Work = Any
type Frame = Any

MAX_FRAMES = 24
MAX_EVENTS = 512
NEARBY = 24  # so many cells in order take in a cell and its neighbours

DECISIONS = 9
HIT_ROLL, CRIT_ROLL, DODGE_ROLL, BLOCK_ROLL, LUCK_ROLL = range(5)
COOLDOWN_ROLL, WEAPON_ROLL, PICK_ROLL, CHANCE_ROLL = range(5, DECISIONS)
FAIR = -1.0
NEARLY_ONE = 1 - 1e-6  # a roll that no chance comes up on
FORKED = 2.0  # the roll falls as `way` says
MAX_FORKS = 64

TURN_BEGAN, TURN_ENDED, MOVED, BUMPED, CAST, FIZZLED, LUCKY, MISSED, DODGED, IMMUNE, DAMAGED = range(11)
HEALED, RESTORED, BURNED, GAINED, REFUSED, LOST, DIED, READY, OVERFLOWED, ENDED, SCORCHED = range(11, 22)

# An event's `how`: flags for damage and healing, one of the others for a move or a lost effect.
CRITICAL, BLOCKED, REDIRECTED, REFLECTED = 1, 2, 4, 8
MOVE_NAMES = ("walk", "jump", "charge", "pull", "push")
WALKED, JUMPED, CHARGED, PULLED, PUSHED = range(5)
LOSS_NAMES = ("expired", "dispelled", "stolen", "broken")
EXPIRED, DISPELLED, STOLEN, BROKEN = range(4)

EVENT = record(kind="i1", unit="i1", source="i1", how="i1", which="i2", traits="i2", amount="i4", odds="f4")

FRAME = record(
    physical="f8",
    magic="f8",
    odds="f8",
    dealt="i4",
    queue="i4",  # the subjects that the current step has yet to reach
    amount="i4",
    step="i2",
    subject="i2",
    caster="i2",
    cause="i2",  # the row of the effect that is pulsing
    stacks="i2",
    left="i2",
)

WORK = record(
    # For encoding a view, and first so as to start a cache line. The features are all zeros between uses.
    features=("i4", FEATURE_COUNT),
    gaps=("i4", (2, NEARBY)),
    loaded=("f8", DECISIONS),
    odds="f8",  # the chance that the rolls leading to the current step succeed
    # For walking the dice's tree: the chance of the way taken, and at each fork on it, which of how many ways.
    chance="f8",
    fork_count="i4",
    way=("i1", MAX_FORKS),
    ways=("i1", MAX_FORKS),
    depth="i2",
    cause="i2",
    slot="i2",
    aim="i2",
    logging="?",
    event_count="i2",
    legal=("i2", MAX_LEGAL),
    frames=(FRAME, MAX_FRAMES),
    # A victim's redirecting or reflecting buffs as they were, for each of three nested deliveries.
    shares=("f8", (3, MAX_EFFECTS)),
    guardians=("i2", (3, MAX_EFFECTS)),
    events=(EVENT, MAX_EVENTS),
)


def new_work(count: int = 1, logging: bool = False) -> Array:
    """Scratch space with fair dice. A thread needs its own."""
    work = on_cache_line(WORK, count)
    work["loaded"] = FAIR
    work["slot"] = NONE
    work["logging"] = logging
    return work


@kernel
def report(work: Work, kind: int, unit: Unit, source: int, which: int, amount: int, how: int) -> None:
    """Log an event, if anyone is listening. A full log keeps overwriting its last entry."""
    if not work.logging:
        return
    work.event_count = min(work.event_count + 1, MAX_EVENTS)
    event = work.events[work.event_count - 1]
    event.kind = kind
    event.unit = unit.index
    event.source = source
    event.which = which
    event.amount = amount
    event.how = how
    event.traits = unit.traits & 0x7FFF  # the statuses at this moment decide who may see the event
    event.odds = work.odds


@kernel
def mention(work: Work, kind: int, unit: Unit) -> None:
    """Log an event that has no details."""
    report(work, kind, unit, NONE, NONE, 0, 0)
