"""What a process of its own adds to a bot's decision: python benchmarks/kit_isolation.py"""

import time

import numpy as np
import psutil

from arena.league.conditions import Conditions
from arena.league.match import Pairing
from arena.league.players import Limits, Player, player_of

BOT = "arena.ai.random_agent:RandomAgent"
ROUNDS, GAMES = 7, 100


def processor_seconds() -> float:
    """Of this process and all below it, the ones that have ended included."""
    return time.process_time() + sum(sum(one.cpu_times()[:4]) for one in psutil.Process().children(True))


def per_decision(pairing: Pairing) -> np.ndarray:
    """Microseconds for each of the bot's decisions: in `act`, in whole games, and of processor time."""
    used, began = processor_seconds(), time.perf_counter()
    thinking = [pairing.play(number).thinking[0] for number in range(GAMES)]
    spent = [sum(one.seconds for one in thinking), time.perf_counter() - began, processor_seconds() - used]
    return np.array(spent) * 1e6 / sum(one.decisions for one in thinking)


def main() -> None:
    inside, apart = (
        Pairing((bot, Player("random", "random")), Conditions.of(), seed=1)
        for bot in (Player("random", "random"), player_of(BOT, Limits()))
    )
    assert inside.play(0).codes == apart.play(0).codes  # and both are warm
    asking, whole, processor = np.median(
        [per_decision(apart) - per_decision(inside) for _ in range(ROUNDS)], 0
    )
    print(f"Asking for a decision adds {asking:.0f} µs.")
    print(
        f"With a share of each game's fresh process: {whole:.0f} µs, and {processor:.0f} µs of processor time."
    )


if __name__ == "__main__":
    main()
