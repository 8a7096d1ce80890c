"""A player's policy and temperature, its score's units, and chance that it has to sample."""

import pickle
from collections import Counter

import numpy
import pytest

import outplay
from outplay import CHANCE, Player
from outplay.games import ConnectFour, Hex, LeducPoker, TicTacToe


class Pick(outplay.Game):
    """One choice, and then many plies that change nothing."""

    def __init__(self, players=2):
        self.PLAYERS, self.worth, self.plies = players, 0, 0

    def turn(self):
        return self.plies % self.PLAYERS

    def moves(self):
        return [] if self.plies == 60 else [0, 1] if self.plies else [10, 30, 40]

    def perform(self, move):
        self.worth, self.plies = self.worth or move, self.plies + 1

    def value(self):
        return [self.worth, -self.worth, 7][: self.PLAYERS]


@pytest.mark.parametrize("players", [1, 2, 3])
def test_mcts_scores_in_the_games_own_units(players):
    found = Player(nodes=300, method="mcts", seed=0).choose(Pick(players))
    assert (
        found.score.value == found.move and found.values == (found.move, -found.move, 7)[:players]
    )


@pytest.mark.parametrize("value", [0.001, 0.9])
def test_mcts_scores_in_an_evaluations_units(value):
    player = Player(nodes=99, method="mcts", compiled=False, evaluation=lambda _: (value, -value))
    assert player.choose(Hex(5)).score.value == pytest.approx(value)


def test_an_evaluation_that_gives_an_array_is_told_what_to_give():
    player = Player(nodes=9, compiled=False, evaluation=lambda _: (numpy.ones(9), 0.0))
    with pytest.raises(outplay.GameError, match="one number for each player"):
        player.choose(TicTacToe())


@pytest.mark.parametrize("method", ["auto", "mcts", "alphabeta", "random"])
@pytest.mark.parametrize("temperature", [0, 1])
def test_a_policy_rates_every_legal_move_and_sums_to_1(method, temperature):
    game = ConnectFour().after("444444")
    found = Player(nodes=2000, method=method, temperature=temperature, seed=0).choose(game)
    policy = pickle.loads(pickle.dumps(found)).policy
    assert sorted(policy) == [0, 1, 2, 4, 5, 6] and sum(policy.values()) == pytest.approx(1)
    assert policy[found.move] > 0 and (temperature or policy[found.move] == max(policy.values()))
    assert found.pv[0] == found.move


def test_the_policy_of_mcts_is_its_share_of_the_visits():
    game, player = Hex(5), Player(nodes=3000, method="mcts")
    found = outplay.profile(game, player=player)
    visits = {row["move"]: row["nodes"] for row in found.to_dict()["root_moves"]}
    for move, share in found.result.policy.items():
        assert share == pytest.approx(visits[game.format_move(move)] / sum(visits.values()))


@pytest.mark.parametrize("temperature", [0.5, 1, 4])
def test_a_temperature_draws_from_the_policy(temperature):
    player = Player(depth=1, temperature=temperature, seed=0)
    found = [player.choose(Pick()) for _ in range(1500)]
    odds = {move: share ** (1 / temperature) for move, share in found[0].policy.items()}
    assert odds[10] < odds[30] < odds[40]
    drawn = Counter(one.move for one in found)
    for move, weight in odds.items():
        assert drawn[move] / 1500 == pytest.approx(weight / sum(odds.values()), abs=0.04)


@pytest.mark.parametrize("method", ["auto", "mcts", "alphabeta"])
def test_a_temperature_varies_the_moves_but_throws_away_no_proven_result(method):
    def moves(text):
        players = (Player(nodes=50_000, method=method, temperature=9, seed=n) for n in range(12))
        return {player.choose(TicTacToe().after(text)).move for player in players}

    assert moves("1425") == {2} and len(corners := moves("5")) > 1 and corners <= {0, 2, 6, 8}


def test_a_hidden_games_policy_is_its_equilibrium():
    game = LeducPoker().after("Qs Jh")
    strategy = outplay.equilibrium(LeducPoker())
    assert Player(book=strategy).choose(game).policy == pytest.approx(strategy(game))


@pytest.mark.parametrize("given", [-1, "hot", None, float("nan")])
def test_a_bad_temperature_is_refused(given):
    with pytest.raises(outplay.OutplayError, match="temperature must be"):
        Player(temperature=given)


class Throws(outplay.Game):
    """Take `sure` points, or else the sum of some dice. With `again`, a 0 is thrown again."""

    def __init__(self, players, dice, sides, sure, again=False):
        self.PLAYERS, self.dice, self.sides, self.sure, self.again = (
            players,
            dice,
            sides,
            sure,
            again,
        )
        self.left, self.total, self.stage = 0, 0, 0

    def turn(self):
        return CHANCE if self.left else 0

    def moves(self):
        return range(self.sides) if self.left else [[0, 1], [0], []][self.stage]

    def perform(self, move):
        if self.left:
            self.total += move
            self.left -= 0 if self.again and move == 0 else 1
        else:
            self.left, self.stage = self.dice * move, self.stage + 1
            self.total += self.sure if self.stage == 1 and move == 0 else 0

    def value(self):
        return [self.total, -self.total, 0][: self.PLAYERS]


@pytest.mark.parametrize("players", [1, 2, 3])
@pytest.mark.parametrize(
    ("dice", "sides", "again", "mean", "is_exact"),
    [
        (2, 6, False, 5, True),
        (28, 5, False, 56, False),
        (1, 5000, False, 2499.5, True),
        (2, 5000, False, 4999, False),
        (1, 6, True, 3, False),
    ],
)
def test_chance_is_sampled_where_it_cannot_be_listed(players, dice, sides, again, mean, is_exact):
    found = Player(depth=2, seed=0).choose(Throws(players, dice, sides, int(0.9 * mean), again))
    assert (found.move, found.exact) == (1, is_exact)
    assert found.score.value == pytest.approx(mean, rel=1e-9 if is_exact else 0.03)


def test_check_takes_dice_that_follow_dice_and_an_exact_search_says_what_to_use():
    game = Throws(2, 1, 6, 2, True)
    assert outplay.check(game, games=3) is None
    with pytest.raises(outplay.GameError, match="use a Player, which samples"):
        outplay.search(game, depth=2)


@pytest.mark.parametrize("depth", [2, 10])
def test_a_cheap_search_is_made_more_finely_until_it_sees_a_rare_prize(depth):
    class Jackpot(Throws):
        def value(self):
            won = 100_000 if self.total == 20 else 10 * (self.total == 99)
            return won, -won

    found = Player(depth=depth).choose(Jackpot(2, 4, 6, 99))
    assert (found.move, found.exact) == (1, True)
    assert found.score.value == pytest.approx(100_000 / 6**4)


def test_each_seed_has_samples_of_its_own():
    game = Throws(2, 28, 5, 0)
    assert len({Player(depth=2, seed=seed).choose(game).score for seed in range(4)}) > 2
