"""The `mlp` agent."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from arena.abilities.loading import DATA
from arena.ai.agent import Explanation
from arena.ai.learning.network import Network, load_networks, save_networks
from arena.ai.mlp.matcher import Matcher
from arena.engine.actions import Action
from arena.engine.battle import View
from arena.engine.observation.encoding import encode
from arena.engine.observation.features import FEATURE_NAMES
from arena.engine.rules.dice import derive_seed
from arena.engine.state.records import Array
from arena.engine.state.vocabulary import BEHAVIOURS, FEATURE_COUNT
from arena.errors import DataError

HIDDEN = (300,)
SHIPPED = DATA / "mlp.safetensors"


def load_mlp(weights: Path | None = None) -> Network:
    (network,) = load_networks(weights or SHIPPED, "mlp", FEATURE_NAMES, ("layers",))
    if network.sizes[-1] != BEHAVIOURS:
        raise DataError(f"{weights}: expected a network with {BEHAVIOURS} outputs")
    return network


def save_mlp(path: Path, network: Network, features: Sequence[str] = FEATURE_NAMES, **notes: Any) -> None:
    save_networks(path, "mlp", {"layers": network}, features, **notes)


class MlpAgent:
    """Plays by the shipped weights, a checkpoint, random weights, or a `torch.nn.Module` of your own.

    Your module takes float32[batch, 520] and gives the scores, float32[batch, 7], each from 0 to 1.
    """

    def __init__(
        self, seed: int = 0, weights: Path | None = None, untrained: bool = False, network: Any = None
    ) -> None:
        if (weights is not None) + untrained + (network is not None) > 1:
            raise DataError("mlp takes only one of weights, untrained and network")
        if network is not None and not hasattr(network, "parameters"):
            raise DataError("network must be a torch.nn.Module; for a checkpoint, use weights")
        self.matcher = Matcher(seed)
        self.module = network
        if untrained:
            self.network = Network.at_random(
                (FEATURE_COUNT, *HIDDEN, BEHAVIOURS), derive_seed(seed, "weights")
            )
        elif network is None:
            self.network = load_mlp(weights)
        else:
            network.eval()

    def encode(self, view: View) -> Array:
        return encode(view)

    def scores(self, view: View) -> Array:
        """The seven behaviour scores, in the order of BEHAVIOUR_NAMES."""
        values = self.encode(view)
        if self.module is None:
            return self.network(values)
        import torch

        device = next((parameter.device for parameter in self.module.parameters()), "cpu")
        with torch.inference_mode():
            return self.module(torch.from_numpy(values).to(device)[None]).cpu().numpy().ravel()

    def act(self, view: View) -> Action:
        return self.matcher.choose(view, self.scores(view))

    def explain(self, view: View) -> Explanation:
        return self.matcher.explain(view, self.scores(view))
