"""Time training: FOTM's job, and the throughput beside a plain DataLoader loop.

python benchmarks/learning.py                 both, and the writing of samples
python benchmarks/learning.py --millions 10   generate, load and train so many, and report the peak memory
"""

import argparse
import random
import statistics
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
import torch

from arena.ai.learning.samples import Form, adding_to, read_samples
from arena.training import dataset, generation, mlp


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def fotms_job(folder: Path) -> None:
    """520-300-7, 500 distinct positions with 0/1 labels, summed cross-entropy down to 0.005.

    How hard it is depends on the positions, so each run has its own.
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


def writing(samples: Path) -> None:
    """From a worker's samples to the finished file, on one core."""
    views = list(read_samples(samples))
    for ending in (".parquet", ".jsonl.gz"):
        times = []
        for number in range(5):
            file, began = samples.with_name(f"copy-{number}{ending}"), time.process_time()
            with adding_to(file) as sink:
                for start in range(0, len(views), 2000):
                    sink.add(Form.of(file).pack(views[start : start + 2000]))
            times.append((time.process_time() - began) / len(views))
        size = file.stat().st_size / len(views)
        print(f"writing {ending}: {statistics.median(times) * 1e6:.1f} µs and {size:.0f} bytes a sample")


def millions(file: Path, count: float) -> None:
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
    seconds = timed(lambda: generation.generate_samples(file, int(count * 1e6), "greedy"))
    print(f"generate: {seconds:.0f} s, {file.stat().st_size / 1e6:.0f} MB")
    print(f"load: {timed(lambda: parts.append(dataset.load_dataset([file]))):.0f} s")
    print(f"train, an epoch: {timed(lambda: mlp.train(parts[0], mlp.Settings(epochs=1))):.0f} s")
    print(f"peak memory of all processes: {peak[0] / 1e9:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--millions", type=float)
    count = parser.parse_args().millions
    with tempfile.TemporaryDirectory() as folder:
        samples = Path(folder, "samples.parquet")
        if count:
            millions(samples, count)
        else:
            generation.generate_samples(samples, 60_000, seed=7)
            writing(samples)
            loaded = dataset.load_dataset([samples])
            fotms_job(Path(folder))
            throughput(loaded)
