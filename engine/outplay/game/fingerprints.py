"""The fingerprint of a game's rules: all the code that they reach, and all that they read.

Books, tablebases, models and pickled results record it as JSON: see docs/formats.md. It has an
entry for each name, so that a refusal can say what has changed.
"""

from __future__ import annotations

import contextlib
import enum
import random
import sys
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

from outplay.game import digests, members
from outplay.game.codecs.base import ATOMS, MISSING, attributes, digest, is_immutable
from outplay.game.dependencies import Dependencies, Found, dependencies, is_ours
from outplay.game.digests import Description, declaration
from outplay.game.states import SHARED, clone

PYTHON = "{}.{}".format(*sys.version_info)
TRIAL_GAMES, TRIAL_PLIES = 4, 100
DEEPEST = 4  # objects within objects, in the state
MOST_NAMED = 4
_MEMBER = "self."

Way = tuple[str | int, ...]  # from the game to a part of its state


class Fingerprint(NamedTuple):
    python: str
    names: tuple[str, ...]  # of the members and attributes that the rules read
    # For each name, a description of each thing so named: the digest of its data, and the three of
    # its code. A name that the rules themselves write to has None.
    entries: dict[str, list[list[str | None]] | None]
    constants: list[tuple[Way, str]]  # the parts of the state that no move changes

    def __hash__(self) -> int:
        return hash(self.names)

    def changes(self, game: Any) -> list[str]:
        """The names of what is not as it was."""
        around = dependencies(game, self.names)
        key = f"changes {id(self)}"
        if key not in around.notes:
            around.notes[key] = self, self._changed_entries(around)
        changed = [
            _shown(way) for way, was in self.constants if _constant(game, way, around) != was
        ]
        return [*around.notes[key][1], *(one for one in changed if one not in around.notes[key][1])]

    def _changed_entries(self, around: Dependencies) -> list[str]:
        now, changed = _entries(around), []
        for name in sorted(now.keys() | self.entries.keys()):
            old, new = self.entries.get(name, []), now.get(name, [])
            if old is None:
                continue
            if name.startswith(_MEMBER):  # whose order is that of the bases
                same = len(old) == len(new) and all(map(self._is_same, old, new))
            else:  # a later position may hold no piece of some class, and so not reach its code
                same = all(any(self._is_same(one, other) for one in old) for other in new)
                same &= bool(new) or name.partition(".")[0] not in now
            changed += [] if same else [name]
        return changed

    def _is_same(self, old: list[str | None], new: Description) -> bool:
        data, compiled, written, outlined = old
        if data != new.data:
            return False
        if compiled == _code_digest(digests.compiled, new):
            return True
        if written and (now := _code_digest(digests.written, new)):
            return written == now
        return self.python != PYTHON and outlined == _code_digest(digests.outlined, new)

    def to_json(self) -> dict[str, Any]:
        return self._asdict()

    @classmethod
    def from_json(cls, fields: Any) -> Fingerprint:
        """Raises TypeError, ValueError, LookupError or AttributeError if they make no sense."""
        entries = {
            name: None if found is None else [[a, b, c, d] for a, b, c, d in found]
            for name, found in fields["entries"].items()
        }
        constants = [((*way,), str(was)) for way, was in fields["constants"]]
        if not all(way and {*map(type, way)} <= {str, int} for way, _ in constants):
            raise ValueError
        return cls(str(fields["python"]), (*map(str, fields["names"]),), entries, constants)


def fingerprint(game: Any, also: tuple[str, ...] = (), with_state: bool = True) -> Fingerprint:
    """Of the rules, and of `also` these members. A few games show what the rules themselves change,
    should their code not."""
    around = dependencies(game, (*members.RULES, *also))
    if "entries" not in around.notes:
        before = _entries(around)
        with around.playing():
            for _ in _trial_games(game):
                pass
        after = _entries(around)
        around.notes["entries"] = {
            name: [*map(_recorded, found)] if _data(found) == _data(after.get(name, [])) else None
            for name, found in before.items()
        } | dict.fromkeys(after.keys() - before.keys())
    settings: list[Way] = [(name,) for name in members.RULE_SETTINGS]
    constants = {way: _constant(game, way, around) for way in settings}
    if with_state:
        with around.playing():
            constants |= _constants(game, around)
    names = sorted(around.users_names)
    return Fingerprint(PYTHON, (*names,), around.notes["entries"], [*constants.items()])


def code_key(game: Any) -> str:
    """For the cache of compiled code, which has a program for each set of constants."""
    functions = (one.value for one in dependencies(game).reached.values())
    codes = (one.__code__ for one in functions if isinstance(one, types.FunctionType))
    return digest(sorted(map(digests.quickly, codes)))


def whole_key(game: Any, around: Dependencies) -> str:
    """For the cache, and so for this Python and this release: the rules with their hooks."""
    if "key" not in around.notes:
        found = sorted(_entries(around, with_ours=True).items())
        described = [(name, *map(_exactly, ones)) for name, ones in found]
        around.notes["key"] = digest(described)
    own = sorted(attributes(game).items())
    read = [(n, v) for n, v in own if n in around.names and not around.writes.alters(game, n)]
    return digest(around.notes["key"], _exactly(Description(read, around, with_ours=True)))


def described(changes: list[str]) -> str:
    more = len(changes) - MOST_NAMED
    names = [*changes[:MOST_NAMED], *([f"{more} more"] if more > 0 else [])]
    listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return f"{listed} {'has' if len(changes) == 1 else 'have'} changed"


def advice(remake: str) -> str:
    return (
        f"{remake}, or if no result is any different, accept the change with "
        "outplay.accept(game, path) or `outplay accept`"
    )


def _exactly(one: Description) -> object:
    return one.data, [*map(digests.quickly, one.codes)]


def _data(found: list[Description]) -> list[str]:
    return [one.data for one in found]


def _recorded(one: Description) -> list[str | None]:
    ways = digests.compiled, digests.written, digests.outlined
    return [one.data, *(_code_digest(way, one) for way in ways)]


def _code_digest(way: Any, one: Description) -> str | None:
    found = [*map(way, one.codes)]
    return None if None in found else digest(found) if found else ""


def _entries(around: Dependencies, with_ours: bool = False) -> dict[str, list[Description]]:
    found: dict[str, dict[object, Description]] = {}
    for name, value in _named(around, with_ours):
        one = Description(value, around, with_ours)
        found.setdefault(name, {}).setdefault((one.data, *map(id, one.codes)), one)
    return {name: [*ones.values()] for name, ones in found.items()}


def _named(around: Dependencies, with_ours: bool) -> Iterator[tuple[str, Any]]:
    classes = around.kind.__mro__
    owns = (one for one in around.variables if one.holder)
    for one in sorted(owns, key=lambda one: _rank(one, classes)):
        holder, name = one.holder and one.holder.value, str(one.key)
        is_patched = isinstance(one.value, types.FunctionType) and isinstance(holder, type)
        if not with_ours and is_ours(one.value if is_patched else holder):
            continue
        if name in members.RULE_SETTINGS or _is_generated(holder, name, one.value, around):
            continue
        if isinstance(holder, type):
            owners = classes if holder in classes else [holder]
            if not any(around.writes.is_scratch(owner, name) for owner in owners):
                yield (_MEMBER if holder in classes else f"{holder.__name__}.") + name, one.value
        elif not around.writes.is_scratch(getattr(holder, "__globals__", vars(holder)), name):
            yield name, one.value
    for one in around.reached.values():
        value = one.value
        if isinstance(value, type) and value not in classes:
            if around.is_followed(value.__module__) and not is_ours(value):
                yield value.__name__, declaration(value)
        elif isinstance(value, types.FunctionType) and one.holder is None and not is_ours(value):
            yield value.__name__, value


def _rank(one: Found, classes: tuple[type, ...]) -> int:
    holder = one.holder and one.holder.value
    return classes.index(holder) if holder in classes else len(classes)


def _is_generated(holder: Any, name: str, value: Any, around: Dependencies) -> bool:
    """Whether Python made it, for a dataclass, a named tuple or an Enum, in its version's way."""
    if isinstance(holder, enum.EnumType) and name in holder.__members__:
        return True
    function = holder if isinstance(holder, types.FunctionType) else value
    function = getattr(function, "__func__", function)
    if not isinstance(function, types.FunctionType):
        return isinstance(holder, type) and name.startswith("_") and name.endswith("_")
    module = str(function.__globals__.get("__name__"))
    is_made = function.__code__.co_qualname.startswith("__create_fn__")
    is_lent = name.startswith("_") and not around.is_followed(module)
    return is_made or is_lent or module.startswith("namedtuple_")


def _trial_games(start: Any) -> Iterator[Any]:
    chance = random.Random(0)
    for _ in range(TRIAL_GAMES):
        with contextlib.suppress(Exception):  # the end, or a fault that is a search's to report
            game = clone(start)
            for _ in range(TRIAL_PLIES):
                game.perform(chance.choice(list(game.moves())))
                game.value()
                yield game


def _constants(game: Any, around: Dependencies) -> dict[Way, str]:
    """The outermost parts of the state that are the same all through some games."""
    found = {way: _constant(game, way, around) for way in _unwritten(game, (), around)}
    for trial in _trial_games(game):
        found = {
            way: was
            for way, was in found.items()
            if _at(trial, way) is _at(game, way) or _constant(trial, way, around) == was
        }
    return found


def _unwritten(holder: Any, way: Way, around: Dependencies, above: Any = ()) -> Iterator[Way]:
    """`above` has the ids of the objects on the way, to which a link may lead back."""
    own, above = attributes(holder), (*above, id(holder))
    is_ours_alone = is_ours(type(holder)) or (
        not way and any(map(_is_built_in, type(holder).__mro__))
    )
    wanted = around.wanted(own, around.users_names if is_ours_alone else around.names)
    for name, value in sorted(own.items()):
        leads_back = isinstance(value, around.kind) or id(value) in above
        if not (around.writes.alters(holder, name) or leads_back):
            inner = [*_objects_in(value, (*way, name), around)] if len(way) < DEEPEST else []
            for place, part in inner:
                yield from _unwritten(part, place, around, above)
            if name in wanted and not inner:
                yield *way, name


def _is_built_in(kind: type) -> bool:
    return kind.__module__.startswith("outplay.games")


def _objects_in(value: Any, way: Way, around: Dependencies) -> Iterator[tuple[Way, Any]]:
    """The value if it is an object with attributes, or its items if all of those are."""
    items = enumerate(value) if type(value) in (list, tuple) else ()
    found = [((*way, place), item) for place, item in items] or [(way, value)]
    if all(_has_fields(item, around) for _, item in found):
        yield from found


def _has_fields(value: Any, around: Dependencies) -> bool:
    if type(value) in ATOMS or isinstance(value, (*SHARED, list, dict, set)) or is_immutable(value):
        return False
    return around.is_followed(type(value).__module__) and bool(attributes(value))


def _at(value: Any, way: Way) -> Any:
    for step in way:
        if isinstance(step, str):
            value = getattr(value, step, MISSING)
        else:
            value = value[step] if type(value) in (list, tuple) and step < len(value) else MISSING
    return value


def _constant(game: Any, way: Way, around: Dependencies) -> str:
    found = Description(_at(game, way), around)
    return digest(found.data, [*map(digests.outlined, found.codes)])


def _shown(way: Way) -> str:
    return "self" + "".join(f".{step}" if isinstance(step, str) else f"[{step}]" for step in way)
