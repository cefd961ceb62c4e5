"""Many battles stepped together, for learners."""

import copy
from typing import Any, NamedTuple, Self

import numpy as np

from arena.engine.battle import Battle
from arena.engine.observation.action_ids import ACTION_IDS, code_of, fill_mask, id_count
from arena.engine.observation.encoding import encode_copy
from arena.engine.refusals import IllegalActionError, Refusal
from arena.engine.rules.legality import Uses, legal_uses
from arena.engine.rules.play import play
from arena.engine.rules.setup import Setup, deal
from arena.engine.state.copying import copy_battle, prefetch_half
from arena.engine.state.records import BATTLE, Array, new_state, record
from arena.engine.state.rule_set import Rules
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import FEATURE_COUNT, NONE, ONGOING, TEAM_SIZE
from arena.engine.state.work import Work, new_work
from arena.jit.kernel import inlined, kernel, long_entry
from arena.jit.prefetch import prefetch
from arena.jit.threads import in_threads

# Below this, waking a thread costs more than it saves.
_BATTLES_PER_THREAD = 512
_CHUNK = 256  # battles that a thread takes at a time
RESTART, STAY = -1, -2  # in place of an id
_NO_IDS = np.empty(0, np.int64)


# For each battle: how its last step went.
LANE = record(episode="i8", reward="f4", winner="i1", to_act="i1", done="?")


class Outcome(NamedTuple):
    """`rewards` are 1, 0 or -1 for the team that just acted; `winners` are -1 for a draw or no result."""

    rewards: Array
    done: Array
    winners: Array


@inlined
def step_lane(
    battles: Array,
    index: int,
    tables: Tables,
    work: Work,
    setup: Setup,
    seed: int,
    lane: Any,
    mask: Array,
    number: int,
) -> Uses:
    """Play one action, start a new battle if that ends this one, and list what is legal next."""
    battle = battles[index]
    if number >= 0:
        team = battle.active // TEAM_SIZE
        play(battle, tables, work, code_of(battle, tables, number))
        lane.done = battle.reason != ONGOING
        lane.winner = battle.winner
        lane.reward = 0.0 if battle.winner == NONE else 1.0 if battle.winner == team else -1.0
    if number == RESTART or (number >= 0 and lane.done):
        deal(battles, index, tables, setup, seed, lane.episode << 32 | index)
        lane.episode += 1
    lane.to_act = battle.active // TEAM_SIZE
    legal = legal_uses(battle, tables)
    fill_mask(battle, tables, work, legal, mask)
    return legal


@long_entry
def _work_range(shared: tuple[Any, ...], work: Array, spare: Array, start: int, stop: int) -> None:
    """Step, unless `ids` is empty, and observe. A large batch outgrows the cache, so one pass does both."""
    battles, rules, setups, seed, lanes, masks, values, ids, observes = shared
    tables = rules[0]
    for index in range(start, stop):
        prefetch_half(battles, index + 1, 0)
        if len(ids):
            setup, number = setups[index % len(setups)], ids[index]
            legal = step_lane(
                battles, index, tables, work[0], setup, seed, lanes[index], masks[index], number
            )
        else:
            legal = legal_uses(battles[index], tables)
        prefetch_half(battles, index + 1, 1)
        prefetch(masks, index + 1, 0, ACTION_IDS)
        if observes:
            copy_battle(spare, 0, battles, index)
            prefetch(values, index, 0, 4 * FEATURE_COUNT)
            encode_copy(spare[0], tables, work[0], legal, values[index])


@kernel
def is_legal_id(mask: Array, number: int) -> bool:
    return 0 <= number < len(mask) and mask[number]


@long_entry
def _first_illegal(masks: Array, ids: Array) -> int:
    for index in range(len(ids)):
        if not is_legal_id(masks[index], ids[index]):
            return index
    return NONE


def not_ids(given: Any, count: int) -> IllegalActionError:
    message = f"step takes {count} integer ids, not {given.dtype} of shape {tuple(given.shape)}"
    return IllegalActionError(Refusal.NOT_AN_ACTION, message)


def illegal_id(number: int, index: int, mask: Array) -> IllegalActionError:
    message = f"Action id {number} is not legal in battle {index}; these are: {mask.nonzero()[0].tolist()}"
    return IllegalActionError(Refusal.NOT_AN_ACTION, message)


class Batch:
    """Battles that restart as they end. `masks[i, id]` says whether an action id is legal in battle i."""

    def __init__(self, rules: Rules, setups: Array, count: int, seed: int, threads: int) -> None:
        self.rules, self._id_count = rules, id_count(rules)
        self.states = np.zeros(count, BATTLE)
        self._setups, self._seed = setups, seed
        self._threads = max(1, min(threads, count // _BATTLES_PER_THREAD))
        self._scratch = [(new_work(), new_state()) for _ in range(self._threads)]
        self._lanes = np.zeros(count, LANE)
        self._is_observed = self._is_wanted = False
        self._advance(np.full(count, RESTART, np.int64))

    def __copy__(self) -> Self:
        """Battles are stepped in place, so a copy has its own."""
        return copy.deepcopy(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # NumPy would leave stray bytes between the fields, and equal positions must be equal bytes.
        states = np.frombuffer(bytearray(self.states.tobytes()), BATTLE)
        memo |= {id(self.rules): self.rules, id(self.states): states, id(self._setups): self._setups}
        twin = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def __len__(self) -> int:
        return len(self.states)

    @property
    def masks(self) -> Array:
        masks = self._masks.view()
        masks.flags.writeable = False
        return masks

    @property
    def team_to_act(self) -> Array:
        return self._lanes["to_act"].copy()

    @property
    def observations(self) -> Array:
        """float32[count, 520]: `encode` of each battle's view for the team to act. Worked out only if asked for."""
        if not self._is_observed:
            self._run(_NO_IDS, True)
        self._is_wanted = True
        return self._observations

    def battle(self, index: int) -> Battle:
        """A copy of one battle as it stands."""
        return Battle(self.states[index].tobytes(), self.rules)

    def step(self, action_ids: Any) -> Outcome:
        """Play one action in each battle. If any is illegal, raise and change nothing."""
        ids = np.asarray(action_ids)
        if ids.shape != self.states.shape or ids.dtype.kind not in "iu":
            raise not_ids(ids, len(self))
        ids = ids.astype(np.int64)
        index = _first_illegal(self._masks, ids)
        if index != NONE:
            raise illegal_id(ids[index], index, self._masks[index])
        self._advance(ids)
        lanes = self._lanes
        return Outcome(lanes["reward"].copy(), lanes["done"].copy(), lanes["winner"].copy())

    def _advance(self, ids: Array) -> None:
        # A learner keeps the last arrays. If none does, letting go first gets the same memory, still in the cache.
        self._masks = self._observations = _NO_IDS
        count = len(ids)
        self._masks = np.empty((count, self._id_count), np.bool_)
        self._observations = np.empty((count, FEATURE_COUNT), np.float32)
        # Whoever read the last observations will read the next.
        self._run(ids, self._is_wanted)
        self._is_wanted = False

    def _run(self, ids: Array, observes: bool) -> None:
        shared = (
            self.states, self.rules.tables, self._setups, self._seed, self._lanes, self._masks,
            self._observations, ids, observes,
        )  # fmt: skip

        def job(thread: int, start: int, stop: int) -> None:
            _work_range(shared, *self._scratch[thread], start, stop)

        if self._threads == 1:
            job(0, 0, len(self.states))
        else:
            in_threads(job, len(self.states), self._threads, _CHUNK)
        self._is_observed = observes
