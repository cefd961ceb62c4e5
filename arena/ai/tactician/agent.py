"""`tactician`: `tree`'s search, under an evaluation made of influence maps."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from arena.ai.agent import Explanation, choices
from arena.ai.search.searcher import Search
from arena.ai.search.tree import (
    MAX_NODES,
)
from arena.ai.tactician.components import COMPONENTS
from arena.ai.tactician.evaluator import Influence
from arena.ai.tactician.weights import Weights, load_weights
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.state.records import SIDE

Emphasis = Annotated[float, Field(ge=0, le=4)]


class TacticianAgent(Search):
    """Sets the team's target and ward, then searches the turn of the unit to act.

    `goal`, `worth`, `combat`, `defence` and `offence` multiply those components' weights. `weights` is a file
    of weights. Without `routes` it reckons distances as the crow flies.
    """

    def __init__(
        self,
        seed: int = 0,
        goal: Annotated[
            Emphasis, Field(description="The weight on felling and wounding its chosen target.")
        ] = 1.0,
        worth: Annotated[
            Emphasis, Field(description="The weight on the health, mana and effects of each unit.")
        ] = 1.0,
        combat: Annotated[
            Emphasis, Field(description="The weight on being able to strike hard next turn.")
        ] = 1.0,
        defence: Annotated[
            Emphasis, Field(description="The weight on keeping its own units out of danger.")
        ] = 1.0,
        offence: Annotated[
            Emphasis, Field(description="The weight on taking ground from which to attack.")
        ] = 1.0,
        nodes: Annotated[int, Field(ge=1, le=MAX_NODES)] = 600,
        weights: Path | Weights | None = None,
        routes: bool = True,
    ) -> None:
        chosen = (weights if isinstance(weights, Weights) else load_weights(weights)).as_record()
        emphases = {"goal": goal, "worth": worth, "combat": combat, "defence": defence, "offence": offence}
        for name, emphasis in emphases.items():
            chosen[name] *= emphasis
        self._influence = Influence(chosen, routes)
        super().__init__(self._influence, seed, nodes)

    def act(self, view: View) -> Action:
        legal = choices(view)
        return legal[0] if len(legal) == 1 else self._search(view)

    def explain(self, view: View) -> Explanation:
        """The scores and heat maps are those of the position as it stands, with hidden things guessed."""
        explanation = super().explain(view)
        us, units, briefing = view.team_to_act, view.units, self._influence.context["briefing"][0]
        target, ward = units[briefing["target"][us]], units[briefing["ward"][us]]
        explanation.summary = f"target {target.name}, protect {ward.name}; {explanation.summary}"
        scores = self._influence.scores(view.rules.tables)
        explanation.scores = dict(zip(COMPONENTS, (scores[us] - scores[1 - us]).tolist(), strict=True))
        ours, theirs = self._influence.maps()[[us, 1 - us]].reshape(2, SIDE, SIDE).round()
        boards = {"balance of influence": ours - theirs, "own influence": ours, "enemy influence": theirs}
        explanation.boards = {name: board.tolist() for name, board in boards.items()}
        return explanation
