"""A tablebase's file, its labels, and the command that makes it."""

import enum
import json
import os
import pickle
import random
import subprocess
import sys
from collections import OrderedDict, deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import outplay
from docs.examples import newcomer_games
from docs.examples.whole_games import reachable
from outplay import Engine, OutplayError, SlowGameWarning, Tablebase, tabulate
from outplay.game.states import exact_position
from outplay.games import ConnectFour, Pig, TicTacToe
from outplay.naive import minimax
from outplay.storage.tablebases.file import READ_AT_ONCE
from tests.cli.test_commands import run  # noqa: F401 (a fixture)
from tests.engine import test_strangers
from tests.oracle import fields
from tests.storage.book_games import Heaps
from tests.storage.test_tablebase import as_python, uncompiled

KEPT = Path(__file__).parents[1] / "released"


class Mood(enum.Enum):
    CALM = 1
    CROSS = 2


@dataclass
class Token:
    at: int
    name: str


class Medley(outplay.Game):
    """Its state has every kind of value. Kept tablebases are of it, so it must not change."""

    def __init__(self):
        self.left, self.wide, self.share, self.mood = 5, 1 << 62, 0.25, Mood.CALM
        self.tokens = [Token(0, "é"), Token(0, "a long name")]
        self.mover = self.tokens[0]
        self.last, self.seen, self.counts = None, {9}, {"one": 0}
        self.recent, self.order = deque([0]), OrderedDict(a=1)
        self.grid = np.zeros((2, 2), dtype=np.int8)

    def turn(self):
        return 0 if self.mover is self.tokens[0] else 1

    def moves(self):
        return [take for take in (1, 2) if take <= self.left]

    def perform(self, take):
        self.left -= take
        self.wide, self.share = self.wide << take, self.share * 2 * take
        self.mood, self.last = Mood.CROSS if take > 1 else Mood.CALM, (take, self.mover.name)
        self.seen.add(take)
        self.counts["one" if take == 1 else "two"] = self.left
        self.recent.appendleft(take)
        self.recent.pop()
        self.order["ab"[take - 1]] = take
        self.grid[take - 1, self.turn()] += 1
        self.mover.at += take
        self.mover = self.tokens[1 - self.turn()]

    def value(self):
        worth = 0 if self.left else self.tokens[0].at - self.tokens[1].at + len(self.seen) - 2
        return worth, -worth


def assert_holds(table, root):
    games, _ = reachable(root, lambda game: repr(exact_position(game)))
    for game in games.values():
        assert fields(table.score(game)) == fields(minimax(game).score)


@pytest.fixture
def saved(tmp_path):
    tabulate(Heaps()).save(tmp_path / "heaps.table")
    return tmp_path / "heaps.table"


@as_python
@pytest.mark.parametrize("name", ["medley-format-1.table", "medley-python-format-1.table"])
def test_format_1_still_opens(name):
    for kind in Medley, uncompiled(Medley):
        assert_holds(Tablebase.load(KEPT / name), kind())


def test_format_2_still_opens():
    assert_holds(Tablebase.load(KEPT / "medley-format-2.table"), Medley())


def test_format_1_with_chance_still_opens():
    table = Tablebase.load(KEPT / "pig-format-1.table")
    assert (1 + table.score(Pig(10)).value) / 2 == pytest.approx(0.709424, abs=1e-6)


@pytest.mark.sampled
@pytest.mark.parametrize(
    "game",
    [
        Medley(),
        newcomer_games.Hexapawn(),
        newcomer_games.Chomp(),
        test_strangers.Wrapped(),
        test_strangers.Grundy(),
    ],
    ids=lambda game: type(game).__name__,
)
def test_compiled_code_labels_every_position_as_python_does(game):
    assert_holds(pickle.loads(pickle.dumps(tabulate(game))), game)


def test_the_same_bytes_are_written_whatever_the_cpu_and_the_hash_seed(tmp_path):
    code = "from tests.storage.test_tablebase_file import *; tabulate(Heaps()).save(sys.argv[1])"
    other = os.environ | {"PYTHONHASHSEED": "7"}
    other |= {"OUTPLAY_CPU": "x86-64"} if os.uname().machine == "x86_64" else {}
    subprocess.run(
        [sys.executable, "-c", code, tmp_path / "a"], cwd=KEPT.parents[1], env=other, check=True
    )
    tabulate(Heaps()).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_position_with_too_many_shared_objects_is_tabulated_as_python():
    class Crowd(newcomer_games.Nim):
        def __init__(self):
            super().__init__(4)
            self.tokens = [Token(at, "") for at in range(300)]

        def perform(self, take):
            super().perform(take)
            self.tokens[0], self.tokens[take] = self.tokens[take], self.tokens[0]
            self.tokens[0].at += 1

    with pytest.warns(SlowGameWarning, match="cannot be tabulated compiled"):
        assert_holds(tabulate(Crowd()), Crowd())


class Misere(Heaps):
    def value(self):
        return super().value()[::-1]


class NoLastPair(Heaps):
    def moves(self):
        return [move for move in super().moves() if self.heaps != [0, 2] or move[1] == 1]


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (Heaps(most=3), r"is for Heaps\(most=2\), and this is Heaps\(most=3\): self.most differs"),
        (Misere(), r"this is Misere.*: after .*the moves or the value are not"),
        (NoLastPair(), "after .*the moves or the value are not"),
        (TicTacToe(), r"this is TicTacToe\(\): its attributes differ"),
        (newcomer_games.ThreeWayCoins(), "its players differ"),
    ],
)
def test_a_table_for_other_rules_is_refused_with_the_reason(saved, game, reason):
    table = Tablebase.load(saved)
    for ask in table.score, table.best_move, Engine(book=saved).solve:
        with pytest.raises(OutplayError, match=reason):
            ask(game)


def test_rules_that_change_after_a_look_are_refused(saved, monkeypatch):
    table = Tablebase.load(saved)
    assert table.score(Heaps()) == minimax(Heaps()).score
    monkeypatch.setattr(Heaps, "value", lambda game: (0, 0))
    with pytest.raises(OutplayError, match="has other rules"):
        table.score(Heaps())


def test_any_damage_is_refused(saved):
    whole, chance = saved.read_bytes(), random.Random(0)
    for at in [*range(40), *chance.sample(range(len(whole)), 200), len(whole) - 1]:
        for content in whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]:
            saved.write_bytes(content)
            with pytest.raises(OutplayError, match=r"damaged|not a tablebase"):
                Tablebase.load(saved)
    for content, reason in (
        (whole + b"\n", "follows its end"),
        (whole.replace(b"\r\n", b"\n"), "not a"),
    ):
        saved.write_bytes(content)
        with pytest.raises(OutplayError, match=reason):
            Tablebase.load(saved)


def test_a_later_format_asks_for_an_upgrade(saved):
    content = saved.read_bytes()
    saved.write_bytes(content[:16] + b"\3" + content[17:])
    with pytest.raises(OutplayError, match=r"of format 3.*upgrade outplay"):
        Tablebase.load(saved)


def test_a_large_file_is_read_only_where_it_is_needed(tmp_path):
    game, path = ConnectFour(4, 5), tmp_path / "large"
    tabulate(game).save(path)
    assert path.stat().st_size > READ_AT_ONCE
    table, again = Tablebase.load(path), Tablebase.load(path)
    assert table.score(game).outcome == "draw"
    with path.open("r+b") as file:
        file.seek(-100, os.SEEK_END)
        file.write(b"spoilt")
    assert len(Tablebase.load(path)) == 1_706_255
    with pytest.raises(OutplayError, match="do not match their checksum"):
        Tablebase.load(path).save(tmp_path / "copy")
    assert [*tmp_path.iterdir()] == [path]
    path.write_bytes(b"")
    with pytest.raises(OutplayError, match="cut short"):
        again.score(game)


def test_saving_is_atomic_and_goes_through_links(saved, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(saved)
    tabulate(Heaps(2, 2)).save(tmp_path / "link")
    before = saved.read_bytes()
    assert (tmp_path / "link").is_symlink() and len(Tablebase.load(saved)) < len(tabulate(Heaps()))
    monkeypatch.setattr(os, "fsync", lambda _: os.open("/", os.O_WRONLY))
    with pytest.raises(OutplayError, match="cannot write"):
        tabulate(Heaps()).save(saved)
    assert saved.read_bytes() == before and len([*tmp_path.iterdir()]) == 2


def test_a_path_that_is_no_file_is_named(tmp_path):
    for path, reason in (tmp_path / "none", "No such file"), (tmp_path, "not a file"), (3, "path"):
        with pytest.raises(OutplayError, match=reason):
            Tablebase.load(path)


def test_an_engine_with_a_table_pickles_and_solves_batches(saved):
    for book in saved, tabulate(Heaps()):
        engine = pickle.loads(pickle.dumps(Engine(book=book)))
        results = engine.solve_many([Heaps(), Heaps(5, 5), Heaps(6, 4)])
        assert [r.score for r in results] == [
            outplay.solve(Heaps(*h)).score for h in ((4, 3), (5, 5), (6, 4))
        ]
        assert results[0].nodes == 0


def test_the_command_makes_a_table_that_others_use(run):  # noqa: F811
    status, out, err = run("tabulate tictactoe")
    assert (status, err) == (0, "") and "5,478" in out and "draw for" in out
    status, out, _ = run("tabulate pig pig.table --set goal=10 --merge --threads 2 --json")
    assert (1 + json.loads(out)["value"]) / 2 == pytest.approx(0.709424, abs=1e-6)
    assert "+0.4188486" in run("solve pig --set goal=10 --book pig.table")[1]
    assert "self.goal differs" in run("solve pig --book pig.table")[2]
    assert "outplay.tabulate" in run("solve pig")[2]
    assert "positions and" in run("tabulate connect4 --memory-mb 4")[2]
    assert "no folder" in run("tabulate connect4 nowhere/x.table")[2]
