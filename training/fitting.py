"""The one training loop: mini-batches, a falling rate, early stopping, and a state to resume from."""

import dataclasses
import json
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from arena.ai.mlp import perceptron  # noqa: F401 (first, since it names the extra if PyTorch is missing)

# isort: split
import safetensors.torch
import torch

from arena.engine.rules.dice import derive_seed
from arena.engine.state.records import Array
from arena.errors import DataError
from arena.outputs import write_output

from .optimiser import AdamW

if TYPE_CHECKING:
    Loss = Callable[[torch.Tensor], torch.Tensor]
    # From rows to the same in parts, each numbered as the loss wants for as long as it is the latest.
    Pages = Callable[[torch.Tensor], Iterable[torch.Tensor]]

STATE_VERSION = 1
_MIN_BATCHES = 16  # an epoch of a small file still takes this many steps
_SHARED_BATCH = 128  # below this, threads spend longer meeting than working
_STRETCH = 64  # rows
_SLOWDOWN = 0.3
_WARM_UP = 100  # steps


@dataclass(frozen=True)
class Schedule:
    """After an epoch that brings no gain the rate falls; after `patience` of them in a row, training stops."""

    epochs: int = 200
    batch_size: int = 512
    rate: float = 0.002
    weight_decay: float = 0.01
    patience: int = 3
    target_error: float = 0.0
    seed: int = 0


class Epoch(NamedTuple):
    training_loss: float
    validation_loss: float | None
    seconds: float

    @property
    def loss(self) -> float:
        return self.training_loss if self.validation_loss is None else self.validation_loss


def pick_device(name: str = "auto") -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise DataError("device: PyTorch finds no CUDA device here")
    if name not in ("auto", "cpu", "cuda"):
        raise DataError(f"device: expected auto, cpu or cuda, not {name!r}")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def seeded(seed: int, *purpose: Any) -> Iterator[None]:
    """PyTorch's own chance, which fresh weights and dropout draw on. It is put back afterwards."""
    with torch.random.fork_rng(devices=[torch.cuda.current_device()] if torch.cuda.is_initialized() else []):
        torch.manual_seed(derive_seed(seed, *purpose))
        yield


def _one_page(rows: torch.Tensor) -> list[torch.Tensor]:
    return [rows]


def _batches(
    rows: torch.Tensor, size: int, shuffler: torch.Generator, pages: "Pages | None"
) -> Iterator[torch.Tensor]:
    if pages:  # Each page is of stretches from all over, which are quick to read.
        stretches = rows.split(_STRETCH)
        rows = torch.cat(
            [stretches[at] for at in torch.randperm(len(stretches), generator=shuffler).tolist()]
        )
    for page in (pages or _one_page)(rows):
        # Of equal sizes, since a last batch of a few would jolt the weights, and batch normalisation refuses one.
        yield from page[torch.randperm(len(page), generator=shuffler)].tensor_split(max(1, len(page) // size))


@torch.no_grad()
def mean_loss(loss: "Loss", rows: torch.Tensor, pages: "Pages | None" = None) -> float:
    """In float32, as the network will play."""
    with precision("highest"):
        batches = (batch for page in (pages or _one_page)(rows) for batch in page.split(8192))
        return sum(loss(batch).item() * len(batch) for batch in batches) / len(rows)


def fit(
    module: torch.nn.Module,
    loss: "Loss",
    split: tuple[Array, Array],
    schedule: Schedule,
    state: "SavedState | None" = None,
    on_epoch: Callable[[Epoch], object] = id,
    *,
    anneal: bool = False,
    pages: "Pages | None" = None,
) -> list[Epoch]:
    """Minimise `loss(rows)` on the first rows of `split`, and leave `module` as it was when best on the second.

    With `anneal`, the rate rises quickly in each epoch and then falls to nothing.
    """
    device = next(module.parameters()).device
    training, validation = (torch.from_numpy(rows).to(device) for rows in split)
    optimiser = AdamW(module.parameters(), schedule.weight_decay)
    module.zero_grad()
    best = {name: values.clone() for name, values in module.state_dict().items()}
    history = state.restore(module, optimiser, best) if state else []
    batch_size = min(schedule.batch_size, max(2, len(training) // _MIN_BATCHES))
    steps = max(1, len(training) // batch_size)
    with _tuned_for(batch_size):
        while not _is_done(history, schedule):
            began = time.perf_counter()
            rate = schedule.rate * _SLOWDOWN ** _setbacks(history)
            shuffler = torch.Generator().manual_seed(derive_seed(schedule.seed, "epoch", len(history)))
            total = torch.zeros((), device=device)
            module.train()
            with seeded(schedule.seed, "dropout", len(history)):
                for step, rows in enumerate(_batches(training, batch_size, shuffler, pages)):
                    share = min((step + 1) / _WARM_UP, 1 - step / steps) if anneal else 1
                    error = loss(rows)
                    error.backward()
                    optimiser.step(rate * share)
                    total += error.detach() * len(rows)
            module.eval()
            training_loss = (
                mean_loss(loss, training, pages) if schedule.target_error else total.item() / len(training)
            )
            if not math.isfinite(training_loss):
                raise DataError(f"training diverged in epoch {len(history) + 1}; lower the rate")
            validation_loss = mean_loss(loss, validation, pages) if len(validation) else None
            history.append(Epoch(training_loss, validation_loss, time.perf_counter() - began))
            if _since_best(history) == 0:
                best = {name: values.clone() for name, values in module.state_dict().items()}
            if state:
                state.save(module, optimiser, best, history, force=_is_done(history, schedule))
            on_epoch(history[-1])
    module.eval().load_state_dict(best)
    return history


@contextmanager
def _tuned_for(batch_size: int) -> Iterator[None]:
    """These settings are the whole process's, so they are put back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(threads if batch_size >= _SHARED_BATCH else 1)
    # Adam's averages for idle inputs decay into denormal numbers, which a CPU handles a hundred times slower.
    torch.set_flush_denormal(True)
    try:
        with precision("medium"):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


@contextmanager
def precision(name: str) -> Iterator[None]:
    """Of matrix products. "medium" is bfloat16, on hardware that has it."""
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision(name)
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


def _since_best(history: list[Epoch]) -> int:
    losses = [epoch.loss for epoch in history]
    return len(losses) - 1 - losses.index(min(losses))


def _setbacks(history: list[Epoch]) -> int:
    """Epochs that brought no gain on validation. The training loss alone is too noisy to slow down for."""
    validated = [epoch for epoch in history if epoch.validation_loss is not None]
    return sum(_since_best(validated[: end + 1]) > 0 for end in range(len(validated)))


def _is_done(history: list[Epoch], schedule: Schedule) -> bool:
    if not history or len(history) >= schedule.epochs:
        return bool(history)
    has_stalled = history[-1].validation_loss is not None and _since_best(history) >= schedule.patience
    return has_stalled or history[-1].training_loss <= schedule.target_error


@dataclass
class SavedState:
    """A file from which an interrupted run goes on exactly as it would have. `run` is what must not change."""

    path: Path
    run: dict[str, Any]
    resume: bool = False
    _saved_at: float = dataclasses.field(default=0.0, repr=False)

    def save(
        self,
        module: torch.nn.Module,
        optimiser: AdamW,
        best: dict[str, Any],
        history: list[Epoch],
        force: bool,
    ) -> None:
        if not force and time.monotonic() - self._saved_at < 1:
            return
        tensors = {f"best.{name}": values for name, values in best.items()}
        tensors |= {f"now.{name}": values for name, values in module.state_dict().items()}
        tensors |= {f"adam.{name}": values for name, values in optimiser.moments.items()}
        header = {"version": STATE_VERSION, "run": self.run, "history": history}
        # Safetensors refuses tied weights and strided ones.
        tensors = {
            name: values.clone(memory_format=torch.contiguous_format) for name, values in tensors.items()
        }
        write_output(self.path, safetensors.torch.save(tensors, {"arena": json.dumps(header)}))
        self._saved_at = time.monotonic()

    def restore(self, module: torch.nn.Module, optimiser: AdamW, best: dict[str, Any]) -> list[Epoch]:
        if not self.resume:
            return []
        try:
            with safetensors.safe_open(self.path, "pt") as file:
                header = json.loads(file.metadata()["arena"])
            # Not load_file, whose tensors keep the file mapped, so that Windows could not replace it.
            tensors = safetensors.torch.load(self.path.read_bytes())
        except (FileNotFoundError, safetensors.SafetensorError, KeyError, TypeError):
            raise DataError(f"{self.path}: there is no saved state to resume from") from None
        if header["version"] != STATE_VERSION:
            raise DataError(f"{self.path}: this release cannot read a state of version {header['version']}")
        run = json.loads(json.dumps(self.run))
        if changed := [name for name in run if header["run"].get(name) != run[name]]:
            raise DataError(
                f"{self.path}: cannot resume, since these differ from that run: {', '.join(changed)}"
            )
        module.load_state_dict({name: tensors[f"now.{name}"] for name in best})
        best.update({name: tensors[f"best.{name}"] for name in best})
        for name, values in optimiser.moments.items():
            values.copy_(tensors.get(f"adam.{name}", values))
        return [Epoch(*epoch) for epoch in header["history"]]
