"""A game may copy itself through `__dict__`. Any other use of that is refused by its line."""

import pytest

import outplay
from docs.examples.newcomer_games import Nim
from tests.oracle import assert_agrees


class Updated(Nim):
    """It may not leave four stones."""

    def twin(self):
        made = object.__new__(type(self))
        made.__dict__.update(self.__dict__)
        return made

    def leaves(self, move):
        (twin := self.twin()).perform(move)
        return twin.stones

    def moves(self):
        return [move for move in super().moves() if self.leaves(move) != 4]


class Assigned(Updated):
    def twin(self):
        made = object.__new__(type(self))
        made.__dict__ = self.__dict__.copy()
        return made


@pytest.mark.parametrize("kind", [Updated, Assigned])
def test_a_copy_made_so_compiles(kind):
    assert_agrees(outplay.Engine(1, compiled=True), kind(9))


@pytest.mark.parametrize(
    "use",
    [
        lambda own: own.pop("cache", None),
        lambda own: own["stones"],
        lambda own: own == {},
        lambda own: "cache" in own,
    ],
)
def test_another_use_is_refused(use):
    class Reading(Nim):
        def perform(self, move):
            self.stones -= move + bool(use(self.__dict__))

    with pytest.raises(outplay.CompileError, match=r"line \d+: __dict__ compiles only for copying"):
        outplay.Engine(1, compiled=True).solve(Reading(5))
