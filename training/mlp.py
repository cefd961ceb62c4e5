"""Training the perceptron on labelled samples."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .fitting import Epoch, SavedState, Schedule, fit, pick_device, seeded_perceptron

# isort: split
import torch

from arena.ai.mlp.agent import HIDDEN, save_mlp
from arena.ai.mlp.matcher import MAX_CLASSES
from arena.ai.mlp.perceptron import Perceptron
from arena.engine.state.records import Array
from arena.engine.state.vocabulary import BEHAVIOUR_NAMES

from .dataset import Dataset, split_by_battle
from .whitening import Whitening

_SHARPNESS = 6.0  # turns a difference in distance into log odds


@dataclass(frozen=True)
class Settings(Schedule):
    """`validation` is the share of battles held out."""

    hidden: tuple[int, ...] = HIDDEN
    loss: Literal["ranking", "cross-entropy"] = "ranking"
    validation: float = 0.1


class Agreement(NamedTuple):
    """Of `samples` with some behaviour, the `share` for which the network picks an action with the same class."""

    samples: int
    share: float


class Trained(NamedTuple):
    module: Perceptron
    settings: Settings
    history: list[Epoch]
    split: tuple[int, int]
    agreement: dict[str, Agreement]

    def save(self, path: Path, **notes: Any) -> None:
        save_mlp(path, self.module.to_network(), **asdict(self.settings), samples=self.split[0], **notes)


class Objective:
    """The losses of a module on rows of a dataset, which stays on the module's device."""

    def __init__(self, module: Perceptron, data: Dataset) -> None:
        self.module = module
        device = next(module.parameters()).device
        self.inputs, self.classes, self.counts = (torch.from_numpy(column).to(device) for column in data[:3])
        self.places = torch.arange(MAX_CLASSES, device=device)
        self.has_pairs = bool((data.counts == 1).any())

    def _logits(self, rows: torch.Tensor) -> torch.Tensor:
        return self.module.logits(self.inputs.index_select(0, rows).float())

    def _distances(self, logits: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        distances = torch.cdist(logits.sigmoid()[:, None], self.classes.index_select(0, rows).float(), p=1)[
            :, 0
        ]
        return distances.masked_fill(self.places >= self.counts[rows, None], torch.inf)

    def _cross_entropies(self, logits: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        labels = self.classes[rows, 0].float()
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, labels, reduction="none").sum(1)

    def _log_chances(self, logits: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        return (-_SHARPNESS * self._distances(logits, rows)).log_softmax(1)

    def log_chances(self, rows: torch.Tensor) -> torch.Tensor:
        """Of each class on offer, if a nearer one were only likelier and not certain."""
        return self._log_chances(self._logits(rows), rows)

    def cross_entropy(self, rows: torch.Tensor) -> torch.Tensor:
        """FOTM's loss: summed over the seven outputs, averaged over the samples."""
        return self._cross_entropies(self._logits(rows), rows).mean()

    def ranking(self, rows: torch.Tensor) -> torch.Tensor:
        """The chosen class should be nearer to the scores than any other on offer."""
        logits = self._logits(rows)
        losses = -self._log_chances(logits, rows)[:, 0]
        if self.has_pairs:  # which offer nothing to rank
            losses = losses + self._cross_entropies(logits, rows) * (self.counts[rows] == 1)
        return losses.mean()

    @torch.no_grad()
    def agreement(self, rows: Array) -> dict[str, Agreement]:
        hits = []
        every = torch.from_numpy(rows).to(self.inputs.device)
        for batch in every.split(8192):
            logits = self._logits(batch)
            rounds_to_label = ((logits > 0) == (self.classes[batch, 0] > 0.5)).all(1)
            hits.append(
                torch.where(
                    self.counts[batch] == 1, rounds_to_label, self._distances(logits, batch).argmin(1) == 0
                )
            )
        agrees, tags = torch.cat(hits).float(), self.classes[every, 0] > 0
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
    limit: int | None = None,
) -> Trained:
    """Train from fresh weights, on at most `limit` samples. `state` is a file to resume from after a break."""
    module = seeded_perceptron(settings.seed, settings.hidden).to(pick_device(device))
    training, validation = split_by_battle(data.battles, settings.validation, settings.seed)
    training = training[:limit]
    whitening = Whitening.of(data.inputs) if settings.target_error and not len(validation) else None
    objective = Objective(module, data._replace(inputs=whitening.applied(data.inputs)) if whitening else data)
    fixed = {name: value for name, value in asdict(settings).items() if name not in ("epochs", "patience")}
    saved = SavedState(state, fixed | {"samples": data.digest}, resume) if state else None
    loss = objective.ranking if settings.loss == "ranking" else objective.cross_entropy
    history = fit(module, loss, (training, validation), settings, saved, on_epoch)
    agreement = objective.agreement(validation if len(validation) else training)
    if whitening:
        module = Perceptron.from_network(whitening.folded_into(module.to_network()))
    return Trained(module, settings, history, (len(training), len(validation)), agreement)
