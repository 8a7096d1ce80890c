"""Seeing that a tablebase is for a game's rules.

Their fingerprint must be the same, and so must the attributes that they only read. Then seeded
games are played from the root, and each position's row must follow from its children's rows, or
from its own value.
"""

from __future__ import annotations

import contextlib
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from outplay.errors import TablebaseError
from outplay.game import contract, fingerprints
from outplay.game.base import Game
from outplay.game.chance import CHANCE
from outplay.game.dependencies import Dependencies, dependencies
from outplay.game.fingerprints import Fingerprint
from outplay.game.spec import spec_of
from outplay.game.states import child_of, clone, exact_position, own_value
from outplay.game.trials import trial_games
from outplay.storage.books import sketches
from outplay.storage.tablebases.contents import About, Contents, Found

CHILDREN = 1500  # that are looked at
FORMS = 4  # of one position, such as the orders of a dict
AGREEMENT = 4e-6  # between floats
SKETCHED = 2000  # characters, at most, for a setting
KEPT = 16


class Recogniser:
    def __init__(
        self,
        contents: Contents,
        sketch: Any,
        rules: Fingerprint | None,
        name: str,
        root: Game | None = None,
    ) -> None:
        """A tablebase that was made in this process has its root, and any other a sketch of it."""
        self.contents, self._root, self._sketch, self._name = contents, root, sketch, name
        self.rules, self.has_accepted = rules, False
        self._admitted: set[Dependencies] = set()
        self._looks = 0

    def admit(self, game: Game) -> list[str]:
        """Raises unless the tablebase is for this game. Gives the settings that differ here
        because moves change them, though none from its root on does."""
        if self.rules and (changes := self.rules.changes(game)) and not self._moves_made(game):
            try:
                self._admit_by_behaviour(game)
                remedy = fingerprints.advice("Tabulate again")
            except TablebaseError as error:
                raise TablebaseError(f"{error} ({fingerprints.described(changes)})") from None
            raise self.refusal(game, f"{fingerprints.described(changes)}. {remedy}")
        return self._admit_by_behaviour(game)

    def _moves_made(self, game: Game) -> bool:
        """Whether moves made all the changes. A fingerprint's few games may miss a rare one."""
        scheme = self.contents.about.hash_scheme
        if not self.rules or scheme.keys:
            return False
        rest = [(way, was) for way, was in self.rules.constants if way[0] not in scheme.names]
        return not self.rules._replace(constants=rest).changes(game) and self._is_held(game)

    def accept(self, game: Game) -> None:
        start = self._start(game, self._admit_by_behaviour(game))
        rules = rules_of(self.contents, start)
        self.rules = rules_of(self.contents, game) if rules.changes(game) else rules
        self.has_accepted = True

    def _admit_by_behaviour(self, game: Game) -> list[str]:
        about, around = self.contents.about, dependencies(game)
        if (about.players, about.is_maxn) != (game.PLAYERS, spec_of(game).is_maxn):
            raise self.refusal(game, "its players differ")
        differing = about.hash_scheme.differences(game)
        for name in differing:
            if name not in around.assigned and not _changes(game, name):
                raise self.refusal(game, f"self.{name} differs")
        if around not in self._admitted:
            with around.playing():
                if fault := first_fault(self.contents, self._start(game, differing)):
                    raise self.refusal(game, fault)
            if len(self._admitted) >= KEPT:
                self._admitted.clear()
            self._admitted.add(around)
        return differing

    def find(self, game: Game) -> Found | None:
        found = None if self.admit(game) else self.contents.find_asked(game)
        if found and not self.rules:  # so the lines from here are tried too, ever more briefly
            self._looks += 1
            if fault := first_fault(self.contents, game, CHILDREN // self._looks, "this position"):
                raise self.refusal(game, fault)
        return found

    def _start(self, game: Game, differing: list[str]) -> Game:
        if (start := next(filter(self._is_held, self._starts(game, differing)), None)) is None:
            raise self.refusal(game, "its attributes differ")
        return start

    def after(self, game: Game, moves: list[Any]) -> list[Found]:
        """What each move leads to, from a position that the tablebase holds."""
        contents = self.contents
        found = contents.after(game, moves)
        best = found[contents.best(game, found)[0]] if found else None
        if not (found and agree(contents.about, contents.find_asked(game), best)):
            raise self.refusal(game, "this position's moves are not those that it was made from")
        return found

    def sketch(self) -> Any:
        if self._root is None:
            return self._sketch
        hash_scheme = self.contents.about.hash_scheme
        small = sketches.drawn(self._root, [name for name, _ in hash_scheme.settings])["state"]
        small = {name: data for name, data in small.items() if len(repr(data)) < SKETCHED}
        return sketches.drawn(self._root, hash_scheme.names) | {"settings": small}

    def _starts(self, game: Game, differing: list[str]) -> Iterator[Game]:
        if self._root is not None and type(game) is type(self._root):
            yield clone(self._root)
        # These feed a user's class with data that may be for another, so anything may be raised.
        with contextlib.suppress(Exception):
            sketch = self.sketch()
            settings = {name: sketch["settings"][name] for name in differing}
            yield sketches.rewound(game, sketch | {"state": sketch["state"] | settings})
        with contextlib.suppress(Exception):
            yield sketches.constructed(game, self.contents.about.parameters)
        yield clone(game)

    def _is_held(self, game: Game) -> bool:
        try:
            contents = self.contents
            differs = contents.about.hash_scheme.differences(game)
            return not differs and bool(contents.find_asked(game))
        except TablebaseError:
            raise
        except Exception:
            return False

    def refusal(self, game: Game, reason: str) -> TablebaseError:
        about = self.contents.about
        theirs = sketches.described(about.game, about.parameters)
        ours = sketches.described(type(game).__name__, sketches.parameters(game))
        which = f"this {ours} has other rules" if ours == theirs else f"this is {ours}"
        return TablebaseError(f"{self._name} is for {theirs}, and {which}: {reason}")


def rules_of(contents: Contents, game: Game) -> Fingerprint:
    about = contents.about
    hooks = []
    if about.hash_scheme.keys:
        hooks.append("table_key")
    if about.is_banked:
        hooks.append("banked_value")
    return fingerprints.fingerprint(game, tuple(hooks))


def _changes(game: Game, name: str) -> bool:
    """Whether some seeded games change an attribute."""
    now = own_value(game, name)
    return any(sketches.differs(own_value(trial, name), now) for trial in trial_games(game))


def first_fault(
    contents: Contents, start: Game, budget: float = CHILDREN, root: str = "its root"
) -> str | None:
    """Goes down one seeded line after another, until the budget of moves is spent or it has seen
    each position in some of the forms that its hash does not tell apart."""
    chance, start = random.Random(0), contract.rewound(start)
    waiting: list[tuple[Game, tuple[str, ...]]] = [(start, ())]
    forms, place, spent = defaultdict[object, set[int]](set), 0, 0

    def is_new(game: Game) -> bool:
        seen, form = forms[contents.about.hash_scheme.stable_hash(game)], exact_position(game)
        before = len(seen)
        if before < FORMS or spent < CHILDREN:
            seen.add(hash(repr(form)))
        return len(seen) > before

    is_new(start)
    while waiting and spent < budget:
        game, line = waiting.pop(place)
        found = contents.find(game) if line else contents.find_asked(game)
        if not agree(contents.about, found, contents.implied(game)):
            where = f"after {' '.join(line)} from {root}" if line else f"at {root}"
            return f"{where}, the moves or the value are not those that it was made from"
        moves, before = contract.listed(game), len(waiting)
        if moves and contract.mover(game) == CHANCE:
            moves = [m for m, w in zip(moves, contract.weights(game, moves), strict=True) if w]
        for move in moves:
            if is_new(child := contract.rewound(child_of(game, move))):
                waiting.append((child, (*line, str(game.format_move(move)))))
        spent += len(moves)
        goes_on = len(waiting) > before
        place = chance.randrange(before * goes_on, max(len(waiting), 1))
    return None


def agree(about: About, held: Found | None, implied: Found | None) -> bool:
    if held is None or implied is None:
        return False
    if about.is_whole:
        is_timed = any(held.values) and not about.is_banked
        return held.values == implied.values and (held.plies == implied.plies or not is_timed)
    slack = AGREEMENT * about.has_chance
    pairs = zip(held.values, implied.values, strict=True)
    return all(math.isclose(*pair, rel_tol=AGREEMENT, abs_tol=slack) for pair in pairs)
