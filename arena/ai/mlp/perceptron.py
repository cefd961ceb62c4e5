"""The perceptron in PyTorch, for training. Playing needs only `arena.ai.learning.network`."""

import itertools
from collections.abc import Sequence

from arena.ai.learning.network import Network
from arena.ai.mlp.agent import HIDDEN
from arena.engine.state.vocabulary import BEHAVIOURS, FEATURE_COUNT
from arena.errors import MissingExtraError

try:
    import torch
except ModuleNotFoundError:
    raise MissingExtraError("Training a network", "train") from None


class Perceptron(torch.nn.Module):
    """Dense layers with ReLU between them and a sigmoid at the end; 520-300-7 by default."""

    def __init__(
        self, hidden: Sequence[int] = HIDDEN, inputs: int = FEATURE_COUNT, outputs: int = BEHAVIOURS
    ) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(
            itertools.starmap(torch.nn.Linear, itertools.pairwise((inputs, *hidden, outputs)))
        )

    def logits(self, values: torch.Tensor) -> torch.Tensor:
        for index, layer in enumerate(self.layers):
            values = layer(values.relu_() if index else values)
        return values

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return self.logits(values).sigmoid()

    def to_network(self) -> Network:
        parts = [part.detach().cpu().numpy().copy() for part in self.parameters()]
        return Network(list(zip(parts[::2], parts[1::2], strict=True)))

    @classmethod
    def from_network(cls, network: Network) -> "Perceptron":
        inputs, *hidden, outputs = network.sizes.tolist()
        module = cls(hidden, inputs, outputs)
        for parameter, values in zip(module.parameters(), itertools.chain(*network.layers), strict=True):
            parameter.data = torch.tensor(values, dtype=torch.float32)
        return module
