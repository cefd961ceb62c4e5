"""A tournament on one worker and on several, start-up included: python benchmarks/kit_scaling.py"""

import argparse
import json
import subprocess
import sys
import tempfile
import time


def tournament(games: int, workers: int) -> tuple[float, dict[str, object]]:
    command = [
        sys.executable,
        "-m",
        "arena",
        "tournament",
        "random",
        "greedy",
        "tree",
        "tree:nodes=300",
        "--json",
    ]
    with tempfile.TemporaryDirectory() as folder:
        options = ["--games", str(games), "--seed", "1", "--workers", str(workers), "--out", folder]
        began = time.perf_counter()
        printed = subprocess.run(command + options, stdout=subprocess.PIPE, check=True).stdout
        return time.perf_counter() - began, json.loads(printed) | {"think_times": None}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=600, help="for each of the 6 pairings")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    tournament(2, 1)  # compiles, if need be
    (one, expected), (many, results) = (
        tournament(arguments.games, count) for count in (1, arguments.workers)
    )
    print(
        f"{results['games']} games: {one:.1f} s on 1 worker, {many:.1f} s on {arguments.workers}: {one / many:.2f}x"
    )
    print("The results are", "identical." if results == expected else "DIFFERENT.")


if __name__ == "__main__":
    main()
