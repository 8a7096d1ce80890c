"""python-chess's `Board` compiles untouched."""

import pytest

import outplay
from tests.oracle import assert_agrees

pytest.importorskip("chess")
from docs.examples.python_chess import PythonChess

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
PROMOTING = "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1"


@pytest.mark.thorough
def test_it_has_the_published_counts_and_the_scores_of_minimax():
    engine = outplay.Engine(compiled=True)
    assert outplay.perft(PythonChess(KIWIPETE), 3) == 97_862
    assert outplay.perft(PythonChess(PROMOTING), 3) == 9_467
    assert outplay.perft(PythonChess(), 4) == 197_281
    assert_agrees(engine, PythonChess(PROMOTING), depth=2)
    assert engine.search(PythonChess("k7/8/2K5/8/8/8/8/1R6 w - - 0 1"), depth=3).score.plies == 3
    outplay.check(PythonChess(), games=1)
