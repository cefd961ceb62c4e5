"""Reading a finished search: its nodes as lines of actions."""

import numpy as np

from arena.ai.agent import Explanation, Line
from arena.engine.actions import Action
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules

END = Action("end_turn")
_SHOWN = 5


def all_lines(tree: Array, rules: Rules) -> list[Line]:
    """Every node that the search kept, parents first. The first is the root, with no actions."""
    nodes = tree["nodes"][0, : tree["kept"].item()]
    lines = [Line((), float(nodes["value"][0]))]
    for parent, code, value in nodes[["parent", "code", "value"]][1:].tolist():
        lines.append(Line((*lines[parent].actions, rules.actions[code]), value))
    return lines


def varied_lines(tree: Array, rules: Rules, count: int) -> list[Line]:
    """The best line for each of the best things to do, where walking does not count as doing."""
    nodes = tree["nodes"][0, : tree["kept"].item()]
    ranked = np.argsort(-nodes["value"], kind="stable")
    _, firsts = np.unique(nodes["signature"][ranked], return_index=True)
    lines = []
    for last in ranked[np.sort(firsts)[: max(0, count)]]:
        actions, index = [END], last
        while index:
            actions.insert(0, rules.actions[nodes["code"][index]])
            index = nodes["parent"][index]
        lines.append(Line(tuple(actions), float(nodes["value"][last])))
    return lines


def explain_search(tree: Array, rules: Rules, action: Action) -> Explanation:
    """The best line that starts with each action, valued against ending the turn at once."""
    lines = all_lines(tree, rules)
    best: dict[Action, Line] = {}
    for actions, value in sorted(lines, key=lambda line: -line.value):
        whole = (*actions, END)
        best.setdefault(whole[0], Line(whole, value - lines[0].value))
    return Explanation(
        action,
        f"the best of {tree['tried'].item() + 1:,} positions that this turn can reach"
        if len(lines) > 1
        else "nothing else would change anything",
        values={first: line.value for first, line in best.items()},
        measure="gain",
        lines=list(best.values())[:_SHOWN],
    )


def draw_tree(lines: list[Line], width: int = 3) -> str:
    """The tree as indented text, with the `width` best branches under each node."""
    below = {line.actions: line.value for line in lines}
    children: dict[tuple[Action, ...], list[Line]] = {}
    for line in reversed(lines[1:]):
        parent = line.actions[:-1]
        below[parent] = max(below[parent], below[line.actions])
        children.setdefault(parent, []).append(line)

    def branch(actions: tuple[Action, ...]) -> list[str]:
        rows = []
        for line in sorted(children.get(actions, []), key=lambda line: -below[line.actions])[:width]:
            gains = (
                f"{line.value - lines[0].value:+.0f}, best below {below[line.actions] - lines[0].value:+.0f}"
            )
            rows += [f"{'  ' * len(actions)}{line.actions[-1]}  ({gains})", *branch(line.actions)]
        return rows

    return "\n".join(branch(())) or str(END)
