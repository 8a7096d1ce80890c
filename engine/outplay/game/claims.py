"""Which of a game's hooks speak of its own rules, and not of those of a class that it extends."""

from __future__ import annotations

import types
from typing import Any

from outplay.game import members
from outplay.game.bytecode import usage
from outplay.game.codecs.base import MISSING, attributes
from outplay.game.dependencies import dependencies, is_ours

TO_DRAW = "outplay_plies_to_draw"  # if it is disowned, a clock may end the game at any time
_GAME = "outplay.game.base"


def is_disowned(game: Any, name: str) -> bool:
    """Whether a claim was made for other rules than the game's, or is only a helper's name."""
    if name not in members.CLAIMS and name != TO_DRAW:
        return False
    classes = type(game).__mro__
    owner = next((at for at, base in enumerate(classes) if _declares(base, name)), None)
    if owner is None or classes[owner].__module__ == _GAME:
        return False
    overridden = _overridden(game, owner)
    rules = ("moves", "perform") if name == TO_DRAW else members.RULES
    if overridden and not overridden.isdisjoint(_read_by(game, rules, overridden)):
        return True
    # Rules that sift their own `candidate_moves()` mean by it those that may be legal.
    return name == "candidate_moves" and name in dependencies(game, ("moves",)).names


def disowned(game: Any) -> list[str]:
    return [name for name in (*members.CLAIMS, TO_DRAW) if is_disowned(game, name)]


def _declares(base: type, name: str) -> bool:
    return name in vars(base) or (name.isupper() and name in _set_up_by(base))


def _set_up_by(base: type) -> frozenset[str]:
    """The attributes that the class's own `__init__` assigns."""
    maker = getattr(vars(base).get("__init__"), "__code__", None)
    return usage(maker).assigned if maker else frozenset()


def _overridden(game: Any, owner: int) -> set[str]:
    """The members that the claim's class knew, and for which this game has others."""
    classes = type(game).__mro__
    known, found = classes[owner].__mro__, set[str]()
    own = {name: value for name, value in attributes(game).items() if callable(value)}
    for space in (own, *(vars(base) for base in classes if base not in known)):
        for name, member in space.items():
            theirs = next((base for base in known if name in vars(base)), None)
            if theirs is None or (name in members.METHODS and theirs.__module__ == _GAME):
                is_new_rule = name in members.RULE_HOOKS
                found.update([name] if is_new_rule else [])
            elif _replaces(game, name, member, vars(theirs)[name]):
                found.add(name)
    newcomers = [base for base in classes if base not in known]
    if reset := {name for base in newcomers for name in _set_up_by(base)}:
        reset &= {name for base in known for name in (*vars(base), *_set_up_by(base))}
        writes = dependencies(game, members.RULES).writes  # a position may be set up freely
        found.update(name for name in reset if not writes.alters(game, name))
    for base in filter(is_ours, known):  # whose methods a program may have replaced
        for name, member in vars(base).items():
            if isinstance(member, types.FunctionType) and not is_ours(member):
                found.add(name)
    found.difference_update(members.MAKERS, members.CLAIMS, members.NOTATION, _UNREAD)
    return {name for name in found if name in members.RULES or not name.startswith("outplay_")}


# Every class has some of these, and a game's results rest on none.
_UNREAD = (
    *("__module__", "__doc__", "__qualname__", "__dict__", "__weakref__", "__slots__"),
    *("__annotations__", "__firstlineno__", "__static_attributes__", "__annotate_func__"),
    *("DEPTH", "BOARD_BITS", "SPECIALISE"),
)


def _replaces(game: Any, name: str, member: Any, theirs: Any) -> bool:
    in_force = next((vars(b)[name] for b in type(game).__mro__ if name in vars(b)), MISSING)
    if in_force is theirs and attributes(game).get(name) is not member:
        return False
    if name == "QUICKEST_WIN":  # a claim that holds with distances holds without them
        return bool(member and not theirs)
    return not (
        member is theirs or (type(member) is type(theirs) in (int, bool) and member == theirs)
    )


def _read_by(game: Any, asked: tuple[str, ...], overridden: set[str]) -> set[str]:
    """What the rules read, and what `__init__` reads to set them up."""
    is_data = any(not callable(getattr(type(game), name, len)) for name in overridden)
    return dependencies(game, (*asked, "__init__") if is_data else asked).names
