"""What a match tells a designer, and matches in compiled code."""

import json
import pickle
import random
import re
import subprocess
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from html import escape, unescape
from multiprocessing import get_context
from typing import NamedTuple

import pytest

import outplay
from docs.examples.newcomer_games import Nim
from outplay import CHANCE, Player
from outplay.files import read_records
from outplay.games import ConnectFour, Pig, TicTacToe
from outplay.play.usage import usage_in
from tests.cli.test_commands import run  # noqa: F401 (a fixture)
from tests.play.test_match import first
from tests.profiling.test_report import CHROMIUM, HOSTILE

RANDOM = Player(method="random")


class Lottery(outplay.Game):
    """A die of ten faces names the winner: the first seat on four of them, and otherwise the seats
    by turns. The last player then hands the win on to the next seat, or doesn't."""

    def __init__(self, players):
        self.PLAYERS, self.winner, self.is_done = players, -1, False

    def turn(self):
        return CHANCE if self.winner < 0 else self.PLAYERS - 1

    def moves(self):
        return range(10 if self.winner < 0 else 0 if self.is_done else 2)

    def perform(self, move):
        if self.winner < 0:
            self.winner = 0 if move < 4 else move % self.PLAYERS
        else:
            self.winner, self.is_done = (self.winner + move) % self.PLAYERS, True

    def value(self):
        own = [self.PLAYERS * (seat == self.winner) - 1 for seat in range(self.PLAYERS)]
        return own if self.is_done else [0] * self.PLAYERS


@pytest.mark.parametrize("seats", [2, 3, 4])
@pytest.mark.parametrize(
    "kind", ["compiled", "self-play", pytest.param("paired", marks=pytest.mark.thorough)]
)
def test_seat_intervals_cover_the_truth_about_95_times_in_100(seats, kind):
    luck, covered, hands_on = random.Random(0), 0, 0.5 if kind == "compiled" else 0.2

    def player():
        return lambda _: int(luck.random() < hands_on)

    named = [
        (4 * (seat == 0) + sum(n % seats == seat for n in range(4, 10))) / 10
        for seat in range(seats)
    ]
    truth = [(1 - hands_on) * named[seat] + hands_on * named[seat - 1] for seat in range(seats)]
    players, games = {
        "compiled": ([RANDOM] * seats, 1000),
        "self-play": ([player()] * seats, 48),
        "paired": ([player() for _ in range(seats)], {2: 40, 3: 120, 4: 240}[seats]),
    }[kind]
    for seed in range(200):
        found = outplay.match(Lottery(seats), players, games=games, opening=0, seed=seed)
        covered += sum(
            low <= own <= high for own, (low, high) in zip(truth, found.seat_intervals, strict=True)
        )
    assert 0.92 <= covered / (200 * seats) <= 0.98


def test_one_line_that_is_played_again_and_again_narrows_no_seats_interval():
    once, often = (outplay.match(ConnectFour(), [first] * 2, games=n, opening=0) for n in (2, 100))
    assert often.seat_intervals == once.seat_intervals and often.distinct == 1
    assert often.seat_intervals[0][0] < 0.3


def replayed(standings, count=60):
    for start, played, length in zip(
        standings.starts, standings.games[:count], standings.lengths, strict=False
    ):
        game = start.copy()
        for move in played.moves:
            game.play(move)
        assert game.is_over() and (*game.value(),) == played.values and length == len(played.moves)


@pytest.fixture
def _only_compiled(monkeypatch):
    monkeypatch.setattr(Player, "choose", None)


@pytest.mark.usefixtures("_only_compiled")
def test_random_tic_tac_toe_ends_as_it_is_known_to():
    """Of random games, the first player wins 737 in 1,260, and 8 in 63 are drawn."""
    seen = []
    found = outplay.match(
        TicTacToe(), [RANDOM] * 2, games=200_000, progress=lambda *a: seen.append(a)
    )
    assert found.by_seat[0] == pytest.approx(737 / 1260 + 4 / 63, abs=0.003)
    assert found.draws == pytest.approx(8 / 63, abs=0.003) and seen[-1] == (200_000, 200_000)
    assert found.lengths.count(5) / 200_000 == pytest.approx(2 / 21, abs=0.003)
    replayed(found)


@pytest.mark.usefixtures("_only_compiled")
def test_random_games_are_the_same_on_threads_and_in_a_pickle():
    found = outplay.match(Pig(10), [RANDOM] * 2, games=1000)
    with ThreadPoolExecutor(2) as threads:
        assert (
            outplay.match(Pig(10), [RANDOM] * 2, games=1000, executor=threads).games == found.games
        )
    again = pickle.loads(pickle.dumps(found))
    assert (
        again.games == [*found.games]
        and str(again) == str(found)
        and found.games[-1] == again.games[999]
    )
    assert found.distinct == len({(*game.moves,) for game in again.games})
    replayed(found)


@pytest.mark.usefixtures("_only_compiled")
def test_random_games_are_cut_at_the_limit():
    found = outplay.match(ConnectFour(), [RANDOM] * 2, games=1000, opening=0, limit=6)
    assert len(found.cut) == 1000 and {*found.lengths} == {6} and found.draws == 1


@pytest.mark.parametrize("game", [ConnectFour(), Pig(20), Lottery(3)])
@pytest.mark.usefixtures("_only_compiled")
def test_mcts_plays_a_match_with_no_python_between_its_moves(game):
    players = [Player(nodes=400, method="mcts"), *[RANDOM] * (game.PLAYERS - 1)]
    found = outplay.match(game, players, games=120, opening=0)
    with ThreadPoolExecutor(2) as threads:
        assert (
            outplay.match(game, players, games=120, opening=0, executor=threads).games
            == found.games
        )
    assert found.points[0] > 1 / game.PLAYERS + 0.05
    replayed(found)


@pytest.mark.usefixtures("_only_compiled")
def test_players_with_a_depth_meet_with_no_python_between_their_moves():
    players = [Player(depth=21), Player(depth=3)]
    found = outplay.match(Nim(21), players, games=40, opening=0)
    with ThreadPoolExecutor(2) as threads:
        again = outplay.match(Nim(21), players, games=40, opening=0, executor=threads)
    assert again.games == found.games
    mistakes = Counter()
    for played in found.games:
        stones = 21
        for ply, take in enumerate(played.moves):
            mistakes[played.seats[ply % 2]] += stones % 4 not in (0, take)  # Bachet's strategy
            stones -= take
    assert mistakes[0] == 0 and mistakes[1] >= 8


@pytest.mark.thorough
def test_a_compiled_match_is_the_same_in_other_processes():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for players, games in ([Player(nodes=50, method="mcts"), RANDOM], 4), ([RANDOM] * 2, 1000):
            here, away = (
                outplay.match(Pig(10), players, games=games, executor=e) for e in (None, pool)
            )
            assert here.games == away.games


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("pair", "within"),
    [
        ([{"nodes": nodes, "method": "mcts"} for nodes in (200, 50)], 0.07),
        ([{"depth": 8}, {"depth": 3}], 0.04),  # the weaker would gain by the other's table
    ],
    ids=["mcts", "depth"],
)
def test_a_player_is_as_strong_in_a_compiled_match_as_move_by_move(pair, within):
    class ByMove(Player):
        pass

    def points(kind):
        players = [kind(**settings, table_mb=1) for settings in pair]
        return outplay.match(ConnectFour(), players, games=400, opening=4).points[0]

    assert points(Player) == pytest.approx(points(ByMove), abs=within)


def test_random_games_of_rules_that_do_not_compile_are_played_all_the_same():
    class Slow(Lottery):
        def value(self):
            return eval("Lottery.value(self)")

    assert outplay.match(Slow(2), [RANDOM] * 2, games=1000, opening=0).draws == 0


def test_self_play_has_fresh_dice_and_other_matches_share_theirs():
    def dice(players):
        games = outplay.match(Lottery(2), players, games=100, opening=0).games
        return sum(
            one.moves[0] == other.moves[0]
            for one, other in zip(games[::2], games[1::2], strict=True)
        )

    assert dice([first, first]) < 15 and dice([first, lambda game: 0]) == 50


def test_a_match_starts_from_each_of_a_list_or_from_what_a_function_gives(tmp_path):
    starts, players = [TicTacToe().after(text) for text in ("5", "1 2")], [first, RANDOM]
    found = outplay.match(starts, players, games=8, opening=0)
    assert [*map(str, found.starts)] == [str(starts[n // 2 % 2]) for n in range(8)]
    replayed(found)
    found.save(tmp_path / "games.txt")
    assert all(one.game.is_over() for one in read_records(tmp_path / "games.txt", TicTacToe()))

    def start(rng):
        return TicTacToe().after(str(rng.randint(1, 9)))

    one, again = (outplay.match(start, players, games=60) for _ in range(2))
    assert one.games == again.games and len({*map(str, one.starts)}) > 6
    replayed(one)


@pytest.mark.parametrize(
    ("starts", "message"),
    [
        ([], "is empty"),
        ([Lottery(2), Lottery(3)], "same number of players"),
        (lambda rng: 4, "must extend outplay.Game"),
        (TicTacToe, "not its class"),
        ([TicTacToe().after("14253")], "is over"),
    ],
)
def test_bad_starts_are_refused(starts, message):
    with pytest.raises(outplay.OutplayError, match=message):
        outplay.match(starts, [first] * 2)


class Buy(NamedTuple):
    card: int
    is_dear: bool


class Shop(outplay.Game):
    def __init__(self):
        self.bought = []

    def turn(self):
        return len(self.bought) % 2

    def moves(self):
        return [Buy(card, card > 19) for card in range(30 * (len(self.bought) < 3))]

    def perform(self, move):
        self.bought.append(move.card)

    def value(self):
        return sum(self.bought), -sum(self.bought)


def test_a_kind_of_move_is_counted_where_a_player_could_choose_it():
    usage = usage_in(
        outplay.match(Shop(), [lambda game: game.moves()[-1], first], games=2, opening=0)
    )
    assert {kind: counts.total() for kind, counts in usage.offered.items()} == {
        "Buy: is_dear = True": 6,
        "Buy: is_dear = False": 6,
    }
    assert usage.taken["Buy: is_dear = True"] == Counter({0: 2, 1: 1})
    opened = usage_in(outplay.match(Shop(), [first] * 2, games=2, opening=2))
    assert opened.offered["Buy: is_dear = True"].total() == 2


class Named(TicTacToe):
    def format_move(self, move):
        return f"{HOSTILE[move % len(HOSTILE)]}{move}"


FRAME = """<iframe width=380 height=800 srcdoc="%s"></iframe><pre></pre><script>
onload = () => {
  const all = (what) => [...frames[0].document.querySelectorAll(what)];
  document.querySelector("pre").textContent = JSON.stringify({
    active: all("img, script, b").length,
    moves: all(".moves td:first-child").map((cell) => cell.textContent),
    sections: all("section").map((one) => one.querySelectorAll("svg").length),
    narrowest: Math.min(...all("svg").map((svg) => svg.getBoundingClientRect().width)),
    overflow: frames[0].document.documentElement.scrollWidth > 380,
  });
};
</script>"""


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_report_has_its_charts_on_a_phone_and_users_text_stays_text(tmp_path):
    found = outplay.match(Named(), [RANDOM] * 2, games=40, opening=0)
    found.names[0] = "<b>bold</b>"
    found.report(tmp_path / "report.html")
    (page := tmp_path / "frame.html").write_text(
        FRAME % escape((tmp_path / "report.html").read_text("utf-8")), "utf-8"
    )
    command = [CHROMIUM, "--headless", "--no-sandbox", f"--user-data-dir={tmp_path}", "--dump-dom"]
    dom = subprocess.run(
        [*command, page.as_uri()], capture_output=True, text=True, timeout=120
    ).stdout
    shown = json.loads(unescape(re.search(r"<pre>(\{.*?)</pre>", dom, re.S)[1]))
    assert (shown["active"], shown["overflow"]) == (0, False) and shown["narrowest"] > 50
    assert (
        "<img src=x>0" in shown["moves"] and len(shown["sections"]) == 6 and all(shown["sections"])
    )


@pytest.mark.parametrize("seats", [1, 3])
def test_every_share_in_the_report_has_its_interval(seats):
    found = outplay.match(Lottery(seats), [RANDOM] * seats, games=30, opening=0)
    cells = re.findall("<td>([^<]*%[^<]*)</td>", found._repr_html_())
    assert len(cells) > 5 and all(cell.count("%") == 3 for cell in cells)
    assert (f"<td>{found.by_seat[0]:.1%} (" in found._repr_html_()) or seats == 1


def test_the_command_writes_a_report_and_spares_another_file(run, tmp_path):  # noqa: F811
    words = "match tictactoe -p random,random -n 10 --report page.html"
    (page := tmp_path / "page.html").write_text("mine")
    assert run(words)[0] == 2 and page.read_text() == "mine"
    assert run(f"{words} --force")[0] == 0 == run(words)[
        0
    ] and "Use of each move" in page.read_text("utf-8")


class Exploding(outplay.Game):
    """Each throws a die, and a six once more. Nobody has a choice, so the game is fair."""

    def __init__(self):
        self.totals, self.player, self.throws = [0, 0], 0, 0

    def turn(self):
        return CHANCE if self.throws else self.player % 2

    def moves(self):
        return range(1, 7) if self.throws else [0] if self.player < 2 else []

    def perform(self, move):
        self.totals[self.player] += move
        self.throws = self.throws + 1 if move == 0 or (move, self.throws) == (6, 1) else 0
        self.player += not self.throws

    def value(self):
        lead = (self.totals[0] > self.totals[1]) - (self.totals[0] < self.totals[1])
        return (lead, -lead) if self.player == 2 else (0, 0)


@pytest.mark.parametrize("rival", [first, RANDOM, None])
def test_a_random_opening_does_not_load_the_dice(rival):
    players = [first, rival] if rival else [Player(nodes=5, method="mcts")] * 2
    found = outplay.match(Exploding(), players, games=900)
    assert sum(game.moves[1] == 6 for game in found.games) / 900 == pytest.approx(1 / 6, abs=0.05)
    low, high = found.seat_intervals[0]
    assert 0.42 < low < 0.5 < high < 0.58


def test_a_game_that_ends_in_its_opening_counts_as_often_as_it_comes():
    class Sudden(Exploding):
        def moves(self):
            return [] if self.totals[0] == 1 else Exploding.moves(self)

    for player in first, Player(nodes=5, method="mcts"):
        found = outplay.match(Sudden(), [player] * 2, games=900)
        assert found.lengths.count(2) / 900 == pytest.approx(1 / 6, abs=0.05)


def test_games_that_the_dice_repeat_are_evidence():
    """A throw wins nine times in ten."""

    class Gamble(outplay.Game):
        def __init__(self):
            self.line = []

        def turn(self):
            return CHANCE if self.line else 0

        def moves(self):
            return [0, 1] if self.line in ([], [1]) else []

        def weight(self, move):
            return 9 if move else 1

        def perform(self, move):
            self.line.append(move)

        def value(self):
            return (0, 0) if self.moves() else (1, -1) if self.line == [1, 1] else (-1, 1)

    found = outplay.match(Gamble(), [lambda game: 1, lambda game: 0], games=1000, opening=0)
    for (low, high), truth in (found.intervals[0], 0.95), (found.seat_intervals[0], 0.45):
        assert truth - 0.06 < low < truth < high < truth + 0.06


class Market(outplay.Game):
    """It shuffles inside a move, and so no game can be played again."""

    def __init__(self):
        self.deck, self.row, self.taken = [*range(3, 12)], [0, 1, 2], []

    def turn(self):
        return len(self.taken) % 2

    def moves(self):
        return [*self.row] if self.deck else []

    def perform(self, card):
        self.row.remove(card)
        self.taken.append(card)
        random.shuffle(self.deck)
        self.row.append(self.deck.pop())

    def value(self):
        lead = sum(self.taken[::2]) - sum(self.taken[1::2])
        return lead, -lead


@pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning", "ignore:.*chance of its own")
@pytest.mark.parametrize("player", [first, Player(depth=1)])
def test_rules_with_chance_of_their_own_are_played_and_reported_but_not_saved(player, tmp_path):
    found = outplay.match(Market(), [player, Player(method="random")], games=20, opening=4)
    assert found.lengths == [9] * 20 and all(len({*game.moves}) == 9 for game in found.games)
    found.report(tmp_path / "a.html")
    assert "Use of each move" not in (tmp_path / "a.html").read_text("utf-8")
    with pytest.raises(outplay.NotationError, match=r"outplay\.CHANCE"):
        found.save(tmp_path / "a.txt")
