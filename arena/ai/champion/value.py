"""The champion's networks as a file holds them, and how they are put into a judge and a prior."""

import functools
from pathlib import Path
from typing import Any, NamedTuple

from arena.abilities.loading import DATA
from arena.ai.champion.judge import DRAW, MAX_WIDTH, VERDICTS
from arena.ai.champion.prior import FIGURES, MAX_LAYERS, MAX_VALUES
from arena.ai.champion.survey import FEATURE_NAMES
from arena.ai.champion.tags import is_tag, lookup
from arena.ai.learning.network import (
    Network,
    load_networks,
    room_for_values,
    save_networks,
)
from arena.ai.learning.weights import read_weights, stamped
from arena.engine.state.records import Array
from arena.engine.state.rule_set import Rules
from arena.errors import DataError
from arena.files import FilePath

SHIPPED = DATA / "champion.safetensors"
_LEAST_ROOM = 128 * 1024  # parameters


class ValueNetwork(NamedTuple):
    """`unit` reads the features, then these tags. Without a `prior`, hidden builds are guessed as the engine does."""

    unit: Network
    head: Network
    tags: tuple[str, ...] = ()
    prior: Network | None = None

    def save(self, path: FilePath, **notes: Any) -> None:
        parts = {"unit": self.unit, "head": self.head} | ({"prior": self.prior} if self.prior else {})
        save_networks(path, "champion", parts, FEATURE_NAMES + self.tags, **notes)

    def equip(self, judge: Array, prior: Array) -> None:
        start = len(self.unit.parameters)
        judge["parameters"][0, :start], judge["head_start"] = self.unit.parameters, start
        judge["parameters"][0, start : start + len(self.head.parameters)] = self.head.parameters
        for name, network in (("unit", self.unit), ("head", self.head)):
            judge[f"{name}_layers"] = len(network.layers)
            judge[f"{name}_sizes"][0, : len(network.sizes)] = network.sizes
        judge["sums"][0, :, : self.unit.sizes[1]] = self.unit.layers[0][1]  # of no inputs yet: the biases
        if self.prior:
            prior["parameters"][0, : len(self.prior.parameters)] = self.prior.parameters
            prior["layers"] = len(self.prior.layers)
            prior["sizes"][0, : len(self.prior.sizes)] = self.prior.sizes

    @property
    def size(self) -> int:
        """The parameters of the value network, or of the prior if that has more."""
        value = len(self.unit.parameters) + len(self.head.parameters)
        return max(value, len(self.prior.parameters) if self.prior else 0)


def learn_names(judge: Array, tags: tuple[str, ...], rules: Rules) -> None:
    """Before it judges a battle, it must know which of its tags stand for what in that battle's rules."""
    judge["survey"]["lookup"] = lookup(tags, rules)


def room_for(*networks: ValueNetwork | None) -> int:
    """It goes up by doubling, since the search is compiled for each."""
    most = max(one.size if one else 1 for one in networks)
    return _LEAST_ROOM << ((most - 1) // _LEAST_ROOM).bit_length()


@functools.lru_cache(maxsize=32)
def _contents(path: Path, _modified: int) -> tuple[tuple[str, ...], bool]:
    """A file's tags, and whether it has a prior."""
    tensors, names, _ = read_weights(path, "champion")
    return tuple(filter(is_tag, names)), "prior.0.weight" in tensors


def load_value_network(path: Path | None = None, tags: tuple[str, ...] | None = None) -> ValueNetwork:
    """The file says how many layers there are, and how wide. Given more tags than its own, it loses its prior."""
    path = path or SHIPPED
    own, has_prior = _contents(*stamped(path))
    tags = own if tags is None else tags
    names = ("unit", "head", "prior") if has_prior and tags == own else ("unit", "head")
    parts = load_networks(path, "champion", FEATURE_NAMES + tags, names)
    network = ValueNetwork(parts[0], parts[1], tags, *parts[2:])
    unit, head = network.unit.sizes.tolist(), network.head.sizes.tolist()
    if head[0] != 2 * unit[-1] or head[-1] not in (DRAW, VERDICTS):
        raise DataError(
            f"{path}: after units of {unit}, the head must go from {2 * unit[-1]} to 2 or 3, not {head}"
        )
    if max(len(unit), len(head)) > MAX_LAYERS + 1 or max(*unit[1:], *head[1:]) > MAX_WIDTH:
        raise DataError(
            f"{path}: each part may have {MAX_LAYERS} layers of {MAX_WIDTH}, not {unit} and {head}"
        )
    if network.prior:
        _check_prior(network.prior.sizes.tolist(), len(tags), path)
    return network


def _check_prior(sizes: list[int], tags: int, path: Path) -> None:
    if (sizes[0], sizes[-1]) != (FIGURES + tags, tags):
        raise DataError(f"{path}: the prior must go from {FIGURES + tags} to {tags}, not {sizes}")
    if len(sizes) > MAX_LAYERS + 1 or room_for_values(sizes) > MAX_VALUES:
        raise DataError(f"{path}: the prior has too many layers, or too wide ones: {sizes}")
