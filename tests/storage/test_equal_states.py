"""States that compare equal are kept apart where the rules can tell. A cache changes nothing."""

import contextlib
import enum
import functools
from collections import defaultdict, deque, namedtuple

import pytest

import outplay
from outplay import Book, Engine, GameError, Tablebase, tabulate
from outplay.naive import minimax
from tests.storage.book_games import within
from tests.storage.test_tablebase import as_python, uncompiled

Man, King = namedtuple("Man", "cell"), namedtuple("King", "cell")
Red, Blue = enum.Enum("Red", "A"), enum.Enum("Blue", "A")


class Row(list):
    lead = 0


def row(lead):
    (made := Row()).lead = lead
    return made


def is_shared(held):
    return held[0] is held[1]


# How each of two moves is kept, and how the rules tell which it was.
WAYS = {
    "False": (lambda move: 0 if move else False, lambda held: held is not False),
    "named tuple": (lambda move: King(1) if move else Man(1), lambda held: type(held) is King),
    "float": (lambda move: 1.0 if move else 1, lambda held: isinstance(held, float)),
    "list": (lambda move: [1] if move else (1,), lambda held: isinstance(held, list)),
    "member": (lambda move: Red.A if move else Blue.A, lambda held: held is Red.A),
    "attribute": (row, lambda held: held.lead),
    "alias": (lambda move: [[1]] * 2 if move else [[1], [1]], is_shared),
    "maxlen": (lambda move: deque(maxlen=move + 1), lambda held: held.maxlen - 1),
}


def keeping(name):
    keep, tell = WAYS[name]

    class Keeping(outplay.Game):
        PLAYERS, QUICKEST_WIN = 1, False

        def __init__(self):
            self.held, self.ply = None, 0

        def moves(self):
            return range(2) if self.ply < 3 else []

        def perform(self, move):
            self.held = keep(move) if self.ply == 0 else self.held
            self.ply += 1

        def value(self):
            return [1 + int(tell(self.held)) if self.ply == 3 else 0]

    return Keeping


@pytest.mark.parametrize("name", WAYS)
@as_python
def test_a_book_tells_them_apart(name, tmp_path):
    start = keeping(name)()
    Book(path := tmp_path / "a.book").build(start, plies=1, engine=Engine(1, compiled=False))
    for game in within(start, 1):
        found = Engine(1, compiled=False, book=path).solve(game)
        assert found.score == minimax(game).score and found.nodes == 0


@pytest.mark.parametrize("name", ["False", "named tuple", "float", "list", "member"])
def test_so_does_a_tablebase(name, tmp_path):
    tabulate(start := keeping(name)()).save(tmp_path / "a.table")
    table = Tablebase.load(tmp_path / "a.table")
    assert all(table.score(game) == minimax(game).score for game in within(start, 3))


@pytest.mark.parametrize("name", WAYS)
@as_python
def test_as_python_it_does_or_refuses(name):
    table, start = None, uncompiled(keeping(name))()
    with contextlib.suppress(GameError):
        table = tabulate(start)
    assert (table is not None) == (name in ("attribute", "alias"))
    assert not table or all(table.score(game) == minimax(game).score for game in within(start, 3))


class Cached(outplay.Game):
    def __init__(self):
        self.heaps, self.player, self._legal = [2, 3], 0, None

    def turn(self):
        return self.player

    def listed(self):
        return [(at, take + 1) for at, heap in enumerate(self.heaps) for take in range(heap)]

    def moves(self):
        if self._legal is None:
            self._legal = self.listed()
        return self._legal

    def perform(self, move):
        self.heaps[move[0]] -= move[1]
        self.player, self._legal = 1 - self.player, None

    def value(self):
        return (0, 0) if self.moves() else (1, -1) if self.player else (-1, 1)


class Lazy(Cached):
    legal = functools.cached_property(Cached.listed)

    def moves(self):
        return self.legal

    def perform(self, move):
        super().perform(move)
        vars(self).pop("legal", None)


class Defaulted(Cached):
    def __init__(self):
        self.taken, self.player = defaultdict(int), 0

    def moves(self):
        return [(at, take + 1) for at in (0, 1) for take in range(2 + at - self.taken[at])]

    def perform(self, move):
        self.taken[move[0]] += move[1]
        self.player = 1 - self.player


@pytest.mark.parametrize("kind", [Cached, Lazy, Defaulted])
@as_python
def test_a_position_is_found_whether_or_not_its_cache_is_full(kind, tmp_path):
    table, game = tabulate(kind()), kind()
    engine = Engine(1, book=Book(tmp_path / "a.book").build(kind(), plies=2))
    for ply in range(3):
        expected, path = minimax(game.copy()).score, tmp_path / f"{ply}.checkpoint"
        for is_full in False, True:
            assert not (is_full and game.is_over())
            assert table.score(game.copy()) == expected
            assert engine.solve(game.copy()).nodes == 0
            assert Engine(1).solve(game.copy(), checkpoint=path).score == expected
        game.play((ply % 2, 1))
