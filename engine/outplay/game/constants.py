"""The objects in a state that are also constants, such as a module's EMPTY or its pieces.

The rules know these by identity, so a copy of the game must hold the very same ones. One that the
rules change is part of the state, wherever it was made, and is copied.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import random
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from operator import call
from typing import Any

from outplay.game import members
from outplay.game.codecs.arrays import is_array
from outplay.game.codecs.base import (
    ATOMS,
    CACHED,
    CODECS,
    MISSING,
    NAMED,
    REFERENCES,
    attributes,
    is_built_in,
    is_immutable,
    within,
)
from outplay.game.codecs.objects import SHARED
from outplay.game.dependencies import Carried, Dependencies, Found, scans
from outplay.threads import hold_across_fork

TRIAL_GAMES, TRIAL_PLIES, MOST_TRIALS = 4, 60, 8
MOST_CARRIED = 256
_CONTAINERS = list, dict, set, deque, bytearray

# Copies a game but for the objects that are given, and gives the copy of each part by its id.
Copier = Callable[[Any, dict[int, Any]], tuple[Any, dict[Any, Any]]]

_lock = threading.RLock()
hold_across_fork(_lock)


class Constants:
    """Those of one class. They are found again when its code names other objects."""

    def __init__(self, kind: type) -> None:
        self._kind, self._code = kind, dict[int, Any]()
        self._scans = -1
        self.searches = 0  # that are running, during which no name is bound anew
        self.held: dict[int, Any] = {}  # those that some state has been seen to hold
        self.changed: dict[int, Found] = {}  # by a move, though the rules also reach it by name
        self.tried: list[Found] = []  # those that are held because no trial has changed them

    def _scan(self) -> None:
        self.held, self.changed, self.tried = {}, {}, []
        self._scans, self._trials = scans[id(self._kind)], 0
        self._carried = Carried(
            (*(one for key, one in self._code.items() if key == id(one)),),
            (*(one for key, one in self._code.items() if key != id(one)),),
        )
        self._rules = Dependencies(self._kind, self._carried, members.SEARCHED)
        self._all: Dependencies | None = None
        self._waiting: dict[int, Found] = {}
        self._growing: list[Found] = []  # containers and caches
        self._measures: list[Callable[[], int]] = []
        self._sizes: list[int] = []  # when they were last read
        self._add(self._rules.reached.values())

    def _scan_all(self) -> None:
        """Drawing, notation and `__init__` may name pieces that the rules do not."""
        classes = self._kind, *self.classes
        bases = (base for one in classes for base in one.__mro__ if not is_built_in(base))
        names = {name for base in bases for name in vars(base)}
        self._all = Dependencies(self._kind, self._carried, names)
        others = self._all.reached.items()
        self._add(found for key, found in others if key not in self._rules.reached)

    def _add(self, reached: Iterable[Found]) -> None:
        for found in reached:
            value = found.value
            if isinstance(value, (*_CONTAINERS, CACHED)):
                self._growing.append(found)
                self._measures.append(
                    functools.partial(_misses, value) if callable(value) else value.__len__
                )
                self._sizes.append(0 if callable(value) else len(value))
            if self._has_identity(value):
                self._waiting[id(value)] = found
        self._name(
            [one.value for one in self._waiting.values() if self._is_unwritten(one.value, True)]
        )

    def _name(self, constants: list[Any]) -> None:
        """Those that look like another are pictured by their names."""
        alike: dict[str, list[Found]] = {}
        if constants:
            for around in filter(None, (self._rules, self._all)):
                for found in around.reached.values():
                    if self._has_identity(found.value) and self.is_compared(found.value):
                        with contextlib.suppress(TypeError, RecursionError):
                            alike.setdefault(contents(found.value), []).append(found)
        wanted = {*map(id, constants)}
        for group in alike.values():
            if len({id(one.value) for one in group}) > 1:
                for one in group:
                    if id(one.value) in wanted:
                        NAMED.setdefault(id(one.value), (one.value, str(one)))

    def _has_identity(self, value: Any) -> bool:
        if isinstance(value, SHARED) or type(value) in REFERENCES or is_immutable(value):
            return False
        if type(value) is object or self._rules.is_followed(type(value).__module__):
            return True
        is_data = isinstance(value, (*_CONTAINERS, tuple)) or is_array(value)
        return is_data and self._rules.compares_identity

    @property
    def is_known(self) -> bool:
        return self._scans == scans[id(self._kind)]

    def learn(self, game: Any, met: dict[int, Any], parts: Collection[int], copy: Copier) -> None:
        """Brings `held` up to date with a copy's `parts`, and with the code that it `met`."""
        if self.is_known and not met and not self._rules.compares_identity:
            return
        with _lock:
            self._refresh(met)
            if met or self._rules.compares_identity:
                self._look(game, parts, copy)

    def _refresh(self, met: dict[int, Any]) -> None:
        is_stale = not self.is_known or not met.keys() <= self._code.keys()
        if is_stale or (self._all and not self.searches and not self._all.names_same_objects()):
            self._code = self._code | met if len(self._code) < MOST_CARRIED else met
            self._scan()

    def _look(self, game: Any, parts: Collection[int], copy: Copier) -> None:
        if self._all is None:
            self._scan_all()
        self._read_growth()
        if self._waiting.keys().isdisjoint(parts):
            return
        new = [self._waiting.pop(key) for key in self._waiting.keys() & parts]
        itself = self._rules.reached.get(id(game))  # which is refused, and no trial may touch
        if not (itself and self._is_named(itself)):
            constants = self._constant(new, game, copy)  # whose trials may add to `held` too
            self.held = self.held | {id(one): one for one in constants}

    def _read_growth(self) -> None:
        """A registry or a cache gains its objects as the game goes on."""
        sizes, self._sizes = self._sizes, [*map(call, self._measures)]
        if sizes == self._sizes:
            return
        for found, size, now in zip(self._growing, sizes, self._sizes, strict=True):
            value = found.value
            if now == size:
                continue
            if callable(value) or isinstance(value, set) or now < size:
                items = gc.get_referents(value)
            elif isinstance(value, dict):
                items = [*islice(reversed(value.items()), now - size)]
            else:
                items = [*islice(reversed(value), now - size)]
            known = {id(one.value) for one in self._growing} if callable(value) else ()
            parts = within(items, known)
            fresh = [Found(part, found, None) for part in parts if id(part) not in self.held]
            self._waiting |= {id(one.value): one for one in fresh if self._has_identity(one.value)}

    def _constant(self, new: list[Found], game: Any, copy: Copier) -> list[Any]:
        """Those that no move changes. Where the code leaves that in doubt, a few games tell."""
        kept, doubtful = [], []
        for found in new:
            if self._is_unwritten(found.value, True):
                kept.append(found.value)
            elif self._is_named(found) or (
                found.key is None and self._is_unwritten(found.value, False)
            ):
                doubtful.append(found)
        if doubtful and self._trials < MOST_TRIALS:
            self._trials += 1
            held = self.held | {id(one): one for one in kept}
            changed = changed_by_play(doubtful, functools.partial(copy, game, held))
            self.changed |= {id(one.value): one for one in changed if self._is_named(one)}
            doubtful = [one for one in doubtful if not any(one is other for other in changed)]
        self.tried += doubtful
        self._name([found.value for found in doubtful])
        return kept + [found.value for found in doubtful]

    def _is_named(self, found: Found) -> bool:
        """Whether the rules reach it, and not just by way of a log."""
        way, is_scratch = self._rules.reached.get(id(found.value)), self._rules.writes.is_scratch
        return way is not None and not any(is_scratch(one.value) for one in way.holders())

    def _is_unwritten(self, value: Any, wholly: bool, parents: tuple[int, ...] = ()) -> bool:
        """Whether no code assigns its attributes, and if `wholly`, it holds no container either."""
        if type(value) in ATOMS or isinstance(value, SHARED) or id(value) in parents:
            return True
        parents = *parents, id(value)
        if isinstance(value, tuple | frozenset):
            return all(self._is_unwritten(item, wholly, parents) for item in value)
        if type(value) is not object and not self._rules.is_followed(type(value).__module__):
            return len(parents) > 1 and not wholly
        return not isinstance(value, _CONTAINERS) and all(
            not self._rules.writes.alters(value, name) and self._is_unwritten(part, wholly, parents)
            for name, part in attributes(value).items()
        )

    @property
    def classes(self) -> list[type]:
        """Those of the objects that states have held."""
        return [one for one in self._code.values() if isinstance(one, type)]

    def is_compared(self, value: Any) -> bool:
        """Whether the rules could tell one that is `held` from a copy of it."""
        kind: Any = type(value)
        return kind.__eq__ is object.__eq__ or self._rules.compares_identity

    def label(self, value: object) -> str:
        """What `named` finds it by in another process, or "" if nothing would."""
        for around in filter(None, (self._rules, self._all)):
            if found := around.reached.get(id(value)):
                ways = [one.value for one in found.holders()]
                if not any(
                    isinstance(w, set | frozenset) or around.writes.is_scratch(w) for w in ways
                ):
                    return str(found)
        return ""

    def named(self, classes: list[type], label: str) -> Any:
        with _lock:
            self._refresh({id(one): one for one in classes})
            if self._all is None:
                self._scan_all()
            scanned = filter(None, (self._rules, self._all))
            found = (one for around in scanned for one in around.reached.values())
            return next(
                (o.value for o in found if self._has_identity(o.value) and str(o) == label), MISSING
            )


def contents(value: Any) -> str:
    """Its picture, even if it has a name."""
    return repr(CODECS[type(value)].exact(value, {id(value): (0, value)}))


def _misses(cache: Any) -> int:
    return int(cache.cache_info().misses)


def changed_by_play(doubtful: list[Found], copy: Callable[[], Any]) -> list[Found]:
    """Those whose copies some seeded games change. `copy` gives a game and its parts' copies."""
    chance, changed = random.Random(0), dict[int, Found]()
    for _ in range(TRIAL_GAMES):
        trial, parts = copy()
        twins = [(found, parts[id(found.value)]) for found in doubtful if id(found.value) in parts]
        before = [contents(twin) for _, twin in twins]
        with contextlib.suppress(Exception):  # the end, or a fault that is a search's to report
            for _ in range(TRIAL_PLIES):
                trial.perform(chance.choice(list(trial.moves())))
        for (found, twin), was in zip(twins, before, strict=True):
            if contents(twin) != was:
                changed[id(found.value)] = found
    return [*changed.values()]


constants_of: Callable[[type], Constants] = functools.lru_cache(maxsize=128)(Constants)
