"""`match`, and the command."""

import itertools
import json
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

import outplay
from outplay import Player
from outplay.games import MNK, Checkers, ConnectFour, Pig, TicTacToe
from tests.cli.test_commands import run  # noqa: F401 (a fixture)


def first(game):
    return next(iter(game.moves()))


def plain(**settings):
    return Player(table_mb=0.1, compiled=False, **settings)


class Toss(outplay.Game):
    """Each names a strength, and chance gives the game in that proportion, unless the opening has
    given it to one seat already."""

    def __init__(self, lopsided):
        self.lopsided, self.said = lopsided, ()

    def turn(self):
        return len(self.said) % 2

    def moves(self):
        return range((100, 2, 2, 0)[len(self.said)])

    def perform(self, move):
        self.said += (move,)

    def value(self):
        if len(self.said) < 3:
            return 0, 0
        is_given = self.said[0] < self.lopsided
        lead = 1 if is_given else self.said[2] - self.said[1]
        return lead, -lead


@pytest.mark.parametrize(
    ("skill", "lopsided", "games"), [(0.5, 0, 20), (0.8, 0, 40), (0.95, 0, 20), (0.8, 60, 40)]
)
def test_the_intervals_cover_the_truth_about_95_times_in_100(skill, lopsided, games):
    luck, covered = random.Random(0), 0
    players = [lambda _: int(luck.random() < skill), lambda _: int(luck.random() < 1 - skill)]
    truth = 0.5 + (skill - 0.5) * (1 - lopsided / 100)
    for seed in range(200):
        found = outplay.match(Toss(lopsided), players, games=games, opening=1, seed=seed)
        covered += found.intervals[0][0] <= truth <= found.intervals[0][1]
    assert 184 <= covered <= 199


def test_each_opening_is_played_in_every_order_and_can_be_replayed():
    start, seen = MNK(4, 4, 3, players=3), []
    players = [first, plain(method="random"), plain(depth=2)]
    found = outplay.match(start, players, games=8, progress=lambda *both: seen.append(both))
    assert seen == [(done, 12) for done in range(1, 13)]
    for games in found.games[:6], found.games[6:]:
        assert sorted(game.seats for game in games) == [*itertools.permutations(range(3))]
    assert [len({(*game.moves[:2],) for game in found.games[:n]}) for n in (6, 12)] == [1, 2]
    assert sum(found.points) == pytest.approx(1) == sum(found.by_seat)
    for played in found.games:
        game = start.copy()
        for move in played.moves:
            game.play(move)
        assert game.is_over() and (*game.value(),) == played.values
    assert "Elo" not in str(found)


class Round(outplay.Game):
    """Each says one number, and scores what the one before has said."""

    ZERO_SUM = False

    def __init__(self, players):
        self.PLAYERS, self.said = players, ()

    def turn(self):
        return len(self.said) % self.PLAYERS

    def moves(self):
        return [0, 1] if len(self.said) < self.PLAYERS else []

    def perform(self, move):
        self.said += (move,)

    def value(self):
        return (0, *self.said, *[0] * self.PLAYERS)[: self.PLAYERS]


@pytest.mark.parametrize(
    ("players", "asked", "games"),
    [(3, 1, 6), (4, 30, 48), (5, 100, 120), (5, 15, 20), (6, 100, 102), (7, 20, 28), (8, 1, 8)],
)
def test_nobody_gains_by_who_sits_before(players, asked, games):
    entrants = [lambda _: 1, *[lambda _: 0] * (players - 1)]
    found = outplay.match(Round(players), entrants, games=asked, opening=0)
    assert len(found.games) == games
    assert found.points[1:] == pytest.approx([found.points[1]] * (players - 1))
    seats = Counter(pair for game in found.games for pair in enumerate(game.seats))
    assert [*seats.values()] == [games // players] * players**2


def last(game):
    return max(game.moves())


@pytest.mark.parametrize(
    ("game", "opening", "openings"),
    [(ConnectFour(), 0, 1), (ConnectFour(), 1, 7), (ConnectFour(2, 8, 3), 3, 8)],
)
def test_repeated_games_narrow_no_interval(game, opening, openings):
    once, often = (
        outplay.match(game, [first, last], games=2 * openings * times, opening=opening)
        for times in (1, 20)
    )
    assert often.intervals[0] == pytest.approx(once.intervals[0])
    assert f"{38 * openings} repeated" in str(often) and "repeated" not in str(once)


def test_games_that_repeat_by_chance_still_give_an_interval_round_the_truth():
    luck = random.Random(0)
    players = [lambda _: int(luck.random() < 0.9), lambda _: 0]
    low, high = outplay.match(Round(2), players, games=200, opening=0).intervals[0]
    assert low < 0.5 - 0.9 / 4 < high and high - low > 0.5


def test_the_table_gives_elo_and_the_first_seats_share():
    found = outplay.match(TicTacToe(), [first, first], games=4, opening=0)
    assert (found.points, found.by_seat) == ([0.5, 0.5], [1, 0])
    assert "+0 (" in str(found) and "took 100.0% (" in str(found)


def test_every_executor_plays_the_same_games():
    def games(executor):
        players = [plain(nodes=30, method="mcts"), plain(method="random")]
        return outplay.match(Pig(10), players, games=6, executor=executor).games

    with (
        ThreadPoolExecutor(2) as threads,
        ProcessPoolExecutor(1, get_context("spawn")) as processes,
    ):
        assert games(None) == games(threads) == games(processes)


def test_a_player_that_fails_is_named_with_the_game_so_far():
    def stubborn(game):
        return 0

    with pytest.raises(outplay.IllegalMoveError, match=r"player 2, stubborn, played 0.*so far: 1$"):
        outplay.match(TicTacToe(), [first, stubborn], opening=0)
    with pytest.raises(outplay.GameError, match=r"player 2.*ZeroDivisionError.*so far: 1$"):
        outplay.match(TicTacToe(), [first, lambda _: 1 / 0], opening=0)


def test_a_function_cannot_change_the_game():
    def meddling(game):
        game.perform(move := first(game))
        return move

    assert outplay.match(TicTacToe(), [meddling, first], games=2, opening=0).by_seat == [1, 0]


def test_an_endless_game_is_cut_and_a_third_occurrence_is_a_draw():
    held = outplay.match(Pig(), [lambda _: 1] * 2, games=2, opening=0, limit=30)
    assert held.cut == [0, 1] and len(held.games[0].moves) == 30 and "limit" in str(held)
    kings = outplay.match(Checkers.from_fen("B:WK32:BK1"), [shuffling] * 2, games=2, opening=0)
    assert not kings.cut and kings.points == [0.5, 0.5] and len(kings.games[0].moves) == 8


def shuffling(game):
    return next(m for m in game.moves() if game.format_move(m) in "1-5 5-1 32-28 28-32".split())


@pytest.mark.parametrize(
    ("players", "more", "message"),
    [
        ([first], {}, "seats 2, but players has 1"),
        ([first, Player], {}, "a player is a Player"),
        (first, {}, "must be a list"),
        ([first] * 2, {"games": 0}, "games must be"),
        ([first] * 2, {"opening": 9}, "over within opening=9"),
        ([first] * 2, {"executor": 4}, "executor must be"),
    ],
)
def test_a_bad_argument_is_named(players, more, message):
    with pytest.raises(outplay.OutplayError, match=message):
        outplay.match(TicTacToe(), players, **more)


def test_the_command_saves_games_that_can_be_analysed(run, tmp_path):  # noqa: F811
    (tmp_path / "bot.py").write_text("def first(game): return min(game.moves())")
    words = "match tictactoe 5 -p depth=9:compiled=false,bot.py:first -n 4 --opening 1 --jobs 2"
    status, out, _ = run(f"{words} --save games.txt --json")
    found = json.loads(out)
    assert status == 0 and found["points"][0] > 0.5
    ends = [json.loads(line) for line in run("solve tictactoe -f games.txt --json")[1].splitlines()]
    assert [end["position"].split() for end in ends] == [["5", *g["moves"]] for g in found["games"]]
    assert "95% interval" in run("match tictactoe -p random,random")[1]


@pytest.mark.parametrize(
    ("players", "message"),
    [("mcst,auto", "did you mean mcts"), ("tme=1,auto", "did you mean time")],
)
def test_the_command_suggests_what_was_meant(run, players, message):  # noqa: F811
    status, _, err = run(f"match tictactoe -p {players}")
    assert status == 2 and message in err
