"""Random games, limits, interrupts, tables and threads, checked against naive minimax.

python -m tests.soak MINUTES [SEED]
"""

import _thread
import contextlib
import gc
import random
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import outplay
from outplay.games import MNK, Checkers, ConnectFour, Kalah, Othello, TicTacToe
from outplay.session.searcher import searcher_of
from tests import newcomer_games
from tests.compiler.random_games.campaign import campaign
from tests.oracle import GRAPHS, assert_agrees, random_graph, random_position

# A start, and the plies of random play after which minimax can usually reach the end.
BUILT_IN = [
    (ConnectFour(), 33),
    (ConnectFour(5, 4, 3), 12),
    (ConnectFour(9, 7), 56),
    (TicTacToe(), 3),
    (MNK(5, 4, 4), 13),
    (MNK(4, 3, 3, players=3), 6),
    (Othello(), 53),
    (Othello(6), 25),
    (Kalah(3, 3), 6),
    (Kalah(4, 3, True), 14),
    (Checkers(), 40),
]
LONG = [(ConnectFour(), 14), (Othello(), 45), (Kalah(4, 4), 3)]  # long enough for threads to join


def small_case(chance):
    """A game, and a depth at which minimax can check it."""
    depth = chance.choice([None, chance.randint(1, 4)])
    pick = chance.random()
    if pick < 0.4:
        return random_graph(chance.choice(GRAPHS), chance), depth
    if pick < 0.6:
        start = chance.choice(newcomer_games.COMPILED)()
        return random_position(start, chance.randint(1, 4), chance), depth
    start, plies = chance.choice(BUILT_IN)
    game = random_position(start, chance.randint(0, plies) if depth else plies, chance)
    endless = game.REPEATS or outplay.perft(game, 7) > 5000 or outplay.perft(game, 14) > 0
    return game, (min(depth or 3, 3) if depth or endless else None)


def disturb(engine, game, chance):
    """Ends a search early in one of four ways, which must leave the table fit for use."""
    way = chance.choice(["nodes", "time", "stop", "interrupt"])
    limits = (
        {"nodes": chance.randint(0, 30_000)} if way == "nodes" else {"time": chance.random() / 100}
    )
    end = {"stop": engine.stop, "interrupt": _thread.interrupt_main}.get(way, lambda: None)
    timer = threading.Timer(chance.random() / 200, end)
    with contextlib.suppress(KeyboardInterrupt):
        timer.start()
        assert chance.choice([engine.solve, engine.search])(game, **limits).move in game.moves()
        timer.join()
        time.sleep(0.001)
    timer.join()
    return way


def resident_mib():
    gc.collect()
    status = Path("/proc/self/statm")
    return int(status.read_text().split()[1]) >> 8 if status.exists() else 0


def soak(seconds, seed):
    chance, done, memory = random.Random(seed), Counter(), []
    referee, started = outplay.Engine(table_mb=8), time.monotonic()
    while (elapsed := time.monotonic() - started) < seconds:
        compiled = chance.random() < 0.85
        engine = outplay.Engine(chance.choice([1e-4, 0.01, 1, 16]), chance.randint(1, 4), compiled)
        for _ in range(20):
            game, depth = small_case(chance)
            assert_agrees(engine, game, depth)
            done["checked against minimax"] += 1
        game = random_position(*chance.choice(LONG), chance)
        engine.prepare(game)
        before = vars(game).copy()
        done[f"cut short by {disturb(engine, game, chance)}"] += 1
        assert vars(game) == before
        if compiled and searcher_of(engine).settings.table_mb > 0.001:
            assert engine.solve(game).score == referee.solve(game).score
            done["long solves checked against another engine"] += 1
        if elapsed > len(memory) * seconds / 10:
            del engine
            memory.append(resident_mib())
            print(f"{elapsed:.0f} s, {memory[-1]} MiB, {dict(done)}", flush=True)
    return done, memory


if __name__ == "__main__":
    half, seed = 30 * float(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    counts, sizes = soak(half, seed)
    print(f"no wrong answer: {dict(counts)}")
    if not campaign(half, seed):
        sys.exit("a random class was not compiled as it should be")
    # By halfway, every game has been compiled.
    sys.exit("memory grew" if sizes[-1] > sizes[len(sizes) // 2] + 32 else 0)
