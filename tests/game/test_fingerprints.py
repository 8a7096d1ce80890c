"""Books, tablebases, models and pickled results are for the rules that they were made from."""

import json
import linecache
import pickle
import sys
import types
from pathlib import Path

import pytest

import outplay
from outplay import Book, Engine, Model, OutplayError, Tablebase
from outplay.cli import main
from outplay.game import fingerprints
from outplay.game.dependencies import dependencies
from outplay.game.fingerprints import Fingerprint, fingerprint
from outplay.games import TicTacToe

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")

# No line of play comes to 1000, so no trial could tell these rules from any of their edits.
SOURCE = '''
import dataclasses, enum, functools
import outplay

TRAP, TRAPS, SEEN, TALLY = 1000, {"deep": [1001]}, {}, {"calls": 0, "trap": 1010}

class Mood(enum.Enum):
    GRIM = 1002

@dataclasses.dataclass
class Pit:
    at: int

    def holds(self, stones):
        return stones == self.at

PIT = Pit(1003)

def closed(trap):
    return lambda stones: stones == trap

is_closed = closed(1004)

@functools.cache
def is_cached(stones, trap=1005):
    return stones == trap

class Table:
    def __init__(self):
        self.stones, self.trap = 9, 1006

class Heap(outplay.Game):
    HOLE = 1007

    def __init__(self):
        self.table, self.player, self.hole = Table(), 0, [1008]

    def is_trapped(self, n):
        """Whether nobody can move."""
        own = self.HOLE, self.hole[0], self.table.trap, 1009
        shared = TRAP, TRAPS["deep"][0], Mood.GRIM.value, TALLY["trap"]
        return n in own + shared or PIT.holds(n) or is_closed(n) or is_cached(n)

    def turn(self):
        return self.player

    def moves(self):
        stones = self.table.stones  # left
        return [take for take in (1, 2) if take <= stones and not self.is_trapped(stones)]

    def perform(self, take):
        self.table.stones -= take
        self.player = 1 - self.player

    def value(self):
        return (0, 0) if self.table.stones else (1, -1) if self.player else (-1, 1)
'''

EDITS = {
    ("1000", "2000"): "TRAP",
    ("1001", "2000"): "TRAPS",
    ("1002", "2000"): "Mood",
    ("1003", "2000"): "PIT",
    ("1004", "2000"): "is_closed",
    ("1005", "2000"): "is_cached",
    ("1006", "2000"): "self.table.trap",
    ("1007", "2000"): "self.HOLE",
    ("1008", "2000"): "self.hole",
    ("1009", "2000"): "self.is_trapped",
    ("1010", "2000"): "TALLY",
    ("stones == self.at", "stones >= self.at"): "Pit.holds",
    ("HOLE = 1007", "HOLE, REPEATS = 1007, True"): "self.REPEATS",
}
HOOK = "    def table_key(self):\n        return self.key()\n\n    def key(self):\n        return self.table.stones\n\n"  # noqa: E501
NO_EDITS = [
    ("# left", "# that are left\n\n        # and more"),
    ("Whether nobody can move.", "Whether all is lost."),
    ("def perform(self, take):", 'def perform(self, take: int) -> None:\n        "Takes."'),
    ("    def turn(self):", HOOK + "    def turn(self):"),
    ("    def turn(self):", "    def __str__(self):\n        return 'heap'\n\n    def turn(self):"),
    ("HOLE = 1007", "HOLE, DEPTH, BEST_RESULT = 1007, 3, 1"),
    ("import outplay", "import outplay\nUNUSED = 5"),
    ("self.stones, self.trap = 9,", "self.stones, self.trap = 7,"),
]


@pytest.fixture
def heap(tmp_path, monkeypatch):
    def made(old="", new="", source=SOURCE, has_file=True):
        assert old in source
        text, name = source.replace(old, new), f"heap{len(made.modules)}"
        if has_file:
            (tmp_path / f"{name}.py").write_text(text)
        made.modules.append(module := types.ModuleType(name))
        monkeypatch.setitem(sys.modules, name, module)
        exec(compile(text, str(tmp_path / f"{name}.py"), "exec"), vars(module))
        return module.Heap()

    made.modules = []
    yield made
    linecache.clearcache()


def stored(game):
    return Fingerprint.from_json(json.loads(json.dumps(fingerprint(game).to_json())))


@pytest.mark.parametrize("has_file", [True, False])
@pytest.mark.parametrize("python", [fingerprints.PYTHON, "another"])
def test_it_names_each_change_and_nothing_else(heap, has_file, python):
    recorded = stored(heap(has_file=has_file))
    if python == "another":  # whose bytecode differs
        for described in (one for found in recorded.entries.values() for one in found):
            described[1] = described[1] and "other bytecode"
        recorded = recorded._replace(python=python)
    for edit, name in EDITS.items():
        assert recorded.changes(heap(*edit, has_file=has_file)) == [name]
    for edit in NO_EDITS:
        assert recorded.changes(heap(*edit, has_file=has_file)) == []
    assert recorded.changes(heap().after("2 2 2 2 1")) == []


def test_it_is_the_same_as_another_python_recorded(heap):
    """The file was written by Python 3.13, from SOURCE."""
    recorded = json.loads((Path(__file__).parents[1] / "released" / "fingerprint.json").read_text())
    for has_file in True, False:
        assert Fingerprint.from_json(recorded).changes(heap(has_file=has_file)) == []
    assert Fingerprint.from_json(recorded).changes(heap("1009", "2000")) == ["self.is_trapped"]


def test_logs_and_caches_are_no_part_of_it(heap):
    writes = (
        "TALLY['calls'] += 1\n        SEEN[take] = SEEN.get(take, 0)\n        self.table.stones -="
    )
    source = SOURCE.replace("self.table.stones -=", writes)
    recorded = stored(heap(source=source).after("1 2"))
    assert recorded.changes(heap(source=source)) == []
    assert recorded.changes(heap("1010", "2000", source)) == ["TALLY"]


def test_a_source_file_that_was_edited_after_the_import_is_not_believed(heap, tmp_path):
    game = heap()
    (tmp_path / "heap0.py").write_text(SOURCE.replace("1009", "2000"))
    assert stored(game).changes(heap("1009", "2000")) == ["self.is_trapped"]


def test_it_holds_nothing_of_a_built_in_games_code():
    class Misere(TicTacToe):
        def value(self):
            return super().value()[::-1]

    recorded = stored(TicTacToe())
    assert recorded.entries == {} and recorded.changes(Misere()) == ["self.value"]


def ask_book(path, game):
    return Engine(table_mb=1, compiled=False, book=path).solve(game)


FILES = {
    "book": (lambda path, game: Book(path).build(game, plies=2), ask_book),
    "tablebase": (lambda path, game: outplay.tabulate(game).save(path), ask_book),
    "model": (
        lambda path, game: outplay.learn(game, time=0).save(path),
        lambda path, game: Model.load(path)(game),
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_is_refused_for_changed_rules_until_they_are_accepted(heap, tmp_path, kind):
    (make, use), path = FILES[kind], tmp_path / kind
    make(path, heap())
    use(path, heap(*NO_EDITS[0]))
    use(path, heap(*NO_EDITS[3]).after("1"))
    for edit in ("1007", "2000"), ("1009", "2000"), ("1006", "2000"):
        with pytest.raises(OutplayError, match=f"{EDITS[edit]} has changed"):
            use(path, heap(*edit))
    with pytest.raises(OutplayError, match=r"outplay\.accept\(game, path\)"):
        use(path, changed := heap("1009", "2000"))
    assert main(["accept", f"{changed.moves.__code__.co_filename}:Heap", str(path)]) == 0
    use(path, changed)
    with pytest.raises(OutplayError, match="has changed"):
        use(path, heap())


@pytest.mark.parametrize("kind", ["book", "tablebase"])
def test_rules_that_are_seen_to_play_otherwise_cannot_be_accepted(heap, tmp_path, kind):
    FILES[kind][0](path := tmp_path / kind, heap())
    before = path.read_bytes()
    with pytest.raises(OutplayError, match="rules"):
        outplay.accept(heap("1009", "7"), path)
    assert path.read_bytes() == before


def test_a_table_of_an_earlier_release_is_tried_from_the_position_that_is_asked_about(heap):
    source = SOURCE.replace("= 9,", "= 1990,").replace("100", "500").replace("1010", "5010")
    table = outplay.tabulate(heap(source=source))
    table._recogniser.rules = None
    table = pickle.loads(pickle.dumps(table))
    assert isinstance(table, Tablebase) and heap(source=source) in table
    game = heap("5009", "3", source)
    game.table.stones = 7
    with pytest.raises(OutplayError, match="from this position"):
        table.score(game)


def test_a_pickled_result_names_what_has_changed(heap, monkeypatch):
    pickled = pickle.dumps(Engine(table_mb=1, compiled=False).solve(heap()))
    assert sum(pickle.loads(pickled).pv) == 9
    monkeypatch.setattr(heap.modules[0], "TRAP", 2000)
    with pytest.raises(OutplayError, match="TRAP has changed since the search"):
        _ = pickle.loads(pickled).pv


def test_what_is_written_through_a_slice_is_no_constant():
    class Sliced(outplay.Game):
        def perform(self, move):
            self.row[1:] = move
            self.grid[:2, 1:] = move
            self.weights[:][0] = move

    writes = dependencies(game := Sliced()).writes
    assert [name for name in ("row", "grid", "weights") if writes.alters(game, name)] == [
        "row",
        "grid",
    ]


class Seat:
    def __init__(self):
        self.score, self.rival = 0, self


class Rivals(outplay.Game):
    """Only one line in 200 changes a seat, which the games that are tried never find."""

    PLAYERS = 1

    def __init__(self):
        self.seats, self.made = [Seat(), Seat()], None
        self.seats[0].rival, self.seats[1].rival = self.seats[::-1]

    def moves(self):
        return range(200 if self.made is None else 0)

    def perform(self, move):
        self.made = move
        self.seats[0].rival.score += move == 123

    def value(self):
        return [self.seats[1].score]


def test_an_object_that_links_lead_back_to_is_no_constant():
    assert not fingerprint(Rivals()).changes(Rivals().after("123"))
