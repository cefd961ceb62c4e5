"""A first bot: hit an enemy if it can, and otherwise walk towards one.

arena match examples/first_bot.py random
"""

import math

from arena import Action, View


class FirstBot:
    def act(self, view: View) -> Action:
        actions = view.legal_actions()  # the last is always to end the turn
        enemies = {enemy.index: enemy.at for enemy in view.enemies if enemy.at}  # invisible ones have no cell
        if attacks := [action for action in actions if action.target in enemies]:
            return attacks[0]
        moves = [action for action in actions if action.type == "move"]
        if not (moves and enemies):
            return actions[-1]
        return min(moves, key=lambda move: min(math.dist(move.to, cell) for cell in enemies.values()))
