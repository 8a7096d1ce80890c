"""A book's file outlives releases and crashes, and a wrong file is refused and left alone."""

import contextlib
import random
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from docs.examples.positions import child
from outplay import Book, Engine, OutplayError, profile
from outplay.games import ConnectFour, Kalah, TicTacToe
from outplay.naive import minimax
from tests.storage.book_games import Heaps, exactly, within
from tests.storage.test_book import assert_answers_as_minimax, built, plain

KEPT = Path(__file__).parents[1] / "released"


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def contents(path):
    return sql(path, "SELECT line, moves, checksum FROM positions ORDER BY line")


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(KEPT / "heaps-format-1.book", tmp_path))


@pytest.mark.parametrize(
    ("name", "root", "deep"),
    [("heaps", Heaps(), "(0,1) (1,2)"), ("connect3", ConnectFour(3, 3, 3), "12")],
)
def test_books_of_format_1_are_still_read_and_written(tmp_path, name, root, deep):
    kept = Path(shutil.copy(KEPT / f"{name}-format-1.book", tmp_path))
    before = kept.read_bytes()
    assert plain(kept).solve(root.after(deep)).nodes == 0
    assert_answers_as_minimax(kept, root, 2)
    assert kept.read_bytes() == before
    built(tmp_path / "new", root, 2)
    if name == "heaps":  # a built-in game may come to tell more positions apart, or fewer
        assert contents(tmp_path / "new") == contents(kept)


class Rewritten(Heaps):
    """The same rules, with other attributes, another order of moves and other estimates."""

    def __init__(self, left=4, right=3, most=2):
        self._stones, self._limit, self._plies = np.array([left, right]), most, 0

    def turn(self):
        return self._plies

    def moves(self):
        return [(h, t) for h in (1, 0) for t in range(1, min(self._limit, self._stones[h]) + 1)]

    def perform(self, move):
        self._stones[move[0]] -= move[1]
        self._plies = 1 - self._plies

    def value(self):
        return (5, -5) if self._stones.any() else (1, -1) if self._plies else (-1, 1)


def test_a_rewritten_class_reads_the_book_and_a_build_renews_the_index(path):
    before, index = path.read_bytes(), sql(path, "SELECT * FROM lookup")
    assert plain(path).solve(Rewritten().after("(0,2)")).nodes == 0
    assert_answers_as_minimax(path, Rewritten(), 2)
    assert path.read_bytes() == before
    rows = contents(path)
    built(path, Rewritten(), 2)
    assert contents(path) == rows and sql(path, "SELECT * FROM lookup") != index


@pytest.mark.parametrize("kind", [Heaps, Rewritten])
def test_a_root_in_mid_game_is_found_again_from_a_later_position(tmp_path, kind):
    root = kind(6, 5).after("(0,1) (1,2)")
    built(tmp_path / "book", root, 1)
    assert plain(tmp_path / "book").solve(child(root, (0, 1))).nodes == 0


def test_an_attribute_that_seldom_changes_is_not_taken_for_a_parameter(tmp_path):
    class Rare(Heaps):
        swapped = False

        def perform(self, move):
            super().perform(move)
            if self.heaps == [1, 30]:
                self.swapped, self.most = True, 1

    built(tmp_path / "book", Rare(30, 30), 0)
    game = Rare(30, 30).after("(0,2) " * 14 + "(0,1)" + " (1,1)" * 27)
    assert plain(tmp_path / "book").solve(game).score == minimax(game).score


@pytest.mark.parametrize(
    "spoil", ["UPDATE lookup SET id = id % 5 + 1", "DELETE FROM lookup WHERE id > 3"]
)
def test_a_wrong_index_gives_no_wrong_answer(path, spoil):
    sql(path, spoil)
    assert_answers_as_minimax(path, Heaps(), 2)


class Misere(Heaps):
    def value(self):
        return super().value()[::-1]


class Margins(Heaps):
    QUICKEST_WIN = False


def refused(path, game, reason):
    before = path.read_bytes()
    for use in (lambda: plain(path).solve(game), lambda: built(path, game, 3)):
        with pytest.raises(OutplayError, match=reason):
            use()
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (TicTacToe(), r"another game: Heaps\(most=2\), not TicTacToe"),
        (Heaps(most=3), "other parameters"),
        (Rewritten(most=3), "another game"),
        (Misere(), "another game"),
        (Margins(), "another game"),
        (type("Heaps", (Misere,), {})(), "changed rules"),
    ],
)
def test_a_book_for_other_rules_is_refused(path, game, reason):
    refused(path, game, reason)


@pytest.mark.parametrize(
    ("root", "other"),
    [(ConnectFour(3, 3, 3), ConnectFour(4, 3, 3).after("1")), (Kalah(2, 2), Kalah(2, 2, True))],
)
def test_a_book_for_other_parameters_is_refused(tmp_path, root, other):
    built(tmp_path / "book", root, 1)
    refused(tmp_path / "book", other, "other parameters")


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("PRAGMA user_version = 2", "newer format 2"),
        ("PRAGMA application_id = 0", "not an outplay book"),
        ("DROP TABLE lookup", "damaged"),
        ("CREATE TRIGGER t AFTER INSERT ON positions BEGIN DELETE FROM about; END", "damaged"),
        ("ALTER TABLE positions RENAME COLUMN moves TO results", "damaged"),
        ("DELETE FROM about", "damaged"),
        ("UPDATE positions SET moves = replace(moves, '[1,-1]', '[-1,1]')", "checksum"),
    ],
)
def test_an_altered_file_is_refused(path, statement, reason):
    sql(path, statement)
    refused(path, Heaps(), reason)


NOTES = "CREATE TABLE notes (id REFERENCES positions ON DELETE CASCADE, note);"


@pytest.mark.parametrize(
    ("script", "query", "kept"),
    [
        ("CREATE INDEX mine ON positions (moves)", "PRAGMA index_info(mine)", [(0, 2, "moves")]),
        (
            "CREATE INDEX mine ON positions (json_array_length(line))",
            "SELECT max(json_array_length(line)) FROM positions INDEXED BY mine",
            [(3,)],
        ),
        ("ANALYZE", "SELECT count(*) > 0 FROM sqlite_stat1", [(1,)]),
        ("PRAGMA page_size = 1024; VACUUM", "PRAGMA page_size", [(1024,)]),
        ("PRAGMA journal_mode = WAL", "PRAGMA journal_mode", [("wal",)]),
        ("CREATE VIEW v AS SELECT min(length(line)) FROM positions", "SELECT * FROM v", [(2,)]),
        (
            f"{NOTES} INSERT INTO notes SELECT id, 'root' FROM positions WHERE line = '[]';"
            "CREATE TRIGGER mine AFTER DELETE ON notes BEGIN SELECT 1; END",
            "SELECT line, note FROM notes JOIN positions USING (id)",
            [("[]", "root")],
        ),
        (
            "ALTER TABLE positions ADD key; UPDATE positions SET key = 'root' WHERE line = '[]'",
            "SELECT line, key FROM positions WHERE key NOT NULL",
            [("[]", "root")],
        ),
        (
            "ALTER TABLE about ADD note; UPDATE about SET note = 'mine'",
            "SELECT DISTINCT note FROM about",
            [("mine",)],
        ),
    ],
)
def test_what_an_owner_adds_is_no_damage_and_outlasts_a_build(path, script, query, kept):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    assert plain(path).solve(Heaps()).nodes == 0
    built(path, Rewritten(), 3)
    built(path.with_name("fresh"), Rewritten(), 3)
    assert contents(path) == contents(path.with_name("fresh"))
    assert sql(path, query) == kept


def test_an_added_index_that_would_turn_rows_away_is_named(path):
    sql(path, "CREATE UNIQUE INDEX mine ON positions (length(line)) WHERE length(line) > 13")
    with pytest.raises(OutplayError, match=r"added to the book is in the way.*mine"):
        built(path, Heaps(), 3)
    assert_answers_as_minimax(path, Heaps(), 2)


@pytest.mark.parametrize("empty_file", [False, True])
def test_a_book_is_built_at_the_far_end_of_its_links(tmp_path, empty_file):
    (tmp_path / "disk").mkdir()
    first, second, target = tmp_path / "first", tmp_path / "second", tmp_path / "disk" / "book"
    first.symlink_to("second")
    second.symlink_to("disk/book")
    if empty_file:
        target.touch()
    built(first, Heaps(), 2)
    assert first.is_symlink() and second.is_symlink()
    assert_answers_as_minimax(target, Heaps(), 2)
    assert len(Book(target)) == len(Book(KEPT / "heaps-format-1.book"))


@pytest.mark.parametrize(("target", "reason"), [("link", "circle"), ("gone/book", "folder")])
def test_a_link_that_leads_nowhere_is_left_alone(tmp_path, target, reason):
    (tmp_path / "link").symlink_to(target)
    with pytest.raises(OutplayError, match=reason):
        built(tmp_path / "link", Heaps(), 1)
    assert [file.readlink() for file in tmp_path.iterdir()] == [Path(target)]


def test_a_profile_is_saved_at_the_far_end_of_a_link(tmp_path):
    link, target = tmp_path / "link.json", tmp_path / "target.json"
    link.symlink_to(target)
    profile(TicTacToe().after("5 1 9")).save(link)
    assert link.is_symlink() and target.read_text().startswith("{")


def test_rules_that_change_under_an_open_book_are_noticed(path, monkeypatch):
    class Prized(Heaps):
        PRIZE = 1

        def value(self):
            return [self.PRIZE * value for value in super().value()]

    engine = plain(path)
    assert engine.solve(Prized()).nodes == 0
    monkeypatch.setattr(Prized, "PRIZE", -1)
    with pytest.raises(OutplayError, match="the book is for"):
        engine.solve(Prized())


def test_a_foreign_or_truncated_file_is_refused(path):
    path.write_bytes(path.read_bytes()[:9000])
    refused(path, Heaps(), "damaged")
    path.write_text("my notes\n")
    refused(path, Heaps(), "not an outplay book")


def test_a_flipped_bit_gives_an_error_or_the_right_answer(path):
    sound, chance = path.read_bytes(), random.Random(1)
    games = within(Heaps(), 1)
    expected = [exactly(minimax(game).score) for game in games]
    for place in chance.sample([place for place, byte in enumerate(sound) if byte], 150):
        spoiled = bytearray(sound)
        spoiled[place] ^= 1 << chance.randrange(8)
        path.write_bytes(spoiled)
        with contextlib.suppress(OutplayError):
            engine = plain(path)
            assert [exactly(engine.solve(game).score) for game in games] == expected


BUILD = """
import sys, outplay
from outplay.parallel import executors
from outplay.games import TicTacToe
executors.LARGEST_CHUNK = 4
if len(sys.argv) > 2:
    import resource
    outplay.solve(TicTacToe())
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
book = outplay.Book(sys.argv[1])
try:
    book.build(TicTacToe(), plies=4, progress=lambda saved, _: print(saved, flush=True))
except outplay.OutplayError as error:
    sys.exit(str(error))
"""


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "book"
    Book(path).build(TicTacToe(), plies=4)
    return contents(path)


def test_a_build_that_is_killed_again_and_again_ends_the_same(tmp_path, undisturbed):
    path, counts = tmp_path / "book", []
    for saves in (1, 2, 4, 3, 5):
        command = [sys.executable, "-c", BUILD, path]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as build:
            reported = [int(build.stdout.readline() or 0) for _ in range(saves)]
            assert len(Book(path)) >= max(reported)  # read while it builds
            build.kill()
        counts.append(len(Book(path)))
        assert counts[-1] >= max(reported)
    assert any(0 < count < len(undisturbed) for count in counts)
    assert Engine(book=path).solve(TicTacToe().after("5")).score.outcome == "draw"
    Book(path).build(TicTacToe(), plies=4)
    assert contents(path) == undisturbed


def test_a_full_disk_keeps_what_was_saved(tmp_path, undisturbed):
    pytest.importorskip("resource")
    path = tmp_path / "book"
    build = subprocess.run(
        [sys.executable, "-c", BUILD, path, "70000"], capture_output=True, text=True
    )
    assert build.returncode == 1 and "what was saved is kept" in build.stderr
    assert 0 < len(Book(path)) == int(build.stdout.split()[-1])
    Book(path).build(TicTacToe(), plies=4)
    assert contents(path) == undisturbed
