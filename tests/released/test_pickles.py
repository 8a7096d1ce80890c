"""Results that earlier releases pickled still load, and still work out their lines."""

import io
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import outplay
from outplay.games import TicTacToe

RELEASES = {
    commit: pickle.loads(Path(__file__).with_name(f"results-{commit}.pickle").read_bytes())
    for commit in ("a9a331f", "77cbc61")
}


@pytest.mark.parametrize(
    "commit, name", [(commit, name) for commit in RELEASES for name in RELEASES[commit]["facts"]]
)
def test_a_result_says_what_it_said_in_that_release(commit, name):
    r = pickle.loads(RELEASES[commit]["unread"])[name]
    assert type(r) is outplay.Result
    assert r.pv[:1] == ([] if r.move is None else [r.move])
    found = r.move, str(r.score), r.exact, r.depth, r.nodes, len(r.pv), r.values
    assert found == RELEASES[commit]["facts"][name]


@pytest.mark.parametrize("commit", RELEASES)
def test_a_line_that_was_read_before_pickling_is_kept(commit):
    assert RELEASES[commit]["read"].pv == RELEASES[commit]["line"]


@pytest.mark.parametrize("commit", RELEASES)
def test_a_process_need_not_import_the_package_first(commit):
    code = "import pickle, sys; print(*pickle.load(sys.stdin.buffer))"
    said = subprocess.check_output([sys.executable, "-c", code], input=RELEASES[commit]["unread"])
    assert said.decode().split() == [*RELEASES[commit]["facts"]]


class Mark:
    """It is known by identity, so a pickle has to name it."""


HEADS, TAILS = Mark(), Mark()


class Toss(outplay.Game):
    """A player calls, and then a coin falls."""

    def __init__(self):
        self.mover, self.next, self.call, self.side = 0, outplay.CHANCE, HEADS, None

    def turn(self):
        return self.mover

    def moves(self):
        return [0, 1] if self.side is None else []

    def perform(self, move):
        if self.mover == outplay.CHANCE:
            self.mover, self.side = 0, (HEADS, TAILS)[move]
        else:
            self.mover, self.call = self.next, (HEADS, TAILS)[move]

    def value(self):
        if self.side is not self.call:
            return 0, 0
        return (4, -4) if self.side is TAILS else (2, -2)


def with_names(pickled):
    """What it holds, and the modules and names that it asks for."""
    names = set()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            names.add((module, name))
            return super().find_class(module, name)

    return Noting(io.BytesIO(pickled)).load(), names


@pytest.mark.parametrize("compiled", [True, False])
def test_a_new_pickle_names_no_module_that_may_move(compiled):
    result = outplay.Engine(table_mb=1, compiled=compiled).solve(Toss())
    loaded, names = with_names(pickle.dumps(result))
    assert {module for module, _ in names} == {"outplay", "outplay.pickles", __name__}
    assert {"CHANCE", "constant", "line_from"} <= {name for _, name in names}
    assert (loaded.pv, loaded.values) == (result.pv, result.values) == ([1], (2, -2))
    assert with_names(pickle.dumps(result.score)) == (result.score, {("outplay", "Score")})


OBJECTS = pickle.loads(Path(__file__).with_name("objects-77cbc61.pickle").read_bytes())
THREAT = TicTacToe().after("1425")  # 3 wins at once, and is move 2
USES = {
    "engine": lambda engine: engine.solve(THREAT).move == 2,
    "player": lambda player: player.choose(THREAT).move == 2,
    "standings": lambda standings: len(standings.games) == 2 and "Player" in str(standings),
    "analyses": lambda analyses: analyses[0][2].outcome == "win",
    "tablebase": lambda table: table.best_move(THREAT) == 2,
    "model": lambda model: outplay.Player(depth=1, evaluation=model).choose(THREAT).move == 2,
    "book": lambda book: "some.book" in repr(book),
    "profile": lambda profile: profile.result.move == 2 and "nodes" in str(profile),
}


@pytest.mark.parametrize("name", USES)
def test_the_other_objects_of_a_release_open_and_are_pickled_by_names_that_stay(name):
    loaded, names = with_names(pickle.dumps(pickle.loads(OBJECTS[name])))
    assert USES[name](loaded)
    ours = {module for module, _ in names if module.startswith("outplay")}
    assert ours <= {"outplay", "outplay.pickles", TicTacToe.__module__}
