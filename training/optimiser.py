"""AdamW by PyTorch's functional form. Making its `Optimizer` imports the compiler, which takes over a second."""

from collections.abc import Iterable

import torch
from torch.optim.adamw import adamw

_MOMENTS = ("exp_avg", "exp_avg_sq", "step")


class AdamW:
    def __init__(self, parameters: Iterable[torch.Tensor], weight_decay: float) -> None:
        self._weight_decay = weight_decay
        self._rows = [
            (one, torch.zeros_like(one), torch.zeros_like(one), torch.zeros((), device=one.device))
            for one in parameters
        ]

    @property
    def moments(self) -> dict[str, torch.Tensor]:
        """Its own tensors, by a parameter's place and PyTorch's name."""
        return {
            f"{index}.{name}": values
            for index, (_, *moments) in enumerate(self._rows)
            for name, values in zip(_MOMENTS, moments, strict=True)
        }

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follow the gradients, and clear them."""
        rows = [(*row, row[0].grad) for row in self._rows if row[0].grad is not None]
        parameters, means, squares, steps, gradients = map(list, zip(*rows, strict=True))
        adamw(
            parameters, gradients, means, squares, [], steps, fused=True, amsgrad=False, maximize=False,
            beta1=0.9, beta2=0.999, eps=1e-8, lr=rate, weight_decay=self._weight_decay,
        )  # fmt: skip
        for parameter in parameters:
            parameter.grad = None
