"""Books, tablebases and models agree on what a path means."""

import os

import pytest

import outplay
from docs.examples.newcomer_games import Nim
from outplay.storage import paths


def test_a_tilde_means_home_for_writing_and_for_reading(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    outplay.tabulate(Nim(6)).save("~/nim.table")
    outplay.Book("~/nim.book").build(Nim(6), plies=1).close()
    for name in "nim.table", "nim.book":
        assert (tmp_path / name).is_file()
        result = outplay.Engine(table_mb=1, book=f"~/{name}").solve(Nim(6))
        assert (result.move, result.nodes) == (2, 0)


@pytest.mark.skipif(os.name != "posix", reason="it needs named pipes and permissions")
def test_saving_leaves_a_pipe_a_pipe_and_a_private_file_private(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        paths.write_whole(pipe, [b"one", b"two"])
        assert (reader.read(), pipe.is_fifo()) == (b"onetwo", True)
    (private := tmp_path / "private").touch(0o600)
    paths.write_whole(private, [b"new"])
    assert (private.read_bytes(), private.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.parametrize("name", ["Model", "Tablebase"])
def test_a_path_given_as_to_a_book_points_to_load(name):
    with pytest.raises(outplay.OutplayError, match=rf"{name}\.load\(path\)"):
        getattr(outplay, name)("saved")
