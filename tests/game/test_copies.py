"""A copy of a game shares its constants, and nothing else.

The expected scores come from replaying each line on a new game, which copies nothing.
"""

import functools
import pickle
import weakref
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from unittest import mock

import pytest

import outplay
from outplay import Engine, GameError
from outplay.naive import minimax

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")


def replayed(make, line=()):
    """The first player's value, with the moves known by their places."""
    game = make()
    for place in line:
        game.perform(list(game.moves())[place])
    if not (count := len(list(game.moves()))):
        return game.value()[0]
    values = [replayed(make, (*line, place)) for place in range(count)]
    return min(values) if game.turn() else max(values)


def plain():
    return Engine(table_mb=1, compiled=False)


class Piece:
    def __init__(self, worth):
        self.worth = worth


class Rook:
    def __init__(self):
        self.steps = [(0, 1), (1, 0)]


class Interned:
    known = {}

    def __new__(cls, number):
        return cls.known.setdefault(number, super().__new__(cls))


@functools.cache
def square(number):
    return Piece(number)


BLANK, STONE, TOKEN, ROOK, LISTED = Piece(0), Piece(1), object(), Rook(), [1]
SETS = {"stones": [Piece(1), Piece(2)]}


class Row(outplay.Game):
    """Each player fills a cell. The first scores the numbers of those that hold their piece."""

    QUICKEST_WIN = False

    def __init__(self):
        self.cells, self.ply = [BLANK] * 4, 0

    def piece(self):
        return STONE

    def turn(self):
        return self.ply % 2

    def moves(self):
        return [at for at, cell in enumerate(self.cells) if cell is BLANK]

    def perform(self, at):
        self.cells[at] = None if self.turn() else self.piece()
        self.ply += 1

    def value(self):
        lead = sum(at for at, cell in enumerate(self.cells) if cell is self.piece())
        return lead, -lead


class Sentinel(Row):
    def piece(self):
        return TOKEN


class WithAList(Row):
    def piece(self):
        return ROOK


class ListByIdentity(Row):
    def piece(self):
        return LISTED


class Nested(Row):
    def piece(self):
        return SETS["stones"][1]


class OnTheClass(Row):
    OWN = Piece(1)

    def piece(self):
        return self.OWN


class Cached(Row):
    def piece(self):
        return square(7)


class Registered(Row):
    def piece(self):
        return Interned(7)


def in_a_closure():
    own = Piece(1)

    class Closed(Row):
        def piece(self):
            return own

    return Closed


class Board:
    def __init__(self):
        self.row = Row()

    def __getstate__(self):
        return vars(self)


class Wrapped(outplay.Game):
    QUICKEST_WIN = False

    def __init__(self):
        self.board = Board()

    def turn(self):
        return self.board.row.turn()

    def moves(self):
        return self.board.row.moves()

    def perform(self, at):
        self.board.row.perform(at)

    def value(self):
        return self.board.row.value()


SHARERS = [Row, Sentinel, WithAList, ListByIdentity, Nested, OnTheClass, Cached, Registered]


@pytest.mark.parametrize("kind", [*SHARERS, in_a_closure(), Wrapped])
def test_a_copy_holds_the_constants_that_the_rules_know_by_identity(kind):
    assert plain().solve(kind()).score.value == minimax(kind()).score.value == replayed(kind) == 4
    assert kind().after("3 0 2").copy().value() == (5, -5)


def test_a_constant_that_is_bound_again_is_found_again(monkeypatch):
    Row().after("3").copy()
    monkeypatch.setitem(globals(), "STONE", Piece(1))
    assert Row().after("3").copy().value() == (3, -3)


@pytest.mark.parametrize("kind", [Row, Nested, Wrapped])
def test_constants_are_themselves_in_a_pickled_result_and_on_a_worker(kind):
    game = kind().after("3 0")
    assert pickle.loads(pickle.dumps(plain().solve(game))).pv == [2, 1]
    with ProcessPoolExecutor(1) as pool:
        assert plain().solve_many([game], executor=pool)[0].score.value == 5


class Mark:
    pass


CROSS, NOUGHT = Mark(), Mark()


class Alike(outplay.Game):
    """Only identity tells its two marks apart. Each player lays either, and the order counts."""

    QUICKEST_WIN = False

    def __init__(self):
        self.first = self.second = self.third = None

    def turn(self):
        return int(self.first is not None and self.second is None)

    def moves(self):
        return [0, 1] if self.third is None else []

    def perform(self, move):
        name = "first" if self.first is None else "second" if self.second is None else "third"
        setattr(self, name, (CROSS, NOUGHT)[move])

    def value(self):
        lead = 4 * (self.first is NOUGHT) + 2 * (self.second is CROSS) + (self.third is NOUGHT)
        return lead, -lead


def test_constants_that_look_alike_are_different_in_a_position(tmp_path):
    assert plain().solve(Alike()).score.value == replayed(Alike) == 5
    table = outplay.tabulate(Alike())
    book = outplay.Book(tmp_path / "book").build(Alike(), plies=2, engine=plain())
    assert (len(table), len(book)) == (15, 7)
    for line, value in ("0", -1), ("1", -5):
        assert table.score(Alike().after(line)).value == value
        assert Engine(book=book, compiled=False).solve(Alike().after(line)).score.value == value


class Hand:
    def __init__(self):
        self.cards = [1, 2, 3]


FIRST, START = Hand(), [1, 2, 3]


class Discards(outplay.Game):
    QUICKEST_WIN = False

    def __init__(self):
        self.hand, self.lead = FIRST, 0

    def turn(self):
        return 1 - len(self.hand.cards) % 2

    def moves(self):
        return list(self.hand.cards)

    def perform(self, card):
        self.lead += -card if self.turn() else card
        self.hand.cards.remove(card)

    def value(self):
        return self.lead, -self.lead


class DiscardsByName(Discards):
    def moves(self):
        return list(FIRST.cards)


class DiscardsFromAList(Discards):
    def __init__(self):
        self.hand, self.lead = Hand(), 0
        self.hand.cards = START

    def moves(self):
        return list(START)


def test_a_global_that_only_starts_the_state_is_copied():
    assert plain().solve(Discards()).score.value == 2
    assert FIRST.cards == [1, 2, 3]


@pytest.mark.parametrize(
    ("kind", "name"), [(DiscardsByName, "FIRST"), (DiscardsFromAList, "START")]
)
def test_state_that_the_rules_also_reach_by_name_is_refused_untouched(kind, name):
    with pytest.raises(GameError, match=f"changes {name}"):
        plain().solve(kind())
    assert FIRST.cards == START == [1, 2, 3]


class Blows(outplay.Game):
    """The first player wants a multiple of three."""

    def __init__(self):
        self.hits, self.ply = [], 0
        self.act = self.made()

    def hit(self, damage):
        self.hits.append(damage)

    def total(self):
        return sum(self.hits)

    def turn(self):
        return self.ply % 2

    def moves(self):
        return [1, 2] if self.ply < 4 else []

    def perform(self, damage):
        self.act(damage)
        self.ply += 1

    def value(self):
        return (0, 0) if self.ply < 4 else (-1, 1) if self.total() % 3 else (1, -1)


def appender(hits):
    return lambda damage: hits.append(damage)


class Caller:
    def __init__(self, held, call):
        self.held, self.call = held, call

    def __call__(self, damage):
        self.call(self.held, damage)


WAYS = {
    "a lambda": lambda self: lambda damage: self.hit(damage),
    "a default": lambda self: lambda damage, game=self: game.hit(damage),
    "a bound method": lambda self: self.hit,
    "a list's method": lambda self: self.hits.append,
    "a slot's wrapper": lambda self: Caller(self.hits.__iadd__, lambda add, n: add([n])),
    "a factory": lambda self: appender(self.hits),
    "a partial": lambda self: functools.partial(lambda _, damage: self.hit(damage), 0),
    "a tuple": lambda self: Caller((0, lambda n: self.hit(n)), lambda held, n: held[1](n)),
    "a weak reference": lambda self: Caller(weakref.ref(self), lambda ref, n: ref().hit(n)),
    "a proxy": lambda self: Caller(weakref.proxy(self), lambda game, n: game.hit(n)),
    "a cache": lambda self: functools.lru_cache(maxsize=0)(self.hit),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_copy_never_plays_on_the_original(way):
    kind = type("Blows", (Blows,), {"made": WAYS[way]})
    result = plain().solve(game := kind())
    assert (result.score.value, len(result.pv), game.hits) == (replayed(kind), 4, [])
    assert (game.after("1 2").hits, game.hits) == ([1, 2], [])


class Counts(Blows):
    def made(self):
        total = 0

        def add(damage):
            nonlocal total
            total += damage

        self.total = lambda: total
        return add


def test_variables_that_only_closures_hold_are_state():
    game = Counts()
    assert plain().solve(game).score.value == replayed(Counts)
    assert (game.after("1 2").total(), game.total()) == (3, 0)
    with pytest.raises(GameError, match="keep them on self"):
        outplay.tabulate(game)


class MakesAClass(Blows):
    def made(self):
        class Fist:
            def __call__(_, damage):
                self.hit(damage)

        return Fist()


def test_a_way_back_that_cannot_be_copied_is_refused():
    with pytest.raises(GameError, match="self"):
        plain().solve(game := MakesAClass())
    assert game.hits == []


class Man:
    def __init__(self, at):
        self.at = at


class Men(outplay.Game):
    """A move is the man who steps."""

    def __init__(self):
        self.men, self.player = [Man(0), Man(1)], 0

    def turn(self):
        return self.player

    def moves(self):
        return [man for man in self.men if man.at < 3]

    def perform(self, man):
        man.at, self.player = man.at + 1, 1 - self.player

    def value(self):
        return (0, 0) if self.moves() else (1, -1) if self.player else (-1, 1)


def test_a_move_that_is_a_piece_moves_the_copys_own():
    result = plain().solve(game := Men())
    assert str(result.score) == str(minimax(game).score) == "win in 5"
    assert len(result.pv) == 5 and [man.at for man in game.men] == [0, 1]


class Tries(outplay.Game):
    """Its moves() yields between making a move and taking it back."""

    def __init__(self):
        self.piles, self.player = [0, 0, 0], 0

    def turn(self):
        return self.player

    def moves(self):
        for pile in range(3):
            self.piles[pile] += 1
            if max(self.piles) <= 2:
                yield pile
            self.piles[pile] -= 1

    def perform(self, pile):
        self.piles[pile] += 1
        self.player = 1 - self.player

    def value(self):
        lead = (1 if self.player else -1) if self.is_over() else sum(self.piles) / 10
        return lead, -lead


@pytest.mark.parametrize("compiled", [True, False])
def test_a_generator_is_not_left_in_the_middle_of_a_trial_move(compiled):
    engine, game = Engine(table_mb=1, compiled=compiled), Tries()
    assert str(engine.search(game, depth=6).score) == "loss in 6"
    assert engine.search(game, depth=2).score.value == 0.2
    assert not game.is_over() and game.piles == [0, 0, 0]


@dataclass(frozen=True)
class Link:
    before: object
    total: int


class Chain(outplay.Game):
    def __init__(self):
        self.now = Link(None, 0)

    def turn(self):
        return self.now.total % 2

    def moves(self):
        return [1, 3]

    def perform(self, step):
        self.now = Link(self.now, self.now.total + step)

    def value(self):
        return self.now.total, -self.now.total


def test_a_state_may_link_back_through_a_long_game():
    game = Chain()
    for _ in range(400):
        game.play(1)
    assert plain().search(game, depth=2).pv == [3, 1]


class Detours(outplay.Game):
    """A move both takes up another constant and copies the game."""

    PLAYERS = 1
    FIRST, SECOND = [1], [1]

    def __init__(self):
        self.route, self.left = self.FIRST, 2

    def moves(self):
        return [0] * (self.left > 0)

    def perform(self, move):
        self.route, self.left = self.SECOND, self.left - 1
        self.copy()

    def value(self):
        return [int(self.route is self.SECOND)]


def test_a_constant_that_is_first_met_in_the_trial_of_another_is_kept():
    assert Detours().after("0").copy().route is Detours.SECOND


pygame = mock.MagicMock()


class Drawn:
    def draw(self):
        pygame.display.flip()


def test_a_mocked_library_is_not_followed_for_ever():
    game = Detours()
    game.piece = Drawn()
    assert game.copy().piece is not game.piece
