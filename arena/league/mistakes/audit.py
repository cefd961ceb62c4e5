"""Playing an agent, weighing each of its decisions, and adding up what each kind of them cost."""

import functools
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arena.ai.champion.analyst import Analyst
from arena.ai.mlp.matcher import leading_behaviour, use_classes
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.league.match import Game, Pairing
from arena.league.review import weigh
from arena.league.tally import Tally
from arena.workers.executor import run_jobs

GROUPINGS = ("behaviour", "ability")


class Decision(NamedTuple):
    """`loss` is expected score. `kinds` has, for each grouping, that of the action played and that of the better."""

    game: int
    step: int
    view: View
    played: Action
    better: Action
    loss: float
    kinds: tuple[tuple[str, str], ...]

    @property
    def replay_name(self) -> str:
        return f"game-{self.game:05}.json"

    def to_json(self) -> dict[str, Any]:
        where = {"replay": self.replay_name, "step": self.step, "turn": self.view.turn}
        actions = {"played": self.played.to_json(), "better": self.better.to_json(), "loss": self.loss}
        return (
            where | actions | {name: played for name, (played, _) in zip(GROUPINGS, self.kinds, strict=True)}
        )


@dataclass
class Group:
    """The decisions in which one behaviour or ability was played. `instead` has the loss by what was better."""

    name: str
    decisions: int = 0
    mistakes: int = 0
    instead: Counter[str] = field(default_factory=Counter)

    @property
    def loss(self) -> float:
        return self.instead.total()

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"loss": self.loss, "instead": dict(self.instead.most_common())}


class Audit(NamedTuple):
    """`costliest` has at most one decision from a turn, and each of `groups` is costliest first."""

    pairing: Pairing
    games: list[Game]
    costliest: list[Decision]
    groups: dict[str, list[Group]]

    @property
    def tally(self) -> Tally:
        return Tally([game.points for game in self.games])

    def to_json(self) -> dict[str, Any]:
        groups = {f"by_{name}": [one.to_json() for one in groups] for name, groups in self.groups.items()}
        return self.tally.to_json() | groups | {"mistakes": [one.to_json() for one in self.costliest]}


def _judged(pairing: Pairing, number: int) -> tuple[Game, list[Decision]]:
    pairing.raise_forfeits(game := pairing.play(number))
    analyst, battle, decisions = Analyst(), pairing.battle(number), []
    for step, played in enumerate(game.actions(battle.rules)):
        view = battle.view(game.side)
        if len(classes := use_classes(view)) > 1:
            better, loss = weigh(analyst, view, played)
            kinds = (
                (leading_behaviour(classes[played]), leading_behaviour(classes[better])),
                (played.ability or played.type, better.ability or better.type),
            )
            decisions.append(Decision(number, step, view, played, better, loss, kinds))
        battle.play(played)
    return game, decisions


def audit(
    pairing: Pairing,
    games: int,
    top: int,
    workers: int | None = None,
    cluster: str | None = None,
    advance: Callable[[int], object] = int,
) -> Audit:
    """Of the pairing's first player. A failing bot raises BotError."""
    played: list[Game] = []
    costliest: list[Decision] = []
    groups: dict[str, dict[str, Group]] = {name: {} for name in GROUPINGS}
    with closing(run_jobs(functools.partial(_judged, pairing), range(games), workers, cluster)) as results:
        for game, decisions in results:
            played.append(game)
            for decision in decisions:
                for known, (name, better) in zip(groups.values(), decision.kinds, strict=True):
                    group = known.setdefault(name, Group(name))
                    group.decisions += 1
                    group.mistakes += decision.loss > 0
                    group.instead.update({better: decision.loss} if decision.loss else {})
            by_turn = {one.view.turn: one for one in sorted(decisions, key=lambda one: one.loss) if one.loss}
            costliest = sorted([*costliest, *by_turn.values()], key=lambda one: -one.loss)[:top]
            advance(1)
    ranked = {name: sorted(known.values(), key=lambda one: -one.loss) for name, known in groups.items()}
    return Audit(pairing, played, costliest, ranked)
