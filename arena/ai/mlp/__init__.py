"""FOTM's neural AI: a perceptron scores seven behaviours, and the action that best fits them is played."""

from arena.ai.mlp.agent import MlpAgent
from arena.ai.mlp.matcher import Matcher, difference, use_classes
from arena.ai.mlp.network_bot import NetworkBot
from arena.engine.observation.encoding import encode
from arena.engine.observation.features import FEATURE_NAMES
from arena.engine.state.vocabulary import BEHAVIOUR_NAMES

__all__ = [
    "BEHAVIOUR_NAMES",
    "FEATURE_NAMES",
    "Matcher",
    "MlpAgent",
    "NetworkBot",
    "difference",
    "encode",
    "use_classes",
]
