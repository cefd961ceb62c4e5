"""This checkout's speed as a ratio to another's, under classic rules. The two take turns, round by round.

git worktree add ../released 7a3713c && python ../released/run.py test --version
python benchmarks/beside_release.py ../released/.venv/bin/python [engine | samples]
"""

import argparse
import inspect
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import arena

# The first release has no rulesets, and no Parquet.
IS_LATER = "ruleset" in inspect.signature(arena.load_rules).parameters
RULES = arena.load_rules(**{"ruleset": "classic"} if IS_LATER else {})
Work = Callable[[int], tuple[float, float]]  # from a seed to how much was done, and in how many seconds


def timed(work: Callable[[], float]) -> tuple[float, float]:
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def playouts(threads: int, teams: str | None = None) -> Work:
    return lambda seed: timed(lambda: arena.playouts(6000 * threads, seed, threads, teams, RULES).actions)


def tree(seed: int) -> tuple[float, float]:
    agent, nodes, seconds = arena.make_agent("tree", seed), 0, 0.0
    for number in range(6):
        battle = arena.new_battle(seed + number, rules=RULES)
        while not battle.result:
            view, began = battle.view(battle.team_to_act), time.perf_counter()
            action = agent.act(view)
            nodes, seconds = nodes + agent.last_nodes, seconds + time.perf_counter() - began
            battle.play(action)
    return nodes, seconds


def steps(count: int, threads: int = 1, as_env: bool = False) -> Work:
    def work(seed: int) -> tuple[float, float]:
        from arena.env import vector_env

        rng, seconds, rounds = np.random.default_rng(seed), 0.0, max(120, 100_000 // count)
        env = vector_env(count, rules=RULES, threads=threads)
        env.reset(seed=seed)
        batch = env.batch
        noise = 1 + rng.random((count + rounds, batch.masks.shape[1]), np.float32)
        for number in range(rounds):
            ids = (noise[number:][:count] * batch.masks).argmax(axis=1)
            began = time.perf_counter()
            env.step(ids) if as_env else (batch.step(ids), len(batch.observations))
            seconds += time.perf_counter() - began
        return count * rounds, seconds

    return work


def _command(*words: object) -> tuple[float, float]:
    command = [sys.executable, "-P", "-m", "arena", *map(str, words)]
    return timed(lambda: 1 + subprocess.run(command, check=True, stdout=subprocess.DEVNULL).returncode)


def _generate(folder: str, seed: int, count: int) -> tuple[Path, float]:
    file = Path(folder, "samples.parquet" if IS_LATER else "samples.jsonl.gz")
    options = ["--teacher", "greedy", "--count", count, "--seed", seed, *["--ruleset", "classic"] * IS_LATER]
    return file, _command("samples", "generate", "--out", file, *options)[1]


def pipeline(seed: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        file, seconds = _generate(folder, seed, 300_000)
        return 300_000, seconds + _command(
            "train", "mlp", file, "--out", f"{file}.w", "--epochs", 1, "--games", 0
        )[1]


def loading(seed: int) -> tuple[float, float]:
    from arena.training import dataset

    with tempfile.TemporaryDirectory() as folder:
        file, _ = _generate(folder, seed, 300_000)
        return timed(lambda: dataset.load_dataset([file]).size)


WORKS: dict[str, dict[str, Work]] = {
    "engine": {
        "playouts": playouts(1),
        "playouts, random builds": playouts(1, "random"),
        "playouts, 2 threads": playouts(2),
        "tree": tree,
        "Batch(256)": steps(256),
        "Batch(4096)": steps(4096),
        "Batch(4096), 2 threads": steps(4096, 2),
        "vector_env(256)": steps(256, as_env=True),
        "vector_env(4096)": steps(4096, as_env=True),
    },
    "samples": {"generate, load and train": pipeline, "load": loading},
}


def serve() -> None:
    for line in sys.stdin:
        part, name, seed = line.strip().split("|")
        amount, seconds = WORKS[part][name](int(seed))
        print(amount / seconds, flush=True)


def compare(other: str, part: str, rounds: int, only: str) -> None:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    both = [subprocess.Popen([python, "-P", __file__], **pipes) for python in (other, sys.executable)]

    def rate(process: subprocess.Popen[str], name: str, seed: int) -> float:
        print(f"{part}|{name}|{seed}", file=process.stdin, flush=True)
        return float(process.stdout.readline())

    for name in (name for name in WORKS[part] if name.startswith(only)):
        # The first round compiles.
        _, *pairs = (
            [rate(process, name, 202_000 + 10 * seed) for process in both] for seed in range(1 + rounds)
        )
        theirs, ours = map(statistics.median, zip(*pairs, strict=True))
        ratios = [after / before for before, after in pairs]
        spread = f"{statistics.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"
        print(f"{name:<28}{theirs:>12,.0f} {ours:>12,.0f} a second  {spread}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("python", nargs="?", help="the other checkout's")
    parser.add_argument("part", nargs="?", default="engine", choices=WORKS)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", default="", help="the start of a row's name")
    given = parser.parse_args()
    compare(given.python, given.part, given.rounds, given.only) if given.python else serve()
