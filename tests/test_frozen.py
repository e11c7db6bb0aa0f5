"""A `@frozen` class can be used as any frozen dataclass."""

import copy
import dataclasses
import inspect
import pickle
from functools import cached_property

import pytest

from loregraph.model.frozen import field, frozen, replace
from loregraph.model.masking import Written


@frozen
class Pair(Written):
    left: int
    right: int = 2
    marks: dict = field(default_factory=dict, hash=False)

    @cached_property
    def total(self):
        return self.left + self.right


def test_a_frozen_class_behaves_as_a_dataclass():
    pair = Pair(1, warnings=["masked"])
    assert list(inspect.signature(Pair).parameters) == ["left", "right", "marks", "warnings"]
    assert dataclasses.asdict(pair) == {"left": 1, "right": 2, "marks": {}, "warnings": ["masked"]}
    assert repr(pair) == "Pair(left=1, right=2, marks={})"
    assert pair.marks is not Pair(1).marks
    assert pickle.loads(pickle.dumps(pair)) == copy.deepcopy(pair) == dataclasses.replace(Pair(0), left=1)
    assert {pair, replace(Pair(0), left=1), Pair(1, 3)} == {Pair(1), Pair(right=3, left=1)}
    with pytest.raises(dataclasses.FrozenInstanceError):
        pair.left = 3


@pytest.mark.parametrize(
    "make",
    [Pair, lambda: Pair(1, left=1), lambda: Pair(1, 2, {}, []), lambda: Pair(1, up=2), lambda: replace(Pair(1), up=2)],
)
def test_a_frozen_class_refuses_wrong_arguments(make):
    with pytest.raises(TypeError):
        make()


def test_a_pattern_matches_the_fields_in_their_order():
    match Pair(1, 3):
        case Pair(left, right):
            assert (left, right) == (1, 3)
        case _:
            pytest.fail("it did not match")


@pytest.mark.parametrize("copier", [replace, dataclasses.replace, getattr(copy, "replace", Pair.__replace__)])
def test_a_changed_copy_works_out_its_cached_properties_again(copier):
    pair = Pair(1, warnings=["masked"])
    assert pair.total == 3
    changed = copier(pair, left=5)
    assert (changed.total, changed.warnings) == (7, ["masked"])


def test_a_standard_dataclass_can_extend_one():
    @dataclasses.dataclass(frozen=True, slots=True)
    class Triple(Pair):
        third: int = 0

    assert "third" in inspect.signature(Triple).parameters
    assert replace(Triple(1, third=3), left=2) == Triple(2, third=3)
