"""Whole turns played inside the kernel: the replies that the champion looks at, and its self-play."""

from arena.ai.champion.planning import Mind, copy_line, guess_shrewdly, hand_value, network_value, plan
from arena.ai.search.appraisal import appraise
from arena.ai.search.evaluation import evaluate
from arena.ai.search.tree import ROOT, Tree
from arena.engine.rules.dice import draw, draw_below, seed_dice
from arena.engine.rules.legality import ALLOWED, can_act, refusal
from arena.engine.rules.play import play
from arena.engine.rules.secrecy import conceal
from arena.engine.state.records import Array, State
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import AIMS, END_TURN, MOVE_VERB, ONGOING
from arena.engine.state.work import BUMPED, DIED, DODGED, MISSED, Work
from arena.jit.kernel import kernel

REPLY_BUDGET = 120


@kernel
def _is_surprise(work: Work) -> bool:
    for place in range(work.event_count):
        kind = work.events[place].kind
        if kind == MISSED or kind == DODGED or kind == BUMPED or kind == DIED:  # noqa: SIM109
            return True
    return False


@kernel
def take_turn(
    mind: Mind, tree: Tree, battle: State, tables: Tables, budget: int, shortlist: int, whim: float, seed: int
) -> None:
    """Play the active unit's turn from its team's view, planning again only after a surprise.

    With chance `whim` it follows any shortlisted line rather than the best.
    """
    turn, team, casts = battle.turn, battle.units[battle.active].team, 0
    while battle.reason == ONGOING and battle.turn == turn:
        mind.line[0] = END_TURN
        if can_act(battle.units[battle.active]):
            tree.pool[ROOT] = battle
            conceal(tree.pool[ROOT], team)
            guess_shrewdly(tree.pool[ROOT], tables, team, seed + turn)
            plan(mind, tree, tables, budget, shortlist)
            copy_line(tree, _any_judged(tree) if draw(tree.pool[ROOT]) < whim else tree.best, mind.line)
        for code in mind.line:
            if refusal(battle, tables, code) != ALLOWED:
                break
            if code // AIMS != MOVE_VERB:
                # Rival lines meet the same dice blow for blow, so their difference is not mostly luck.
                casts += 1
                seed_dice(battle, seed, turn * 64 + (0 if code == END_TURN else casts))
            play(battle, tables, mind.work[0], code)
            if battle.turn != turn or _is_surprise(mind.work[0]):
                break


@kernel
def _any_judged(tree: Tree) -> int:
    while True:
        index = draw_below(tree.pool[ROOT], tree.kept)
        if tree.nodes[index].value > -1e9:
            return index


@kernel
def roll_out(
    mind: Mind, tree: Tree, view: Array, tables: Tables, line: Array, turns: int, seed: int
) -> float:
    """The value of a line that goes well, after `turns` more turns of `tree`'s play on a fresh guess and dice."""
    mind.battles[0] = view[0]
    battle = mind.battles[0]
    team, turn = battle.units[battle.active].team, battle.turn
    guess_shrewdly(battle, tables, team, seed)
    for code in line:
        if battle.turn == turn and refusal(battle, tables, code) == ALLOWED:
            play(battle, tables, tree.work[0], code)
    for _ in range(turns):
        take_turn(mind, tree, battle, tables, REPLY_BUDGET, 0, 0.0, seed)
    if mind.uses_network:
        return network_value(mind, battle, tables, team)
    return _gain_by_hand(mind, tree, view, battle, tables, team, seed)


@kernel
def _gain_by_hand(
    mind: Mind, tree: Tree, view: Array, battle: State, tables: Tables, team: int, seed: int
) -> float:
    """The hand-written evaluation is only meaningful against the position that it was appraised in."""
    tree.pool[ROOT] = view[0]
    root, appraisal, weights = tree.pool[ROOT], mind.appraisal[0], mind.weights[0]
    guess_shrewdly(root, tables, team, seed)
    appraise(appraisal, root, tables)
    before = evaluate(root, tables, appraisal, team, weights)
    return hand_value(evaluate(battle, tables, appraisal, team, weights) - before)
