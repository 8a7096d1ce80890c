"""Every search on random games, limits, interrupts, tables and threads, against naive minimax.

python -m tests.soak MINUTES [SEED]
"""

import _thread
import contextlib
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import outplay
from docs.examples import newcomer_games
from outplay.engine.state import state_of
from outplay.games import MNK, Checkers, Chess, ConnectFour, Kalah, Othello, Pig, TicTacToe
from outplay.naive import minimax
from tests import chance_oracle
from tests.compiler.random_games.campaign import campaign, watchdog
from tests.engine.test_process import resident_mib
from tests.hidden.games import Scrambled, played
from tests.hidden.test_determinize import distance, within
from tests.hidden.test_player import answers
from tests.oracle import GRAPHS, assert_agrees, random_graph, random_position
from tests.parallel.test_many import by_minimax, every_root
from tests.play.test_player import hold_to_minimax
from tests.play.test_standings import replayed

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
    (Chess(), 120),
]
LONG = [(ConnectFour(), 14), (Othello(), 45), (Kalah(4, 4), 3)]  # long enough for threads to join
MATCHED = [ConnectFour(5, 4), Kalah(3, 3), Othello(6), Pig(12), MNK(4, 3, 3, players=3)]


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
    if isinstance(game, Chess):  # whose minimax is slow
        return game, min(depth or 1, 2)
    endless = game.REPEATS or outplay.perft(game, 7) > 5000 or outplay.perft(game, 14) > 0
    return game, (min(depth or 3, 3) if depth or endless else None)


def passing(kind, chance):
    """Now and then a class of its own, which is dropped with its game."""
    return type(f"Passing{chance.getrandbits(32)}", (kind,), {}) if chance.random() < 0.3 else kind


def any_graph(chance):
    if chance.random() < 0.3:
        return chance_oracle.random_graph(
            passing(chance.choice(chance_oracle.KINDS), chance), chance, 12
        )
    return random_graph(passing(chance.choice(GRAPHS), chance), chance)


def check_batches(engine, chance):
    games = every_root(any_graph(chance))
    depth = None if games[0].REPEATS else chance.choice([None, 1, 3])
    expected = [by_minimax(game, depth) for game in games]
    assert [*engine.analyse_many(games, depth)] == expected
    lines = engine.best_lines(games[0], 2, depth)
    assert [line.score for line in lines] == sorted(expected[0].values(), reverse=True)[:2]
    assert [found.score for found in engine.solve_many(games)] == [minimax(g).score for g in games]


def check_a_tablebase(engine, chance):
    game = any_graph(chance)
    if not (game.REPEATS and game.PLAYERS > 2):
        found = outplay.tabulate(game, threads=chance.randint(1, 2)).score(game)
        assert abs(float(found) - float(minimax(game).score)) < 1e-5


def check_a_player(engine, chance):
    table_mb, threads, compiled, *_ = state_of(engine).settings
    method, nodes = chance.choice(["auto", "alphabeta", "mcts"]), chance.choice([1, 30, 5000])
    options = {"table_mb": max(table_mb, 0.01), "threads": threads, "compiled": compiled}
    player = outplay.Player(nodes=nodes, method=method, seed=chance.getrandbits(32), **options)
    hold_to_minimax(player, any_graph(chance), False)


def check_a_model(engine, chance):
    """However poor it is, it changes no solve, and a player proves nothing false by it."""
    start = ConnectFour(4, 4, 3)
    model = outplay.learn(
        start, time=0.05, threads=chance.randint(1, 2), seed=chance.getrandbits(32)
    )
    game = random_position(start, 9, chance)
    assert_agrees(outplay.Engine(1, model=model), game)
    hold_to_minimax(outplay.Player(nodes=500, evaluation=model, table_mb=1), game, False)


def check_the_textbook(engine, chance):
    game = random_graph(passing(GRAPHS[0], chance), chance)
    found = outplay.profile(game, textbook=True, compiled=chance.random() < 0.5).result
    assert found.score.value == minimax(game).score.value


def check_a_checkpoint(engine, chance):
    game, nodes = any_graph(chance), chance.randint(2, 9)
    if not (game.REPEATS and game.PLAYERS > 2):
        with tempfile.TemporaryDirectory() as folder:
            while not (found := engine.solve(game, nodes=nodes, checkpoint=f"{folder}/c")).exact:
                nodes += 1
        assert abs(float(found.score) - float(minimax(game).score)) < 1e-9


def check_a_spread_solve(engine, chance):
    game = random_position(ConnectFour(5, 4), chance.randint(0, 6), chance)
    with ThreadPoolExecutor(chance.randint(1, 3)) as workers:
        found = outplay.Engine(1).solve(game, executor=workers)
    assert found.score == outplay.Engine(1).solve(game).score


def child_after(game, move):
    (child := game.copy()).play(move)
    return child


def lines(game, depth):
    return sum(lines(child_after(game, move), depth - 1) for move in game.moves()) if depth else 1


def check_perft(engine, chance):
    game, depth = any_graph(chance), chance.randint(0, 5)
    assert outplay.perft(game, depth) == lines(game, depth)


def check_whole_games(engine, chance):
    """Each is legal, and has the values that it is said to have."""
    game = random_position(chance.choice(MATCHED), chance.randint(0, 2), chance)
    kinds = {"method": "random"}, {"method": "mcts", "nodes": 99}, {"depth": chance.randint(1, 5)}
    players = [outplay.Player(table_mb=1, **chance.choice(kinds)) for _ in range(game.PLAYERS)]
    count = 1000 if {*map(repr, players)} == {"Player(method='random', table_mb=1)"} else 6
    replayed(outplay.match(game, players, games=count, opening=0, seed=chance.getrandbits(32)))


def check_other_worlds(engine, chance):
    """They come as often as they should, and a player cannot tell them apart."""
    start = Scrambled(chance.getrandbits(16))
    gap, size = distance(start, chance.randrange(2), chance.randint(3, 6), chance)
    assert gap <= within("listed", size)
    game = played(start, chance.randrange(1, 7), chance)
    if game.turn() != outplay.CHANCE:
        twin = outplay.determinize(game, game.turn(), seed=chance.getrandbits(32))[0]
        settings = {"method": chance.choice(["auto", "mcts"]), "nodes": 200}
        assert answers(game, [0], **settings) == answers(twin, [0], **settings)


def best_reply(worlds, player, strategy):
    """What the player can get in these positions, which look alike to them. Each has its odds."""
    game = worlds[0][0]
    if not game.moves():
        return sum(odds * world.value()[player] for world, odds in worlds)

    def onwards(steps):
        alike = defaultdict(list)
        for world, move, odds in steps:
            child = child_after(world, move)
            own_moves = child.turn() == player and (*child.moves(),)
            alike[child.view(player), own_moves].append((child, odds))
        return sum(best_reply(some, player, strategy) for some in alike.values())

    def shares(world):
        if world.turn() != outplay.CHANCE:
            return strategy(world).items()
        total = sum(map(world.weight, world.moves()))
        return [(move, world.weight(move) / total) for move in world.moves()]

    if game.turn() == player:
        return max(onwards((w, move, odds) for w, odds in worlds) for move in game.moves())
    steps = [(w, move, odds * share) for w, odds in worlds for move, share in shares(w)]
    return onwards(step for step in steps if step[2])


def check_an_equilibrium(engine, chance):
    game = Scrambled(chance.getrandbits(16))
    found = outplay.equilibrium(game, threads=chance.randint(1, 2))
    gains = [best_reply([(game, 1.0)], player, found) for player in range(2)]
    assert abs(sum(gains) / 2 - found.exploitability) < 1e-6 and found.exploitability <= 1e-3


CHECKS = (
    check_a_spread_solve,
    check_perft,
    check_whole_games,
    check_other_worlds,
    check_an_equilibrium,
    check_a_checkpoint,
    check_batches,
    check_a_tablebase,
    check_a_player,
    check_a_model,
    check_the_textbook,
)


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


def one_round(referee, chance, done):
    compiled = chance.random() < 0.85
    engine = outplay.Engine(chance.choice([1e-4, 0.01, 1, 16]), chance.randint(1, 4), compiled)
    for _ in range(20):
        game, depth = small_case(chance)
        assert_agrees(engine, game, depth)
        done["checked against minimax"] += 1
    for check in CHECKS:
        check(engine, chance)
        done[check.__name__.replace("_", " ")] += 1
    game = random_position(*chance.choice(LONG), chance)
    engine.prepare(game)
    before = vars(game).copy()
    done[f"cut short by {disturb(engine, game, chance)}"] += 1
    assert vars(game) == before
    if compiled and state_of(engine).settings.table_mb > 0.001:
        assert engine.solve(game).score == referee.solve(game).score
        done["long solves checked against another engine"] += 1


def soak(seconds, seed):
    chance, done, memory = random.Random(seed), Counter(), []
    referee, started = outplay.Engine(table_mb=8), time.monotonic()
    while (elapsed := time.monotonic() - started) < seconds:
        with watchdog():
            one_round(referee, chance, done)
        if elapsed > len(memory) * seconds / 10:
            memory.append(resident_mib())
            print(f"{elapsed:.0f} s, {memory[-1]} MiB, {dict(done)}", flush=True)
    return done, memory


if __name__ == "__main__":
    half, seed = 30 * float(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    counts, sizes = soak(half, seed)
    print(f"no wrong answer: {dict(counts)}")
    if not campaign(half, seed):
        sys.exit("a random class was not compiled as it should be")
    # By halfway, every game has been compiled.
    sys.exit("memory grew" if sizes[-1] > sizes[len(sizes) // 2] + 32 else 0)
