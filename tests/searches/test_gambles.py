"""MCTS against the exact value of wagers whose first samples mislead."""

import pytest

import outplay
from outplay import CHANCE, Player
from outplay.play.calibration import ESTIMATING, STYLES

NODES = []  # who moves, the children, their weights, and the first player's gain
IDLE_PLIES = 12  # of three moves each: too many lines for a tree to settle


def node(mover, children=(), weights=(), gain=0):
    NODES.append((mover, (*children,), (*map(float, weights),), float(gain)))
    return len(NODES) - 1


def sure(gain):
    return node(0, gain=gain)


def choice(*children):
    return node(0, children)


def lottery(*outcomes):
    weights, children = zip(*outcomes, strict=True)
    return node(CHANCE, children, weights)


def tosses(count, prize, otherwise):
    """All must come up heads."""
    rest = sure(prize) if count == 1 else tosses(count - 1, prize, otherwise)
    return lottery((1, sure(otherwise)), (1, rest))


def coin(scale=1, shift=0):
    low, middle, high = (sure(shift + scale * gain) for gain in (-1, 2, 100))
    return choice(middle, lottery((1, low), (1, high)))


WAGERS = {
    "a coin": coin(),
    "tiny stakes": coin(1e-30),
    "huge stakes": coin(1e60),
    "a large sum either way": coin(shift=1e6),
    "one ticket in 200": choice(sure(2), lottery(*[(1, sure(-1))] * 199, (1, sure(2000)))),
    "a rare prize": choice(sure(2), lottery((1e6, sure(-1)), (1, sure(1e7)))),
    "a prize too rare": choice(sure(2), lottery((1e6, sure(-1)), (1, sure(1e6)))),
    "a rare disaster": choice(lottery((1e5, sure(3)), (1, sure(-1e6))), sure(2)),
    "a disaster rare enough": choice(lottery((1e5, sure(3)), (1, sure(-1e4))), sure(2)),
    "a disaster that can be avoided": choice(
        sure(2), lottery((1, choice(sure(-1e6), sure(5))), (1, sure(1)))
    ),
    "five heads": choice(sure(2), tosses(5, 500, -1)),
    "an outcome of no weight": choice(lottery((1, sure(1)), (0, sure(1e9))), sure(2)),
    "many sure things": choice(
        *(sure(2 - n / 10) for n in range(9)), lottery((9, sure(-5)), (1, sure(100)))
    ),
}
MOVERS, CHILDREN, WEIGHTS, GAINS = zip(*NODES, strict=True)
STARTS = (*WAGERS.values(),)


class Wager(outplay.Game):
    """The first move picks a wager, and whether idle moves come between it and its payment."""

    def __init__(self):
        self.at, self.idle = -1, 0

    def turn(self):
        if self.at >= 0 and not CHILDREN[self.at]:
            return self.idle % self.PLAYERS
        return MOVERS[self.at] if self.at >= 0 else 0

    def moves(self):
        if self.at < 0:
            return range(2 * len(STARTS))
        return range(len(CHILDREN[self.at]) or (3 if self.idle else 0))

    def weight(self, move):
        return WEIGHTS[self.at][move]

    def perform(self, move):
        if self.at < 0:
            self.at, self.idle = STARTS[move // 2], IDLE_PLIES * (move % 2)
        elif CHILDREN[self.at]:
            self.at = CHILDREN[self.at][move]
        else:
            self.idle -= 1

    def gain(self):
        return 0.0 if self.idle or self.at < 0 else GAINS[self.at]

    def value(self):
        return self.gain(), -self.gain()


class Bounded(Wager):
    VALUE_BOUNDS = -1e63, 1e63


class Alone(Wager):
    PLAYERS = 1

    def value(self):
        return (self.gain(),)


class Three(Wager):
    PLAYERS = 3

    def value(self):
        return self.gain(), -self.gain(), 1.0


def worth(at):
    values = [*map(worth, CHILDREN[at])]
    if MOVERS[at] == CHANCE:
        return sum(w * value for w, value in zip(WEIGHTS[at], values, strict=True)) / sum(
            WEIGHTS[at]
        )
    return max(values, default=GAINS[at])


def sampler(way, seed, nodes=20_000):
    player = Player(method="mcts", nodes=nodes, seed=seed, table_mb=4)
    player._agents.options = player._agents.options._replace(way=way)
    return player


@pytest.mark.sampled
@pytest.mark.parametrize("kind", [Wager, Bounded, Alone, Three])
def test_mcts_takes_the_wager_that_is_worth_most(kind):
    wrong = []
    for number, (name, start) in enumerate(WAGERS.items()):
        values = [*map(worth, CHILDREN[start])]
        for is_idle in (False, True):
            (game := kind()).perform(2 * number + is_idle)
            # Without playouts, a payment beyond the tree cannot be seen.
            for way in (way for way in STYLES if not (is_idle and way == ESTIMATING)):
                for seed in range(3):
                    result = sampler(way, seed).choose(game)
                    if result.score.value != pytest.approx(max(values), rel=1e-6, abs=0) or (
                        values[result.move] != max(values)
                    ):
                        wrong.append((name, is_idle, way, seed, result.move, result.score.value))
    assert wrong == []


class Doors(outplay.Game):
    """Nothing is left to chance, but all the doors behind the second are bad except one."""

    PLAYERS = 1

    def __init__(self):
        self.steps = self.gain = 0

    def moves(self):
        return range(2 if self.steps == 0 else 6 if self.steps < 10 else 0)

    def perform(self, door):
        if self.steps == 0:
            self.gain = 1 if door else 2
        elif self.steps == 1 and self.gain == 1 and door == 4:
            self.gain = 10**6
        self.steps += 1

    def value(self):
        return (self.gain if self.steps == 10 else 0,)


@pytest.mark.thorough
def test_one_bad_playout_does_not_close_a_door():
    ways = [way for way in STYLES if way != ESTIMATING]
    assert {sampler(way, seed).choose(Doors()).move for way in ways for seed in range(10)} == {1}
