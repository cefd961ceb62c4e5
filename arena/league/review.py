"""The champion's opinion of a finished battle: the chances turn by turn, and a team's costliest choices."""

from typing import Any, NamedTuple

from arena.ai.champion.analyst import Analyst
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.league.replay import Replay

MISTAKES = 3
MAX_DECISIONS = 1000
_NOTICEABLE = 0.005


class Chance(NamedTuple):
    """The team's expected score, a draw counting a half, after `step` actions."""

    step: int
    turn: int
    chance: float


class Mistake(NamedTuple):
    """`loss` is the expected score given up, judged only on what the player could see."""

    step: int
    turn: int
    played: Action
    better: Action
    loss: float


class Review(NamedTuple):
    chances: list[Chance]
    mistakes: list[Mistake]

    def to_json(self) -> dict[str, Any]:
        return {
            "chances": [chance._asdict() for chance in self.chances],
            "mistakes": [
                one._asdict() | {"played": one.played.to_json(), "better": one.better.to_json()}
                for one in self.mistakes
            ],
        }


def weigh(analyst: Analyst, view: View, played: Action) -> tuple[Action, float]:
    """The champion's choice, and the expected score that `played` gives up beside it: 0 if too little to tell."""
    better = analyst.advice(view)
    loss = 0 if better == played else analyst.outlook(view, better) - analyst.outlook(view, played)
    return better, loss if loss > _NOTICEABLE else 0.0


def review(replay: Replay, team: int) -> Review:
    """At most one mistake a turn is listed, costliest first. Only the first MAX_DECISIONS choices are weighed."""
    analyst, battle = Analyst(), replay.battle()
    chances = [Chance(0, battle.turn, analyst.chances(battle, team))]
    worst: dict[int, Mistake] = {}
    decisions = 0
    for step, played in enumerate(replay.actions):
        view, turn = battle.view(team), battle.turn
        if len(view.legal_actions()) > 1 and (decisions := decisions + 1) <= MAX_DECISIONS:
            better, loss = weigh(analyst, view, played)
            if loss > (worst[turn].loss if turn in worst else 0):
                worst[turn] = Mistake(step, turn, played, better, loss)
        battle.play(played)
        if battle.turn != turn or battle.result:
            chances.append(Chance(step + 1, battle.turn, analyst.chances(battle, team)))
    return Review(chances, sorted(worst.values(), key=lambda mistake: -mistake.loss)[:MISTAKES])
