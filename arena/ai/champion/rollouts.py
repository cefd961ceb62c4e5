"""The champion's best lines, and how each fares in the turns that follow."""

from arena.ai.champion.planning import HAND_LIKENESS, Mind, guess_afresh, network_value, plan
from arena.ai.champion.prior import guess_by
from arena.ai.search.rollouts import follow
from arena.ai.search.tree import ROOT, Tree, copy_line, pick_varied
from arena.engine.state.records import Array
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import ONGOING
from arena.jit.kernel import kernel, long_entry

TURNS = 4  # in a roll-out
_DECAY = 0.8
_HAND_SCALE = 60_000.0  # of the hand-written evaluation, to the network's 1
_LIKENESS = 0.01


@kernel
def _worth(mind: Mind, tree: Tree, index: int) -> float:
    """The hand-written evaluation only says what a line gains on doing nothing."""
    value = tree.nodes[index].value
    return value if mind.has_network else (value - tree.nodes[0].value) / _HAND_SCALE


@long_entry
def find_rivals(
    minds: Array, trees: Array, tables: Array, view: Array, lines: Array, values: Array, seed: int
) -> int:
    """Write varied good lines and their values, and return how many there are. `replay` and `roll_out` follow it."""
    mind, tree = minds[0], trees[0]
    tree.pool[ROOT] = view[0]
    guess_afresh(mind, tree.pool[ROOT], tables[0], seed)
    plan(mind, tree, tables[0])
    count = pick_varied(tree, _LIKENESS if mind.has_network else HAND_LIKENESS, mind.picks[: len(lines)])
    for place in range(count):
        copy_line(tree, mind.picks[place], lines[place])
        values[place] = _worth(mind, tree, mind.picks[place])
    return count


@kernel
def _play_line(mind: Mind, tree: Tree, tables: Tables, view: Array, line: Array, seed: int) -> None:
    """Into `mind.battles[1]`, on this seed's guess and dice."""
    mind.chores += 1
    mind.battles[1] = view[0]
    guess_by(mind.prior[0], mind.battles[1], tables, seed)
    follow(mind.battles[1], tables, tree.fair_work[0], line, seed)


@long_entry
def replay(
    minds: Array, trees: Array, tables: Array, view: Array, line: Array, times: int, seed: int
) -> float:
    """The network's mean opinion of where a line ends. The search knew one guess, and only blows that land."""
    mind, total = minds[0], 0.0
    for time in range(times):
        _play_line(mind, trees[0], tables[0], view, line, seed + time)
        total += network_value(mind, mind.battles[1], tables[0], mind.team)
    return total / times


@long_entry
def roll_out(minds: Array, trees: Array, rules: Array, view: Array, line: Array, seed: int) -> float:
    """How much better a line does than it looks, over the turns that follow. Both teams plan on one guess.

    Each turn adds what its plan is expected to gain on the network's opinion before it, and not what the dice then
    made of it, which would be mostly noise.
    """
    mind, tree, tables = minds[0], trees[0], rules[0]
    _play_line(mind, tree, tables, view, line, seed)
    battle, gain = mind.battles[1], 0.0
    for turn in range(TURNS):
        if battle.reason != ONGOING:
            break
        opinion = network_value(mind, battle, tables, mind.team) if mind.has_network else 0.0
        tree.pool[ROOT] = battle
        plan(mind, tree, tables)
        planned = _worth(mind, tree, tree.best) * (1 if tree.team == mind.team else -1)
        gain += _DECAY ** (turn + 1) * (planned - opinion)
        copy_line(tree, tree.best, tree.line)
        follow(battle, tables, tree.fair_work[0], tree.line, seed)
    return gain
