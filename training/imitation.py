"""From nothing to a trained network or tree: generate, train, and let the student play for new labels."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules

from . import cart, mlp
from .dataset import Dataset, joined, load_dataset
from .generation import generate

_RANDOM_BUILDS = 0.25  # so that the student can play teams other than the presets


def imitate(
    kind: str,
    out: Path,
    samples: int,
    rounds: int,
    teacher: str = "tree",
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    advance: Callable[[int], object] = int,
    rules: Rules | None = None,
) -> None:
    """Train `kind` (mlp or cart) on `samples` labels in all, spread over `rounds`.

    The teacher plays the first round. The student plays the others, since its own mistakes lead to positions
    that the teacher never meets (DAgger: Ross, Gordon and Bagnell, 2011).
    """
    data: Dataset | None = None
    with tempfile.TemporaryDirectory() as folder:
        for number in range(rounds):
            weights = out if number == rounds - 1 else Path(folder, f"{number}.safetensors")
            student = f"{kind}:weights={Path(folder, f'{number - 1}.safetensors')}" if number else None
            file, count = Path(folder, f"{number}.jsonl.gz"), samples // rounds
            built = int(count * _RANDOM_BUILDS)
            for teams, share in (("presets", count - built), ("random", built)):
                round_seed = derive_seed(seed, number, teams)
                generate(file, share, teacher, student, round_seed, teams, rules, workers, cluster, advance)
            fresh = load_dataset([file], workers)
            data = joined([data, fresh]) if data else fresh
            if kind == "cart":
                cart.train(data, weights, seed=seed)
            else:
                mlp.train(data, mlp.Settings(seed=seed)).save(weights, teacher=teacher, rounds=rounds)
