"""A copy of a game behaves as the game does, and the table keeps apart what the rules can."""

import collections
import pickle
import subprocess
import sys
import types
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import outplay
from outplay import Engine, GameError
from outplay.naive import minimax


def plain():
    return Engine(table_mb=1, compiled=False)


class Viewed(outplay.Game):
    QUICKEST_WIN = False

    def __init__(self, view=np.ravel):
        self.board, self.done = np.zeros((3, 3), int), 0
        self.nest = [{"in": (types.SimpleNamespace(cells=view(self.board)),)}]

    def turn(self):
        return self.done

    def moves(self):
        return range(0 if self.done else 3)

    def perform(self, move):
        self.board[move, move], self.done = move + 1, 1

    def value(self):
        total = int(self.nest[0]["in"][0].cells.sum())
        return total, -total


@pytest.mark.parametrize(
    "view",
    [
        np.ravel,
        np.transpose,
        np.diagonal,
        lambda board: board[::-1, 2],
        lambda board: board.view(np.uint8),
        lambda board: np.lib.stride_tricks.sliding_window_view(board, (2, 3))[1:],
    ],
)
def test_views_stay_joined_wherever_they_lie(view):
    game = Viewed(view)
    twin = game.copy().copy()
    twin.perform(2)
    assert (twin.value(), game.value()) == ((3, -3), (0, 0))
    assert minimax(game).values == plain().solve(game).values == (3, -3)


def test_views_of_a_buffer_and_views_without_their_array():
    game = Viewed()
    game.raw = bytearray(4)
    game.tail = np.frombuffer(game.raw, np.uint8)[2:]
    game.left, game.right = (whole := np.arange(5))[:3], whole[2:]
    twin = game.copy()
    twin.raw[3], twin.left[2] = 7, 9
    assert (twin.tail.tolist(), twin.right.tolist()) == ([0, 7], [9, 3, 4])
    assert (game.tail.tolist(), game.right.tolist()) == ([0, 0], [2, 3, 4])


def test_views_that_cannot_be_kept_joined_are_refused():
    with ProcessPoolExecutor(1) as pool, pytest.raises(GameError, match="share memory"):
        plain().solve_many([Viewed()], executor=pool)
    with pytest.raises(GameError, match="shared memory"):
        _ = pickle.loads(pickle.dumps(plain().solve(Viewed()))).pv
    game = Viewed()
    game.pieces = np.empty((2, 2), object)
    game.row = game.pieces[0]
    with pytest.raises(GameError, match="an array of objects that shares memory"):
        game.copy()


class Tagged(tuple):
    pass


def tagged(tag):
    made = Tagged(range(9))
    made.tag = tag
    return made


def test_a_tuple_with_attributes_is_copied():
    game = Viewed()
    game.table = tagged(0)
    game.copy().table.tag = 1
    assert game.table.tag == 0


def closure(number):
    return lambda: number


def joined(together):
    board = np.zeros(2)
    return board, board[:] if together else board.copy()


Point = collections.namedtuple("Point", "x y")
# Two things that are pictured alike, and how the rules tell the second from the first.
LOOKALIKES = {
    "a dict's order": (lambda n: dict.fromkeys((0, 1)[:: 1 - 2 * n]), lambda x: next(iter(x))),
    "list or tuple": (lambda n: [[1], (1,)][n], lambda x: x == (1,)),
    "a named tuple": (lambda n: [(1, 2), Point(1, 2)][n], lambda x: hasattr(x, "x")),
    "a NumPy scalar": (lambda n: [np.int8(1), 1][n], lambda x: type(x) is int),
    "a bool": (lambda n: [1, True][n], lambda x: x is True),
    "two names": (lambda n: [[0]] * 2 if n else [[0], [0]], lambda x: x[0] is x[1]),
    "a dtype": (lambda n: np.ones(2, ["u1", "i1"][n]), lambda x: x.dtype.kind == "i"),
    "a view": (joined, lambda x: np.shares_memory(*x)),
    "a deque's limit": (lambda n: collections.deque([1], 1 + n), lambda x: x.maxlen == 2),
    "a tuple's attribute": (tagged, lambda x: x.tag),
    "a closure": (closure, lambda x: x()),
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_positions_that_the_rules_tell_apart_share_no_entry(name):
    make, tell = LOOKALIKES[name]

    class Chooses(outplay.Game):
        PLAYERS = 1

        def __init__(self):
            self.ply, self.held = 0, None

        def moves(self):
            return range(2 if self.ply < 4 else 0)

        def perform(self, move):
            self.held = self.held if self.ply else make(move)
            self.ply += 1

        def value(self):
            return (1 + int(tell(self.held)) if self.ply == 4 else 0,)

    for depth in (None, 4):
        scores = plain().analyse(Chooses(), depth=depth)
        assert [score.value for score in scores.values()] == [1, 2]


def test_a_repetition_takes_no_account_of_a_dicts_order():
    class Rotates(outplay.Game):
        PLAYERS, REPEATS = 1, True

        def __init__(self):
            self.pieces = dict.fromkeys("abc")

        def moves(self):
            return [0]

        def perform(self, move):
            first = next(iter(self.pieces))
            self.pieces[first] = self.pieces.pop(first)

        def value(self):
            return (5,)

    assert plain().search(Rotates(), depth=1).score.value == 0


def test_numpy_is_waited_for_while_another_thread_imports_it(tmp_path):
    (tmp_path / "numpy.py").write_text(
        "import __main__\n__main__.begun.set()\n__main__.done.wait(0.5)\nclass ndarray: pass\n"
    )
    script = """
import threading
from outplay.game.states import is_array
begun, done = threading.Event(), threading.Event()
threading.Thread(target=__import__, args=["numpy"]).start()
begun.wait()
print(is_array(0))
done.set()
"""
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert said == "False\n"
