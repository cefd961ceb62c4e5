"""The game's words as the numbers that the kernel uses, with the names that data and JSON use."""

NONE = -1

UNITS = 6
TEAM_SIZE = 3
SLOTS = 7
RANKS = 5
SPECTATOR = -1
HORIZON = 50  # the usual turn limit, and so the furthest that an estimate looks
PERMANENT = 12  # the turns that an estimate gives an effect with no end

ATTRIBUTE_NAMES = ("strength", "dexterity", "intellect")
STRENGTH, DEXTERITY, INTELLECT = range(3)

STAT_NAMES = (
    "attack_power", "health_regen", "physical_resist", "block", "crit", "hit",
    "dodge", "luck", "spell_power", "mana_regen", "magic_resist", "initiative",
)  # fmt: skip
STATS = len(STAT_NAMES)
ATTACK_POWER, HEALTH_REGEN, PHYSICAL_RESIST, BLOCK, CRIT, HIT = range(6)
DODGE, LUCK, SPELL_POWER, MANA_REGEN, MAGIC_RESIST, INITIATIVE = range(6, STATS)

# A unit's traits are one bit mask: its statuses, the triggers it listens for, and what its effects do.
STATUS_NAMES = (
    "stunned", "immobilized", "disarmed", "silenced", "invisible", "physical_immune",
    "magic_immune", "control_immune", "locked", "free_mana", "revealed",
)  # fmt: skip
STUNNED, IMMOBILIZED, DISARMED, SILENCED, INVISIBLE, PHYSICAL_IMMUNE = (1 << bit for bit in range(6))
MAGIC_IMMUNE, CONTROL_IMMUNE, LOCKED, FREE_MANA, REVEALED = (1 << bit for bit in range(6, 11))
ON_DAMAGE, ON_MISS, ON_CAST, REDIRECTS, REFLECTS = (1 << bit for bit in range(11, 16))
BUFF, DEBUFF, PULSING, ROOTING = (1 << bit for bit in range(16, 20))
STATUSES = {name: 1 << bit for bit, name in enumerate(STATUS_NAMES)}
TRIGGERS = {"damage": ON_DAMAGE, "miss": ON_MISS, "cast": ON_CAST}
EFFECT_CLASSES = {"buffs": BUFF, "debuffs": DEBUFF, "pulsing": PULSING, "rooting": ROOTING}

POOL_NAMES = ("health", "mana", "energy")
HEALTH, MANA, ENERGY = range(3)

TARGET_NAMES = ("self", "enemy", "ally", "other_ally", "any", "cell")
SELF, ENEMY, ALLY, OTHER_ALLY, ANY, CELL = range(6)

STEP_NAMES = (
    "strike", "to_hit", "heal", "restore", "burn_mana", "apply", "dispel",
    "remove", "steal", "knock_back", "pull", "jump", "reset_cooldown", "when",
)  # fmt: skip
STRIKE, TO_HIT, HEAL, RESTORE, BURN_MANA, APPLY, DISPEL = range(7)
REMOVE, STEAL, KNOCK_BACK, PULL, JUMP, RESET_COOLDOWN, WHEN = range(7, 14)

SELECTOR_NAMES = ("subject", "caster", "team", "foes", "other_foes", "friends")
SUBJECT, CASTER, TEAM, FOES, OTHER_FOES, FRIENDS = range(6)

CONDITION_NAMES = ("always", "never", "without", "lacks", "is_ally", "at_most_half", "chance", "last_pulse")
ALWAYS, NEVER, WITHOUT, LACKS, IS_ALLY, AT_MOST_HALF, CHANCE, LAST_PULSE = range(8)

VARIABLE_NAMES = (
    "", "stacks", "amount", "age", "dealt", "max_health", "max_mana", "max_energy",
    "cooldown_total", "effect_count",
)  # fmt: skip
CONSTANT, STACKS, AMOUNT, AGE, DEALT, MAX_HEALTH, MAX_MANA, MAX_ENERGY, COOLDOWN_TOTAL, EFFECT_COUNT = range(
    10
)

BEHAVIOUR_NAMES = ("offensiveMove", "defensiveMove", "offensive", "defensive", "control", "gain", "weakening")
BEHAVIOURS = len(BEHAVIOUR_NAMES)
OFFENSIVE_MOVE, DEFENSIVE_MOVE, OFFENSIVE, DEFENSIVE, CONTROL, GAIN, WEAKENING = range(BEHAVIOURS)

REASON_NAMES = ("", "wipe_out", "double_wipe_out", "turn_limit", "survivors")
ONGOING, WIPE_OUT, DOUBLE_WIPE_OUT, TURN_LIMIT, SURVIVORS = range(5)

# An action's code is verb × AIMS + aim. The aim is a cell, or AT_UNIT + a unit's index.
AIMS = 128
AT_UNIT = 100
END_TURN = 0
MOVE_VERB = 1
FIRST_ABILITY_VERB = 2
ACTIONS_PER_TURN = 32
MAX_LEGAL = 1 + 8 + SLOTS * 100 + 1  # the last is slack for lists that are written without branching
FEATURE_COUNT = 520  # a network's inputs
