"""Playouts and batch steps on a GPU against one CPU core, by the wall clock.

python benchmarks/gpu.py [--battles 1000000] [--batch 65536] [--steps 200]
"""

import argparse
import sys
import time
from typing import Any

import arena

_CPU_BATTLES = 20_000
_CPU_BATCH = 1024  # a core is at its best when the batch fits its cache


def playout_rate(battles: int, device: str) -> float:
    """Actions a second, with the setting up of the GPU's memory included."""
    arena.playouts(1, device=device)
    began = time.perf_counter()
    actions = arena.playouts(battles, threads=1, device=device).actions
    return actions / (time.perf_counter() - began)


def step_rate(count: int, steps: int, observing: bool, device: str) -> float:
    """Actions a second. Only Arena's calls are timed, and they return when the GPU has finished."""
    import torch

    torch.manual_seed(0)
    batch: Any = arena.Batch(count, threads=1, device=device)
    spent = []
    for _ in range(1 + steps):
        masks = batch.masks if device == "cuda" else torch.tensor(batch.masks)
        ids = ((1 + torch.rand(masks.shape, device=masks.device)) * masks).argmax(1)
        int(ids[0])  # waits for PyTorch
        began = time.perf_counter()
        batch.step(ids)
        if observing:
            _ = batch.observations
        spent.append(time.perf_counter() - began)
    return count * steps / sum(spent[1:])  # the first step may compile


def show(name: str, gpu: float, cpu: float) -> None:
    print(f"{name}: {gpu:,.0f} actions/s on the GPU, {cpu:,.0f} on one core, {gpu / cpu:.3g} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--battles", type=int, default=1_000_000)
    parser.add_argument("--batch", type=int, default=65_536)
    parser.add_argument("--steps", type=int, default=200)
    asked = parser.parse_args()
    sample = min(asked.battles, _CPU_BATTLES)
    if arena.playouts(sample, device="cuda") != arena.playouts(sample):
        sys.exit("The GPU's playouts differ from the CPU's.")
    from numba import cuda

    print(cuda.get_current_device())
    show("playouts", playout_rate(asked.battles, "cuda"), playout_rate(sample, "cpu"))
    for name, observing in (("step", False), ("step and observations", True)):
        gpu = step_rate(asked.batch, asked.steps, observing, "cuda")
        show(name, gpu, step_rate(min(asked.batch, _CPU_BATCH), asked.steps, observing, "cpu"))


if __name__ == "__main__":
    try:
        main()
    except arena.ArenaError as error:
        sys.exit(str(error))
