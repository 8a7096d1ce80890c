"""A `Player` uses only what its mover knows, and what cannot do so is refused."""

import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import fmean

import numpy
import pytest

import outplay
from outplay import Player, determinize, naive
from outplay.errors import ArgumentError
from outplay.files import read_records
from outplay.games import Hearts, LeducPoker
from tests.hidden.games import Goofspiel, Kuhn, Scrambled, ShuffledKuhn, Tricks, played


def answers(game, seeds, **settings):
    found = (Player(seed=seed, table_mb=1, **settings).choose(game) for seed in seeds)
    return [(one.move, one.score, one.values, one.pv, one.exact, one.nodes) for one in found]


@pytest.mark.sampled
@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 6, 7, 8])
@pytest.mark.parametrize("method", ["auto", "mcts"])
def test_twin_positions_of_random_games_get_the_same_answers(seed, method):
    rng = random.Random(seed)
    for _ in range(100):
        game = played(Scrambled(seed), rng.randrange(1, 7), rng)
        if game.turn() != outplay.CHANCE:
            twins = [one for one in determinize(game, game.turn(), 9, 0) if one.code != game.code]
            if twins:
                break
    settings = {"method": method, "nodes": 200}
    assert answers(game, range(8), **settings) == answers(twins[0], range(8), **settings)


@pytest.mark.thorough
def test_twin_deals_of_hearts_get_choices_that_are_distributed_alike():
    game = played(Hearts().after("keep"), 52 + 12, random.Random(1))
    twin = determinize(game, game.turn(), seed=0)[0]
    one, other = (Counter(a[0] for a in answers(g, range(150), nodes=300)) for g in (game, twin))
    chi_square = sum((one[m] - other[m]) ** 2 / count for m, count in (one + other).items())
    assert len(one) > 1 and chi_square < 30  # one time in 1,000, with ten moves


def test_a_redealt_game_gets_choices_that_are_distributed_alike():
    def bets(cards):
        game = ShuffledKuhn()
        game.cards, game.bets = [*cards], "b"
        return fmean(one[0] == "b" for one in answers(game, range(100), nodes=30))

    assert abs(bets("JQK") - bets("KQJ")) < 0.2
    assert (bets("JKQ"), bets("KJQ")) == (1, 0)


def test_auto_mixes_its_moves_as_the_equilibrium_does():
    player = Player(seed=0)
    found = [player.choose(Kuhn().after("K Q b")) for _ in range(600)]
    assert fmean(one.move == "b" for one in found) == pytest.approx(1 / 3, abs=0.06)
    assert not any(one.exact for one in found) and found[0].pv == [found[0].move]


@pytest.mark.parametrize(
    "settings",
    [{}, {"threads": 2}, {"compiled": False}, {"evaluation": lambda game: game.value()}],
)
def test_mcts_calls_with_the_best_card_and_folds_with_the_worst(settings):
    player = Player(nodes=400, method="mcts", seed=0, **settings)
    best, worst = (player.choose(Kuhn().after(text)) for text in ("Q K b", "Q J b"))
    assert (best.move, best.values, worst.move, worst.values) == ("b", (-2, 2), "p", (1, -1))
    assert best.compiled == settings.get("compiled", True)


def test_a_move_of_constant_worth_does_not_starve_the_others():
    player = Player(nodes=100_000, seed=0)
    found = outplay.profile(LeducPoker().after("Ks Jh raise"), player=player).to_dict()
    assert found["searches"] == ["histories", "ismcts"] and found["tree"] == []
    assert sum(row["nodes"] for row in found["root_moves"]) == found["result"]["nodes"]
    assert min(row["nodes"] for row in found["root_moves"]) > 25


def anything(game):
    return random.Random(str(game.view(game.turn()))).choice([*game.moves()])


@pytest.mark.parametrize(
    ("game", "games"), [(Hearts(), 24), (Goofspiel(7), 40), (LeducPoker(), 300)]
)
def test_a_player_outscores_random_ones(game, games):
    others = [Player(method="random")] * (game.PLAYERS - 1)
    found = outplay.match(game, [Player(nodes=600, table_mb=1), *others], games=games)
    means = [fmean(one.values[one.seats.index(n)] for one in found.games) for n in range(2)]
    assert means[0] > means[1] + 0.5
    assert f"{means[0]:+.4g}" in str(found).splitlines()[1]


def test_a_player_takes_a_trick_cheaply_in_a_game_that_shuffles_for_itself():
    game = Tricks()
    game.hands, game.stock, game.table = [[20], [11, 39]], [*range(12, 20), *range(21, 39)], [10]
    found = Player(nodes=2000, seed=0).choose(game)
    assert (found.move, found.values[1], found.compiled) == (11, 2, True)


class Guess(outplay.Game):
    """No move changes the secret. It is 0 half of the time, and otherwise 1, 2 or 3."""

    HIDDEN, PLAYERS = True, 1

    def __init__(self):
        self.secret, self.guess = self.hide(3), None

    def redeal(self, player, rng):
        self.secret = self.hide(rng.choice([0, 0, 0, 1, 2, 3]))

    def moves(self):
        return range(4) if self.guess is None else []

    def perform(self, move):
        self.guess = move

    def value(self):
        return [int(self.guess is not None and self.is_right(self.guess))]

    def view(self, player):
        return self.guess


class Peg:
    def __init__(self, at):
        self.at = at


SECRETS = {
    "int": (lambda n: n, lambda secret, n: secret == n),
    "text": (lambda n: "abcd"[n] * 2, lambda secret, n: "abcd"[n] in secret),
    "tuple": (lambda n: (n, 9), lambda secret, n: secret[0] == n),
    "rows": (lambda n: [[n], [9]], lambda secret, n: secret[0][0] == n),
    "set": (lambda n: {n, 9}, lambda secret, n: n in secret),
    "dict": (lambda n: {n: "ship"}, lambda secret, n: n in secret),
    "object": (Peg, lambda secret, n: secret.at == n),
    "array": (lambda n: numpy.arange(4) == n, lambda secret, n: secret[n]),
    "any length": (lambda n: [7] * n, lambda secret, n: len(secret) == n),
}


@pytest.mark.sampled
@pytest.mark.parametrize("name", SECRETS)
def test_a_secret_that_no_move_changes_is_not_compiled_in(name):
    made, asked = SECRETS[name]

    class Own(Guess):
        def hide(self, number):
            return made(number)

        def is_right(self, number):
            return asked(self.secret, number)

    found = Player(nodes=20_000, seed=0).choose(Own())
    assert found.compiled and found.move == 0 and found.values[0] == pytest.approx(0.5, abs=0.06)


def test_a_function_in_a_match_is_not_shown_the_truth():
    seen = []

    def peeks(game):
        seen.append("".join(game.cards))
        return "b"

    outplay.match(Kuhn().after("Q K"), [peeks, peeks], games=40)
    assert set(seen) == {"QK", "QJ", "JK"}


@pytest.mark.thorough
def test_a_match_is_the_same_in_other_processes(tmp_path):
    start, players = LeducPoker().after("Ks"), [Player(nodes=100, method="mcts"), anything]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        away = outplay.match(start, players, games=6, executor=pool)
    assert away.games == outplay.match(start, players, games=6).games
    away.save(tmp_path / "games.txt")
    assert len([*read_records(tmp_path / "games.txt", LeducPoker())]) == 6


REFUSED = {
    "solve": outplay.solve,
    "search": lambda game: outplay.search(game, depth=1),
    "best_move": lambda game: game.best_move(),
    "analyse": outplay.analyse,
    "analyse_many": lambda game: [*outplay.analyse_many([game])],
    "best_lines": lambda game: outplay.best_lines(game, depth=1),
    "tabulate": outplay.tabulate,
    "learn": outplay.learn,
    "compare": outplay.compare,
    "minimax": naive.minimax,
    "alphabeta": Player(method="alphabeta").choose,
    "profile": lambda game: outplay.profile(game, solve=True),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_would_see_the_hands_is_refused_and_says_what_to_use(name):
    with pytest.raises(ArgumentError, match=r"; use (a Player|method=)"):
        REFUSED[name](Kuhn().after("K J"))


def test_a_book_is_refused(tmp_path):
    with pytest.raises(ArgumentError, match="use a Player"):
        outplay.Book(tmp_path / "kuhn.book").build(Kuhn().after("K J"), plies=1)


def test_perft_counts_the_deals():
    assert [outplay.perft(Kuhn(), depth) for depth in (2, 3, 4)] == [6, 12, 24]


def test_without_hidden_a_view_means_nothing():
    class Open(Kuhn):
        HIDDEN = False

    assert outplay.solve(Open().after("K J")).score.value == 1


def test_a_match_deals_afresh_a_game_that_shuffles_for_itself():
    game, players = ShuffledKuhn(), [anything, Player(method="random")]
    deals = Counter((*start.cards,) for start in outplay.match(game, players, games=600).starts)
    assert len(deals) == 6 and min(deals.values()) > 60
    assert {(*one.cards,) for one in outplay.match([game], players).starts} == {(*game.cards,)}
