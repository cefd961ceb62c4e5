"""Training the perceptron, or a user's module in its place, on labelled samples."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .fitting import Epoch, SavedState, Schedule, fit, pick_device, seeded

# isort: split
import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy, binary_cross_entropy_with_logits

from arena.ai.mlp.agent import HIDDEN, save_mlp
from arena.ai.mlp.network_bot import save_module
from arena.ai.mlp.perceptron import Perceptron
from arena.ai.registry import AgentChoice
from arena.engine.state.records import Array
from arena.engine.state.vocabulary import BEHAVIOUR_NAMES, BEHAVIOURS

from .dataset import Dataset, split_by_battle
from .design import Design
from .losses import distances, log_chances, ranking_loss
from .shelf import Shelved, in_parts
from .whitening import Whitening

_PAGE = 500_000  # samples


@dataclass(frozen=True)
class Settings(Schedule):
    """`validation` is the share of battles held out. A design has its own layers in place of `hidden`."""

    hidden: tuple[int, ...] = HIDDEN
    loss: Literal["ranking", "cross-entropy"] = "ranking"
    validation: float = 0.1


class Agreement(NamedTuple):
    """Of `samples` with some behaviour, the `share` for which the network picks an action with the same class."""

    samples: int
    share: float


class Trained(NamedTuple):
    module: Any
    settings: Settings
    history: list[Epoch]
    split: tuple[int, int]
    agreement: dict[str, Agreement]
    design: Design | None = None

    @property
    def notes(self) -> dict[str, Any]:
        """The settings that applied."""
        return {
            name: value
            for name, value in asdict(self.settings).items()
            if name != "hidden" or not self.design
        }

    def save(self, path: Path, **notes: Any) -> AgentChoice:
        """Write the weights, and return the agent that plays by them."""
        notes |= self.notes | {"samples": self.split[0]}
        if self.design:
            save_module(path, self.module, self.design.sizes, **notes)
            return self.design.playing(path)
        save_mlp(path, self.module.to_network(), **notes)
        return f"mlp:weights={path}"


class Objective:
    """The losses of a module on rows of a dataset. That stays on the module's device, unless it is shelved."""

    def __init__(self, module: torch.nn.Module, data: Dataset) -> None:
        self.module, self._device = module, next(module.parameters()).device
        self.has_pairs, self._columns = bool((data.counts == 1).any()), data[:3]
        self.is_paged = any(isinstance(column, Shelved) for column in self._columns)
        held = [
            np.empty((_PAGE, *one.shape[1:]), one.dtype) if self.is_paged else one for one in self._columns
        ]
        self.inputs, self.classes, self.counts = (
            torch.from_numpy(column).to(self._device) for column in held
        )

    def pages(self, rows: torch.Tensor) -> Iterator[torch.Tensor]:
        """Bring the rows to the device, as many at a time as it holds, and yield their places there."""
        if not self.is_paged:
            yield rows
            return
        for page in rows.cpu().tensor_split(math.ceil(len(rows) / _PAGE)):
            for column, held in zip(self._columns, (self.inputs, self.classes, self.counts), strict=True):
                start = 0
                for part in in_parts(column, page.numpy()):
                    held[start : start + len(part)] = torch.from_numpy(part)
                    start += len(part)
            yield torch.arange(len(page), device=self._device)

    def _inputs(self, rows: torch.Tensor) -> torch.Tensor:
        return self.inputs.index_select(0, rows).float()

    def _offer(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.classes.index_select(0, rows), self.counts.index_select(0, rows)

    def log_chances(self, rows: torch.Tensor) -> torch.Tensor:
        return log_chances(self.module(self._inputs(rows)), *self._offer(rows))

    def cross_entropy(self, rows: torch.Tensor) -> torch.Tensor:
        """FOTM's loss: summed over the seven outputs, averaged over the samples."""
        inputs, labels = self._inputs(rows), self.classes[rows, 0].float()
        if isinstance(
            self.module, Perceptron
        ):  # whose logits keep their gradient where a sigmoid rounds to 0 or 1
            return binary_cross_entropy_with_logits(self.module.logits(inputs), labels) * BEHAVIOURS
        return binary_cross_entropy(self.module(inputs), labels) * BEHAVIOURS

    def ranking(self, rows: torch.Tensor) -> torch.Tensor:
        scores, (classes, counts) = self.module(self._inputs(rows)), self._offer(rows)
        loss = ranking_loss(scores, classes, counts)
        if self.has_pairs:  # which offer nothing to rank
            alone = (counts == 1)[:, None].float()
            loss = loss + binary_cross_entropy(scores, classes[:, 0].float(), alone) * BEHAVIOURS
        return loss

    @torch.no_grad()
    def agreement(self, rows: Array) -> dict[str, Agreement]:
        hits, labels = [], []
        for batch in (
            one for page in self.pages(torch.from_numpy(rows).to(self._device)) for one in page.split(8192)
        ):
            scores, (classes, counts) = self.module(self._inputs(batch)), self._offer(batch)
            rounds_to_label = ((scores > 0.5) == (classes[:, 0] > 0.5)).all(1)
            is_nearest = distances(scores, classes, counts).argmin(1) == 0
            hits.append(torch.where(counts == 1, rounds_to_label, is_nearest))
            labels.append(classes[:, 0] > 0)
        agrees, tags = torch.cat(hits).float(), torch.cat(labels)
        groups = {"all": torch.ones_like(tags[:, 0]), **dict(zip(BEHAVIOUR_NAMES, tags.T, strict=True))}
        groups["none (end turn, or a neutral action)"] = ~tags.any(1)
        return {
            name: Agreement(int(has.sum()), agrees[has].mean().item())
            for name, has in groups.items()
            if has.any()
        }


def train(
    data: Dataset,
    settings: Settings = Settings(),
    device: str = "auto",
    state: Path | None = None,
    resume: bool = False,
    on_epoch: Callable[[Epoch], object] = id,
    *,
    limit: int | None = None,
    design: Design | None = None,
) -> Trained:
    """Train from fresh weights, on at most `limit` samples. `state` is a file to resume from after a break."""
    with seeded(settings.seed, "weights"):
        module = (design.module() if design else Perceptron(settings.hidden)).to(pick_device(device))
    training, validation = split_by_battle(data.battles, settings.validation, settings.seed)
    training = training[:limit]
    fits_exactly = settings.target_error and not len(validation) and not design
    fits_exactly = fits_exactly and not isinstance(data.inputs, Shelved)
    whitening = Whitening.of(data.inputs) if fits_exactly else None
    objective = Objective(module, data._replace(inputs=whitening.applied(data.inputs)) if whitening else data)
    fixed = {name: value for name, value in asdict(settings).items() if name not in ("epochs", "patience")}
    shapes = [[name, *values.shape] for name, values in module.state_dict().items()]
    fixed |= {"module": design and [repr(module), shapes], "inputs": design and [*design.sizes.items()]}
    saved = SavedState(state, fixed | {"samples": data.digest}, resume) if state else None
    loss = objective.ranking if settings.loss == "ranking" else objective.cross_entropy
    pages = objective.pages if objective.is_paged else None
    history = fit(module, loss, (training, validation), settings, saved, on_epoch, pages=pages)
    agreement = objective.agreement(validation if len(validation) else training)
    if whitening:
        module = Perceptron.from_network(whitening.folded_into(module.to_network()))
    return Trained(module, settings, history, (len(training), len(validation)), agreement, design)
