"""What each GPU thread runs. A thread has its own scratch space, and strides over the battles."""

from numba import cuda

from arena.engine.batch import is_legal_id, step_lane
from arena.engine.cuda.compiler import forbid_fusing, gpu_entry
from arena.engine.observation.encoding import encode_copy
from arena.engine.playouts import play_out
from arena.engine.rules.legality import legal_uses
from arena.engine.rules.setup import deal
from arena.engine.state.records import Array


@gpu_entry
def fill(items: Array, pattern: Array) -> None:
    for index in range(cuda.grid(1), len(items), cuda.gridsize(1)):
        items[index] = pattern[0]


@gpu_entry
def play_battles(
    states: Array, tables: Array, work: Array, setups: Array, seed: int, start: int, stop: int, totals: Array
) -> None:
    forbid_fusing()
    thread = cuda.grid(1)
    for number in range(start + thread, stop, cuda.gridsize(1)):
        deal(states, thread, tables[0], setups[number % len(setups)], seed, number)
        play_out(states[thread], tables[0], work[thread], totals[thread])


@gpu_entry
def find_illegal(masks: Array, ids: Array, first: Array) -> None:
    """Lower `first[0]` to the first battle whose id is not legal."""
    for index in range(cuda.grid(1), len(ids), cuda.gridsize(1)):
        if not is_legal_id(masks[index], ids[index]):
            cuda.atomic.min(first, 0, index)


@gpu_entry
def step_battles(
    battles: Array, tables: Array, work: Array, setups: Array, seed: int, lanes: Array, masks: Array,
    ids: Array, rewards: Array, done: Array, winners: Array, to_act: Array,
) -> None:  # fmt: skip
    forbid_fusing()
    thread = cuda.grid(1)
    for index in range(thread, len(battles), cuda.gridsize(1)):
        lane, mask = lanes[index], masks[index]
        step_lane(
            battles, index, tables[0], work[thread], setups[index % len(setups)], seed, lane, mask, ids[index]
        )
        rewards[index], done[index], winners[index] = lane.reward, lane.done, lane.winner
        to_act[index] = lane.to_act


@gpu_entry
def observe_battles(battles: Array, tables: Array, work: Array, spares: Array, values: Array) -> None:
    forbid_fusing()
    thread = cuda.grid(1)
    for index in range(thread, len(battles), cuda.gridsize(1)):
        spares[thread] = battles[index]
        encode_copy(
            spares[thread], tables[0], work[thread], legal_uses(battles[index], tables[0]), values[index]
        )
