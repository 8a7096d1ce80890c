"""Finding a game object's row.

The index only proposes a row. The row's line is then played from the root, and must arrive at the
very position that was asked about, so a stale or damaged index cannot give a wrong answer.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
from collections.abc import Iterator
from typing import Any

from outplay.errors import BookError
from outplay.game import contract, fingerprints
from outplay.game.base import Game
from outplay.game.dependencies import Dependencies, dependencies
from outplay.game.details import details_of
from outplay.game.questions import after_asking, may_cache
from outplay.game.referee import Referee
from outplay.game.spec import spec_of
from outplay.game.states import MISSING, attributes, child_of, clone, differences, freeze
from outplay.storage import dict_order
from outplay.storage.books import rules, sketches
from outplay.storage.books.database import Row, Store

SAMPLED_ROWS = 32
KEPT_EDITIONS = 16

Changes = list[tuple[str, Any]]


class Edition:
    """A book as one class reads it, from a root that behaves as the book's did."""

    def __init__(self, store: Store, root: Game, around: Dependencies) -> None:
        self.store, self.root = store, clone(root)
        self.dependencies, self.spec = around, spec_of(root)
        self._start, self._has_caches = attributes(self.root), may_cache(root)
        self._details_of_root = functools.lru_cache(functools.partial(details_of, self.root))
        self._keys: dict[int, int] | None = None  # stands in for a stale index
        self._admitted: set[str] = set()
        self.indexes: dict[Any, dict[str, Any]] = {}  # for the solver

    @functools.cached_property
    def changing(self) -> set[str]:
        return sketches.changing(self.root)

    @functools.cached_property
    def shuffles(self) -> bool:
        return Referee(self.root).shuffles

    @functools.cached_property
    def _shown(self) -> list[str] | None:
        return dict_order.shown_in(self.root)

    def changes(self, game: Game) -> Changes:
        """The position, as its differences from the root. Large tables of constants drop out."""
        game = after_asking(game) if self._has_caches else game
        own, start, kind = attributes(game), self._start, type(game)
        moved = [name for name in sorted(own) if own[name] is not start.get(name, MISSING)]
        details = details_of(game, moved)
        usual = self._details_of_root((*moved,))
        found: Changes = [(name, one) for name, one in details.items() if one != usual.get(name)]
        for name in sorted(own.keys() | start.keys()):
            new = own[name] if name in own else getattr(kind, name, MISSING)
            old = start[name] if name in start else getattr(kind, name, MISSING)
            if type(new) is int and type(old) is int:
                if new != old:
                    found.append((name, new))
                continue
            if differs := sketches.differs(new, old):
                found.append((name, "missing" if new is MISSING else freeze(new, (id(game),))))
            orders = [] if new is old else dict_order.orders_in(new, game)
            is_new = orders and (differs or orders != dict_order.orders_in(old, self.root))
            if is_new and (self._shown is None or name in self._shown):
                found.append((name, orders))
        return found

    def identity(self, game: Game) -> int:
        return _identity(self.changes(game))

    def children(self, row: Row, game: Game) -> dict[Any, Game] | None:
        """The position after each of the row's moves, unless they or their ends have changed."""
        found = {name: child_of(game, move) for name, move in rules.legal(game).items()}
        agrees = found.keys() == row.moves.keys() and all(
            contract.checked_values(after) == row.moves[name].values
            for name, after in found.items()
            if after.is_over()
        )
        return found if agrees else None

    def passes_sample(self) -> bool:
        """Tests the rules on some rows. If they pass but the index fails, makes one in memory."""
        stale = False
        for row in self.store.sample(SAMPLED_ROWS):
            game = rules.follow(self.root, row.line)
            if game is None or self.children(row, game) is None:
                return False
            stale = stale or self.find(game) is None
        if stale:
            self._keys = {key_of(self.identity(game)): number for number, _, game in self.rows()}
        return True

    def rows(self) -> Iterator[tuple[int, Row, Game]]:
        for number, row in self.store.rows():
            if (game := rules.follow(self.root, row.line)) is None:
                raise changed_rules(self.store, self.root)
            yield number, row, game

    def admit(self, game: Game) -> None:
        """Refuses a game whose parameters make it another game than the root's."""
        own = attributes(game)
        odd = [
            name
            for name in own.keys() - self.changing
            if sketches.differs(own[name], self._start.get(name, MISSING))
        ]
        if odd and (mark := repr([(n, freeze(own[n])) for n in odd])) not in self._admitted:
            crossed = clone(self.root)
            for name in odd:
                object.__setattr__(crossed, name, own[name])
            if not behaves(crossed, self.store.about()):
                raise changed_rules(self.store, game)
            if len(self._admitted) < 1024:
                self._admitted.add(mark)

    def find(self, game: Game) -> Row | None:
        changes = self.changes(game)
        key = key_of(_identity(changes))
        if self._keys is None:
            row = self.store.by_key(key)
        else:
            row = self.store.by_id(self._keys[key]) if key in self._keys else None
        if row is None:
            return None
        reached = rules.follow(self.root, row.line)
        if reached is None:
            raise changed_rules(self.store, game)
        return row if self.changes(reached) == changes else None


class Reader:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._editions: dict[Dependencies, Edition] = {}

    def edition(self, game: Game) -> Edition | None:
        """None while there is no file. Raises if the book is not for this game."""
        if not self.store.exists():
            return None
        self.require_same_rules(game)
        return self._edition(game)

    def require_same_rules(self, game: Game) -> None:
        if (recorded := self.store.fingerprint()) and (changes := recorded.changes(game)):
            about = self.store.about()
            if about["game"] not in (kind.__name__ for kind in type(game).__mro__):
                reason = f"the book is for another game: {about['game']}, not {type(game).__name__}"
            elif not has_parameters(game, about):
                raise changed_rules(self.store, game)
            else:
                reason = f"this {type(game).__name__} has changed rules"
            remedy = fingerprints.advice("Build a new book")
            raise self.store.error(f"{reason}: {fingerprints.described(changes)}. {remedy}")

    def accept(self, game: Game) -> None:
        if not self.store.exists():
            raise self.store.error("no such book; Book(path).build makes one")
        found = fingerprints.fingerprint(self._edition(game).root)
        if found.changes(game):
            raise changed_rules(self.store, game)
        self.store.record(found)

    def _edition(self, game: Game) -> Edition:
        around = dependencies(game)  # another object after any change that the rules could see
        if (edition := self._editions.get(around)) is None:
            with around.playing():
                edition = self.keep(self._recognise(game, around))
        edition.admit(game)
        return edition

    def keep(self, edition: Edition) -> Edition:
        if len(self._editions) >= KEPT_EDITIONS:
            self._editions.clear()
        self._editions[edition.dependencies] = edition
        return edition

    def _recognise(self, game: Game, around: Dependencies) -> Edition:
        about = self.store.about()
        for root in _possible_roots(game, about):
            if behaves(root, about):
                edition = Edition(self.store, root, around)
                if edition.passes_sample():
                    return edition
        raise changed_rules(self.store, game)


def _possible_roots(game: Game, about: dict[str, Any]) -> list[Game]:
    """A sketch loses details, such as a container's class, so a new game like it comes first."""
    made, sketched = [], []
    # The guesses feed a user's class with data that may be for another, so anything may be raised.
    with contextlib.suppress(Exception):
        root = sketches.rewound(game, about["sketch"])
        if sketches.digest(root) == about["sketch"]["digest"]:
            sketched.append(root)
    with contextlib.suppress(Exception):
        made.append(sketches.constructed(game, about["parameters"]))
    if made and sketched and not differences(*made, *sketched):
        return [*made, *sketched, game]
    return [*(sketched or made), game]


def has_parameters(root: Game, about: dict[str, Any]) -> bool:
    """Only names that both sides show can be compared. Behaviour speaks for the rest."""
    recorded = about["parameters"]
    return all(recorded.get(name, own) == own for name, own in sketches.parameters(root).items())


def behaves(root: Game, about: dict[str, Any]) -> bool:
    try:
        return has_parameters(root, about) and bool(rules.behaviour(root) == about["rules"])
    except Exception:  # a guessed root may be no position at all
        return False


def changed_rules(store: Store, game: Game) -> BookError:
    about = store.about()
    theirs = sketches.described(about["game"], about["parameters"])
    ours = sketches.described(type(game).__name__, sketches.parameters(game))
    if about["game"] != type(game).__name__:
        return store.error(f"the book is for another game: {theirs}, not {ours}")
    which = f"this {ours}" if ours == theirs else f"the book is for {theirs}, and this {ours}"
    return store.error(
        f"{which} has other parameters, changed rules or another start than the book's; "
        "if only its attributes have changed, build again from the book's root"
    )


def key_of(identity: int) -> int:
    return identity >> 65  # SQLite's integers are signed, and 64 bits wide


def _identity(changes: Changes) -> int:
    return int.from_bytes(hashlib.blake2b(repr(changes).encode(), digest_size=16).digest())
