"""A tournament on one worker and on several, start-up included: python benchmarks/kit_scaling.py"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

BOTS = ("random", "greedy", "tree", "tree:nodes=300")


def tournament(games: int, workers: int, quiet: bool = False) -> tuple[float, float, dict[str, object]]:
    """Seconds on the wall clock, seconds of processor time, and the results."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--games", str(games), "--seed", "1", "--workers", str(workers), "--out", folder, "--json"]
        began, used = time.perf_counter(), sum(os.times()[2:4])
        printed = subprocess.check_output([sys.executable, "-m", "arena", "tournament", *BOTS, *options])
        seconds, used = time.perf_counter() - began, sum(os.times()[2:4]) - used
    results = json.loads(printed) | {"think_times": None}
    if not quiet:
        print(f"{results['games']} games, --workers {workers}: {seconds:.1f} s; processor time {used:.1f} s")
    return seconds, used, results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000, help="for each of the 6 pairings")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    tournament(2, 1, quiet=True)  # compiles, if need be
    one, many = (tournament(arguments.games, count) for count in (1, arguments.workers))
    print(
        f"Speed-up: {one[0] / many[0]:.2f}x. Processor time allows {arguments.workers * one[1] / many[1]:.2f}x."
    )
    # What the machine itself gives: separate runs at once, which share nothing.
    with ThreadPoolExecutor(arguments.workers) as threads:
        apart = max(
            threads.map(lambda _: tournament(arguments.games, 1, quiet=True)[0], range(arguments.workers))
        )
    print(
        f"{arguments.workers} separate runs at once do {arguments.workers * one[0] / apart:.2f}x the work of one."
    )
    print("The results are", "identical." if one[2] == many[2] else "DIFFERENT.")


if __name__ == "__main__":
    main()
