"""`tabulate`: beside a plain retrograde solver, on the large published games, and on threads."""

import json

import pytest

import outplay
from bench.test_engine import PEAK, python
from docs.examples.plain_games import Domineering
from docs.examples.whole_games import EightPuzzle, LGame, retrograde
from outplay.games import ConnectFour

WHOLE = f"""{PEAK}
import contextlib, json, time, outplay
from bench.games.dobutsu import Dobutsu
from outplay.games import ConnectFour, Pig
game = {{game}}
outplay.tabulate(Pig(2))
with contextlib.suppress(outplay.OutplayError):
    outplay.tabulate(game, merge={{merge}}, memory_mb=1)
started = time.perf_counter()
table = outplay.tabulate(game, merge={{merge}}, memory_mb={{megabytes}})
score = table.score(game)
print(json.dumps([time.perf_counter() - started, peak(), len(table), score.value, score.plies]))
"""


def four_by_four():
    return ConnectFour(4, 4)


# The game, whether to merge, and the key by which the plain solver knows a position.
RACES = {
    "The L-game": (LGame, True, LGame.table_key),
    "The 8-puzzle": (EightPuzzle, False, lambda game: tuple(game.tiles)),
    "Connect Four 4x4": (four_by_four, False, lambda game: (game.own, game.other)),
}


@pytest.mark.parametrize("title", RACES)
def test_against_a_plain_solver(race, title):
    make, merge, key = RACES[title]

    def ours():
        table = outplay.tabulate(make(), merge=merge)
        return table.counts, table.longest

    ours()
    contenders = {"outplay": lambda: ours, "plain Python": lambda: lambda: retrograde(make(), key)}
    answers = race(f"{title}, every position", contenders, rounds=5, patience=10)
    assert all(found == answers["plain Python"][0] for found in answers["outplay"])


def whole(figures, title, game, cache, megabytes=3072, merge=False):
    """In a process of its own, which has first compiled all that it needs."""
    found = []

    def measure():
        code = WHOLE.format(game=game, megabytes=megabytes, merge=merge)
        found.extend(json.loads(python(code, cache)))
        seconds, peak, positions, *_ = found
        assert peak < megabytes
        each = f"{seconds / positions * 1e9:.0f} ns and {peak * 2**20 / positions:.0f} bytes"
        return {"positions": f"{positions:,}", "time": f"{seconds:.1f} s"} | {
            "peak memory": f"{peak:,} MiB",
            "for each position": each,
        }

    figures(f"{title}, every position", measure)
    return found


@pytest.mark.parametrize(
    ("width", "height", "positions", "plies"),
    [
        (5, 4, 3_945_711, None),
        pytest.param(5, 5, 69_763_700, None, marks=pytest.mark.slow),
        pytest.param(6, 4, 94_910_577, 24, marks=pytest.mark.slow),
    ],
)
def test_whole_connect_four(figures, tmp_path, width, height, positions, plies):
    game, title = f"ConnectFour({width}, {height})", f"Connect Four {width}x{height}"
    _, _, *answer = whole(figures, title, game, tmp_path)
    assert answer == [positions, -1 if plies else 0, plies]


@pytest.mark.slow
def test_whole_dobutsu_shogi(figures, tmp_path):
    """Tetsuro Tanaka (2009) has a win in 78 plies. These rules end before the last, the capture."""
    _, _, *answer = whole(figures, "Dobutsu shogi", "Dobutsu()", tmp_path, 12 << 10, merge=True)
    assert answer == [246_803_167, -1, 78 - 1]


def test_whole_pig(figures, tmp_path):
    *_, value, _ = whole(figures, "Pig to 100", "Pig()", tmp_path)
    assert (1 + value) / 2 == pytest.approx(0.530593, abs=1e-6)


def test_tabulating_on_two_threads(race):
    game = Domineering(5)
    outplay.tabulate(game, threads=2)
    contenders = {
        name: lambda count=count: lambda: outplay.tabulate(game, threads=count).counts
        for name, count in (("two threads", 2), ("one thread", 1))
    }
    answers = race("Two threads, tabulating Domineering 5x5 on lists", contenders)
    assert answers["two threads"] == answers["one thread"]
