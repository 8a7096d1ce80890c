"""What stands for chance in `turn()`, and telling a game that has chance from one that has none.

That cannot wait until a search meets chance, because it decides what every score means.
"""

from __future__ import annotations

import enum
import types
import weakref
from typing import Any

from outplay.game import members
from outplay.game.codecs.base import ATOMS, attributes
from outplay.game.codecs.objects import SHARED
from outplay.game.dependencies import dependencies, is_ours, parts_of


class Mover(enum.IntEnum):
    CHANCE = -5  # not -1, which a game that numbers its players wrongly must still be told of

    def __repr__(self) -> str:
        return self.name

    def __reduce_ex__(self, protocol: object) -> Any:
        return self.name


Mover.__module__ = "outplay"  # where a pickle finds CHANCE
CHANCE = Mover.CHANCE

# Classes whose `turn()` has given CHANCE as a bare number, as it may from a NumPy array.
met_in: weakref.WeakSet[type] = weakref.WeakSet()


def is_named(game: Any) -> bool:
    """Whether the code or the constants that the rules reach have CHANCE.

    What is hidden is as good as chance: the scores of such a game are expected values.
    """
    return members.is_hidden(game) or is_in_rules(game)


def is_in_rules(game: Any) -> bool:
    around = dependencies(game, members.RULES)
    if id(CHANCE) in around.reached:
        return True
    values = (found.value for found in around.reached.values())
    modules = (value for value in values if isinstance(value, types.ModuleType))
    return "CHANCE" in around.names and any(map(is_ours, modules))


def is_held(game: Any) -> bool:
    """Whether the state has CHANCE."""
    waiting, seen = [*attributes(game).values()], {id(game)}
    while waiting:
        if (value := waiting.pop()) is CHANCE:
            return True
        if type(value) not in ATOMS and id(value) not in seen and not isinstance(value, SHARED):
            seen.add(id(value))
            waiting += parts_of(value)
    return False
