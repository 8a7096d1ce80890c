"""The profile's tree: values, windows, what was pruned, and the textbook's trace."""

import math
import random
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay.games import ConnectFour, Pig, TicTacToe
from outplay.naive import minimax
from tests.cli.test_commands import run
from tests.oracle import GRAPHS, Graph, random_graph

__all__ = ["run"]


def by_hand(game, alpha=-math.inf, beta=math.inf):
    """Russell and Norvig's MAX-VALUE and MIN-VALUE, for the first player. Gives the trace too."""
    if game.is_over():
        return game.value()[0], []
    is_max, trace = game.turn() == 0, []
    best = -math.inf if is_max else math.inf
    for move in game.moves():
        if best >= beta if is_max else best <= alpha:
            trace.append((game.format_move(move), "pruned"))
            continue
        (child := game.copy()).perform(move)
        value, below = by_hand(child, alpha, beta)
        trace.append((game.format_move(move), value, [alpha, beta], below))
        best = max(best, value) if is_max else min(best, value)
        if alpha < best < beta:
            alpha, beta = (best, beta) if is_max else (alpha, best)
    return best, trace


def number(text):
    return float(text.replace("∞", "inf"))


def traced(rows):
    return [
        (row["move"], "pruned")
        if row["pruned"]
        else (
            row["move"],
            number(row["value"]),
            [*map(number, row["window"])],
            traced(row["children"]),
        )
        for row in rows
    ]


@settings(max_examples=25)
@given(seed=st.integers(0, 1 << 30))
def test_the_textbook_matches_a_trace_made_by_hand(seed):
    game = random_graph(Graph, random.Random(seed))
    game.turns[0] = 0
    value, trace = by_hand(game)
    found = outplay.profile(game, textbook=True)
    assert (found.result.score.value, traced(found.to_dict()["tree"])) == (value, trace)


@pytest.mark.parametrize("compiled", [None, pytest.param(True, marks=pytest.mark.thorough)])
def test_the_textbook_visits_the_well_known_nodes_of_tic_tac_toe(compiled):
    found = outplay.profile(TicTacToe(), textbook=True, compiled=compiled)
    assert (found.result.nodes, str(found.result.score)) == (18_297, "draw")
    assert "There is room to open only" in str(found)


@pytest.mark.parametrize("kind", [kind for kind in GRAPHS if kind.PLAYERS < 3 and kind.ZERO_SUM])
@pytest.mark.parametrize("depth", [None, 2])
def test_the_textbook_has_minimax_s_value_and_a_line_to_it(kind, depth):
    game = random_graph(kind, random.Random(3))
    found, expected = outplay.profile(game, depth, textbook=True).result, minimax(game, depth)
    assert (found.score.value, found.values) == (expected.score.value, expected.values)


class Margins(Graph):
    QUICKEST_WIN = False


def assert_true(rows, game, root, depth):
    """Each value or bound holds for minimax, and a move is pruned only after a cut-off."""
    for row in rows:
        if row["pruned"]:
            (cut,) = (other for other in rows if other["cutoff"])
            assert row["why"].startswith(f"{cut['move']} gave {cut['value']}")
            continue
        child = game.after(row["move"])
        end = minimax(child, depth and depth - 1)
        true = end.score if child.turn() == root else -end.score
        words = row["value"].split()
        value = int(words[-1]) * (-1 if words[0] == "loss" else 1)
        is_end = len(words) > 1 or (depth is None and value)
        told = outplay.Score(("win" if value > 0 else "loss") if is_end else None, value)
        assert {"exact": told == true, "lower": told <= true, "upper": told >= true}[row["bound"]]
        assert row["role"] == (
            None if child.is_over() else "MAX" if child.turn() == root else "MIN"
        )
        assert (row["why"] == "game over") <= child.is_over()
        assert_true(row["children"], child, root, depth and depth - 1)


@settings(max_examples=20)
@given(seed=st.integers(0, 1 << 30), depth=st.none() | st.integers(1, 6))
def test_what_the_real_search_s_tree_says_is_true(seed, depth):
    game = random_graph(Margins, random.Random(seed))
    found = outplay.profile(game, depth, compiled=False, tree_depth=12)
    assert_true(found.to_dict()["tree"], game, game.turn(), depth and found.result.depth)


def walk(rows, ply=1):
    for row in rows:
        yield ply, row
        yield from walk(row["children"], ply + 1)


def test_the_tree_goes_as_deep_as_is_asked_and_says_what_settled_a_move():
    game = ConnectFour().after("4453")
    for plies in 1, 5:
        rows = [*walk(outplay.profile(game, 7, tree_depth=plies).to_dict()["tree"])]
        assert max(ply for ply, _ in rows) == plies
    assert "from the table" in {row["why"] for _, row in rows}
    solved = outplay.profile(ConnectFour().after("44444453"), tree_depth=4).to_dict()["tree"]
    assert {"by its bounds", "not among candidate_moves()"} <= {
        row["why"] for _, row in walk(solved)
    }


def test_a_tree_with_chance_has_expected_values():
    roll, hold = sorted(outplay.profile(Pig(), 2).to_dict()["tree"], key=lambda row: -row["best"])
    faces = [number(row["value"]) for row in roll["children"]]
    assert (roll["role"], hold["role"], len(faces)) == ("chance", "MIN", 6)
    assert number(roll["value"]) == pytest.approx(sum(faces) / 6, abs=1e-5)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (Pig(), {"depth": 2, "textbook": True}, "no chance"),
        (TicTacToe(), {"time": 1, "textbook": True}, "no time"),
        (TicTacToe(), {"tree_depth": 0}, "tree_depth"),
        (TicTacToe(), {"tree_depth": 65}, "from 1 to 64"),
    ],
)
def test_bad_arguments_are_named(game, options, message):
    with pytest.raises(outplay.OutplayError, match=message):
        outplay.profile(game, **options)


def test_a_picture_is_written_or_refused(run, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    command = "profile tictactoe 51928 --textbook --output"
    for name, start in ("tree.png", b"\x89PNG"), ("tree.PDF", b"%PDF"), ("tree.svg", b"<?xml"):
        assert "pruned: " in run(f"{command} {name}")[1]
        assert (tmp_path / name).read_bytes().startswith(start)
    assert run(f"{command} tree.jpg")[:2] == (2, "")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "outplay[plot]" in run(f"{command} other.png")[2]
    assert len([*tmp_path.iterdir()]) == 3
