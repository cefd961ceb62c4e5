"""What the planner's objective is made of, unit by unit, in health."""

from typing import Any

import numpy as np

from arena.ai.search.appraisal import Appraisal
from arena.ai.search.evaluation import unit_worth
from arena.ai.search.hand import WEIGHTS
from arena.engine.state.records import Array, State, Unit
from arena.engine.state.tables import Tables
from arena.jit.kernel import kernel

PLAIN, WITH_CONTROL, WITH_LASTING = range(3)
LASTING_WEIGHTS = {"pulses": 0.8, "mending": 0.6, "mods": 0.6, "armour": 0.6, "shelter": 0.3}


def _lenses() -> Array:
    """Weights under which `unit_worth` sees health alone, control too, or lasting effects too."""
    lenses = np.zeros(3, WEIGHTS)
    lenses["alive"], lenses["doom"] = 2500, 0.8
    lenses["control"][WITH_CONTROL] = 1.0
    for name, weight in LASTING_WEIGHTS.items():
        lenses[name][WITH_LASTING] = weight
    return lenses


LENSES = _lenses()


@kernel
def measure(battle: State, tables: Tables, appraisal: Appraisal, unit: Unit, lenses: Any, lens: int) -> float:
    """What its stuns and the like, or its lasting effects, are worth to a unit."""
    if unit.health == 0 or unit.effect_count == 0:
        return 0.0
    plain_life, plain_strength = unit_worth(battle, tables, appraisal, unit, lenses[PLAIN])
    life, strength = unit_worth(battle, tables, appraisal, unit, lenses[lens])
    return life - plain_life + strength - plain_strength
