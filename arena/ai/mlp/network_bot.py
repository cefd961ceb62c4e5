"""A bot with a network and inputs of its author's design, which plays as `mlp` does."""

import inspect
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from arena.ai.learning.weights import load_weights, save_weights
from arena.ai.mlp.agent import MlpAgent
from arena.ai.mlp.extra_inputs import Inputs, located, measure
from arena.engine.battle import View
from arena.engine.observation.encoding import encode
from arena.engine.observation.features import FEATURE_NAMES
from arena.engine.state.records import Array
from arena.errors import DataError
from arena.files import FilePath

KIND = "module"


class NetworkBot(MlpAgent):
    """Write `build`, and add any `inputs`. Its weights are by default beside its file: mine.safetensors for mine.py."""

    inputs: ClassVar[Inputs] = {}
    remembers = False

    @staticmethod
    def build(inputs: int) -> Any:
        """A `torch.nn.Module` from float32[batch, inputs] to seven scores from 0 to 1. By default, `mlp`'s shape."""
        from arena.ai.mlp.perceptron import Perceptron

        return Perceptron(inputs=inputs)

    def __init__(self, seed: int = 0, weights: Path | None = None) -> None:
        import torch

        file = Path(weights) if weights else usual_weights(type(self))
        if not file.is_file():
            raise DataError(f"{file}: no such file; `arena train mlp SAMPLES --bot` with this bot makes it")
        tensors, places, notes = load_weights(file, KIND, FEATURE_NAMES)
        self._places, self._sizes = np.array(places), notes["inputs"]
        if set(self._sizes) != set(self.inputs):
            trained, present = (", ".join(map(str, names)) or "none" for names in (self._sizes, self.inputs))
            raise DataError(f"{file} is for the inputs {trained}, but the bot has {present}; train it again")
        with torch.random.fork_rng(devices=[]):
            module = built(type(self), len(places) + sum(self._sizes.values()))
        try:
            module.load_state_dict({name: torch.tensor(values) for name, values in tensors.items()})
        except RuntimeError as error:
            cause = str(error).splitlines()[1:2] or [str(error)]
            raise DataError(
                f"{file} does not fit the bot's module; train it again. {cause[0].strip()}"
            ) from None
        super().__init__(seed, network=module)

    def encode(self, view: View) -> Array:
        extra = measure(self.inputs, self._sizes, view)
        return np.concatenate([encode(view)[self._places], extra], dtype=np.float32)


def usual_weights(bot: type[NetworkBot]) -> Path:
    try:
        return Path(inspect.getfile(bot)).with_suffix(".safetensors")
    except (TypeError, OSError):
        raise DataError(f"{bot.__name__} is in no file, so name the file of its weights") from None


def built(bot: type[NetworkBot], inputs: int) -> Any:
    import torch

    if inspect.isfunction(inspect.getattr_static(bot, "build")):
        raise DataError(
            f"{bot.__name__}.build needs @staticmethod above it, and takes only the number of inputs"
        )
    try:
        module = bot.build(inputs)
    except Exception as error:
        raise DataError(f"{bot.__name__}.build({inputs}) failed: {located(error)}") from error
    if not isinstance(module, torch.nn.Module):
        raise DataError(f"{bot.__name__}.build returned {module!r:.60}, which is no torch.nn.Module")
    return module


def save_module(path: FilePath, module: Any, sizes: dict[str, int], **notes: Any) -> None:
    tensors = {name: values.cpu().numpy().copy() for name, values in module.state_dict().items()}
    save_weights(path, KIND, tensors, FEATURE_NAMES, inputs=sizes, **notes)
