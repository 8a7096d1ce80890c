"""The ladder from naive minimax to compiled threads."""

import json

import pytest

import outplay
from outplay.cli import main
from outplay.engine import vetting
from outplay.games import ConnectFour, TicTacToe
from outplay.profiling import ladder


class Pile(outplay.Game):
    __slots__ = ("player", "stones")

    def __init__(self, stones=13):
        self.stones = stones
        self.player = 0

    def turn(self):
        return self.player

    def moves(self):
        return range(1, min(self.stones, 3) + 1)

    def perform(self, take):
        self.stones -= take
        self.player ^= 1

    def value(self):
        if self.stones:
            return 0, 0
        return (1, -1) if self.player else (-1, 1)


class WrongHook(Pile):
    def candidate_moves(self):
        return range(1, min(self.stones, 1) + 1)


class Uncompilable(Pile):
    def perform(self, take):
        super().perform(json.loads(str(take)))


def rungs(comparison):
    return {rung["name"]: rung for rung in comparison.to_dict()["rungs"]}


def test_every_rung_finds_the_known_result_with_ever_fewer_nodes():
    comparison = outplay.compare(Pile(13), limit=None, threads=2)
    found = rungs(comparison)
    assert list(found) == ["minimax", "alpha-beta", "table", "compiled", "threads"]
    assert {(rung["move"], rung["score"]) for rung in found.values()} == {("1", "win in 7")}
    assert found["minimax"]["nodes"] > found["alpha-beta"]["nodes"] > found["table"]["nodes"]
    assert comparison.to_dict()["agree"] is True
    for rung in found.values():
        assert rung["speedup"] == pytest.approx(found["minimax"]["seconds"] / rung["seconds"])


@pytest.mark.parametrize(
    ("game", "depth"), [(Pile(14), None), (Pile(30), 8), (ConnectFour(4, 4).after("23"), 6)]
)
def test_the_compiled_rung_visits_the_nodes_of_the_table_rung(game, depth):
    found = rungs(outplay.compare(game, depth, limit=None, threads=1))
    assert found["compiled"]["nodes"] == found["table"]["nodes"]


def test_a_stopped_baseline_gives_only_lower_bounds(monkeypatch):
    def unlimited_if_compiled(engine, game, depth, limit):
        return search(engine, game, depth, None if engine.settings.compiled else limit)

    def an_hour_of_minimax(*given):
        return minimax(*given)._replace(seconds=3600)

    search, minimax = ladder._search, ladder._minimax
    monkeypatch.setattr(ladder, "_search", unlimited_if_compiled)
    monkeypatch.setattr(ladder, "_minimax", an_hour_of_minimax)
    comparison = outplay.compare(Pile(81), limit=0.01, threads=1)
    found = rungs(comparison)
    assert (found["minimax"]["status"], found["minimax"]["score"]) == ("stopped", None)
    assert found["compiled"]["score"] == "win in 41"
    assert found["compiled"]["speedup"] is None
    assert found["compiled"]["speedup_at_least"] > 1
    assert "lower bound" in str(comparison)
    assert outplay.naive.minimax(Pile(5)).move == 1


def test_nothing_is_claimed_when_every_rung_is_stopped():
    data = outplay.compare(ConnectFour(), limit=0.01, threads=2).to_dict()
    assert {rung["status"] for rung in data["rungs"]} == {"stopped"}
    assert not any(rung["speedup"] or rung["speedup_at_least"] for rung in data["rungs"])
    assert data["agree"] is None


def test_a_hook_that_changes_the_answer_is_caught(monkeypatch):
    monkeypatch.setattr(vetting, "MOST_TRIALS", 0)  # as if its trial had missed the fault
    with pytest.raises(outplay.GameError, match=r"disagree.*minimax: win in 5"):
        outplay.compare(WrongHook(9), limit=None)


def test_rungs_that_cannot_run_are_skipped_with_the_reason():
    found = rungs(outplay.compare(Uncompilable(6), limit=None, threads=2))
    assert [rung["status"] for rung in found.values()] == ["finished"] * 3 + ["skipped"] * 2
    assert "line" in found["compiled"]["reason"]


@pytest.mark.parametrize("given", [{"depth": -1}, {"limit": 0}, {"threads": 0}])
def test_bad_arguments_are_named(given):
    with pytest.raises(outplay.OutplayError, match=next(iter(given))):
        outplay.compare(TicTacToe(), **given)


def test_the_command_prints_json_and_saves_a_chart(tmp_path, capsys):
    pytest.importorskip("matplotlib")
    chart = tmp_path / "ladder.png"
    assert main(["bench", "connect4", "--depth", "3", "--json", "--output", str(chart)]) == 0
    assert json.loads(capsys.readouterr().out)["rungs"][0]["nodes"] == 1 + 7 + 49 + 343
    assert chart.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("words", [["-o", "x.doc"], ["--solve", "-d", "3"], ["1 4 2 5 3"]])
def test_the_command_refuses_bad_input_in_one_line(words, capsys):
    assert main(["bench", "tictactoe", *words]) == 2
    assert capsys.readouterr().err.count("\n") == 1
