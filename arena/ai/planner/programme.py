"""A turn as a mixed-integer programme, and its solution by HiGHS.

stand[s]     act from this cell, then step back to that one
use[u]       the product "stand where it has this outcome" × "use this ability on this target"
kill[t]      the damage planned for enemy t is all of its health
fatal[u, t]  the product use[u] × kill[t]: a kill's value replaces its blows', so overkill earns nothing

maximise   the value of the stance, uses, damage and kills
such that  one stance is taken
           a use is made only from a stance that has it in range and in sight
           the uses' energy and mana fit what the stance leaves
           each ability is used once, and one use at most moves anyone, since it must come last
"""

import functools
import os
import random
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from arena.engine.state.records import Array, record
from arena.engine.state.vocabulary import TEAM_SIZE

STANCE = record(value="f8", energy="i8", mana="i8", cell="i8", rest="i8")
OPTION = record(value="f8", energy="i8", mana="i8", slot="i8", moves="?", odds="f8", harm=("f8", TEAM_SIZE))
ENEMY = record(health="f8", damage_value="f8", kill_value="f8")

_TIE_BREAK = 0.01  # in health: far above the solver's tolerances, and below any difference that matters
_CHATTER = re.compile(rb"HighsMipSolverData::.*\n")
_DIVERTING = threading.Lock()


class Solution(NamedTuple):
    value: float
    stance: int
    uses: list[int]


@dataclass(frozen=True)
class Programme:
    """`allows[s, u]` says whether use u can be made from stance s."""

    stances: Array
    uses: Array
    enemies: Array
    allows: Array

    def solve(self) -> Solution:
        """An optimum. What cannot be part of one is left out first, which makes HiGHS several times quicker."""
        uses = self.uses
        is_useful = (uses["value"] > 0) | uses["harm"].any(axis=1) | (uses["energy"] < 0) | (uses["mana"] < 0)
        stances = _undominated(self.stances, self.allows[:, is_useful])
        kept = np.flatnonzero(is_useful & self.allows[stances].any(axis=0))
        if len(kept) == 0:
            return Solution(float(self.stances["value"].max()), int(self.stances["value"].argmax()), [])
        found = Programme(
            self.stances[stances], uses[kept], self.enemies, self.allows[stances][:, kept]
        )._milp()
        return Solution(found.value, int(stances[found.stance]), kept[found.uses].tolist())

    def _milp(self) -> Solution:
        stances, uses = self.stances, self.uses
        damage = uses["harm"] * uses["odds"][:, None] * self.enemies["damage_value"]
        is_mortal = (self.enemies["health"] > 0) & (uses["harm"].sum(axis=0) >= self.enemies["health"])
        mortals, harm = self.enemies[is_mortal], uses["harm"][:, is_mortal]
        blow, victim = np.nonzero(harm)
        values = [
            stances["value"],
            uses["value"] + damage.sum(axis=1),
            mortals["kill_value"],
            -damage[:, is_mortal][blow, victim],
        ]
        size = sum(map(len, values))
        stand, use, kill, fatal = np.split(np.arange(size), np.cumsum([*map(len, values[:-1])]))
        blocks, limits = [], []

        def at_most(limit: float | Array, *terms: tuple[Array, Array]) -> None:
            blocks.append(np.zeros((len(terms[0][1]), size)))
            limits.append(np.broadcast_to(limit, len(blocks[-1])))
            for columns, coefficients in terms:
                blocks[-1][:, columns] = coefficients

        each_use, each_kill = np.eye(len(uses)), np.eye(len(mortals))
        at_most(1, (stand, np.ones((1, len(stances)))))
        at_most(0, (use, each_use), (stand, -1.0 * self.allows.T))
        at_most(0, (use, uses["energy"][None]), (stand, -stances["energy"][None]))
        at_most(0, (use, uses["mana"][None]), (stand, -stances["mana"][None]))
        at_most(1, (use, np.unique(uses["slot"])[:, None] == uses["slot"]))
        at_most(1, (use, uses["moves"][None]))
        at_most(0, (kill, each_kill * mortals["health"]), (use, -harm.T))
        at_most(mortals["health"] - 1, (use, harm.T), (kill, -each_kill * harm.sum(axis=0)))
        at_most(1, (use, each_use[blow]), (kill, each_kill[victim]), (fatal, -np.eye(len(blow))))

        ceilings = np.concatenate(limits)
        floors = np.where(np.arange(len(ceilings)) == 0, 1, -np.inf)
        worth = np.concatenate(values)
        with _stdout_kept_clean():
            result = milp(
                _tie_breaks(size) - worth,
                integrality=np.ones(size),
                bounds=Bounds(0, 1),
                constraints=LinearConstraint(np.vstack(blocks), floors, ceilings),
                options={"mip_rel_gap": 0},
            )
        assert result.success, f"doing nothing is always feasible, but: {result.message}"
        taken = result.x > 0.5
        return Solution(
            float(worth[taken].sum()), int(taken[stand].argmax()), np.flatnonzero(taken[use]).tolist()
        )


@functools.lru_cache(maxsize=256)
def _tie_breaks(count: int) -> Array:
    """A small cost for each variable, no two sums alike. Which of two optima HiGHS finds depends on its version."""
    rng = random.Random(0)
    return np.array([_TIE_BREAK * rng.random() for _ in range(count)])


@contextmanager
def _stdout_kept_clean() -> Iterator[None]:
    """HiGHS 1.12 now and then prints a debugging line whatever its options, which would spoil --json.

    Anything else that is printed meanwhile, by another thread, is passed on.
    """
    with _DIVERTING, tempfile.TemporaryFile(buffering=0) as caught:
        stdout = os.dup(1)
        try:
            os.dup2(caught.fileno(), 1)
            yield
        finally:
            os.dup2(stdout, 1)
            os.close(stdout)
            caught.seek(0)
            if rest := _CHATTER.sub(b"", caught.read()):
                os.write(1, rest)


def _undominated(stances: Array, allows: Array) -> Array:
    """The stances that no other matches in value, energy, mana and uses alike; of equals, the first."""
    covers = (
        allows.astype(np.float32) @ (~allows).T.astype(np.float32) == 0
    )  # [a, b]: b allows all that a does
    for name in ("value", "energy", "mana"):
        covers &= stances[name][:, None] <= stances[name]
    is_earlier = np.tri(len(stances), k=-1, dtype=bool)
    return np.flatnonzero(~(covers & (~covers.T | is_earlier)).any(axis=1))
