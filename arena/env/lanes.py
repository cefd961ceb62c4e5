"""A batch as the vector environment needs it: with forfeits, a map for each battle, and turns played outside it."""

import functools
from collections.abc import Sequence

import numpy as np

from arena.content.maps import MapChoice, walls_for
from arena.engine.batch import RESTART, STAY, Batch, is_legal_id
from arena.engine.battle import Battle
from arena.engine.state.records import CELLS, SIDE, Array
from arena.engine.state.rule_set import Rules
from arena.jit.kernel import entry

# Making a map takes as long as ten battles, so a style has this many and each is made once.
MAPS_OF_A_STYLE = 1000


def _cells(walls: Sequence[Sequence[int]] | None) -> Array | None:
    return None if walls is None else np.bincount([x * SIDE + y for x, y in walls], minlength=CELLS)


@functools.cache
def _styled(style: str, number: int) -> Array | None:
    return _cells(walls_for(style, number))


@entry
def _forfeit(masks: Array, ids: Array, is_illegal: Array) -> None:
    for index in range(len(ids)):
        is_illegal[index] = not is_legal_id(masks[index], ids[index])
        ids[index] = RESTART if is_illegal[index] else ids[index]


class Lanes(Batch):
    def __init__(
        self, rules: Rules, setup: Array, maps: list[MapChoice], count: int, seed: int, threads: int
    ) -> None:
        """With `maps`, each battle draws its own from them."""
        self._maps, self._rng = maps, np.random.default_rng(seed)
        self._setups = np.frombuffer(bytearray(setup.tobytes() * count), setup.dtype) if maps else setup
        self._draw_maps(np.ones(count, np.bool_))
        super().__init__(rules, self._setups, count, seed, threads)
        self._draw_maps(np.ones(count, np.bool_))

    def _draw_maps(self, are_new: Array) -> None:
        """For the battles that these lanes will be dealt next."""
        for lane in are_new.nonzero()[0].tolist() if self._maps else ():
            which, number = divmod(
                int(self._rng.integers(len(self._maps) * MAPS_OF_A_STYLE)), MAPS_OF_A_STYLE
            )
            choice = self._maps[which]
            cells = _styled(choice, number) if isinstance(choice, str) else _cells(choice)
            self._setups["has_walls"][lane], self._setups["walls"][lane] = (
                cells is not None,
                0 if cells is None else cells,
            )

    def step_or_forfeit(self, ids: Array) -> tuple[Array, Array, Array]:
        """Rewards, which battles ended, and which of those by an illegal id."""
        ids = ids.astype(np.int64)
        is_illegal = np.empty(len(ids), np.bool_)
        _forfeit(self._masks, ids, is_illegal)
        self._advance(ids)
        rewards, done = self._lanes["reward"].copy(), is_illegal | self._lanes["done"]
        rewards[is_illegal] = -1
        self._draw_maps(done)
        return rewards, done, is_illegal

    def put(self, index: int, battle: Battle) -> None:
        """Replace a battle. `catch_up` must follow."""
        self.states[index : index + 1].view(np.uint8)[:] = np.frombuffer(battle.memory, np.uint8)

    def catch_up(self, ended: Array) -> None:
        """List what is legal in the battles that were put, and deal new ones in the place of those that ended."""
        self._advance(np.where(ended, RESTART, STAY))
        self._draw_maps(ended)
