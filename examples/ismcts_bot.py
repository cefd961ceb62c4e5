"""Information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012), where a move is a whole turn.

arena match examples/ismcts_bot.py tree --games 20
"""

import math
import random
import time
from dataclasses import dataclass, field

import arena
from arena.ai.search import BuildPrior, Search, determinize

EXPLORATION, DEPTH = 0.15, 2
Turn = tuple[arena.Action, ...]


@dataclass
class Node:
    """`total` is for the team that played the turn which leads here."""

    total: float = 0.0
    visits: int = 0
    chances: int = 0  # how often that turn was on offer, since that differs from guess to guess
    children: dict[Turn, "Node"] = field(default_factory=dict)

    def bound(self) -> float:
        if not self.visits:
            return math.inf
        return self.total / self.visits + EXPLORATION * math.sqrt(math.log(self.chances) / self.visits)


class IsmctsBot:
    def __init__(self, seed: int = 0, seconds: float = 0.05) -> None:
        self.rng, self.seconds = random.Random(seed), seconds
        self.judge = Search("champion", seed, nodes=1000)
        self.quick = Search("hand", seed, nodes=100)

    def act(self, view: arena.View) -> arena.Action:
        deadline = time.perf_counter() + 0.96 * self.seconds
        turns = [line.actions for line in self.judge.lines(view, 5)]
        if len({turn[0] for turn in turns}) == 1:
            return turns[0][0]
        root, prior = Node(), BuildPrior(rules=view.rules)
        while not root.children or time.perf_counter() < deadline:
            self.visit(root, determinize(view, self.rng.getrandbits(60), prior), turns, DEPTH)
        return max(turns, key=lambda turn: root.children[turn].visits)[0]

    def visit(self, node: Node, battle: arena.Battle, turns: list[Turn], depth: int) -> float:
        """Play the turn with the best bound, and go on below it. Returns the value for team 0."""
        for turn in turns:
            node.children.setdefault(turn, Node()).chances += 1
        turn = max(turns, key=lambda turn: node.children[turn].bound())
        child, team, now = node.children[turn], battle.team_to_act, battle.turn
        for action in turn:
            if battle.turn == now and action in battle.legal_actions():  # a miss may have spoiled the plan
                battle.play(action)
        if depth > 1 and child.visits and not battle.result:
            replies = self.quick.lines(battle.view(battle.team_to_act), 2)
            value = self.visit(child, battle, [line.actions for line in replies], depth - 1)
        else:
            value = self.judge.evaluate(self.quick.roll_out(battle, depth, self.rng.getrandbits(60)), 0)
        child.visits += 1
        child.total += -value if team else value
        return value
