"""The programme's coefficients, found by playing every use of every ability from every cell within reach."""

from typing import Any

from arena.ai.planner.measures import WITH_CONTROL, WITH_LASTING, measure
from arena.ai.search.appraisal import APPRAISAL, appraise, burn_to_come
from arena.ai.search.drivers import set_root
from arena.ai.search.threats import ARSENAL, influence, stock_arsenals
from arena.ai.search.tree import ROOT, TRIAL, Tree, start, try_next
from arena.engine.rules.board import FAR
from arena.engine.rules.legality import can_act, can_move, find_slot, is_open
from arena.engine.state.lookups import ability_in, unit_to_act
from arena.engine.state.records import BATTLE, CELLS, Array, State, record
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import AIMS, AT_UNIT, INVISIBLE, NONE, SLOTS, STUNNED, TEAM_SIZE, UNITS
from arena.engine.state.work import CAST, MOVED, Work
from arena.engine.terrain.ground import NO_WAY, Ground, chart
from arena.jit.kernel import kernel, long_entry

type Trials = Any

# A cell that the unit can act from, reached by the way that leaves it the most energy.
POST = record(
    energy="i8",  # NONE if the cell is out of reach
    mana="i8",
    before="i8",  # the cell that it is reached from, and by which action
    code="i8",
    is_tried="i8",
    danger="f8",  # the enemy's influence here
    burning="f8",  # the health that the blaze will take here
    gap="f8",  # the steps from here to where an enemy is in range
    onward=("i1", CELLS),  # the steps from here to each cell, and the cell before it on the way
    onward_before=("i1", CELLS),
)

# What one action from one post does if it lands. Costs are net, so a refund makes one negative.
USE = record(
    code="i8",
    slot="i8",
    energy="i8",
    mana="i8",
    leaves_at="i8",  # the unit's cell afterwards if the action moves anyone, else NONE
    odds="f8",
    harm=("f8", TEAM_SIZE),
    healing="f8",
    control="f8",
    curses="f8",  # lasting effects on enemies, and on friends
    blessings="f8",
)

TRIALS = record(
    appraisal=APPRAISAL,
    arsenals=(ARSENAL, UNITS),
    posts=(POST, CELLS),
    states=(BATTLE, CELLS),
    use_count="i8",
    uses=(USE, CELLS * SLOTS * UNITS),
    used_from=("i8", CELLS * SLOTS * UNITS),
    queue=("i8", CELLS),
)


@long_entry
def run_trials(
    every: Array, view: Array, tables: Array, tree: Array, ground: Array, lenses: Array, seed: int
) -> None:
    """Fill in `every[0]` for the unit to act, on a battle that fits the view."""
    trials, root = every[0], tree[0].pool[ROOT]
    set_root(tree[0], view, tables[0], seed)
    chart(ground[0], root, tables[0])
    appraise(trials.appraisal, root, tables[0])
    stock_arsenals(trials.arsenals, root, tables[0], trials.appraisal, 0.0)
    trials.use_count = 0
    for cell in range(CELLS):
        trials.posts[cell].energy, trials.posts[cell].is_tried = NONE, 0
        _rate_cell(trials, root, tables[0], ground[0], cell)
    cell = int(unit_to_act(root).cell)
    _reach(trials, tree[0], ROOT, NONE)
    while cell != NONE:
        _try_post(trials, tree[0], tables[0], lenses, cell)
        _walk_on(trials, tables[0], cell)
        cell, most = NONE, NONE
        for other in range(CELLS):
            if not trials.posts[other].is_tried and trials.posts[other].energy > most:
                cell, most = other, trials.posts[other].energy


@kernel
def _rate_cell(trials: Trials, battle: State, tables: Tables, ground: Ground, cell: int) -> None:
    me, post = unit_to_act(battle), trials.posts[cell]
    reach = max(1, min(FAR - 1, int(trials.appraisal.reach[me.index] + 0.5)))
    post.danger, post.gap = 0.0, NO_WAY
    post.burning = burn_to_come(trials.appraisal, tables, me, cell)
    for index in range((1 - me.team) * TEAM_SIZE, (2 - me.team) * TEAM_SIZE):
        enemy = battle.units[index]
        if enemy.health:
            if not enemy.traits & STUNNED and not me.traits & INVISIBLE:
                post.danger += influence(trials.arsenals[index], ground, enemy.cell, cell, False)
            # Of two enemies as near, the weaker draws it.
            post.gap = min(post.gap, ground.steps[reach, enemy.cell, cell] + enemy.health / enemy.max_health)


@kernel
def _reach(trials: Trials, tree: Tree, place: int, before: int) -> None:
    battle = tree.pool[place]
    me = unit_to_act(battle)
    post = trials.posts[me.cell]
    if not post.is_tried and me.energy > post.energy:
        post.energy, post.mana, post.before, post.code = me.energy, me.mana, before, tree.code
        trials.states[me.cell] = tree.pool[place]


@kernel
def _try_post(trials: Trials, tree: Tree, tables: Tables, lenses: Array, cell: int) -> None:
    trials.posts[cell].is_tried = 1
    tree.pool[ROOT] = trials.states[cell]
    start(tree, tables, 0, 1, 0.0, 0.0)
    while try_next(tree, tables):
        if tree.pool[TRIAL].turn != tree.pool[ROOT].turn:
            continue  # the turn ran out of actions
        if tree.code % AIMS < AT_UNIT and not (_is_area(tree, tables) and _touches_anyone(tree.work[0])):
            _reach(trials, tree, TRIAL, cell)
        elif trials.use_count < len(trials.uses):  # only a mod with many wide areas could have more
            _note_use(trials, tree, tables, lenses)
            trials.used_from[trials.use_count] = cell
            trials.use_count += 1


@kernel
def _is_area(tree: Tree, tables: Tables) -> bool:
    me = tree.pool[ROOT].units[tree.pool[ROOT].active]
    slot = find_slot(me, tree.code // AIMS)
    return slot != NONE and ability_in(tables, me, slot).gist.radius != NONE


@kernel
def _touches_anyone(work: Work) -> bool:
    """Whether the last action did anything but move its unit."""
    touches = False
    for place in range(work.event_count):
        touches |= work.events[place].kind != CAST and work.events[place].kind != MOVED
    return touches


@kernel
def _note_use(trials: Trials, tree: Tree, tables: Tables, lenses: Array) -> None:
    use, before, after = trials.uses[trials.use_count], tree.pool[ROOT], tree.pool[TRIAL]
    me, me_after = unit_to_act(before), after.units[before.active]
    use.code, use.slot, use.odds = tree.code, find_slot(me, tree.code // AIMS), tree.odds
    use.energy, use.mana, use.leaves_at = me.energy - me_after.energy, me.mana - me_after.mana, NONE
    use.healing = use.control = use.curses = use.blessings = 0.0
    for index in range(UNITS):
        was, now = before.units[index], after.units[index]
        if was.cell != now.cell:
            use.leaves_at = me_after.cell
        control = lasting = 0.0
        if now.health:  # the effects of the dead are no loss
            control = measure(after, tables, trials.appraisal, now, lenses, WITH_CONTROL)
            control -= measure(before, tables, trials.appraisal, was, lenses, WITH_CONTROL)
            lasting = measure(after, tables, trials.appraisal, now, lenses, WITH_LASTING)
            lasting -= measure(before, tables, trials.appraisal, was, lenses, WITH_LASTING)
        if was.team == me.team:
            use.healing += now.health - was.health
            use.control += round(control)
            use.blessings += round(lasting)
        else:
            use.harm[index % TEAM_SIZE] = max(0, was.health - now.health)
            use.control -= round(control)
            use.curses -= round(lasting)


@kernel
def _walk_on(trials: Trials, tables: Tables, origin: int) -> None:
    """Where the unit could step after acting from this post, breadth first."""
    post, battle, queue = trials.posts[origin], trials.states[origin], trials.queue
    me = unit_to_act(battle)
    for cell in range(CELLS):
        post.onward[cell] = NO_WAY
    post.onward[origin], queue[0] = 0, origin
    done, size = 0, int(can_act(me) and can_move(me))
    while done < size and (post.onward[queue[done]] + 1) * me.move_cost <= me.energy:
        for direction in range(8):
            cell = tables.neighbours[queue[done], direction]
            if is_open(battle, me, cell) and post.onward[cell] == NO_WAY:
                post.onward[cell], post.onward_before[cell] = post.onward[queue[done]] + 1, queue[done]
                queue[size] = cell
                size += 1
        done += 1
