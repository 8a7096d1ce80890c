"""A move is known by itself, in whatever order the game gives it."""

import dataclasses
import multiprocessing
import pickle
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy
import pytest

import outplay
from docs.examples.newcomer_games import Nim
from docs.examples.positions import child
from outplay import Book, Engine
from outplay.engine import queries
from outplay.naive import minimax
from tests.oracle import GRAPHS, fields, random_graph
from tests.storage.book_games import Heaps, Ring, Scramble, within

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)


def plain(book=None):
    return Engine(table_mb=1, compiled=False, book=book)


class Shuffles:
    def moves(self):
        moves = list(super().moves())
        random.shuffle(moves)
        return moves


def shuffled(kind):
    return type(f"Shuffled{kind.__name__}", (Shuffles, kind), {})


class ShuffledNim(Shuffles, Nim):
    """By Bouton's rule, the one winning move leaves a multiple of four."""

    def perform(self, take):
        assert take in self.moves()
        super().perform(take)


@pytest.mark.sampled
@pytest.mark.parametrize("kind", GRAPHS)
def test_a_shuffled_graph_has_the_answers_of_its_sorted_twin(kind):
    chance, engine, unruly = random.Random(1), plain(), shuffled(kind)
    for _ in range(12):
        twin = random_graph(kind, chance)
        twin.edges = [sorted(edges) for edges in twin.edges]
        game = twin.copy()
        game.__class__ = unruly
        scores = {}
        for move in twin.moves():
            forced = twin.copy()
            forced.edges[0] = [move]
            scores[move] = minimax(forced).score
        assert engine.analyse(game) == scores
        expected = minimax(twin)
        for found in (engine.solve(game), engine.solve(game, seed=3), minimax(game)):
            assert scores[found.move] == found.score == expected.score
        if not kind.REPEATS:
            for depth in (None, 2):
                found, end = engine.search(game, depth=depth), twin.copy()
                for move in found.pv:
                    end.play(move)
                assert tuple(end.value()) == found.values == minimax(twin, depth).values


def test_a_seed_picks_one_move_whatever_the_order():
    picks = [
        {plain().solve(shuffled(Heaps)(1, 1), seed=s).move for _ in range(6)} for s in range(8)
    ]
    assert {len(moves) for moves in picks} == {1}
    assert set().union(*picks) == {(0, 1), (1, 1)}


@pytest.mark.parametrize("pool", [None, ThreadPoolExecutor, ProcessPoolExecutor])
def test_batches(pool):
    sizes = [size for size in range(1, 16) if size % 4]
    executor = pool and pool(1)
    results = plain().solve_many(map(ShuffledNim, sizes), executor=executor)
    if executor:
        executor.shutdown()
    assert [result.move for result in results] == [size % 4 for size in sizes]
    assert [sum(result.pv) for result in results] == sizes


def test_the_tools():
    assert outplay.perft(ShuffledNim(9), 3) == 27
    outplay.check(ShuffledNim(), games=3)
    players = [outplay.Player(nodes=100_000, compiled=False, table_mb=1) for _ in range(5)]
    assert {player.choose(ShuffledNim(10)).move for player in players} == {2}


def test_a_profile_names_the_moves_that_it_counted():
    def assert_sound(rows, stones):
        for row in rows:
            assert stones > int(row["move"]) or not row["children"]
            assert_sound(row["children"], stones - int(row["move"]))

    for _ in range(3):
        data = outplay.profile(ShuffledNim(3), depth=4, compiled=False).to_dict()
        assert [row["move"] for row in data["root_moves"] if row["best"]] == ["3"]
        data = outplay.profile(ShuffledNim(4), depth=3, compiled=False).to_dict()
        assert_sound(data["tree"], 4)
        nodes = {row["move"]: row["nodes"] for row in data["root_moves"]}
        assert nodes["1"] > nodes["3"]


@pytest.mark.parametrize(
    "twin", [Heaps(), Ring(), Scramble(3, 3), Scramble(5, 2, False), Scramble(7, 1)]
)
def test_books(tmp_path, twin):
    class Sorted(type(twin)):
        def moves(self):
            return sorted(super().moves())

    start = twin.copy()
    start.__class__, twin.__class__ = shuffled(type(twin)), Sorted
    first = twin.moves()[0]
    Book(tmp_path / "book").build(child(start, first), plies=1, engine=plain())
    engine = plain(tmp_path / "book")
    for game in [start, *within(child(start, first), 1)]:
        twin = game.copy()
        twin.__class__ = Sorted
        found, scores = engine.solve(game), plain().analyse(twin)
        assert (found.score, found.values) == (minimax(twin).score, minimax(twin).values)
        assert engine.analyse(game) == scores
        assert not scores or scores[found.move] == found.score
        assert game is start or found.nodes == 0


class Bare:
    """It has no `==`."""

    def __init__(self, take):
        self.take = take


@dataclasses.dataclass(unsafe_hash=True)
class Stamped:
    take: int
    stamp: float = dataclasses.field(default_factory=random.random, compare=False)


SENTINELS = {take: object() for take in (1, 2, 3)}
FORMS = {
    "list": (lambda take: [take, 0], lambda move: move[0]),
    "array": (lambda take: numpy.array([take, 0]), lambda move: int(move[0])),
    "bare": (Bare, lambda move: move.take),
    "stamped": (Stamped, lambda move: move.take),
    "sentinel": (SENTINELS.get, lambda move: [*SENTINELS.values()].index(move) + 1),
    "all equal": (
        {1: 1, 2: True, 3: 1.0}.get,
        lambda move: [int, bool, float].index(type(move)) + 1,
    ),
    "none": ({1: 1, 3: 3}.get, lambda move: move or 2),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("copies", [1, 2])
def test_moves_of_any_form_and_repeated_ones(form, copies):
    write, read = FORMS[form]

    class Written(Nim):
        def moves(self):
            moves = [write(take) for take in super().moves() for _ in range(copies)]
            return random.sample(moves, len(moves))

        def perform(self, move):
            super().perform(read(move))

    for stones in (5, 6, 7):
        result = plain().solve(Written(stones))
        assert (read(result.move), sum(map(read, result.pv))) == (stones % 4, stones)
    with ThreadPoolExecutor(1) as pool:
        assert read(plain().solve_many([Written(6)], executor=pool)[0].move) == 2
    if form != "all equal":  # as keys they would be one
        scores, game = plain().analyse(Written(6)), Written(6)
        assert {read(move) for move in scores if scores[move].outcome == "win"} == {2}
        game.play(max(scores, key=scores.get))
        assert game.stones == 4


class Sentinels(Nim):
    def moves(self):
        return [SENTINELS[take] for take in super().moves()]

    def perform(self, move):
        super().perform(1 + [*SENTINELS.values()].index(move))


class BareMoves(ShuffledNim):
    def moves(self):
        return [Bare(take) for take in super().moves()]

    def perform(self, move):
        Nim.perform(self, move.take)


def test_moves_come_back_from_a_process_that_shares_nothing():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        first, *rest = plain().solve_many([Sentinels(6), *map(BareMoves, (5, 7))], executor=pool)
    assert first.move is SENTINELS[2]
    assert [result.move.take for result in rest] == [1, 3]


class Backwards(Nim):
    """Compiled as it stands. Then Python is made to list its moves the other way."""

    def moves(self):
        for take in (1, 2, 3):
            if take <= self.stones:
                yield take, 0

    def perform(self, move):
        super().perform(move[0])


def test_compiled_code_may_list_the_moves_in_another_order_than_python(monkeypatch):
    listed = queries.legal_moves
    monkeypatch.setattr(queries, "legal_moves", lambda *given: listed(*given)[::-1])
    engine = Engine(compiled=True)
    for kind, write in ((Nim, int), (Backwards, lambda take: (take, 0))):
        for stones in (5, 6, 7):
            game, best = kind(stones), write(stones % 4)
            assert engine.solve(game).move == engine.search(game, depth=4, seed=1).move == best
            scores = engine.analyse(game)
            assert [move for move in scores if scores[move].outcome == "win"] == [best]
        results = engine.solve_many([kind(0), kind(5), kind(7), kind(0)])
        assert [r.move for r in results] == [None, write(1), write(3), None]
        assert fields(pickle.loads(pickle.dumps(results[2])).score) == ("win", 1, 3)


class KnowsItsLosses(Nim):
    def moves(self):
        for take in (1, 2, 3):
            if take <= self.stones:
                yield self.stones - take

    def perform(self, left):
        self.stones, self.player = left, 1 - self.player

    def score_bounds(self):
        return -1, 1 if self.stones % 4 else -1


def test_a_batch_gives_a_legal_move_where_the_bounds_alone_show_a_loss():
    games = [KnowsItsLosses(21), KnowsItsLosses(8)]
    assert Engine(compiled=True).solve_many(games, weak=True)[1].move in games[1].moves()
