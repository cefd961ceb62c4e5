"""The champion's value network as an evaluation for the search."""

from arena.ai.champion.judge import start_afresh
from arena.ai.champion.planning import DRIVER, network_value, new_mind
from arena.ai.champion.value import ValueNetwork, learn_names, load_value_network
from arena.ai.search.evaluators import CompiledEvaluator
from arena.engine.battle import Battle
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules
from arena.jit.kernel import entry


@entry
def _judge(mind: Array, tables: Array, battle: Array, team: int) -> float:
    start_afresh(mind[0].judge[0])
    return network_value(mind[0], battle[0], tables[0], team)


class NetworkValue(CompiledEvaluator):
    driver = DRIVER

    def __init__(self, network: ValueNetwork | None = None) -> None:
        network = network or load_value_network()
        self.context, self._tags, self._digest = new_mind(network), network.tags, ""
        self.context["contempt"] = 0

    def tables_of(self, rules: Rules) -> Array:
        if rules.digest != self._digest:
            learn_names(self.context["judge"][0], self._tags, rules)
            self._digest = rules.digest
        return rules.tables

    def value(self, battle: Battle, team: int) -> float:
        return _judge(self.context, self.tables_of(battle.rules), battle.state, team)
