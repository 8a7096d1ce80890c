"""Equal dicts are one position, unless the rules may go by their order."""

import pytest

import outplay
from outplay import Book, Engine, GameError, Tablebase, tabulate
from outplay.naive import minimax
from tests.storage.book_games import within
from tests.storage.test_tablebase import as_python, uncompiled


class Picks(outplay.Game):
    """Three of four things are taken. Each subclass reads them in a way of its own."""

    PLAYERS, QUICKEST_WIN = 1, False

    def __init__(self):
        self.taken = {}

    def moves(self):
        return [n for n in range(1, 5) if n not in self.taken] if len(self.taken) < 3 else []

    def perform(self, move):
        self.taken[move] = move % 2

    def value(self):
        return [self.worth() if len(self.taken) == 3 else 0]


def reading(worth):
    return type("Reading", (Picks,), {"worth": worth})


def first_odd(game):
    for key, is_odd in game.taken.items():
        if is_odd:
            return key
    return 0


BY_ORDER = {
    "first": lambda game: next(iter(game.taken)),
    "listed": lambda game: [key * 2 for key in game.taken][1],
    "values": lambda game: [*game.taken.values()][1],
    "tie": lambda game: max(game.taken, key=game.taken.get),
    "stable sort": lambda game: sorted(game.taken, key=game.taken.get)[1],
    "copy": lambda game: dict(game.taken).popitem()[0],
    "reversed": lambda game: next(reversed(game.taken)),
    "early exit": first_odd,
}
IN_ANY_ORDER = {
    "keys": lambda game: game.taken.get(1, 5) + (2 in game.taken),
    "sum": lambda game: sum(key * odd for key, odd in game.taken.items()),
    "sorted": lambda game: sorted(game.taken.items())[1][0],
    "any": lambda game: int(any(key > 2 and odd for key, odd in game.taken.items())),
}


@pytest.mark.sampled
@pytest.mark.parametrize("name", [*BY_ORDER, *IN_ANY_ORDER])
def test_a_tablebase_tells_orders_apart_just_where_the_rules_may(name, tmp_path):
    start = reading((BY_ORDER | IN_ANY_ORDER)[name])()
    tabulate(start).save(tmp_path / "a.table")
    table = Tablebase.load(tmp_path / "a.table")
    assert all(table.score(game) == minimax(game).score for game in within(start, 3))
    assert len(table) == (1 + 4 + 12 + 24 if name in BY_ORDER else 1 + 4 + 6 + 4)


@pytest.mark.parametrize("name", ["first", "sum"])
def test_a_book_does_too(name, tmp_path):
    start = reading((BY_ORDER | IN_ANY_ORDER)[name])()
    (book := Book(tmp_path / "a.book")).build(start, plies=2)
    for game in within(start, 3):
        found = Engine(1, book=book).solve(game)
        assert found.score == minimax(game).score and (found.nodes == 0 or len(game.taken) == 3)
    assert len(book) == (1 + 4 + 12 if name in BY_ORDER else 1 + 4 + 6)


class Needle(outplay.Game):
    """The order tells only at the end of one line among very many."""

    PLAYERS = 1

    def __init__(self):
        self.ply, self.code, self.is_open, self.taken = 0, 0, True, {}

    def moves(self):
        if self.ply < 6:
            return range(8)
        return [key for key in "ab" if key not in self.taken] if self.is_open else []

    def perform(self, move):
        if self.ply < 6:
            self.code, self.is_open = (self.code * 8 + move) % 499, self.is_open and move == 5
            self.ply += 1
        else:
            self.taken[move] = True

    def value(self):
        return [int(len(self.taken) == 2 and next(iter(self.taken)) == "b")]


def test_an_order_that_seldom_tells_is_heeded():
    assert str(tabulate(Needle()).score(Needle())) == "win in 8"


@as_python
def test_as_python_such_rules_are_refused():
    with pytest.raises(GameError, match="tell apart positions whose attributes are equal"):
        tabulate(uncompiled(Needle)())


class Line(outplay.Game):
    """A move sends a key to the back, and changes nothing else in the dict."""

    def __init__(self):
        self.waiting, self.ply = dict.fromkeys("abc"), 0

    def turn(self):
        return self.ply % 2

    def moves(self):
        return [*"abc"] if self.ply < 3 else []

    def perform(self, move):
        self.waiting[move] = self.waiting.pop(move)
        self.ply += 1

    def value(self):
        won = 0 if self.ply < 3 else 1 if next(iter(self.waiting)) == "c" else -1
        return won, -won


def test_a_book_sees_a_dict_that_is_only_reordered(tmp_path):
    Book(path := tmp_path / "a.book").build(Line(), plies=2)
    for game in within(Line(), 3):
        assert Engine(1, book=path).solve(game).score == minimax(game).score


class Collides(Picks):
    """These numbers share a slot of a small set, and so its order is that in which they came."""

    def __init__(self, kind):
        self.taken = kind()

    def moves(self):
        return [n for n in (8, 16, 24, 32) if n not in self.taken] if len(self.taken) < 3 else []

    def perform(self, move):
        self.taken = self.taken | {move}

    def worth(self):
        return next(iter(self.taken))


@as_python
@pytest.mark.parametrize("kind", [set, frozenset])
def test_rules_that_go_by_a_sets_order_get_no_book_or_tablebase(kind, tmp_path):
    for make in tabulate, lambda game: Book(tmp_path / "a.book").build(game, plies=2):
        with pytest.raises(GameError, match="tell apart positions whose attributes are equal"):
            make(Collides(kind))


@as_python
def test_rules_that_only_hold_such_a_set_do(tmp_path):
    start = uncompiled(type("Summed", (Collides,), {"worth": lambda game: sum(game.taken)}))(set)
    Book(path := tmp_path / "a.book").build(start, plies=2)
    table, engine = tabulate(start), Engine(1, book=path)
    for game in within(start, 3):
        assert engine.solve(game).score == table.score(game) == minimax(game).score
