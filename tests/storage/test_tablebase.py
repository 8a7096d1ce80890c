"""`tabulate`, against published figures, minimax and solvers of its own."""

import math
import random
import signal

import pytest

import outplay
from docs.examples import newcomer_games
from docs.examples.dice_games import Game2048
from docs.examples.published import KALAH
from docs.examples.whole_games import EightPuzzle, LGame, reachable, retrograde
from outplay import Engine, GameError, OutplayError, SlowGameWarning, tabulate
from outplay.engine import vetting
from outplay.games import MNK, ConnectFour, Kalah, Othello, Pig, TicTacToe
from outplay.naive import minimax
from tests import chance_oracle, oracle
from tests.chance_oracle import DiceGraph, LoneDice, ThreeWayDice
from tests.oracle import fields


def uncompiled(kind):
    """The same rules, with a line that only Python can run."""

    def moves(self):
        eval("0")
        return kind.moves(self)

    return type(kind.__name__, (kind,), {"moves": moves})


as_python = pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")


@pytest.mark.parametrize(
    ("game", "positions"),
    [(TicTacToe(), 5478), (ConnectFour(4, 4), 161_029), (ConnectFour(5, 4), 3_945_711)],
)
def test_it_finds_the_published_number_of_positions(game, positions):
    table = tabulate(game, threads=2)
    assert (len(table), table.score(game).outcome) == (positions, "draw")


def test_the_l_game_has_its_published_results():
    table = tabulate(LGame(), merge=True)
    assert (len(table), table.longest) == (18_368, 9)
    assert table.counts == {"win": 8048, "draw": 10_088, "loss": 232}
    assert len(tabulate(LGame())) == 2 * 18_368


def test_the_eight_puzzle_has_its_published_size_and_depth():
    table, hardest = tabulate(EightPuzzle()), EightPuzzle((8, 6, 7, 2, 5, 4, 3, 0, 1))
    assert (len(table), table.longest, str(table.score(hardest))) == (181_440, 31, "win in 31")
    for _ in range(31):
        hardest.play(table.best_move(hardest))
    assert hardest.is_over() and table.best_move(hardest) is None
    unsolvable = EightPuzzle((2, 1, 3, 4, 5, 6, 7, 8, 0))
    assert tabulate(unsolvable).counts == {"win": 0, "draw": 181_440, "loss": 0}
    with pytest.raises(LookupError, match="not in the tablebase"):
        table.score(unsolvable)


@pytest.mark.sampled
@pytest.mark.parametrize("merge", [False, True])
@pytest.mark.parametrize(("goal", "odds"), [(10, 0.709424), (20, 0.615559), (100, 0.530593)])
def test_pig_has_its_published_odds(goal, odds, merge):
    table = tabulate(Pig(goal), merge=merge)
    assert (1 + table.score(Pig(goal)).value) / 2 == pytest.approx(odds, abs=1e-6)
    assert (table.counts, table.longest, table.best_move(Pig(goal))) == (None, None, 0)
    # Where chance is to move, the score is the first player's, whoever has rolled.
    first, second = (table.score(Pig(goal).after(text)).value for text in ("roll", "hold roll"))
    assert first == pytest.approx(2 * odds - 1, abs=2e-6) and second == pytest.approx(-first)


@pytest.mark.parametrize("merge", [False, True])
def test_margins_and_extra_turns_give_kalahs_published_results(merge):
    game = Kalah(3, 3, empty_capture=True)
    table = tabulate(game, merge=merge)
    assert table.score(game).value == KALAH[3, 3][0]
    chance = random.Random(0)
    for plies in range(30):
        later = oracle.random_position(game, plies % 10, chance)
        assert fields(table.score(later)) == fields(outplay.solve(later).score)
        assert outplay.analyse(later)[table.best_move(later)] == table.score(later)


def test_merging_keeps_one_position_for_each_key():
    assert len(tabulate(TicTacToe(), merge=True)) == 765
    game = Kalah(3, 2)
    assert len(tabulate(game, merge=True)) == len(reachable(game, Kalah.table_key)[0])
    with pytest.raises(OutplayError, match="Nim has no table_key"):
        tabulate(newcomer_games.Nim(), merge=True)


def test_a_key_that_merges_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(vetting, "MOST_TRIALS", 0)  # as if its trial had missed the fault

    class Careless(newcomer_games.Nim):
        def table_key(self):
            return self.player

    with pytest.raises(GameError, match=r"the same table_key\(\)"):
        tabulate(Careless(), merge=True)


@pytest.mark.sampled
@as_python
@pytest.mark.parametrize("kind", oracle.GRAPHS[:-1], ids=lambda kind: kind.__name__)
def test_random_graphs_agree_with_minimax(kind):
    chance, slow = random.Random(3), uncompiled(kind)
    for number in range(60):
        root = oracle.random_graph(kind if number % 6 else slow, chance)
        table, (games, _) = tabulate(root), reachable(root)
        results = {at: minimax(game) for at, game in games.items()}
        outcomes = [result.score.outcome for result in results.values()]
        assert table.counts == {name: outcomes.count(name) for name in ("win", "draw", "loss")}
        for at, game in games.items():
            assert fields(table.score(game)) == fields(results[at].score)
            if game.moves() and not kind.REPEATS and (kind.QUICKEST_WIN or kind.PLAYERS > 2):
                assert table.best_move(game) == results[at].move


@pytest.mark.sampled
@as_python
@pytest.mark.parametrize("kind", [DiceGraph, LoneDice, uncompiled(DiceGraph)])
def test_random_graphs_with_chance_and_cycles_agree_with_every_strategy_tried(kind):
    chance, solved = random.Random(4), 0
    for _ in range(100):
        root = chance_oracle.random_graph(kind, chance, chance.randint(3, 8), cyclic=True)
        places = chance_oracle.reached(root, 0)
        if any(
            all(root.turns[to] < 0 and root.edges[to] for to in chance_oracle.reached(root, at))
            for at in places
        ):
            with pytest.raises(GameError, match="chance never ends"):
                tabulate(root)
            continue
        table, values = tabulate(root), chance_oracle.best_values(root)
        assert len(table) == len(places)
        for at in places:
            expected = float(-values[at] if root.turns[at] == 1 else values[at])
            assert table.score(root.moved_to(at)).value == pytest.approx(expected, abs=1e-8)
        for player in range(kind.PLAYERS):  # its moves must get there, and not just keep the value
            own = [at for at in places if root.turns[at] == player and root.edges[at]]
            strategy = {at: table.best_move(root.moved_to(at)) for at in own}
            strategy = chance_oracle.strategies(root, player)[0] | strategy
            assert chance_oracle.assured(root, player, strategy)[0] == values[0]
        solved += 1
    assert solved > 70


def test_a_hope_that_only_feeds_on_itself_is_not_a_value():
    """Plain value iteration sees the prize before the penalty, and then keeps it by waiting."""
    edges = [[0, 1], [2, 3], [], [4], [5], [6, 0], []]
    values = [[0], [0], [1], [0], [0], [0], [-3]]
    game = LoneDice(edges, [0, -1, 0, 0, 0, -1, 0], values, [[9, 1]] * 7, [True] * 7)
    game.weights[1] = [1, 1]
    table = tabulate(game)
    assert (table.score(game).value, table.best_move(game)) == (pytest.approx(0, abs=1e-9), 0)


def test_a_rare_way_out_still_counts():
    game = LoneDice([[1], [0, 2], []], [0, -1, 0], [[0], [0], [1]], [[1], [10**5, 1], []], [1] * 3)
    assert tabulate(game).score(game).value == pytest.approx(1, abs=1e-8)


def test_max_n_with_chance_agrees_with_minimax_and_may_not_recur():
    chance = random.Random(5)
    for _ in range(40):
        root = chance_oracle.random_graph(ThreeWayDice, chance, 14)
        table, naive = tabulate(root), minimax(root)
        assert (table.score(root).value, table.best_move(root)) == (naive.score.value, naive.move)
    root.edges[0].append(0)
    with pytest.raises(GameError, match="positions recur"):
        tabulate(root)


def test_a_small_2048_agrees_with_its_solve():
    game = Game2048(2).after("(0,0,2) (1,1,2)")
    assert tabulate(game).score(game).value == outplay.solve(game).score.value


def test_float_results_score_as_a_solve_does():
    class Thirds(newcomer_games.Nim):
        def value(self):
            return [value / 3 for value in super().value()]

    assert fields(tabulate(Thirds()).score(Thirds())) == fields(outplay.solve(Thirds()).score)


def test_a_win_may_be_longer_than_any_search_can_see():
    game = newcomer_games.Nim(200_001)
    assert str(tabulate(game).score(game)) == "win in 100001"


def test_it_works_uncompiled_after_a_warning():
    game = uncompiled(newcomer_games.ListTicTacToe)()
    with pytest.warns(SlowGameWarning):
        table = tabulate(game)
    assert (table.counts, table.longest) == retrograde(game)


def test_threads_change_no_byte(tmp_path):
    for threads in 1, 3:
        tabulate(Othello(4), threads=threads).save(tmp_path / f"{threads}")
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_a_game_that_is_too_large_is_refused_with_the_count_so_far():
    with pytest.raises(
        OutplayError, match=r"memory_mb=8, with 1\d\d,\d{3} positions and .* so far"
    ):
        tabulate(ConnectFour(), memory_mb=8)


def test_merging_is_advised_only_where_it_could_help():
    for game, merge in (ConnectFour(), True), (EightPuzzle(), False):
        with pytest.raises(OutplayError, match=r"or start from a later position$"):
            tabulate(game, merge=merge, memory_mb=2)


def test_a_game_of_placements_takes_32_bytes_for_each_position():
    assert len(tabulate(ConnectFour(5, 4), memory_mb=32 * 3_945_711 / 2**20)) == 3_945_711


class Ladder(outplay.Game):
    """Each rung has its own result, so the rows outgrow their room. A `Loop` may also go back."""

    PLAYERS, TOP = 1, 5000

    def __init__(self):
        self.rung, self.is_off = 0, False

    def moves(self):
        return [] if self.is_off else [0, 1] if self.rung < self.TOP else [0]

    def perform(self, step):
        self.rung, self.is_off = self.rung + step, step == 0

    def value(self):
        return [self.TOP + 1 - self.rung]


class Loop(Ladder):
    def moves(self):
        return [*super().moves(), -1] if self.rung and not self.is_off else super().moves()


@pytest.mark.parametrize("kind", [Ladder, Loop])
def test_thousands_of_different_results_each_get_a_row(kind):
    table = tabulate(game := kind())
    for game.rung in 0, 1, 2500, 5000:
        best = (5001, game.rung + 1) if kind is Loop else (5001 - game.rung, 1)
        assert fields(table.score(game)) == ("win", *best)


@pytest.mark.parametrize(
    "bad", [{"threads": 0}, {"memory_mb": 0}, {"memory_mb": "1"}, {"progress": 1}]
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        tabulate(TicTacToe(), **bad)


def test_progress_counts_the_positions_found_and_then_those_solved():
    calls = []
    tabulate(ConnectFour(5, 4), progress=lambda *args: calls.append(args))
    found = [count for count, total in calls if total is None]
    assert found and found == sorted(found) and calls[-1] == (3_945_711, 3_945_711)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_it(threads):
    def press(*_):
        signal.setitimer(signal.ITIMER_REAL, 0.001)

    old = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            tabulate(ConnectFour(), threads=threads, memory_mb=1024, progress=press)
    finally:
        signal.signal(signal.SIGALRM, old)


# As an engine's book


@pytest.mark.sampled
@as_python
@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("start", "plies", "merge"),
    [
        (newcomer_games.Nim(120), 25, False),
        (Kalah(3, 2), 2, True),
        (MNK(3, 3, 3, players=3).after("a1 b2"), 2, False),
        (Game2048(2).after("(0,0,4) (1,1,4)"), 4, False),
    ],
    ids=["Nim", "Kalah", "max-n", "2048"],
)
def test_an_endgame_table_shortens_a_solve_from_before_it(start, plies, merge, compiled):
    alone = Engine(compiled=compiled).solve(start)
    later = oracle.random_position(
        start.after(start.format_move(alone.move)), plies - 1, random.Random(0)
    )
    helped = Engine(compiled=compiled, book=tabulate(later, merge=merge)).solve(start)
    assert (fields(helped.score), helped.values) == (fields(alone.score), alone.values)
    assert 0 < helped.nodes < alone.nodes


def test_an_engine_answers_from_its_table():
    game = Pig(20).after("roll 6 roll 5")
    engine = Engine(book=(table := tabulate(Pig(20))))
    result = engine.solve(game)
    assert (result.score, result.move, result.nodes) == (
        table.score(game),
        table.best_move(game),
        0,
    )
    assert max(engine.analyse(game).values()) == result.score
    assert engine.search(game, depth=3).score.value == minimax(game, 3).score.value
    line = Engine(book=tabulate(TicTacToe())).solve(TicTacToe().after("1 2")).pv
    assert len(line) == outplay.solve(TicTacToe().after("1 2")).score.plies


class Phases(outplay.Game):
    """The first move says whether the last stone wins or loses. After it, that never changes."""

    def __init__(self):
        self.stones, self.player, self.last_wins = 21, 1, None

    def turn(self):
        return self.player

    def moves(self):
        return [0, 1] if self.last_wins is None else [n for n in (1, 2, 3) if n <= self.stones]

    def choose(self, move):
        self.last_wins = move

    def perform(self, move):
        if self.last_wins is None:
            self.choose(move)
        else:
            self.stones -= move
        self.player ^= 1

    def value(self):
        worth = 0 if self.stones else 1 if self.player == self.last_wins else -1
        return worth, -worth


@as_python
@pytest.mark.parametrize("compiled", [True, False])
def test_a_table_speaks_only_for_the_setting_that_it_was_made_in(compiled, tmp_path):
    tabulate(Phases().after("1")).save(tmp_path / "table")
    table, engine = outplay.Tablebase.load(tmp_path / "table"), Engine(compiled=compiled)
    assert Phases().after("1 2") in table and Phases().after("0 2") not in table
    helped = Engine(compiled=compiled, book=table)
    assert helped.analyse(Phases()) == engine.analyse(Phases())
    assert helped.solve(Phases()).nodes < Engine(compiled=compiled).solve(Phases()).nodes


def test_the_solver_looks_in_a_book_that_is_too_far_to_scout(tmp_path, monkeypatch):
    monkeypatch.setattr("outplay.storage.books.oracle.INDEX_AFTER_NODES", 1)
    start = newcomer_games.Nim(400)
    book = outplay.Book(tmp_path / "book").build(start.after("3 " * 20), plies=4)
    alone, helped = Engine().solve(start), Engine(book=book).solve(start)
    assert fields(helped.score) == fields(alone.score)
    assert helped.nodes < alone.nodes / 2


class LoggedRing(outplay.Game):
    """A counter goes round five squares, and whoever puts it on the first has won."""

    REPEATS = True

    def __init__(self):
        self.at, self.player, self.log = 1, 0, []

    def turn(self):
        return self.player

    def moves(self):
        return [1, 3] if self.at else []

    def perform(self, step):
        self.at, self.player = (self.at + step) % 5, 1 - self.player
        self.log.append(step)

    def value(self):
        return (0, 0) if self.at else (1, -1) if self.player else (-1, 1)


class Noting(LoggedRing):
    """It runs as Python, and notes its last step, which no rule reads."""

    def perform(self, step):
        self.at, self.player = (self.at + int(math.gamma(2)) * step) % 5, 1 - self.player
        self.last = step


@as_python
def test_a_note_that_no_rule_reads_is_tabulated_as_python_too():
    game = Noting()
    assert tabulate(game).score(game) == Engine(compiled=False).solve(game).score


def test_a_log_that_no_rule_reads_tells_no_positions_apart():
    table = tabulate(LoggedRing(), memory_mb=20)
    assert len(table) == 10
    for line in ("", "1", "3", "1 1", "1 1 3"):
        game = LoggedRing().after(line)
        assert table.score(game) == Engine(compiled=False).solve(game).score


def bump(row):
    row[0] += 1


def test_a_change_that_few_games_make_is_no_change_of_the_rules():
    class Seldom(outplay.Game):
        PLAYERS = 1

        def __init__(self):
            self.ply, self.grid = 0, [[0], [0]]

        def moves(self):
            return range(500) if self.ply == 0 else range(2 - self.ply)

        def perform(self, move):
            self.ply += 1
            if move == 333:
                bump(self.grid[move % 2])

        def value(self):
            return [self.grid[1][0]]

    assert tabulate(Seldom()).score(Seldom().after("333")).value == 1
