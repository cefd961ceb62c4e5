"""The champion's value network as an evaluation for the search."""

from arena.ai.champion.planning import Mind, network_value, new_mind
from arena.ai.champion.value import load_value_network
from arena.ai.search.drivers import drive
from arena.ai.search.evaluators import CompiledEvaluator
from arena.ai.search.tree import Tree, finish_turn
from arena.engine.battle import Battle
from arena.engine.state.records import Array
from arena.engine.state.tables import Tables
from arena.jit.kernel import entry, kernel


@kernel
def _score(mind: Mind, tree: Tree, tables: Tables, place: int) -> float:
    """The network knows only the starts of turns."""
    mind.battles[0] = tree.pool[place]
    finish_turn(mind.battles[0], tables, tree)
    return network_value(mind, mind.battles[0], tables, tree.team)


@entry
def judge(mind: Array, tables: Array, battle: Array, team: int) -> float:
    return network_value(mind[0], battle[0], tables[0], team)


class NetworkValue(CompiledEvaluator):
    driver = drive(_score)

    def __init__(self) -> None:
        self.context = new_mind(load_value_network())

    def value(self, battle: Battle, team: int) -> float:
        return judge(self.context, battle.rules.tables, battle.state, team)
