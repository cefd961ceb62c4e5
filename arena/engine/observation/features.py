"""The 520 inputs of a network: their names, their order, and the raw value that counts as 1.

Where that is an int, the raw value is one too: converting them all at once is far quicker than one at a time.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.engine.rules.board import DIRECTIONS
from arena.engine.state.records import record
from arena.engine.state.vocabulary import (
    ATTRIBUTE_NAMES,
    BEHAVIOUR_NAMES,
    FEATURE_COUNT,
    OFFENSIVE,
    SLOTS,
    STATUS_NAMES,
)

ROLE_FLAGS = 8  # the first roles of the data; any further ones show only in their stats
WINDOW = tuple((dx, dy) for dx in range(-3, 4) for dy in range(-3, 4) if dx or dy)

_PLACES = ("active", "ally1", "ally2", "enemy1", "enemy2", "enemy3")
_ENEMIES = _PLACES[3:]
_DEEDS = BEHAVIOUR_NAMES[OFFENSIVE:]  # the behaviours that are not moves


class _Each(NamedTuple):
    labels: Sequence[str]
    part: Any = 1


def _offsets(offsets: Sequence[tuple[int, int]]) -> list[str]:
    return [f"{dx:+}{dy:+}" for dx, dy in offsets]


_UNIT = {
    "health_points": 10_000,
    "mana": 1.0,
    "x": 9,
    "y": 9,
    "initiative_points": 130.0,
    "attribute": _Each(ATTRIBUTE_NAMES, 200),
    "role": _Each([str(role) for role in range(ROLE_FLAGS)]),
    "status": _Each(STATUS_NAMES),
    "effects": _Each(_DEEDS, 24.0),  # each effect's useClass × turns left × stacks
    "buffs": 5,
    "debuffs": 5,
    "harm_to_come": 6000.0,
    "healing_to_come": 4000.0,
    "attack_power": 1.0,
    "spell_power": 1.5,
    "physical_resist": 0.6,
    "magic_resist": 0.6,
    "dodge": 0.6,
    "hit": 1.0,
    "crit": 0.5,
    "ready_force": 12_000.0,
    "cooldown_total": 100,
}
_OTHER = {"alive": 1, "distance": 9, "in_sight": 1, "dx": 18, "dy": 18}
_SLOT = {
    "usable": 1,
    "cooldown": 24,
    "energy": 800,
    "mana": 800,
    "range": 6,
    "force": 4000.0,
    "healing": 3000.0,
    "use_class": _Each(_DEEDS, 1.0),
    "reaches": _Each(_ENEMIES),
}
_LAYOUT = {
    "health": _Each(_PLACES, 1.0),
    "turns_left": 50,
    "allies_alive": 3,
    "enemies_alive": 3,
    "actions_taken": 8,
    "energy": 1800,
    "energy_share": 1.0,
    "steps_affordable": 8,
    "attack_range": 4,
    "support_range": 4,
    "nearest_enemy": 9,
    "weakest_enemy": 1.0,
    "weakest_ally": 1.0,
    "attack_gap": 20,
    "support_gap": 12,
    "legal_attacks": 12,
    "best_force": 4000.0,
    "best_healing": 3000.0,
    "can": _Each(BEHAVIOUR_NAMES, 1.0),  # some legal action has this tag
    "can_purely": _Each(_DEEDS, 1.0),  # some legal ability has no other
    "can_attack_with": _Each(_DEEDS[1:], 1.0),
    "unit": _Each(_PLACES, _UNIT),
    "other": _Each(_PLACES[1:], _OTHER),
    "slot": _Each([str(slot) for slot in range(SLOTS)], _SLOT),
    "step": _Each(_offsets(DIRECTIONS), {"legal": 1, "attack_gain": 10, "support_gain": 10}),
    "ally_to_enemy": _Each([f"{ally}.{enemy}" for ally in _PLACES[1:3] for enemy in _ENEMIES], 9),
    "enemy_to_next": _Each(_ENEMIES, 9),
    "blocked": _Each(_offsets(WINDOW)),
}


def _dtype(part: Any) -> Any:
    if isinstance(part, dict):
        return record(**{name: _dtype(inner) for name, inner in part.items()})
    if isinstance(part, _Each):
        return _dtype(part.part), len(part.labels)
    return "i4" if isinstance(part, int) else "f4"


def _flatten(part: Any, path: str) -> dict[str, float]:
    if isinstance(part, _Each):
        part = dict.fromkeys(part.labels, part.part)
    if not isinstance(part, dict):
        return {path[1:]: part}
    return {
        name: scale for key, inner in part.items() for name, scale in _flatten(inner, f"{path}.{key}").items()
    }


_FULL_SCALE = _flatten(_LAYOUT, "")
FEATURE_NAMES = tuple(_FULL_SCALE)
assert len(FEATURE_NAMES) == FEATURE_COUNT
FEATURES = _dtype(_LAYOUT)  # as many bytes as float32[FEATURE_COUNT], with names
IS_WHOLE = np.array([isinstance(full, int) for full in _FULL_SCALE.values()])
SCALES = (1 / np.array(list(_FULL_SCALE.values()))).astype(np.float32)
