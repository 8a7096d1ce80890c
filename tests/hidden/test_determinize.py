"""`determinize`, against a list of every history."""

import copy
import pickle
import random
from collections import Counter

import pytest

import outplay
from outplay import CHANCE, GameError, determinize
from outplay.errors import ArgumentError
from outplay.games import Hearts, LeducPoker, TicTacToe
from outplay.hidden import chain, worlds
from tests.hidden.games import Goofspiel, Kuhn, LiarsDice, Locks, Scrambled, ShuffledKuhn, played


def histories(game, player, plies, seen=(), odds=1.0):
    """Each position so many plies on, with all that the player has seen, and chance's odds."""
    moves = list(game.moves())
    is_own = bool(moves) and game.turn() == player
    seen = (*seen, repr(game.view(player)), is_own and repr(moves))
    if not plies:
        yield game, seen, odds
        return
    weights = [getattr(game, "weight", lambda move: 1)(move) for move in moves]
    for move, weight in zip(moves, weights, strict=True):
        if share := weight / sum(weights) if game.turn() == CHANCE else 1:
            (child := game.copy()).play(move)
            yield from histories(child, player, plies - 1, (*seen, is_own and move), odds * share)


def state(game):
    return repr([value for name, value in vars(game).items() if not name.startswith("_")])


def distance(start, player, plies, rng, count=4000):
    """The total variation between the draws and the truth, and the number of possible worlds."""
    every = list(histories(start, player, plies))
    game, known, _ = rng.choice(every)
    exact = Counter()
    for world, seen, odds in every:
        if seen == known:
            exact[state(world)] += odds
    drawn = Counter(map(state, determinize(game, player, count, seed=rng.getrandbits(32))))
    assert drawn.keys() <= exact.keys()
    gaps = (abs(drawn[key] / count - odds / exact.total()) for key, odds in exact.items())
    return sum(gaps) / 2, len(exact)


@pytest.fixture(params=["listed", "chain"])
def method(request, monkeypatch):
    if request.param == "chain":
        monkeypatch.setattr(worlds, "LISTING_STEPS", 0)
        monkeypatch.setattr(worlds, "LAST_RESORT_STEPS", 0)
    return request.param


def within(method, size):
    """Twice what 4,000 independent draws would give. Those from a list are spread evenly."""
    return 0.02 + 0.013 * size**0.5 if method == "chain" else size / 4000


@pytest.mark.sampled
@pytest.mark.parametrize("seed", range(16))
def test_random_games_are_redealt_as_often_as_they_should_be(seed, method):
    rng = random.Random(seed)
    gap, size = distance(Scrambled(seed), seed % 2, rng.choice([4, 5, 6]), rng)
    assert gap <= within(method, size)


@pytest.mark.parametrize(
    ("start", "plies"), [(LeducPoker(), 6), (LiarsDice(3, 2), 5), (Goofspiel(5), 5)]
)
def test_known_games_are_redealt_as_often_as_they_should_be(start, plies, method):
    gap, size = distance(start, 1, plies, random.Random(0))
    assert size > 1 and gap <= within(method, size)


@pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning")
def test_rules_that_run_as_python_are_redealt_alike(method):
    class Slow(Goofspiel):
        def value(self):
            return eval("Goofspiel.value(self)")

    gap, size = distance(Slow(4), 0, 4, random.Random(3), count=200)
    assert size > 1 and gap < 0.2


def test_hearts_forgets_the_true_hands_and_keeps_what_is_known():
    rng, game, voids = random.Random(6), Hearts().after("left"), set()
    game.roll(rng)
    before = set(game.hands[0])
    while game.is_passing:
        game.play(rng.choice([*game.moves()]))
    given = before - set(game.hands[0])
    while game.tricks < 8:
        seat, card = game.turn(), rng.choice([*game.moves()])
        if 0 < len(game.trick) < 4 and card % 4 != game.trick[0] % 4:
            voids.add((seat, game.trick[0] % 4))
        game.play(card)
    found = determinize(game, 0, 300, seed=0)
    assert voids - {(0, suit) for suit in range(4)}
    for world in found:
        assert world.view(0) == game.view(0)
        assert not any(card % 4 == suit for seat, suit in voids for card in world.hands[seat])
        assert given & set(game.hands[1]) <= set(world.hands[1])

    def likeness(to):
        pairs = ((to.hands[seat], w.hands[seat]) for w in found[100:] for seat in (1, 2, 3))
        return sum(len(set(one) & set(other)) for one, other in pairs)

    assert likeness(game) <= max(map(likeness, found[:100]))


def test_a_world_goes_on_as_a_game_does_and_has_its_own_past():
    game = Kuhn().after("K J b")
    [world] = determinize(game, 1, seed=1)
    assert {one.cards[1] for one in determinize(world, 0, 20)} == {*"JQK"} - {world.cards[0]}
    world.play("b")
    assert world.is_over() and game.bets == "b"


@pytest.mark.parametrize(
    "keep", [copy.copy, copy.deepcopy, Kuhn.copy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_copies_and_pickles_keep_the_moves(keep):
    found = determinize(keep(Kuhn().after("K J b")), 0, 10, seed=0)
    assert Counter(world.cards[1] for world in found) == {"J": 5, "Q": 5}


def test_a_seed_repeats_the_worlds():
    game = played(Hearts(), 70, random.Random(0))
    one, again, other = ([*map(state, determinize(game, 2, 3, seed))] for seed in (1, 1, 2))
    assert one == again != other


def test_a_game_that_hides_nothing_is_its_own_world():
    assert [str(one) for one in determinize(TicTacToe().after("5"), 0, 2)] == [
        str(TicTacToe().after("5"))
    ] * 2


def test_a_redeal_serves_a_game_that_shuffles_for_itself():
    game = ShuffledKuhn()
    game.perform("b")
    dealt = Counter(world.cards[0] for world in determinize(game, 1, 400, seed=0))
    assert dealt.keys() == {game.cards[0], game.cards[2]} and min(dealt.values()) > 160


@pytest.mark.parametrize("played_first", ["", "K", "K J"])
def test_a_bare_perform_is_an_error_that_says_what_to_do(played_first):
    game = Kuhn().after(played_first)
    for move in ["K", "J", "b"][len(played_first.split()) :]:
        game.perform(move)
    for ask in lambda: determinize(game, 1), lambda: outplay.Player(nodes=50).choose(game):
        with pytest.raises(GameError, match=r"bare perform.*play\(\).*redeal\(player, rng\)"):
            ask()


def test_a_shuffle_of_its_own_needs_a_redeal():
    class Own(Kuhn):
        def __init__(self):
            self.cards, self.bets = random.sample("JQK", 2), ""

    with pytest.raises(GameError, match=r"draws random numbers as it is made.*redeal"):
        determinize(Own(), 0)


def test_an_inherited_shuffle_counts_only_if_it_is_used():
    class Original(Kuhn):
        def __init__(self):
            self.bets = ""
            self.deal()

        def deal(self):
            self.cards = random.Random(0).sample("JQK", 2)

    class Replaced(Original):
        def deal(self):
            self.cards = Kuhn().cards

    class Extended(Original):
        def deal(self):
            super().deal()

    worlds = determinize(Replaced().after("K J"), 0, 50, seed=0)
    assert {"".join(world.cards) for world in worlds} == {"KJ", "KQ"}
    with pytest.raises(GameError, match="draws random numbers as it is made"):
        determinize(Extended(), 0)


class Seeded(Scrambled):
    def __init__(self, seed=0):
        self.seed, self.code, self.ply = seed, 1, 0
        self.table = random.Random(seed).sample(range(50), 50)

    def _pick(self, of, salt, count):
        return self.table[(7 * of + salt) % 50] % count


def test_a_seed_may_make_the_rules_but_not_the_deal():
    class Dealt(Kuhn):
        def __init__(self, seed=0):
            self.seed, self.cards, self.bets = seed, random.Random(seed).sample("JQK", 2), ""

    gap, size = distance(Seeded(3), 0, 5, random.Random(1))
    assert size > 1 and gap <= within("listed", size)
    with pytest.raises(GameError, match="draws random numbers as it is made"):
        determinize(Dealt(3), 0)


class Total(outplay.Game):
    """Twelve dice are thrown in secret, and then their sum is told."""

    HIDDEN, PLAYERS = True, 1

    def __init__(self):
        self.dice, self.total = [], 0

    def turn(self):
        return 0 if self.total else CHANCE

    def moves(self):
        return range(1, 7) if len(self.dice) < 12 else [0]

    def perform(self, move):
        if move:
            self.dice.append(move)
        else:
            self.total = sum(self.dice)

    def value(self):
        return [0]

    def view(self, player):
        return self.total


def test_dice_of_a_known_sum_are_not_merely_shuffled():
    game = Total().after("1 1 1 1 1 1 6 6 6 6 6 6 0")
    found = [determinize(game, 0, seed=seed)[0].dice for seed in range(60)]
    found += [world.dice for world in determinize(game, 0, 60, seed=0)]
    assert {*map(sum, found)} == {42}
    for half in found[:60], found[60:]:
        assert sum(dice.count(1) + dice.count(6) for dice in half) / 60 == pytest.approx(3.9, abs=1)


def test_a_few_secrets_under_many_constraints_owe_nothing_to_the_truth():
    game = Locks().after("9 9 9 9 9 9 9 9 0 0 0")
    found = [determinize(game, 0, seed=seed)[0] for seed in range(40)]
    assert all(world.told == game.told for world in found)
    assert sum(world.digits.count(9) for world in found) / 40 == pytest.approx(0.8, abs=0.4)


class Rounds(LiarsDice):
    """Each round's dice are shown as it ends, and only then."""

    def __init__(self):
        super().__init__(6, 4)
        self.shown = []

    def perform(self, move):
        super().perform(move)
        if self.called:
            self.shown, self.dice, self.bid, self.called = sorted(self.dice), [], (1, 0), False

    def view(self, player):
        return super().view(player), self.shown


def test_dice_that_have_been_shown_stay_as_they_were():
    game, rng, player = Rounds(), random.Random(0), outplay.Player(nodes=50, seed=0)
    for _ in range(3):
        game.roll(rng)
        assert player.choose(game).nodes >= 50
        game.play((1, 1))
        game.play((0, 0))
    game.roll(rng)
    found = determinize(game, 0, 20, seed=0)
    assert all(world.view(0) == game.view(0) for world in found)
    assert len({(*world.dice,) for world in found}) > 15


def test_worlds_that_cannot_be_found_are_an_error_and_never_the_truth(monkeypatch):
    class Checksum(Kuhn):
        def turn(self):
            return CHANCE if len(self.cards) < 12 else 0

        def moves(self):
            return range(50) if len(self.cards) < 12 else [] if self.bets else [0, 1]

        def perform(self, move):
            if len(self.cards) < 12:
                self.cards.append(move)
            else:
                self.bets = "b"

        def value(self):
            return 0, 0

        def view(self, player):
            total = 0
            for card in self.cards if len(self.cards) == 12 else []:
                total = (total * total + 977 * card + 1) % 20_000_003
            return total

    monkeypatch.setattr(worlds, "LAST_RESORT_STEPS", 100_000)
    monkeypatch.setattr(chain, "GROWING_TRIES", 1000)
    with pytest.raises(GameError, match=r"no other way could be found.*redeal"):
        determinize(played(Checksum(), 12, random.Random(0)), 0, seed=0)


@pytest.mark.parametrize("given", [(2,), (-1,), (None,), (0, -1), (0, 1, "seed")])
def test_bad_arguments_are_refused(given):
    with pytest.raises(ArgumentError):
        determinize(Kuhn(), *given)


class DrawAndPlay(outplay.Game):
    """Each player in turn fills their hand to three cards from the stock, and plays one."""

    HIDDEN = True

    def __init__(self):
        self.stock, self.hands, self.pile = [*range(40)], [[], []], []

    def turn(self):
        player = len(self.pile) % 2
        return CHANCE if self.stock and len(self.hands[player]) < 3 else player

    def moves(self):
        return [*(self.stock if self.turn() == CHANCE else self.hands[self.turn()])]

    def perform(self, card):
        hand = self.hands[len(self.pile) % 2]
        source, target = (self.stock, hand) if self.turn() == CHANCE else (hand, self.pile)
        source.remove(card)
        target.append(card)

    def value(self):
        lead = sum(self.pile[:8:2]) - sum(self.pile[1:8:2])
        return lead, -lead

    def view(self, player):
        return self.hands[player], self.pile[-1:]


@pytest.mark.parametrize(("plies", "is_grown"), [(36, False), (76, False), (30, True), (36, True)])
def test_cards_that_are_drawn_one_by_one_give_whole_worlds(plies, is_grown, monkeypatch):
    if is_grown:
        monkeypatch.setattr(chain.Chain, "_is_deal", lambda self: False)
    game = played(DrawAndPlay(), plies, random.Random(2))
    for world in determinize(game, 0, 32, seed=1):
        assert (world.pile, world.hands[0]) == (game.pile, game.hands[0])
        assert sorted(world.stock + world.hands[1]) == sorted(game.stock + game.hands[1])
