"""Names and their numbers are kept apart, since kernels need plain constants. These hold them together."""

import typing

import pytest

import arena
from arena.abilities import gist, schema
from arena.engine.state import vocabulary

NUMBERED = ("ATTRIBUTE", "STAT", "POOL", "TARGET", "STEP", "SELECTOR", "CONDITION", "VARIABLE", "REASON")


@pytest.mark.parametrize("kind", NUMBERED)
def test_each_name_stands_at_its_constants_number(kind):
    numbers = {name: number for number, name in enumerate(getattr(vocabulary, f"{kind}_NAMES")) if name}
    assert {name: getattr(vocabulary, name.upper()) for name in numbers} == numbers


def test_each_status_is_its_constants_bit():
    assert {name: getattr(vocabulary, name.upper()) for name in vocabulary.STATUSES} == vocabulary.STATUSES


def test_the_schema_and_the_kernel_know_the_same_steps():
    kinds = {
        name
        for model in schema.BaseStep.__subclasses__()
        for name in typing.get_args(model.model_fields["step"].annotation)
    }
    assert kinds == {*vocabulary.STEP_NAMES, "dot"}


def test_a_step_that_the_ais_have_no_size_for_is_refused(monkeypatch):
    data = arena.load_rules().to_json()
    monkeypatch.setattr(gist, "_SIZELESS", tuple(name for name in gist._SIZELESS if name != "pull"))
    with pytest.raises(arena.DataError, match='no size for a "pull" step'):
        arena.rules_from_json(data)
