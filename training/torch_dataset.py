"""Sample files for a training loop of the user's own."""

from collections.abc import Sequence

from . import fitting  # noqa: F401 (first, since it names the extra if PyTorch is missing)

# isort: split
import torch
from torch.utils.data import Dataset, Subset

from arena.ai.registry import AgentChoice
from arena.files import FilePath

from .dataset import checked_design, load_dataset, paths_of, split_by_battle
from .yardstick import Yardstick

Item = dict[str, torch.Tensor]


class SampleDataset(Dataset[Item]):
    """An item has `inputs`, the `label`'s seven behaviours, and the `classes` on offer with their `count`.

    With a `bot`, its extra inputs follow the 520.
    """

    def __init__(
        self,
        samples: FilePath | Sequence[FilePath],
        bot: AgentChoice | None = None,
        workers: int | None = None,
    ) -> None:
        paths = paths_of(samples)
        self._data = load_dataset(paths, workers, design=checked_design(paths, bot, Yardstick()))

    def __len__(self) -> int:
        return self._data.size

    def __getitem__(self, row: int) -> Item:
        inputs, classes, count = (torch.tensor(column[row]) for column in self._data[:3])
        return {
            "inputs": inputs.float(),
            "label": classes[0].float(),
            "classes": classes.float(),
            "count": count,
        }

    def split(self, validation: float = 0.1, seed: int = 0) -> list[Subset[Item]]:
        """Samples to train on, and those of a share of the battles to validate on."""
        return [Subset(self, rows.tolist()) for rows in split_by_battle(self._data.battles, validation, seed)]
