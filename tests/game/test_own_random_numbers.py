"""Rules that leave the result to chance prove nothing, and harmless draws are allowed."""

import gc
import itertools
import logging
import os
import random
import secrets
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import outplay
from docs.examples.newcomer_games import Nim
from outplay import Book, Engine, GameError
from outplay.naive import minimax

pytestmark = pytest.mark.filterwarnings("ignore::outplay.SlowGameWarning", "error::RuntimeWarning")

OWN, NUMPY, CYCLE, SEED = random.Random(1), np.random.default_rng(1), itertools.count(), [1]


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)
    np.random.seed(0)


def plain():
    return Engine(table_mb=1, compiled=False)


def congruential():
    SEED[0] = SEED[0] * 48271 % 2147483647
    return SEED[0]


def imported_late():
    import random as late

    return late.getrandbits(8)


class Die:
    def __init__(self):
        self.face = random.randrange(6)


SOURCES = {
    "an object": lambda: Die().face,
    "random": lambda: random.getrandbits(8),
    "numpy": lambda: int(np.random.randint(256)),
    "a global Random": lambda: OWN.randrange(256),
    "a global Generator": lambda: int(NUMPY.integers(256)),
    "a fresh Random": lambda: random.Random().randrange(256),
    "a fresh Generator": lambda: int(np.random.default_rng().integers(256)),
    "urandom": lambda: os.urandom(1)[0],
    "secrets": lambda: secrets.randbelow(256),
    "the clock": lambda: hash(str(time.perf_counter_ns())),
    "an iterator": lambda: next(CYCLE),
    "a formula": congruential,
    "a late import": imported_late,
}


class Luck(Nim):
    def __init__(self, stones=6, draw=SOURCES["random"]):
        super().__init__(stones)
        self.draw = draw


class Slips(Luck):
    def perform(self, take):
        super().perform(take)
        self.player ^= self.draw() % 2


class TossesAtTheEnd(Luck):
    def value(self):
        return (0, 0) if self.stones else (1, -1) if self.draw() % 2 else (-1, 1)


class RollsForItsMoves(Luck):
    def moves(self):
        return range(1, min(self.stones, 2 + self.draw() % 2) + 1)


KINDS = {
    Slips: r"perform\(\d\) leaves self.player different",
    TossesAtTheEnd: r"value\(\) of one finished game",
    RollsForItsMoves: r"moves\(\) gives different moves",
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("kind", KINDS)
def test_a_solve_refuses_any_source_of_chance(kind, source):
    with pytest.raises(GameError, match=KINDS[kind]):
        plain().solve(kind(draw=SOURCES[source]))


@pytest.mark.parametrize("kind", KINDS)
def test_every_way_to_a_proof_refuses(kind, tmp_path):
    for call in (
        outplay.solve,
        outplay.search,
        outplay.analyse,
        outplay.check,
        lambda game: outplay.solve(game, time=60, weak=True),
        lambda game: outplay.solve_many([game, game]),
        lambda game: Book(tmp_path / "book").build(game, plies=1),
    ):
        with pytest.raises(
            GameError, match=r"chance of its own \(.*test_own_random_numbers.py, line \d+\)"
        ):
            call(kind())
    assert not list(tmp_path.iterdir())


def test_the_line_that_is_named_is_not_that_of_a_timer_of_the_garbage_collector():
    """Hypothesis and Dask each install one."""

    def draw():
        gc.collect(0)
        return random.getrandbits(8)

    def timer(phase, info):
        read_the_clock()

    def read_the_clock():
        return time.perf_counter()

    gc.callbacks.append(timer)
    try:
        with pytest.raises(
            GameError, match=rf"numbers.py, line {draw.__code__.co_firstlineno + 2}\)"
        ):
            plain().solve(Slips(draw=draw))
    finally:
        gc.callbacks.remove(timer)


class Dice(Nim):
    def perform(self, take):
        super().perform(random.randint(1, take))


def test_a_worker_refuses_too():
    with ProcessPoolExecutor(1) as pool, pytest.raises(GameError, match="chance"):
        plain().solve_many([Dice()], executor=pool)


def test_a_finished_game_and_max_n():
    with pytest.raises(GameError, match="finished game"):
        outplay.solve(TossesAtTheEnd(0))
    game = TossesAtTheEnd()
    game.ZERO_SUM = False
    with pytest.raises(GameError, match="finished game"):
        outplay.solve(game)


@pytest.mark.parametrize("kind", KINDS)
def test_a_limited_search_warns_and_claims_nothing(kind):
    for limit in ({"depth": 8}, {"time": 60}):
        with pytest.warns(RuntimeWarning, match=KINDS[kind]) as caught:
            result = (engine := plain()).search(kind(), **limit)
            scores = engine.analyse(kind(), **limit)
        assert [warning.filename for warning in caught] == [__file__]
        assert {score.outcome for score in (result.score, *scores.values())} == {None}
        assert (result.exact, result.pv) == (False, [result.move])
    with pytest.warns(RuntimeWarning):
        assert outplay.Player(60, compiled=False, table_mb=1).choose(kind(9)).score.outcome is None


class Shuffled(Nim):
    def moves(self):
        moves = list(super().moves())
        return random.sample(moves, len(moves))


class RareAndDeep(Shuffled):
    odds = 0.02

    def perform(self, take):
        assert take in self.moves()
        super().perform(take)
        if self.stones == 0 and take == 3 and random.random() < self.odds:
            self.player ^= 1


def test_rare_chance_is_found_among_harmless_draws_and_after_a_call_without_it():
    engine = plain()
    assert engine.solve(RareAndDeep(2)).move == 2
    with pytest.raises(GameError, match=r"perform\(3?\)"):
        engine.solve(RareAndDeep(13))


class Noisy(Nim):
    def value(self):
        noise = random.randint(-9, 9)
        return (noise, -noise) if self.stones else super().value()


class Dealt(Nim):
    def __init__(self):
        super().__init__(random.randint(9, 11))


class CarriesItsDice(Nim):
    def __init__(self):
        super().__init__(5)
        self.dice = random.Random(4)

    def perform(self, take):
        super().perform(take)
        self.player ^= self.dice.random() < 0.3


class NoisyAndLogged(Noisy, Shuffled):
    log = []

    def perform(self, take):
        self.log.append(time.time())
        super().perform(take)


@pytest.mark.parametrize("kind", [Shuffled, Noisy, Dealt, CarriesItsDice, NoisyAndLogged])
def test_harmless_draws_are_allowed(kind):
    game = kind()
    result, played = plain().solve(game), game.copy()
    assert result.exact and result.score == minimax(game).score
    for move in result.pv:
        played.play(move)
    assert tuple(played.value()) == result.values
    with warnings.catch_warnings(action="error"):
        plain().search(game, depth=2)
    outplay.check(game, games=2)


def test_a_generator_with_no_state_is_not_copied_into_certainty():
    game = CarriesItsDice()
    game.dice = random.SystemRandom()
    with pytest.raises(GameError, match="chance"):
        plain().solve(game)


def test_the_users_generator_is_only_played_with():
    class Fresh(Noisy):
        pass

    def after(game):
        random.seed(5)
        return plain().search(game, depth=3).score, random.random()

    assert after(Fresh()) == after(Fresh())
    assert after(Nim())[1] == random.Random(5).random() != after(Fresh())[1]


class Misfires(Nim):
    def perform(self, take):
        super().perform(take)
        self.player ^= random.random() < 1e-12


class MisfiresLater(Nim):
    def perform(self, take):
        luck = self.luck()
        super().perform(take)
        if luck == 123_456_789:
            self.stones = 0

    def luck(self):
        return np.random.randint(10**12)


class LosesAMove(Shuffled):
    def moves(self):
        return [take for take in super().moves() if random.random() > 1e-12]


class Overturned(Nim):
    def value(self):
        return super().value()[:: -1 if random.randrange(10**12) == 5 else 1]


class Expires(Nim):
    def moves(self):
        return super().moves() if time.time() > 0 else []


@pytest.mark.parametrize("kind", [Misfires, MisfiresLater, LosesAMove, Overturned, Expires])
def test_a_draw_is_chance_however_seldom_it_shows(kind):
    for solve in plain().solve, minimax:
        with pytest.raises(GameError, match="makes use of a random number or of the clock"):
            solve(kind(4))
    with pytest.warns(RuntimeWarning, match="proves nothing"):
        assert not plain().search(kind(4), depth=9).exact
    assert not minimax(kind(4), 9).exact


class SortedByLot(Nim):
    def moves(self):
        return sorted(super().moves(), key=lambda _: random.random())


class Rotated(Nim):
    def moves(self):
        moves = list(super().moves())
        first = random.randrange(3)
        return moves[first:] + moves[:first]


class NoisyByNumpy(Nim):
    def value(self):
        lead = round(np.random.normal(), 2)
        if not self.stones:
            lead = 1 if self.player else -1
        return lead, -lead


class Timed(Nim):
    spent = {"seconds": 0.0}

    def perform(self, take):
        began = time.perf_counter()
        super().perform(take)
        logging.getLogger(__name__).warning("took %s", take)
        self.spent["seconds"] += time.perf_counter() - began


@pytest.mark.parametrize("kind", [SortedByLot, Rotated, NoisyByNumpy, Timed])
def test_a_draw_that_decides_no_result_leaves_it_exact(kind):
    result = plain().solve(kind(7))
    assert result.exact and result.score == minimax(Nim(7)).score
