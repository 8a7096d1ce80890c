"""Random numbers and floats, for the searches that promise only strength."""

from __future__ import annotations

from outplay.game.scores import bits_of, bits_of_code, code_of
from outplay.searches.worker import Worker

HALF_MASK = (1 << 32) - 1
MULTIPLIER = 2083801278  # of a multiply-with-carry generator, whose state stays within 63 bits
LARGEST = 1e100  # a value counts as no more, so that sums and squares stay finite
LARGEST_CODE, ONE = code_of(bits_of(LARGEST)), bits_of(1.0)
PER_DOUBLING = 2.0**-52


class Randomised(Worker):
    rng: int  # the generator's state, from 1 to 2**62


def random_below(s: Randomised, bound: int) -> int:
    """A random number from 0 up to a bound of at most 2**31."""
    s.rng = MULTIPLIER * (s.rng & HALF_MASK) + (s.rng >> 32)
    return (s.rng & HALF_MASK) * bound >> 32


def real_of(s: Worker, value: int) -> float:
    """A value as a float, from the form in which a search without chance knows it."""
    if not s.is_real or value == 0:
        return float(value)
    size = s.float_of(bits_of_code(min(abs(value), LARGEST_CODE)))
    return size if value > 0 else -size


def within_bounds(value: float) -> float:
    return max(-LARGEST, min(value, LARGEST))


def rough_log(s: Worker, number: float) -> float:
    """To base 2, and straight between the powers of 2."""
    return (s.bits_of(number) - ONE) * PER_DOUBLING
