"""Exact solves, beside the solvers that know one game."""

import pytest

import outplay
from bench import peers
from bench.positions import connect_four, contender, openings, solve_each
from docs.examples.published import CONNECT_FOUR, KALAH, PERFT, connect_four_result, obf_scores
from docs.examples.shared_data import FOLDER, data_file, pons_score
from outplay.games import MNK, ConnectFour, Kalah, Othello

slow = pytest.mark.slow


def race_bitbully(race, title, rows, ask, rounds, only=None):
    lines = [line for line, _ in rows]
    games = [ConnectFour().after(line) for line in lines]
    solvers = {n: s for n, s in peers.bitbully_solvers(lines).items() if only in (None, n)}
    answers = race(title, {"outplay": contender(games, ask), **solvers}, rounds, each=len(rows))
    for results in answers.pop("outplay"):
        scores = [pons_score(r.score, len(line)) for r, line in zip(results, lines, strict=True)]
        assert all(known in (None, score) for (_, known), score in zip(rows, scores, strict=True))
        assert all(theirs == scores for rounds in answers.values() for theirs in rounds)


@pytest.mark.parametrize(
    ("name", "count", "rounds"),
    [
        ("L2_R2", 1000, 1),
        ("L1_R1", 1000, 2),
        (9, 50, 1),
        pytest.param("L1_R2", 200, 1, marks=slow),
        pytest.param("L1_R3", 20, 1, marks=slow),
    ],
)
def test_connect_four_against_bitbully(race, name, count, rounds):
    title, rows = connect_four(name, count)
    race_bitbully(race, f"Connect Four, {title}", rows, solve_each, rounds)


@pytest.mark.parametrize("name", ["L3_R1", "L2_R1"])
def test_a_batch_of_easy_positions_against_bitbully(race, name):
    title, rows = connect_four(name, 1000)
    race_bitbully(race, f"Connect Four, solve_many, {title}", rows, outplay.Engine.solve_many, 9)


@slow
def test_the_empty_board_against_bitbully(race):
    race_bitbully(race, "Connect Four, the empty board", [("", 1)], solve_each, 1, "BitBully mtdf")


def test_othello_endgames_against_rust_reversi(race):
    if (FOLDER / "othello").exists():
        title, lines = (
            "fforum-1-19",
            (FOLDER / "othello/fforum-1-19.obf").read_text().split("\n")[:19],
        )
    else:
        title = "14 empty squares"
        lines = [obf(game) for game in openings(Othello(), 46, 19, seed=0)]
    games = [Othello.from_obf(line) for line in lines]
    contenders = {
        "outplay": contender(games, solve_each),
        "rust-reversi": peers.rust_reversi_outcomes(lines),
    }
    ours, theirs = race(f"Othello, {title}", contenders, rounds=1).values()
    for game, line, result, move in zip(games, lines, ours[0], theirs[0], strict=True):
        assert result.score.value == max(obf_scores(line).values(), default=result.score.value)
        assert outplay.analyse(game)[64 if move is None else move].outcome == result.score.outcome


def test_othello_endgames_against_edax(race, tmp_path):
    games = openings(Othello(), 44, 200, seed=0)
    (tmp_path / "seeded.obf").write_text("".join(f"{obf(game)};\n" for game in games))
    contenders = {
        "outplay": contender(games, solve_each),
        "Edax": peers.edax_margins(tmp_path / "seeded.obf"),
    }
    ours, theirs = race("Othello, 16 empty squares (200)", contenders, each=len(games)).values()
    assert [*map(margin, ours[0])] == theirs[0].margins


def obf(game):
    marks = {game.own: "XO"[game.player], game.other: "OX"[game.player]}
    squares = (next((m for discs, m in marks.items() if discs >> n & 1), "-") for n in range(64))
    return f"{''.join(squares)} {'XO'[game.player]}"


def solved(figures, title, games, read, expected, **options):
    def measure():
        results = contender(games, solve_each, **options)()()
        assert [read(result) for result in results] == expected
        return {
            "seconds": f"{sum(result.seconds for result in results):.3g}",
            "nodes": f"{sum(result.nodes for result in results):,}",
        }

    figures(title, measure)


def margin(result):
    return result.score.value


@slow
def test_the_harder_fforum_problems(figures):
    lines = data_file("othello/fforum-20-39.obf").read_text().strip().splitlines()
    best = [max(obf_scores(line).values()) for line in lines]
    solved(
        figures, "Othello, fforum-20-39", [Othello.from_obf(line) for line in lines], margin, best
    )


@pytest.mark.parametrize("rule", [True, False])
@pytest.mark.parametrize(
    ("seeds", "threads"), [(3, 1), pytest.param(4, 1, marks=slow), pytest.param(4, 2, marks=slow)]
)
def test_kalah(figures, seeds, threads, rule):
    title = f"Kalah(6, {seeds}, empty_capture={rule}), 1 GiB, threads={threads}"
    solved(
        figures,
        title,
        [Kalah(6, seeds, rule)],
        margin,
        [KALAH[6, seeds][not rule]],
        table_mb=1024,
        threads=threads,
    )


def test_the_6_5_4_game(figures):
    solved(figures, "MNK(6, 5, 4)", [MNK(6, 5, 4)], margin, [1])


@slow
@pytest.mark.parametrize("size", [size for size in CONNECT_FOUR if size[0] * size[1] > 30], ids=str)
def test_larger_connect_four_boards(figures, size):
    expected = [CONNECT_FOUR[size]]
    solved(
        figures,
        f"ConnectFour{size}, 1 GiB",
        [ConnectFour(*size)],
        connect_four_result,
        expected,
        table_mb=1024,
    )


@pytest.mark.parametrize("kind", PERFT)
def test_the_deepest_published_perft(figures, kind):
    def measure():
        return {"sequences": f"{outplay.perft(kind(), len(PERFT[kind])):,}"}

    found = figures(f"perft({kind.__name__}(), {len(PERFT[kind])})", measure)
    assert found["sequences"] == f"{PERFT[kind][-1]:,}"
