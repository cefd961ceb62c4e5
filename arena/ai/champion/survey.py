"""What the value network reads about each unit, and what is noted on the way to it."""

from typing import Any

from arena.ai.champion.routes import ROUTES
from arena.ai.champion.tags import LOOKUP, TAGS
from arena.engine.state.records import record
from arena.engine.state.vocabulary import SLOTS, TEAM_SIZE, UNITS

type Survey = Any

# Stored games hold these by place, so a new one goes last.
_OWN = (
    "alive", "turns_left", "comrades", "foes", "acts_now", "wait", "goes_left",
    "health", "health_share", "health_root", "outlook", "dies_waiting", "harm_soon", "harm", "mending", "regeneration",
    "mana", "mana_root", "mana_gain", "energy", "strides",
    "stunned", "stunned_turns", "silenced", "disarmed", "rooted", "invisible", "immune", "steadfast", "mirror",
    "guarded", "physical_resist", "magic_resist", "dodge", "hit", "attack_power", "spell_power",
    "punch", "weapon_punch", "mana_appetite", "reach", "ready", "ready_later", "ready_healing", "healing",
    "ready_control", "control", "ready_jump",
    "best_blow", "all_blows", "best_bite", "can_kill", "can_control",
    "threat", "threat_first", "worst_threat", "peril", "peril_first", "control_threat",
    "nearest_foe", "foe_distance", "foes_in_sight", "nearest_comrade", "comrades_touching", "edge",
    "wounds", "crit", "block", "luck", "initiative", "frenzy", "frenzy_later", "fire_now", "fire_later",
    "from_home", "stunned_twice", "hushed_twice", "disarmed_twice", "buffs", "debuffs", "starved",
    "ready_defence", "ready_gain", "ready_weakening", "control_rank",
    "nearest_walk", "aid", "aid_first", "round_health", "round_root", "round_falls", "round_deals", "round_checked",
)  # fmt: skip
# For each living foe, in the order that they act: what it can do to the unit, and the unit to it.
_FOE = (
    "lead",
    "life",
    "blow",
    "bite",
    "control",
    "walk",
    "blow_back",
    "bite_back",
    "control_back",
    "walk_back",
)
FEATURE_NAMES = (*_OWN, *(f"foe_{place}_{name}" for place in range(TEAM_SIZE) for name in _FOE))
FEATURE_COUNT = len(FEATURE_NAMES)
_FEATURES = record(**dict.fromkeys(_OWN, "f4"), foe=(record(**dict.fromkeys(_FOE, "f4")), TEAM_SIZE))

# Amounts are multiplied by these to bring them near 1.
HEALTH_SCALE, BLOW_SCALE, MANA_SCALE, TURN_SCALE = 1 / 7000, 1 / 4000, 1 / 5000, 1 / UNITS

_ATTACK = record(physical="f4", magic="f4", energy="i4", mana="i4", reach="i4", controls="?", repeats="?")
# How a unit will stand when it next acts, in `wait` turns.
_ARMS = record(
    health="f8",  # once its effects have run their course
    standing="f8",  # its health as a round is imagined
    mana="i4",
    wait="i4",
    traits="i4",
    reaches="i4",  # a bit for each that an attack has
    count="i4",
    attacks=(_ATTACK, SLOTS + 1),
)
_ASSAULT = record(damage="f8", walk="f8", controls="?")
SURVEY = record(
    units=(_FEATURES, UNITS),
    blank=(_FEATURES, 1),
    tags=(TAGS, UNITS),
    arms=(_ARMS, UNITS),
    assaults=(_ASSAULT, (UNITS, UNITS)),
    order=("i4", UNITS),
    lookup=LOOKUP,
    routes=(ROUTES, 1),
)
