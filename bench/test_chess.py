"""Chess against Stockfish and sunfish, each where it is installed."""

import re
import subprocess
import sys
import time

import pytest

import outplay
from bench.test_engine import environment
from docs.examples.published import KIWIPETE
from outplay.games import Chess

matches = pytest.importorskip("bench.chess_matches")

GAMES, SECONDS = 100, 0.1


def required(name):
    return matches.installed(name) or pytest.skip(f"{name} is not installed")


@pytest.mark.parametrize(
    ("name", "fen", "depth"), [("the start", Chess().fen(), 6), ("Kiwipete", KIWIPETE, 5)]
)
def test_perft_against_stockfish(race, name, fen, depth):
    game = Chess.from_fen(fen)
    outplay.perft(game, 2)
    with subprocess.Popen(required("stockfish"), stdin=-1, stdout=-1, text=True, bufsize=1) as peer:

        def theirs():
            print(f"position fen {fen}\ngo perft {depth}", file=peer.stdin)
            return int(next(line for line in peer.stdout if "Nodes searched" in line).split()[-1])

        contenders = {
            "outplay": lambda: lambda: outplay.perft(game, depth),
            "Stockfish": lambda: theirs,
        }
        counts = race(f"Chess, perft {depth} from {name}", contenders)
    assert counts["outplay"] == counts["Stockfish"]


def test_compiling_chess(figures, tmp_path):
    def seconds():
        started, command = time.perf_counter(), [sys.executable, "-m", "outplay", "uci"]
        said = subprocess.check_output(command, input=b"isready\n", env=environment(tmp_path))
        assert said.strip() == b"readyok"
        return time.perf_counter() - started

    cold, warm = seconds(), seconds()
    times = {"into an empty cache": f"{cold:.1f} s", "after that": f"{warm:.1f} s"}
    figures("Chess, until `outplay uci` is ready", lambda: times)


def test_a_tally_is_written_with_its_interval():
    text = str(matches.Tally([1, 0.5, 0, 1] * 25))
    share, low, high = map(int, re.findall(r"(\d+)%", text))
    assert low < share == 62 < high and text.endswith("+50 =25 -25)")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("stockfish", {"Skill Level": 6}),
        ("stockfish", {"Skill Level": 12}),
        ("sunfish-uci", {}),
    ],
    ids=["stockfish_6", "stockfish_12", "sunfish"],
)
def test_a_match_at_a_tenth_of_a_second(figures, command, options):
    """`UCI_Elo` is not used, as each release of Stockfish means another skill level by it."""
    with matches.started(required(command), options) as peer, matches.started(matches.OURS) as ours:
        level = options.get("Skill Level")
        name = f"{peer.id['name']} at skill level {level} of 20" if level else "sunfish"
        tally = matches.match(ours, peer, GAMES, SECONDS)
    found = {"points": str(tally), "slowest move": f"{1000 * tally.slowest:.0f} ms"}
    found["forfeits"] = str(tally.forfeits)
    figures(f"Chess, at 100 ms a move against {name}", lambda: found)


@pytest.mark.slow
def test_a_match_on_a_short_clock(figures):
    with matches.started(matches.OURS) as ours, matches.started(matches.OURS) as twin:
        tally = matches.match(ours, twin, 20, 1, increment=0.01)
    figures("Chess, 20 games at 1 s and 10 ms a move", lambda: {"forfeits": str(tally.forfeits)})
