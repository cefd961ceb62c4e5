"""Positions drawn as boards, for tests that read as a rulebook.

A, B and C are team 0 and x, y and z team 1; A is to act, and a unit left off the board is dead. Units are
dummies unless told otherwise: 5000 health, 4000 mana, 1000 energy, a weapon that deals exactly 1000, an 80%
chance to hit, and every other stat 0. So a rule's figures show unchanged.
"""

import functools

import arena

LETTERS = "ABCxyz"
HIT, MISS, BEST = 0.5, 0.99, 0.0


def modded(change=None, ruleset="classic", **options):
    """FOTM's rules with the dummy role, after `change(data)`."""
    data = arena.load_rules(ruleset=ruleset, **options).to_json()
    ceiling = {"strength": 0, "dexterity": 0, "intellect": 0}
    data["roles"]["dummy"] = {"ceiling": ceiling, "weapon": [1000, 1000]}
    data["races"]["human"]["roles"].append("dummy")
    if change:
        change(data)
    return arena.rules_from_json(data)


dummy_rules = functools.cache(modded)

FRENZY = {"from_turn": 11, "rise": 0.1}
BLAZE = {"from_turn": 11, "every": 5, "damage": 0.04, "safe": 4}


def pressed(**rules):
    """The dummy's rules with this `frenzy` or `blaze`, so that no test hangs on how the shipped game is balanced."""
    return modded(lambda data: data["options"].update(ruleset={"name": "pressed", **rules}))


def unit(*abilities, rank=3, cooldown=0, strength=0, dexterity=0, intellect=0, effects=(), **fields):
    return {
        "attributes": {"strength": strength, "dexterity": dexterity, "intellect": intellect},
        "abilities": [{"id": name, "rank": rank, "cooldown": cooldown} for name in abilities],
        "effects": list(effects),
        **fields,
    }


def effect(name, by="A", left=5, rank=3, stacks=1, **more):
    return {"id": name, "rank": rank, "caster": LETTERS.index(by), "left": left, "stacks": stacks, **more}


class Scenario:
    def __init__(self, board, rules=None, seed=0, turn=0, active="A", **units):
        rows = [row.split() for row in board.strip().splitlines()]
        marks = [(mark, [x, y]) for y, row in enumerate(rows) for x, mark in enumerate(row)]
        cells = dict(marks)
        plain = {"role": "dummy", "mana": 4000, "energy": 1000, **unit()}
        position = {
            "walls": [cell for mark, cell in marks if mark == "#"],
            "turn": turn,
            "active": LETTERS.index(active),
            "units": [
                plain
                | {
                    "at": cells.get(letter, [9, 9]),
                    "health": 5000 * (letter in cells),
                    "initiative_points": 100,
                }
                | units.get(letter, {})
                for letter in LETTERS
            ],
        }
        self.battle = arena.load_position(position, seed, rules or dummy_rules())

    def action(self, text):
        verb, _, aim = text.partition(" ")
        return arena.Action.parse(f"{verb} {LETTERS.index(aim) if aim.isalpha() else aim}")

    def play(self, text, roll=HIT):
        return self.battle.play(self.action(text), roll)

    def wait(self, turns=1, roll=HIT):
        for _ in range(turns):
            self.play("end_turn", roll)

    def allows(self, text):
        return self.action(text) in self.battle.legal_actions()

    def effects(self, letter):
        return {held.id: held.left for held in self[letter].effects}

    def __getitem__(self, letter):
        return self.battle.units[LETTERS.index(letter)]


def random_positions(count, teams="random", rules=None):
    """Battles at each step of `count` random games, as (battle, the action about to be played)."""
    for seed in range(count):
        battle, agent = arena.new_battle(seed, teams, rules), arena.make_agent("random", seed)
        while battle.result is None:
            action = agent.act(battle.view(battle.team_to_act))
            yield battle, action
            battle.play(action)


def fighting_positions(count, teams=None, rules=None):
    """As `random_positions`, but with half the actions chosen by `greedy`, so that the teams meet."""
    for seed in range(count):
        battle = arena.new_battle(seed, teams, rules)
        agents = [arena.make_agent(name, seed) for name in ("greedy", "random", "greedy")]
        for step in range(10_000):
            if battle.result:
                break
            action = agents[step % 3].act(battle.view(battle.team_to_act))
            yield battle, action
            battle.play(action)
