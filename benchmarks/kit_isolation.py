"""What a process of its own adds to a bot's decision: python benchmarks/kit_isolation.py"""

import statistics
import time

from arena.league.conditions import Conditions
from arena.league.match import Pairing
from arena.league.players import Limits, Player, isolated

BOT = "arena.ai.random_agent:RandomAgent"
ROUNDS, GAMES = 9, 40


def per_decision(pairing: Pairing) -> tuple[float, float]:
    """Microseconds for each of the bot's decisions: of the whole games, and of its `act` calls alone."""
    began = time.perf_counter()
    thinking = [pairing.play(number).thinking[0] for number in range(GAMES)]
    seconds, decisions = time.perf_counter() - began, sum(one.decisions for one in thinking)
    return seconds / decisions * 1e6, sum(one.seconds for one in thinking) / decisions * 1e6


def main() -> None:
    inside, apart = (
        Pairing((bot, Player("random", "random")), Conditions.of(), seed=1)
        for bot in (Player("random", "random"), isolated(BOT, Limits()))
    )
    assert inside.play(0).codes == apart.play(0).codes  # and both are warm
    rounds = [(per_decision(inside), per_decision(apart)) for _ in range(ROUNDS)]
    whole, calls = (statistics.median(slow[part] - quick[part] for quick, slow in rounds) for part in (0, 1))
    print(
        f"Overhead for a decision: {calls:.0f} µs, or {whole:.0f} µs with each game's fresh process shared out"
    )


if __name__ == "__main__":
    main()
