"""The replies that the champion looks at."""

from arena.ai.champion.planning import guess_shrewdly, hand_value, network_value, plan
from arena.ai.search.hand import begin, score
from arena.ai.search.rollouts import follow, turn_player
from arena.ai.search.tree import ROOT, TRIAL
from arena.engine.state.records import Array
from arena.jit.kernel import long_entry

REPLY_BUDGET = 120

take_turn = turn_player(plan, guess_shrewdly)


@long_entry
def roll_out(
    minds: Array, trees: Array, rules: Array, view: Array, line: Array, turns: int, seed: int
) -> float:
    """The value of a line that goes well, after `turns` more turns of `tree`'s play on a fresh guess and dice."""
    mind, tree, tables = minds[0], trees[0], rules[0]
    mind.budget, mind.shortlist, mind.battles[0] = REPLY_BUDGET, 0, view[0]
    battle = mind.battles[0]
    team = battle.units[battle.active].team
    guess_shrewdly(battle, tables, team, seed)
    follow(battle, tables, tree.work[0], line)
    for _ in range(turns):
        take_turn(mind, tree, tables, battle, seed)
    if mind.uses_network:
        return network_value(mind, battle, tables, team)
    # The hand-written evaluation is only meaningful against the position that it was appraised in.
    tree.pool[ROOT], tree.pool[TRIAL], tree.team = view[0], mind.battles[0], team
    guess_shrewdly(tree.pool[ROOT], tables, team, seed)
    begin(mind.hand, tree, tables)
    return hand_value(score(mind.hand, tree, tables, TRIAL) - score(mind.hand, tree, tables, ROOT))
