"""The agent that a learner plays against."""

from contextlib import AbstractContextManager, nullcontext

from arena.ai.registry import AgentChoice, agent_maker
from arena.errors import DataError
from arena.league.players import is_shipped
from arena.numbers import plain
from arena.workers.chance import BotChance

MOST_DEALS = 1000  # a very short battle can end before the learner's first turn


def too_short() -> DataError:
    return DataError("under these rules, the battle ends before this team's first turn")


class Opponent:
    def __init__(self, choice: AgentChoice, team: int | None) -> None:
        """`team` is the learner's, if that is always the same."""
        if team not in (0, 1, None):
            raise DataError(f"team must be 0, 1 or None, not {team!r}")
        self.make, self._team = agent_maker(choice), plain(team)
        self.make(0)  # a wrong option shows now
        self._is_shipped = isinstance(choice, str) and is_shipped(choice)
        self.seed(0)

    def seed(self, seed: int) -> None:
        self._chance = BotChance(seed)

    def chance(self) -> AbstractContextManager[None]:
        """An outside bot may draw on the global generators, which the learner must neither disturb nor feel."""
        return nullcontext() if self._is_shipped else self._chance.lent()

    def learners_team(self, coin: int) -> int:
        return coin % 2 if self._team is None else self._team
