"""`analyse_many`, `best_lines`, boards from arrays, and a score's arithmetic."""

import functools
import json
import math
import pickle
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from docs.examples.newcomer_games import Chomp, Nim
from outplay import GameError, NotationError, OutplayError, Score
from outplay.engine import queries
from outplay.games import ConnectFour, Othello, Pig, TicTacToe
from outplay.naive import minimax
from tests import chance_oracle
from tests.cli.test_commands import run
from tests.oracle import (
    GRAPHS,
    CyclicGraph,
    fields,
    random_graph,
    random_position,
    scores_with_cycles,
)

__all__ = ["run"]

engine_with = functools.cache(outplay.Engine)


def plain(found):
    return [{move: fields(score) for move, score in scores.items()} for scores in found]


def by_minimax(game, depth):
    """Each move's score, as that of a root which has no other, unless play may return to it."""
    if game.REPEATS:
        return scores_with_cycles(game)

    def only(move):
        class Only(type(game)):
            def moves(self):
                return [move] if self.at == game.at else super().moves()

        (twin := game.copy()).__class__ = Only
        return minimax(twin, depth).score

    return {move: only(move) for move in game.moves()}


def every_root(graph):
    games = [graph.copy() for _ in graph.turns]
    for at, game in enumerate(games):
        game.at = at
    return [game for game in games if game.turn() != outplay.CHANCE or game.is_over()]


def positions(start, count, plies, seed=0):
    luck = random.Random(seed)
    return [random_position(start, luck.choice(plies), luck) for _ in range(count)]


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param(kind, marks=[pytest.mark.thorough] * (kind is not GRAPHS[0]))
        for kind in [*GRAPHS, *chance_oracle.KINDS]
    ],
)
@settings(max_examples=25)
@given(seed=st.integers(0, 1 << 30), depth=st.none() | st.integers(1, 5), count=st.integers(1, 4))
def test_random_graphs_agree_with_minimax(kind, seed, depth, count):
    luck, has_dice = random.Random(seed), kind in chance_oracle.KINDS
    graphs = (
        chance_oracle.random_graph(kind, luck, 12) if has_dice else random_graph(kind, luck)
        for _ in range(2)
    )
    games, engine = [game for graph in graphs for game in every_root(graph)], engine_with()
    depth = None if kind.REPEATS else depth  # where estimates may differ
    expected = [by_minimax(game, depth) for game in games]
    found = engine.analyse_many(games, depth)
    assert [*found] == [*engine_with(table_mb=1e-4).analyse_many(games, depth)] == expected
    assert plain(found) == plain(engine.analyse(game, depth=depth) for game in games)
    for game, scores in zip(games, expected, strict=True):
        lines = engine.best_lines(game, count, depth)
        assert [line.score for line in lines] == sorted(scores.values(), reverse=True)[:count]
        assert all(scores[line.move] == line.score for line in lines)
    if depth is None and not has_dice:
        outcomes = [{move: Score(one.outcome) for move, one in row.items()} for row in expected]
        assert plain(engine.analyse_many(games, weak=True)) == plain(outcomes)


def test_two_roots_that_lead_to_each_other_share_no_entries():
    """The table has one bucket, so only an entry's check tells whose it is."""
    edges, values = [[2, 1, 4], [0, 1, 3], [], [], []], [[-7, 7], [-2, 2], [0, 0], [-2, 2], [2, -2]]
    games = every_root(CyclicGraph(edges, [1, 1, 1, 0, 1], values, [True] * 5))
    found = outplay.Engine(table_mb=1e-4, compiled=True).analyse_many(games)
    assert [*found] == [by_minimax(game, None) for game in games]


def test_the_arrays():
    games = [TicTacToe().after(text) for text in ("5 2", "1 4 2 5", "1 4 2 5 3")]
    found = outplay.analyse_many(iter(games))
    assert (found.moves, len(found), found[-1], found[:1]) == (
        [0, 2, 3, 5, 6, 7, 8],
        3,
        {},
        [found[0]],
    )
    assert found.legal.sum(axis=1).tolist() == [7, 5, 0]
    assert found.value.tolist() == [[1, 1, 1, 1, 1, 0, 1], [0, 1, 0, 0, -1, -1, -1], [0] * 7]
    assert found.plies[1].tolist() == [0, 1, 0, 0, 2, 2, 2]
    assert (found.proven == found.legal).all()
    assert [*pickle.loads(pickle.dumps(found))] == [*found]
    assert outplay.analyse_many(games, depth=1).proven.nonzero() == ([1], [1])
    assert outplay.analyse_many([]).value.shape == (0, 0)


@pytest.mark.parametrize("depth", [None, 9])
@pytest.mark.parametrize("options", [{}, {"threads": 2}, {"table_mb": 0.01}])
def test_no_python_runs_between_the_positions(monkeypatch, depth, options):
    games, engine = positions(ConnectFour(), 300, range(28, 41)), outplay.Engine(**options)
    expected = plain(outplay.analyse(game, depth=depth) for game in games)
    monkeypatch.delattr(queries, "scores")
    assert plain(engine.analyse_many(games, depth)) == expected


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize("pool", [None, ThreadPoolExecutor, ProcessPoolExecutor])
def test_games_of_several_kinds_with_moves_of_several_words(compiled, pool):
    games = positions(Chomp(), 20, range(3, 6)) + positions(TicTacToe(), 20, range(4, 8))
    random.Random(0).shuffle(games)
    more = {"mp_context": get_context("spawn")} if pool is ProcessPoolExecutor else {}
    engine, seen = outplay.Engine(compiled=compiled), []
    with (pool or ThreadPoolExecutor)(2, **more) as executor:
        found = engine.analyse_many(
            games, executor=pool and executor, progress=lambda *told: seen.append(told)
        )
    assert plain(found) == plain(map(outplay.analyse, games))
    assert (len(seen) > 1, seen[-1], seen) == (True, (40, 40), sorted(seen))


@pytest.mark.parametrize("is_spread", [False, True])
def test_a_book_answers_the_positions_that_it_has(tmp_path, is_spread):
    (book := outplay.Book(tmp_path / "small.book")).build(TicTacToe(), plies=2)
    games, engine = positions(TicTacToe(), 30, range(5)), outplay.Engine(book=book)
    with ThreadPoolExecutor(2) as pool:
        found = engine.analyse_many(games, executor=pool if is_spread else None)
    assert plain(found) == plain(map(outplay.analyse, games))
    (best, second), line = engine.best_lines(TicTacToe().after("1"), 2), TicTacToe().after("1 5")
    assert (best.move, best.nodes, second.score.outcome) == (4, 0, "loss")
    assert best.pv[1] in line.moves()


@pytest.mark.parametrize(
    ("games", "options", "message"),
    [
        ([TicTacToe()], {"depth": 0}, "depth"),
        ([TicTacToe()], {"depth": 2, "weak": True}, "takes no depth"),
        ([TicTacToe()], {"executor": 4}, "executor must be"),
        ([TicTacToe(), "4453"], {}, "Game"),
        (TicTacToe(), {}, "list or other iterable"),
    ],
)
def test_bad_arguments_are_named(games, options, message):
    with pytest.raises(OutplayError, match=message):
        outplay.analyse_many(games, **options)


def test_chance_has_no_move_to_choose():
    with pytest.raises(GameError, match=r"(?i)chance"):
        outplay.analyse_many([Pig(20), Pig(20).after("roll")], depth=2)


def test_a_stop_gives_no_guesses():
    engine = outplay.Engine()
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(engine.analyse_many, [ConnectFour()] * 2)
        while not call.done():
            engine.stop()
    assert "stopped" in str(call.exception())


def test_the_best_lines_lead_to_their_scores():
    game = ConnectFour().after("4455")
    lines = outplay.best_lines(game, depth=7)
    assert {line.move for line in lines[:2]} == {2, 5}
    assert [(line.exact, len(line.pv)) for line in lines[:2]] == [(True, 3)] * 2
    assert lines[2].score == sorted(outplay.analyse(game, depth=7).values())[-3]
    for seconds in 0, 0.02:
        assert len({line.move for line in outplay.best_lines(game, 9, time=seconds)}) == 7
    assert [line.exact for line in outplay.best_lines(TicTacToe(), time=600)] == [True] * 3
    assert outplay.best_lines(game.after("3 3 2")) == []


@pytest.mark.parametrize(
    ("score", "text", "number"),
    [
        (Score("win", 2, 5), "loss in 5", 2),
        (Score("loss", -18), "win by 18", -18),
        (Score("draw", 0), "draw", 0),
        (Score("loss"), "win", -1),
        (Score(None, 0.25), "-0.25", 0.25),
        (Score(None, 0.0), "+0.0", 0),
    ],
)
def test_a_score_negates_and_is_a_number(score, text, number):
    assert (str(opposite := -score), float(score), float(-score)) == (text, number, -number)
    assert fields(-opposite) == fields(score)
    assert math.isnan(float(-Score()))


def as_array(games, marks):
    rows = [game.outplay_picture().rows for game in games]
    return numpy.vectorize(lambda cell: marks.get(cell, 0))(
        numpy.array([[*map(list, r)] for r in rows])
    )


@pytest.mark.parametrize("size", [(7, 6, 4), (12, 11, 5), (3, 2, 2)])
@pytest.mark.parametrize("second", [2, -1])
def test_connect_four_boards(size, second):
    games = positions(ConnectFour(*size), 40, range(40))
    games += [game.after(game.format_move(move)) for game in games for move in game.moves()]
    boards = as_array(games, {"X": 1, "O": second})
    for given_boards in boards, boards.astype("f4"), boards.tolist():
        assert [*map(vars, ConnectFour.from_boards(given_boards, size[2]))] == [*map(vars, games)]
    assert ConnectFour.from_boards(boards[:0], size[2]) == []


@pytest.mark.parametrize("size", [6, 8])
def test_othello_boards(size):
    games = positions(Othello(size), 40, range(30))
    boards, players = as_array(games, {"X": 1, "O": 2}), [game.turn() for game in games]
    assert [*map(vars, Othello.from_boards(boards, numpy.array(players)))] == [*map(vars, games)]
    assert {game.turn() for game in Othello.from_boards(boards, 1)} == {1}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ConnectFour.from_boards(numpy.zeros((6, 7))), r"in the shape \(6, 7\)"),
        (lambda: ConnectFour.from_boards([[[0, 0]], [[0]]], 2), "the same rows"),
        (lambda: ConnectFour.from_boards([[[0, 0]], [[2, -1]]], 2), r"boards\[1\].* not -1"),
        (lambda: ConnectFour.from_boards([[[math.nan, 0]]], 2), "not nan"),
        (lambda: ConnectFour.from_boards([[[0], [1]], [[1], [0]]], 2), r"boards\[1\]: a stone has"),
        (lambda: ConnectFour.from_boards([[[1, 1, 0, 2, 0, 2]]], 2), "already has a line"),
        (lambda: Othello.from_boards(numpy.ones((2, 8, 8)), [1, 2]), "players must be"),
        (lambda: Othello.from_boards(numpy.ones((2, 8, 8)), [1]), "each of the 2 boards"),
        (lambda: Othello.from_boards(numpy.zeros((2, 8, 8)), 0), r"boards\[0\]: one of the four"),
        (lambda: Othello.from_boards(numpy.ones((2, 8, 6)), 0), "square"),
    ],
)
def test_bad_boards_are_named(make, message):
    with pytest.raises(NotationError, match=message):
        make()


def test_the_command_writes_arrays(run, tmp_path):
    (tmp_path / "some.txt").write_text("52\n55\n\n1425\n")
    status, _, complaints = run("analyse tictactoe --file some.txt -o some.npz")
    assert (status, "line 2" in complaints) == (2, True)
    with numpy.load(tmp_path / "some.npz") as saved:
        assert (saved["positions"].tolist(), saved["lines"].tolist()) == (["52", "1425"], [1, 4])
        assert (saved["moves"] + 1).tolist() == [*map(int, saved["names"])] == [1, 3, 4, 6, 7, 8, 9]
        assert saved["value"].tolist() == [[1, 1, 1, 1, 1, 0, 1], [0, 1, 0, 0, -1, -1, -1]]
        assert (saved["legal"].sum(), saved["proven"].sum(), saved["plies"][1, 1]) == (12, 12, 1)
    for options, message in ("-o some.csv", ".npz"), ("-o a.npz --time 1", "--time"):
        assert message in run(f"analyse tictactoe --file some.txt {options}")[2]


@pytest.mark.parametrize("options", ["", "--weak", "--depth 2"])
def test_the_command_answers_a_file_as_it_does_each_position(run, tmp_path, options):
    texts = ["52", "5219743", "1425", "5", "14253"]
    (tmp_path / "some.txt").write_text("\n".join(texts))
    together = run(f"analyse tictactoe --file some.txt --json {options}")[1].splitlines()
    apart = [run(f"analyse tictactoe {text} --json --no-line {options}")[1] for text in texts]
    assert [*map(json.loads, together)] == [*map(json.loads, apart)]


def test_a_generator_may_give_one_game_as_it_is_played():
    def positions():
        game = Nim(9)
        while not game.is_over():
            yield game
            game.play(1)

    engine, piles = engine_with(table_mb=1, compiled=False), range(9, 0, -1)
    outcomes = [result.score.outcome for result in engine.solve_many(positions())]
    assert outcomes == ["win" if stones % 4 else "loss" for stones in piles]  # by Bouton's rule
    after_one = engine.analyse_many(positions()).value[:, 0].tolist()
    assert after_one == [-1 if (stones - 1) % 4 else 1 for stones in piles]
