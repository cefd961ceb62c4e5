"""Time training: FOTM's job, and the throughput beside a plain DataLoader loop.

python benchmarks/learning.py             both, on fresh samples
python benchmarks/learning.py --million   generate, load and train a million, and report the peak memory
"""

import random
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
import torch

from arena.training import dataset, generation, mlp


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def fotms_job(folder: Path) -> None:
    """520-300-7, 500 distinct positions with 0/1 labels, summed cross-entropy down to 0.005.

    How hard it is depends on the positions, so each run has its own. The first also loads PyTorch's optimiser.
    """
    for seed in random.sample(range(10**6), 10):
        generation.generate_samples(file := folder / f"{seed}.jsonl", 2000, seed=seed)
        data = dataset.load_dataset([file])
        distinct = np.sort(np.unique(data.inputs, axis=0, return_index=True)[1])
        rows = distinct[np.isin(data.labels[distinct], (0, 1)).all(axis=1)][:500]
        positions = dataset.Dataset(*(column[rows] for column in data[:-1]), data.rule_texts)
        settings = mlp.Settings(
            epochs=10_000, target_error=0.005, seed=seed, loss="cross-entropy", validation=0
        )
        began = time.perf_counter()
        trained = mlp.train(positions, settings, "cpu")
        seconds = time.perf_counter() - began
        error = mlp.Objective(trained.module, positions).cross_entropy(torch.arange(500)).item()
        print(
            f"FOTM's job, seed {seed}: error {error:.5f} after {len(trained.history)} epochs, {seconds:.1f} s"
        )


def plain_epoch(data: dataset.Dataset, batch_size: int) -> Callable[[], None]:
    """The loop of PyTorch's tutorials, over tensors that are already encoded and in memory."""
    tensors = torch.utils.data.TensorDataset(
        torch.tensor(data.inputs).float(), torch.tensor(data.labels).float()
    )
    loader = torch.utils.data.DataLoader(tensors, batch_size, shuffle=True)
    module = torch.nn.Sequential(torch.nn.Linear(520, 300), torch.nn.ReLU(), torch.nn.Linear(300, 7))
    optimiser = torch.optim.AdamW(module.parameters(), 0.002)

    def epoch() -> None:
        for inputs, labels in loader:
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(module(inputs), labels).backward()
            optimiser.step()

    return epoch


def throughput(data: dataset.Dataset) -> None:
    plain = plain_epoch(data, mlp.Settings.batch_size)
    seconds: dict[str, list[float]] = {"plain": [], "cross-entropy": [], "ranking": []}
    for _ in range(5):
        seconds["plain"].append(timed(plain))
        for loss in ("cross-entropy", "ranking"):
            trained = mlp.train(data, mlp.Settings(epochs=1, loss=loss, validation=0), "cpu")
            seconds[loss].append(trained.history[0].seconds)
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    for name, median in medians.items():
        print(f"{name}: {data.size / median:,.0f} samples/s, {medians['plain'] / median:.2f}× the plain loop")


def million(file: Path) -> None:
    peak, parts = [0], []

    def watch() -> None:
        while True:
            family = [psutil.Process(), *psutil.Process().children(recursive=True)]
            peak[0] = max(
                peak[0],
                sum(one.as_dict(["memory_info"])["memory_info"].rss for one in family if one.is_running()),
            )
            time.sleep(0.1)

    threading.Thread(target=watch, daemon=True).start()
    seconds = timed(lambda: generation.generate_samples(file, 1_000_000))
    print(f"generate: {seconds:.0f} s, {file.stat().st_size / 1e6:.0f} MB")
    print(f"load: {timed(lambda: parts.append(dataset.load_dataset([file]))):.0f} s")
    print(f"train, 3 epochs: {timed(lambda: mlp.train(parts[0], mlp.Settings(epochs=3))):.0f} s")
    print(f"peak memory of all processes: {peak[0] / 1e9:.2f} GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        samples = Path(folder, "samples.jsonl.gz")
        if "--million" in sys.argv:
            million(samples)
        else:
            generation.generate_samples(samples, 60_000, seed=7)
            loaded = dataset.load_dataset([samples])
            fotms_job(Path(folder))
            throughput(loaded)
