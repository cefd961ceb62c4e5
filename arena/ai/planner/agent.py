"""`planner`: solves two programmes for the turn, and follows the plan with the better outlook."""

from typing import Annotated

import numpy as np
from pydantic import Field

from arena.ai.agent import Explanation, Line, choices, guess_seed, require_turn
from arena.ai.planner.measures import LENSES
from arena.ai.planner.outlook import Outlook, look_ahead
from arena.ai.planner.trials import TRIALS, run_trials
from arena.ai.planner.turn import Mix, Plan, Turn
from arena.ai.search.tree import this_thread
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.state.records import SIDE
from arena.engine.terrain.ground import new_ground
from arena.errors import DataError

Share = Annotated[float, Field(ge=0, le=1)]

INVEST, TAKE = "invest", "take now"


class PlannerAgent:
    """Plays the first action of its plan, then plans again, since the dice may have changed things.

    `damage`, `survival` and `control` weigh the objective. Two plans are rolled `rounds` ahead and judged by
    `score`, `mana` and `lasting`, with `discount` taken off the one that invests. In each three only the
    proportions matter.
    """

    def __init__(
        self,
        seed: int = 0,
        damage: Annotated[Share, Field(description="The weight on dealing damage.")] = 0.4,
        survival: Annotated[Share, Field(description="The weight on healing and staying alive.")] = 0.3,
        control: Annotated[Share, Field(description="The weight on stunning and hindering the enemy.")] = 0.3,
        rounds: Annotated[int, Field(ge=1, le=10)] = 5,
        discount: Share = 0.02,
        score: Share = 0.7,
        mana: Share = 0.15,
        lasting: Share = 0.15,
    ) -> None:
        self.seed = guess_seed(seed)
        self.mix = Mix(*(3 * share for share in _shares(damage=damage, survival=survival, control=control)))
        self.judging = _shares(score=score, mana=mana, lasting=lasting)
        self.rounds, self.discount = rounds, discount
        self._trials, self._ground = np.zeros(1, TRIALS), new_ground()

    def survey_turn(self, view: View) -> Turn:
        """The choices open to the unit to act, with hidden things guessed. It is valid until the next call."""
        scratch = this_thread.tree, self._ground, LENSES
        run_trials(self._trials, view.state, view.rules.tables, *scratch, self.seed + view.turn)
        return Turn(self._trials, view, self.mix)

    def _plans(self, turn: Turn) -> dict[str, Plan]:
        now = turn.plan(invests=False)
        return {TAKE: now, INVEST: turn.plan(invests=True) if turn.can_invest else now}

    def _outlooks(self, view: View, plans: dict[str, Plan]) -> dict[str, Outlook]:
        seed = self.seed + view.turn
        return {
            name: look_ahead(view, plan, self.mix, name == INVEST, self.rounds, seed)
            for name, plan in plans.items()
        }

    def _judge(self, outlooks: dict[str, Outlook]) -> dict[str, float]:
        kept = {TAKE: 1.0, INVEST: 1 - self.discount}
        return {name: kept[name] * float(np.dot(self.judging, outlook)) for name, outlook in outlooks.items()}

    def act(self, view: View) -> Action:
        legal = choices(view)
        if len(legal) == 1:
            return legal[0]
        plans = self._plans(self.survey_turn(view))
        followed = TAKE
        # While the plans begin alike the choice can wait. The first turn looks anyway, to compile before play.
        if plans[TAKE].codes[0] != plans[INVEST].codes[0] or view.turn == 0:
            marks = self._judge(self._outlooks(view, plans))
            followed = max(marks, key=marks.__getitem__)
        return view.rules.actions[plans[followed].codes[0]]

    def explain(self, view: View) -> Explanation:
        require_turn(view)
        turn = self.survey_turn(view)
        plans = self._plans(turn)
        outlooks = self._outlooks(view, plans)
        marks = self._judge(outlooks)
        followed, other = sorted(marks, key=lambda name: -marks[name])
        lines = [
            Line(tuple(map(view.rules.action_at, plans[name].codes)), plans[name].value)
            for name in (followed, other)
        ]
        scores = {}
        for name in (followed, other):
            scores[f"{name}: outlook"] = 100 * marks[name]
            scores |= {f"{name}: {part}": 100 * value for part, value in outlooks[name]._asdict().items()}
        footing = turn.footing.reshape(SIDE, SIDE).round()
        for wall in view.walls:
            footing[wall] = 0
        verdict = f'"{followed}" beats "{other}" over {self.rounds} rounds'
        if plans[TAKE].codes == plans[INVEST].codes:
            verdict, lines = "investing and taking gains now lead to one plan", lines[:1]
        return Explanation(
            lines[0].actions[0],
            f"{verdict}; stances: {len(turn.stances)}, uses: {len(turn.uses)}",
            scores=scores,
            lines=lines,
            boards={"worth of ending the turn here": footing.tolist()},
        )


def _shares(**weights: float) -> list[float]:
    total = sum(weights.values())
    if total <= 0:
        raise DataError(f"planner: at least one of {', '.join(weights)} must be above 0")
    return [weight / total for weight in weights.values()]
