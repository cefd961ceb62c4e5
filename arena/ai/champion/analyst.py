"""The champion's judgement as winning chances, for reviewing a battle."""

from arena.ai.champion.evaluator import NetworkValue
from arena.ai.champion.planning import Effort, guess_afresh, plan, set_effort
from arena.ai.champion.value import ValueNetwork
from arena.ai.search.tree import ROOT, first_action, this_thread
from arena.engine.actions import Action
from arena.engine.battle import Battle, View
from arena.engine.state.records import Array
from arena.jit.kernel import entry, long_entry

_EFFORT = Effort(proposing=1500, proposals=64, going_on=150)
_LANDS, _MISSES = 0.5, 0.999  # rolls


@long_entry
def _best(battle: Array, tables: Array, tree: Array, mind: Array) -> tuple[int, float]:
    tree[0].pool[ROOT] = battle[0]
    plan(mind[0], tree[0], tables[0])
    return first_action(tree[0], tree[0].best), tree[0].nodes[tree[0].best].value


@entry
def _guess(battle: Array, tables: Array, mind: Array) -> None:
    guess_afresh(mind[0], battle[0], tables[0], 0)


class Analyst:
    """Chances are expected scores: 1 for a win and a half for a draw."""

    def __init__(self, network: ValueNetwork | None = None) -> None:
        self._judge = NetworkValue(network)
        self._judge.context["margin_worth"] = 0
        set_effort(self._judge.context, _EFFORT)

    def chances(self, battle: Battle, team: int) -> float:
        """For a battle that is over, or at the start of a turn."""
        return (1 + self._judge.value(battle, team)) / 2

    def advice(self, view: View) -> Action:
        """The first action of the line with the best chances."""
        return view.rules.actions[self._plan(self.determinize(view))[0]]

    def outlook(self, view: View, action: Action) -> float:
        """The chances if this action is played, and the rest of the turn is played well."""
        odds = max((one.chance for one in view.preview(action).forecasts if one.chance < 1), default=1.0)
        return sum(
            share * self._after(view, action, roll)
            for roll, share in ((_LANDS, odds), (_MISSES, 1 - odds))
            if share
        )

    def _after(self, view: View, action: Action, roll: float) -> float:
        battle = self.determinize(view)
        battle.play(action, roll)
        if battle.result or battle.turn != view.turn:
            return self.chances(battle, view.team_to_act)
        return (1 + self._plan(battle)[1]) / 2

    def determinize(self, view: View) -> Battle:
        """A battle that fits a view of the team to act, by the network's prior."""
        battle = Battle(view.memory, view.rules)
        _guess(battle.state, self._judge.tables_of(view.rules), self._judge.context)
        return battle

    def _plan(self, battle: Battle) -> tuple[int, float]:
        return _best(battle.state, self._judge.tables_of(battle.rules), this_thread.tree, self._judge.context)
