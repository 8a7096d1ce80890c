"""A profile's figures, against counts that are known in advance."""

import json
import os
import random
import sys
from pathlib import Path

import pytest

import outplay
from outplay.cli import main
from outplay.errors import ArgumentError
from outplay.games import MNK, ConnectFour, TicTacToe


class Uniform(outplay.Game):
    """Three moves everywhere and every line a draw, so any first move is as good as the best."""

    def __init__(self):
        self.path = 1
        self.ply = 0

    def turn(self):
        return self.ply & 1

    def moves(self):
        return range(3 if self.path else 0)  # a path that no rule read would tell no lines apart

    def perform(self, move):
        self.path = 3 * self.path + move
        self.ply += 1

    def value(self):
        return 0, 0


class Unopposed(Uniform):
    ZERO_SUM = False


class Restless(Unopposed):
    def quiet(self):
        return self.ply != 1


def column(rows, key):
    return [row[key] for row in rows]


def walk(rows):
    for row in rows:
        yield row
        yield from walk(row["children"])


def random_position(game, plies, seed):
    rng = random.Random(seed)
    while plies:
        child = game.copy()
        child.play(rng.choice(list(game.moves())))
        if child.is_over():
            break
        game, plies = child, plies - 1
    return game


@pytest.mark.sampled
@pytest.mark.parametrize(
    ("start", "plies", "depth", "compiled"),
    [
        (ConnectFour(), 4, 7, True),
        (ConnectFour(), 16, None, True),
        (ConnectFour(), 4, 3, False),
        (TicTacToe(), 2, None, False),
        (MNK(3, 3, 3, players=3), 4, None, True),
    ],
)
def test_a_profile_visits_the_nodes_of_an_ordinary_search(start, plies, depth, compiled):
    for seed in range(3):
        game, engine = random_position(start, plies, seed), outplay.Engine(compiled=compiled)
        plain = engine.search(game, depth=depth, progress=id) if depth else engine.solve(game)
        found = outplay.profile(game, depth, compiled=compiled)
        data, result = json.loads(json.dumps(found.to_dict())), found.result
        assert (result.move, result.score, result.nodes) == (plain.move, plain.score, plain.nodes)
        assert result.compiled == compiled
        assert sum(column(data["plies"], "nodes")) == plain.nodes
        assert sum(column(data["iterations"], "nodes")) == plain.nodes
        assert data["nodes_outside_root_moves"] >= data["plies"][0]["nodes"]
        table = data["table"]
        assert table["cutoffs"] <= table["hits"] <= table["probes"]
        assert table["entries"] <= table["stores"] - table["overwrites"]
        assert bool(table["entries"]) == bool(table["stores"])
        for row in data["plies"]:
            if row["expanded"]:
                assert row["best_branching"] <= row["branching"] <= row["moves"]
        marked = [row["move"] for row in walk(data["tree"]) if row["best"]]
        assert marked == data["result"]["line"][: len(marked)]
        assert not any(row["nodes"] for row in walk(data["tree"]) if row["pruned"])


@pytest.mark.parametrize("compiled", [True, False])
def test_perfect_ordering_gives_knuth_and_moores_minimal_tree(compiled):
    data = outplay.profile(Uniform(), 4, compiled=compiled).to_dict()
    minimal = [3 ** ((ply + 1) // 2) + 3 ** (ply // 2) - 1 for ply in range(5)]
    assert column(data["plies"], "nodes") == [n * min(5 - p, 4) for p, n in enumerate(minimal)]
    assert column(data["iterations"], "nodes") == [sum(minimal[: d + 1]) for d in range(1, 5)]
    assert data["totals"]["first_move_rate"] == 1
    assert data["totals"]["branching"] == data["totals"]["best_branching"] < 3
    best, *others = sorted(data["tree"], key=lambda row: not row["best"])
    assert column(best["children"], "pruned") == [False] * 3
    assert sorted(column(others[0]["children"], "pruned")) == [False, True, True]


def test_max_n_prunes_nothing_and_shares_the_nodes_evenly():
    data = outplay.profile(Unopposed(), 3, compiled=False).to_dict()
    assert column(data["plies"], "nodes") == [3 * 1, 3 * 3, 2 * 9, 27]
    assert column(data["root_moves"], "nodes") == [1 + 4 + 13] * 3
    assert data["totals"]["cutoffs"] == 0
    assert not any(row["pruned"] for row in walk(data["tree"]))


def test_nodes_past_the_depth_are_counted():
    data = outplay.profile(Restless(), 1, compiled=False).to_dict()
    assert column(data["plies"], "extended") == [0, 3, 0]


def test_each_iteration_scores_as_minimax_does():
    game = ConnectFour().after("4453")
    rows = outplay.profile(game, 3).to_dict()["iterations"]
    assert column(rows, "score") == [str(outplay.naive.minimax(game, d).score) for d in (1, 2, 3)]
    assert [len(line) for line in column(rows, "line")] == [1, 2, 3]


def test_a_time_limit_accounts_for_the_unfinished_iteration():
    found = outplay.profile(ConnectFour(), time=0.05)
    data = found.to_dict()
    assert not found.result.exact
    assert data["totals"]["nodes"] == found.result.nodes
    assert data["nodes_after_iterations"] >= 0


@pytest.mark.parametrize("compiled", [True, False])
def test_a_solve_that_is_too_long_is_profiled_up_to_its_limit(compiled):
    found = outplay.profile(ConnectFour(), solve=True, nodes=500, compiled=compiled)
    data = json.loads(json.dumps(found.to_dict()))
    assert (data["kind"], data["searches"], data["finished"]) == ("solve", ["exact"], False)
    assert data["totals"]["nodes"] == found.result.nodes == 500
    assert not found.result.exact
    assert not any(column(data["root_moves"], "best"))
    assert "did not finish" in str(found).splitlines()[0]
    assert "did not finish" in found._repr_html_()


@pytest.mark.parametrize("limit", [{"time": 0}, {"nodes": 0}, {"nodes": 1}])
@pytest.mark.parametrize("game", [ConnectFour(), MNK(3, 3, 3, players=3)])
def test_a_solve_that_has_hardly_begun_says_so(game, limit):
    assert "did not finish" in str(outplay.profile(game, solve=True, **limit))


@pytest.mark.parametrize("weak", [True, False])
def test_a_solve_within_its_limit_is_the_engines(weak):
    game = ConnectFour().after("4444432633552266")
    plain = outplay.Engine().solve(game, weak=weak)
    found = outplay.profile(game, solve=True, weak=weak, nodes=plain.nodes + 1)
    assert (found.result.score, found.result.nodes) == (plain.score, plain.nodes)
    assert found.to_dict()["finished"]
    assert "solved" in str(found).splitlines()[0]


def test_nodes_limit_a_search_and_a_player():
    data = outplay.profile(ConnectFour(), nodes=3000).to_dict()
    assert (data["kind"], data["searches"], data["result"]["nodes"]) == ("search", ["depth"], 3000)
    player = outplay.Player(method="mcts", compiled=False)
    assert outplay.profile(TicTacToe(), player=player, nodes=50).result.nodes == 50


@pytest.mark.parametrize(
    "given",
    [
        {"solve": True, "depth": 3},
        {"solve": True, "textbook": True},
        {"solve": True, "player": outplay.Player()},
        {"weak": True, "time": 1},
        {"weak": True, "nodes": 9},
        {"textbook": True, "nodes": 9},
    ],
)
def test_arguments_at_odds_are_refused_by_name(given):
    with pytest.raises(ArgumentError, match=".*".join(given)):
        outplay.profile(ConnectFour(), **given)


def test_the_command_profiles_a_limited_solve(capsys):
    assert main(["profile", "connect4", "--solve", "--weak", "--nodes", "500"]) == 0
    assert "did not finish" in capsys.readouterr().out
    assert main(["profile", "connect4", "--solve", "--depth", "3"]) == 2


def test_compiling_is_shown_apart_and_only_when_it_happens():
    outplay.profile(Uniform(), 2)
    time = outplay.profile(Uniform(), 2).to_dict()["time"]
    assert time["compile_seconds"] == 0 < time["load_seconds"]


def test_a_finished_game_has_an_empty_profile(tmp_path):
    found = outplay.profile(TicTacToe().after("1 4 2 5 3"))
    found.save(tmp_path / "over.html")
    assert found.to_dict()["plies"] == []
    assert "the game is over" in str(found)


@pytest.mark.parametrize("given", [{"depth": -1}, {"time": "1"}, {"table_mb": 0}, {"nodes": -1}])
def test_bad_arguments_are_named(given):
    with pytest.raises(outplay.OutplayError, match=next(iter(given))):
        outplay.profile(TicTacToe(), **given)


@pytest.mark.skipif(sys.platform != "linux", reason="perf is Linux's")
def test_perf_is_told_the_names_of_executable_addresses():
    file = Path(f"/tmp/perf-{os.getpid()}.map")
    try:
        outplay.profile(Uniform(), 2, perf_map=True)
        entries = [line.split(" ", 2) for line in file.read_text().splitlines()]
    finally:
        file.unlink(missing_ok=True)
    maps = [line.split() for line in Path("/proc/self/maps").read_text().splitlines()]
    code = [range(*(int(end, 16) for end in m[0].split("-"))) for m in maps if "x" in m[1]]
    assert any("Uniform" in name and "expand" in name for _, _, name in entries)
    assert all(any(int(start, 16) in span for span in code) for start, _, _ in entries)


def test_the_command_prints_json_and_saves_a_report(tmp_path, capsys):
    report = tmp_path / "report.html"
    assert main(["profile", "connect4", "4453", "-d", "3", "--json", "-o", str(report)]) == 0
    data = json.loads(capsys.readouterr().out)
    assert data["value"] == outplay.naive.minimax(ConnectFour().after("4453"), 3).score.value
    assert report.read_text(encoding="utf-8").startswith("<!DOCTYPE html>")


def test_the_command_refuses_a_missing_folder_before_searching(tmp_path, capsys):
    assert main(["profile", "othello", "-o", str(tmp_path / "nowhere" / "report.html")]) == 2
    assert "no folder" in capsys.readouterr().err
