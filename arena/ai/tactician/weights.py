"""The numbers that the tactician's evaluation multiplies by, and the file that holds them."""

import functools
import json
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from arena.abilities.loading import DATA
from arena.checking import AnyCase, Model, check
from arena.engine.state.records import Array, record
from arena.files import FilePath, read_json
from arena.outputs import write_output

Share = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[float, Field(ge=0, le=1000)]
Health = Annotated[float, Field(ge=0, le=200_000)]


class Weights(Model):
    """The defaults are set by hand; the shipped file is what self-play made of them."""

    goal: Factor = 1.0
    worth: Factor = 1.0
    combat: Factor = 0.4
    defence: Factor = 1.0
    offence: Factor = 1.0

    # Goal
    kill: Health = 2000.0
    wound: Factor = 0.3
    # Unit worth, as `arena.ai.search.evaluation.unit_worth` reads them
    alive: Health = 14000.0
    alive_punch: Factor = 4.5
    focus: Factor = 2.0
    pulses: Factor = 1.05
    mending: Factor = 1.2
    control: Factor = 3.5
    mods: Factor = 0.45
    armour: Factor = 0.5
    shelter: Factor = 0.12
    mana: Factor = 1.5
    refill: Factor = 12.0
    readiness: Factor = 0.17
    regeneration: Factor = 9.0
    doom: Share = 0.3
    # Combat advantage
    late: Share = 0.5
    lethal: Health = 15000.0
    hindrance: Health = 500.0
    # Positional defence
    protect: Factor = 0.5
    frailty: Factor = 1.0
    support: Factor = 0.1
    crowding: Health = 400.0
    burning: Factor = 2.0
    # Positional offence
    pressure: Factor = 0.1
    approach: Health = 250.0
    # How much the opponent's lives, combat advantage and positional scores count against the team's own
    aggression: Factor = 0.5
    wariness: Factor = 1.0
    respect: Share = 0.2
    # How fast a healthy team's caution fades: with the turns gone, and with the damage still to deal
    urgency: Factor = 50.0
    boldness: Factor = 25.0
    # The search's hope for a point of energy not yet spent
    energy: Factor = 3.0

    def as_record(self) -> Array:
        """For kernels. Being data, other weights compile nothing."""
        return np.array([tuple(self.__dict__.values())], WEIGHTS)

    def save(self, path: FilePath) -> None:
        rounded = {name: float(f"{value:.4g}") for name, value in self}
        file = {"format": "arena-tactician", "version": 1, "weights": rounded}
        write_output(path, json.dumps(file, indent=2) + "\n")


WEIGHTS = record(**dict.fromkeys(Weights.model_fields, "f8"))


class _WeightsFile(Model):
    format: Annotated[Literal["arena-tactician"], AnyCase]
    version: Literal[1]
    weights: Weights


def _read(path: FilePath) -> Weights:
    return check(_WeightsFile, read_json(path), str(path)).weights


@functools.cache
def _shipped() -> Weights:
    return _read(DATA / "tactician.json")


def load_weights(path: FilePath | None = None) -> Weights:
    """The shipped weights, with those that the file names in their place."""
    given = _read(path) if path else Weights()
    return _shipped().model_copy(update=given.model_dump(exclude_unset=True))
