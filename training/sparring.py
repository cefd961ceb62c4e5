"""The battles of self-play, as jobs for the cores or a cluster."""

from collections.abc import Iterator
from typing import NamedTuple

from arena.ai.champion.selfplay import Recording, Table
from arena.ai.champion.value import ValueNetwork
from arena.api import new_battle
from arena.content.rules import rules_from_text
from arena.engine.rules.dice import derive_seed
from arena.engine.terrain.maps import CLASSIC, STYLES, make_map

GAMES_PER_JOB = 50
# Cycles whose lengths share no factor, so that every kind of team meets every kind of map.
_TEAMS = (None, "random")
_MAPS = (*STYLES, *[CLASSIC] * (21 - len(STYLES)))


class Bout(NamedTuple):
    """Games between two networks; None is the hand-written evaluation. Without `record`, only verdicts return."""

    rules_text: str
    first: ValueNetwork | None
    second: ValueNetwork | None
    seed: int
    numbers: range
    epsilon: float = 0.0
    record: bool = False

    def jobs(self) -> Iterator["Bout"]:
        starts = range(0, len(self.numbers), GAMES_PER_JOB)
        return (self._replace(numbers=self.numbers[start : start + GAMES_PER_JOB]) for start in starts)


def play_bout(bout: Bout) -> list[Recording]:
    """In game n the first network is team n % 2. Unless they are recorded, games 2k and 2k + 1 share a battle."""
    table, played = Table(bout.first, bout.second), []
    for number in bout.numbers:
        pair = number // 2
        seed = derive_seed(bout.seed, number if bout.record else pair)
        walls = make_map(_MAPS[pair % len(_MAPS)], seed)
        battle = new_battle(seed, _TEAMS[pair % len(_TEAMS)], rules_from_text(bout.rules_text), walls)
        recording = table.play(battle, number % 2, bout.epsilon, derive_seed(seed, "play"))
        played.append(recording if bout.record else recording._replace(inputs=recording.inputs[:0]))
    return played
