"""Python runs this first in a test's site and its workers, so every match has the same sides, map and dice."""

import random
import secrets

SEED = 1

secrets.SystemRandom = lambda: random.Random(SEED)
secrets.randbits = lambda bits: random.Random(SEED).getrandbits(bits)
secrets.choice = lambda choices: random.Random(SEED).choice(choices)
