"""From nothing to a trained network or tree: generate, train, and let the student play for new labels."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from arena.ai.registry import AgentChoice
from arena.content.setups import Teams
from arena.engine.rules.dice import derive_seed
from arena.engine.state.rule_set import Rules
from arena.files import FilePath

from . import cart, mlp
from .dataset import load_dataset
from .design import Design
from .generation import generate_samples

_RANDOM_BUILDS = 0.25  # so that the student can play teams other than the presets


def imitate(
    student: str | Design,
    out: Path,
    samples: int,
    rounds: int,
    teacher: str = "tree",
    seed: int = 0,
    *,
    rules: Rules | None = None,
    teams: Teams = None,
    map: FilePath = "classic",
    workers: int | None = None,
    cluster: str | None = None,
    advance: Callable[[int], object] = int,
) -> None:
    """Train "mlp", "cart" or a design on `samples` labels in all, spread over `rounds`.

    The teacher plays the first round. The student plays the others, since its own mistakes lead to positions
    that the teacher never meets (DAgger: Ross, Gordon and Bagnell, 2011).
    """
    design, count = student if isinstance(student, Design) else None, samples // rounds
    built = int(count * _RANDOM_BUILDS)
    shares = [(teams, count)] if teams else [("presets", count - built), ("random", built)]
    player: AgentChoice | None = None
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "samples.parquet")
        for number in range(rounds):
            weights = out if number == rounds - 1 else Path(folder, f"{number}.safetensors")
            for chosen, share in shares:
                round_seed = derive_seed(seed, number, str(chosen))
                generate_samples(
                    file, share, teacher, player, round_seed, chosen, rules, workers, cluster, advance, map
                )
            data = load_dataset([file], workers, design=design)
            if student == "cart":
                cart.train(data, weights, seed=seed)
                player = f"cart:weights={weights}"
            else:
                trained = mlp.train(data, mlp.Settings(seed=seed), design=design)
                player = trained.save(weights, teacher=teacher, rounds=rounds)
