"""`fsm`: an evolved finite-state machine, from the opponent's last behaviour to one of the seven."""

import functools
import json
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from arena.abilities.loading import DATA
from arena.ai.agent import Explanation, choices
from arena.ai.machines import Arrow, Machine, state_name
from arena.ai.mlp.matcher import Matcher, class_table
from arena.checking import AnyCase, Model, at, check, known
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.observation.behaviours import best_ranges, gap, known_cell
from arena.engine.state.lookups import ability_in, unit_to_act
from arena.engine.state.records import NOWHERE, Array, State, Unit, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import (
    BEHAVIOUR_NAMES,
    BEHAVIOURS,
    DEFENSIVE_MOVE,
    NONE,
    OFFENSIVE_MOVE,
    REVEALED,
    UNITS,
)
from arena.errors import DataError
from arena.files import FilePath, read_json
from arena.jit.kernel import entry, kernel
from arena.outputs import write_output

INPUT_NAMES = (*BEHAVIOUR_NAMES, "idle")
IDLE = BEHAVIOURS
MAX_STATES = 26

# A score of a half is as near to a tag of 0 as to 1, so only the chosen behaviour counts in the match.
_SCORES = 0.5 + 0.5 * np.eye(BEHAVIOURS)
_MEMORY = record(turn="i8", heard="i8", cells=("i8", UNITS), tags=("f8", BEHAVIOURS))


@entry
def _watch(view: Array, tables: Array, memories: Array) -> int:
    """The opponent's last behaviour, from how this view differs from the one before."""
    battle, memory = view[0], memories[0]
    if battle.turn > memory.turn + 1:  # the turns between were the opponent's
        last = NONE
        for index in range(UNITS):
            unit = battle.units[index]
            is_enemy = unit.team != unit_to_act(battle).team and unit.health > 0
            if is_enemy and (last == NONE or unit.initiative_points < battle.units[last].initiative_points):
                last = index
        memory.heard = _behaviour_of(battle, tables[0], battle.units[last], memory)
    memory.turn = battle.turn
    for index in range(UNITS):
        memory.cells[index] = known_cell(battle.units[index])
    return memory.heard


@kernel
def _behaviour_of(battle: State, tables: Tables, unit: Unit, memory: Any) -> int:
    """The main tag of the abilities that it was just seen to use; failing that, the way it walked."""
    tags = memory.tags
    for behaviour in range(BEHAVIOURS):
        tags[behaviour] = 0
    for slot in range(unit.slot_count):
        ability = ability_in(tables, unit, slot)
        ready = unit.seen_ready[slot]
        if unit.traits & REVEALED:
            ready = battle.turn + unit.cooldowns[slot] if unit.cooldowns[slot] else NONE
        for behaviour in range(BEHAVIOURS if ready - ability.cooldown > memory.turn else 0):
            tags[behaviour] += ability.use_class[behaviour]
    main = 0
    for behaviour in range(BEHAVIOURS):
        main = behaviour if tags[behaviour] > tags[main] else main
    before, now = memory.cells[unit.index], known_cell(unit)
    if tags[main]:
        return main
    if before == NOWHERE or now == before:
        return IDLE
    reach, foes = best_ranges(tables, unit)[0], 1 - unit.team
    has_closed_in = gap(battle, tables, unit, now, foes, reach) < gap(
        battle, tables, unit, before, foes, reach
    )
    return OFFENSIVE_MOVE if has_closed_in else DEFENSIVE_MOVE


class FsmAgent:
    """Follows one arrow for each action. If no legal action fits the arrow's behaviour it follows the next,
    and once it has been round all that this input leads to, it ends the turn.

    `machine` is a file from `arena train fsm`. One agent plays one side of one battle at a time.
    """

    remembers = True

    def __init__(self, seed: int = 0, machine: Path | Machine | None = None) -> None:
        self.machine = machine if isinstance(machine, Machine) else load_machine(machine)
        self._matcher = Matcher(seed)
        self._begin()

    def _begin(self) -> None:
        self._memory = np.array([(NONE, IDLE, NOWHERE, 0)], _MEMORY)
        self._moment = (NONE, NONE)
        self._state_before = self._state_after = NONE

    def _step(self, view: View) -> tuple[int, list[Arrow], bool]:
        """The input, the arrows followed, and whether the last of them can be carried out."""
        moment = view.turn, view.state["actions_taken"].item()
        if moment < self._moment:
            self._begin()
        if moment != self._moment:  # asked twice about one view, it answers the same
            self._moment, self._state_before = moment, self._state_after
        heard = _watch(view.state, view.rules.tables, self._memory)
        is_on_offer = class_table(view).max(axis=0).tolist()
        state, left = self._state_before, set()
        arrows: list[Arrow] = []
        while state not in left and not (arrows and is_on_offer[arrows[-1].output]):
            left.add(state)
            arrows.append(
                Arrow(self.machine.opening, 0) if state == NONE else self.machine.states[state][heard]
            )
            state = arrows[-1].state
        self._state_after = state
        return heard, arrows, is_on_offer[arrows[-1].output] > 0

    def act(self, view: View) -> Action:
        end_turn = choices(view)[-1]
        _, arrows, fits = self._step(view)
        return self._matcher.choose(view, _SCORES[arrows[-1].output]) if fits else end_turn

    def explain(self, view: View) -> Explanation:
        end_turn = choices(view)[-1]
        heard, arrows, fits = self._step(view)
        explanation = (
            self._matcher.explain(view, _SCORES[arrows[-1].output]) if fits else Explanation(end_turn)
        )
        path = ", ".join(f"{BEHAVIOUR_NAMES[arrow.output]} to {state_name(arrow.state)}" for arrow in arrows)
        start = "the start" if self._state_before == NONE else f"state {state_name(self._state_before)}"
        ending = "" if fits else "; none is on offer"
        explanation.summary = f"the opponent was {INPUT_NAMES[heard]}, so from {start}: {path}{ending}"
        return explanation


class _MachineFile(Model):
    format: Annotated[Literal["arena-fsm"], AnyCase]
    version: Literal[1]
    opening: str
    states: dict[str, dict[str, tuple[str, str]]] = Field(min_length=1, max_length=MAX_STATES)


def _place(name: str, names: tuple[str, ...], what: str) -> int:
    lowered = [one.lower() for one in names]
    return lowered.index(known(name.strip().lower(), lowered, what))


def _from_json(obj: Any, source: str) -> Machine:
    file = check(_MachineFile, obj, source)
    names = tuple(sorted(file.states))
    states = []
    for name in names:
        with at(f"{source}: states.{name:.60}"):
            arrows = {
                _place(heard, INPUT_NAMES, "input"): Arrow(
                    _place(output, BEHAVIOUR_NAMES, "behaviour"), _place(state, names, "state")
                )
                for heard, (output, state) in file.states[name].items()
            }
            if missing := [heard for place, heard in enumerate(INPUT_NAMES) if place not in arrows]:
                raise DataError(f"no arrow for {', '.join(missing)}")
        states.append(tuple(arrows[heard] for heard in range(len(INPUT_NAMES))))
    if list(names) != [state_name(state).lower() for state in range(len(names))]:
        raise DataError(f"{source}: states: name them A, B, C and so on, with none left out")
    with at(f"{source}: opening"):
        return Machine(_place(file.opening, BEHAVIOUR_NAMES, "behaviour"), tuple(states))


@functools.cache
def _shipped() -> Machine:
    return load_machine(DATA / "fsm.json")


def load_machine(path: FilePath | None = None) -> Machine:
    """The machine in a file, or the shipped one."""
    return _from_json(read_json(path), str(path)) if path else _shipped()


def save_machine(path: FilePath, machine: Machine) -> None:
    states = {
        state_name(state): {
            heard: [BEHAVIOUR_NAMES[arrow.output], state_name(arrow.state)]
            for heard, arrow in zip(INPUT_NAMES, arrows, strict=True)
        }
        for state, arrows in enumerate(machine.states)
    }
    file = {
        "format": "arena-fsm",
        "version": 1,
        "opening": BEHAVIOUR_NAMES[machine.opening],
        "states": states,
    }
    # An arrow to a line.
    text = (
        json.dumps(file, indent=2).replace("\n        ", "").replace("\n      ]", "]").replace('","', '", "')
    )
    write_output(path, text + "\n")
