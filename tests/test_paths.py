"""Books, tablebases and models agree on what a path means."""

import outplay
from tests.newcomer_games import Nim


def test_a_tilde_means_home_for_writing_and_for_reading(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    outplay.tabulate(Nim(6)).save("~/nim.table")
    outplay.Book("~/nim.book").build(Nim(6), plies=1).close()
    for name in "nim.table", "nim.book":
        assert (tmp_path / name).is_file()
        result = outplay.Engine(table_mb=1, book=f"~/{name}").solve(Nim(6))
        assert (result.move, result.nodes) == (2, 0)
