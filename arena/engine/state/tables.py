"""The rule data as one record: abilities, effects and their steps with the rank folded in."""

from typing import Any

from arena.engine.state.records import PLACES, record
from arena.engine.state.vocabulary import BEHAVIOURS, RANKS, SLOTS, STATS, TEAM_SIZE

type Tables = Any
type Ability = Any
type Effect = Any
type Step = Any
type Value = Any
type Condition = Any
type Loadout = Any

MAX_KINDS = 200  # of abilities, and of effects
NO_ABILITY = MAX_KINDS * RANKS  # a row with no force
MAX_STEPS = 8192
MAX_ROLES = 16
MAX_RACES = 8
MAX_GENDERS = 4
MAX_PRESETS = 64

VALUE = record(constant="f8", factor="f8", variable="i2")
CONDITION = record(chance="f8", which="i4", kind="i2")

STEP = record(
    amount=VALUE,  # a strike's weapon multiple
    physical=VALUE,
    magic=VALUE,
    condition=CONDITION,
    which="i4",  # an effect's row, a pool or an effect class
    kind="i2",
    selector="i2",
    radius="i2",
    then="i2",
    otherwise="i2",
    following="i2",
    around_caster="?",
    around_aim="?",  # the cell that the ability was aimed at
    weapon="?",
    aimed="?",
    avoidable="?",
)

# What a list of steps roughly comes to, before stats. The rules never read it; AIs size things up by it.
GIST = record(
    force="f8",  # the damage in anyone's hands, only good for comparing abilities
    weapon="f4",
    physical="f4",
    magic="f4",
    healing="f4",
    per_amount="f4",
    reach="i2",
    radius="i2",  # of its area around a cell that it is aimed at, or NONE
    stacking="?",
)

ABILITY = record(
    energy="i4",
    mana="i4",
    forbidden_by="i4",
    cooldown="i2",
    range="i2",
    target="i2",
    steps="i2",
    charges="?",
    jumps="?",  # to the cell that it is aimed at, which must then be open but need not be in sight
    requires=CONDITION,
    use_class=("f4", BEHAVIOURS),
    gist=GIST,
)

EFFECT = record(
    mods=("f8", STATS),
    mods_per_stack=("f8", STATS),
    share="f8",  # redirected or reflected
    traits="i4",
    refused_by="i4",
    move_cost="i4",
    duration="i2",  # 0 if permanent
    max_stacks="i2",
    pulse="i2",
    on_gain="i2",
    keeps_caster="?",
    keeps_amount="?",
    use_class=("f4", BEHAVIOURS),
    gist=GIST,  # of one pulse
)

ROLE = record(
    stats=("f8", STATS),
    max_health="i4",
    max_mana="i4",
    max_energy="i4",
    weapon_min="i4",
    weapon_max="i4",
    ceiling=("i4", 3),
    race_count="i2",
    races=("i2", MAX_RACES),
    own_count="i2",
    own=("i2", MAX_KINDS),
    borrowable_count=("i2", MAX_RACES),
    borrowable=("i2", (MAX_RACES, MAX_KINDS)),
)

LOADOUT = record(role="i2", attributes=("i2", 3), slot_count="i2", abilities=("i2", SLOTS))

# `start` is the number of turns that end before the rule applies. Without the rule, `rise` or `rings` is 0.
FRENZY = record(rise="f8", start="i4")
BLAZE = record(damage="f8", start="i4", every="i4", rings="i4")

TABLES = record(
    frenzy=FRENZY,
    blaze=BLAZE,
    turn_limit="i4",
    wall_count="i2",
    survivors_win="?",
    role_count="i2",
    gender_count="i2",
    preset_count="i2",
    ring=("i1", PLACES),
    neighbours=("i2", (PLACES, 8)),
    distance=("i1", (PLACES, PLACES)),
    blockers=("i8", (PLACES, PLACES, 2)),
    race_ceilings=("i4", (MAX_RACES, 3)),
    gender_ceilings=("i4", (MAX_GENDERS, 3)),
    roles=(ROLE, MAX_ROLES),
    presets=(LOADOUT, (MAX_PRESETS, TEAM_SIZE)),
    forces=("f8", NO_ABILITY + 1),  # of each ability's gist, in few cache lines
    abilities=(ABILITY, MAX_KINDS * RANKS),
    effects=(EFFECT, MAX_KINDS * RANKS),
    steps=(STEP, MAX_STEPS),
)
