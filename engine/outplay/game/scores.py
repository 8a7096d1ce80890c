"""Results as single integers, ordered from the worst to the best for the player to move.

    -INFINITY < finished losses < -threshold < estimates and draws < threshold < finished wins

A finished win is `threshold + (value << PLY_BITS) - plies`, so a larger win beats a quicker one,
and a loss is its negative. A solve that ignores distances meets no estimates, so it uses the bare
value, which lets it add and subtract what a player has banked.

In a game of ints the threshold is FINISHED, and a score has 43 bits. Where values may be floats, a
search knows each by a code in its place: an integer of the same sign and order. The threshold is
then REAL_FINISHED, and a score has all 64.
"""

import math
import struct
import sys
from collections.abc import Sequence

MAX_PLY = 2000
MAX_MOVES = 16384
MAX_VALUE = 10**9  # in a game of ints
MAX_WHOLE = 15 << 46  # a little over 10**15. Each whole number up to it has a code of its own.
LARGEST_FLOAT = sys.float_info.max

PLY_BITS = 12
PLY_MASK = (1 << PLY_BITS) - 1
FINISHED, REAL_FINISHED = 1 << 30, 1 << 51
COARSER = 21  # a code that is shifted by so many bits lies within FINISHED
INFINITY = (1 << 63) - (1 << PLY_BITS)
UNSETTLED = -INFINITY - 1  # in place of a score that takes a search to find


def threshold_for(is_real: bool) -> int:
    return REAL_FINISHED if is_real else FINISHED


def finished(value: int, plies: int, threshold: int = FINISHED) -> int:
    """The score of a game that ends with this value after this many plies."""
    if value > 0:
        return threshold + (value << PLY_BITS) - plies
    if value < 0:
        return -threshold + (value << PLY_BITS) + plies
    return 0


def delayed(score: int, plies: int, threshold: int) -> int:
    """The same result, reached `plies` later."""
    return score - plies * (int(score > threshold) - int(score < -threshold))


def value_of(score: int, threshold: int = FINISHED) -> int:
    if abs(score) < threshold:
        return score
    size = (abs(score) - threshold + PLY_MASK) >> PLY_BITS
    return size if score > 0 else -size


def plies_of(score: int) -> int:
    """Of any score but an estimate's code."""
    return (FINISHED - abs(score)) & PLY_MASK if abs(score) > FINISHED else 0


def bits_of(number: float) -> int:
    """The compiler has its own version of this."""
    return struct.unpack("<q", struct.pack("<d", number))[0]  # type: ignore[no-any-return]


def float_of(bits: int) -> float:
    return struct.unpack("<d", struct.pack("<q", bits))[0]  # type: ignore[no-any-return]


def ordered(bits: int) -> int:
    """A float's bits as an integer of the same sign and order, which loses nothing."""
    return -(bits & (1 << 63) - 1) if bits < 0 else bits


def scale_for(bits: int) -> int:
    """The bits of the power of two that brings a total weight to just under 1. To multiply by it
    rounds nothing, and keeps a weighted sum of finite values finite."""
    return max(2045 - (bits >> 52), 1) << 52


def weighted_mean(weights: Sequence[float], values: Sequence[float]) -> float:
    """Added up in order, as the searches do. A mean of finite values is finite."""
    scale = float_of(scale_for(bits_of(sum(weights))))
    weighted = total = 0.0
    for given, value in zip(weights, values, strict=True):
        if weight := given * scale:
            weighted, total = weighted + weight * value, total + weight
    most = max(abs(weighted), LARGEST_FLOAT)
    return max(-most, min(weighted / total, most))


# There are 2**51 codes, which are dealt out by the size of the float:
#
#     up to   | _TINY    | _LOW = 2**-80  | _HIGH = 2**40  | MAX_WHOLE      | infinity
#     keeps   | all bits | 39 of fraction | 40 of fraction | the whole part | 39 of fraction
_TINY, _LOW, _HIGH = 1 << 38, bits_of(2.0**-80), bits_of(2.0**40)
_WHOLE, _ENDLESS = bits_of(float(MAX_WHOLE)), bits_of(math.inf)
_LOW_CODE = _TINY + (_LOW - _TINY >> 13)
_HIGH_CODE = _LOW_CODE + (_HIGH - _LOW >> 12)
_WHOLE_CODE = _HIGH_CODE + MAX_WHOLE - (1 << 40)
MAX_CODE = _WHOLE_CODE + (_ENDLESS - _WHOLE >> 13) + 1  # infinity's
_FRACTION = (1 << 52) - 1


def code_of(bits: int) -> int:
    """Adds up the codes that each stretch has below the float. It has no branches, so that the
    compiler can tell the largest code from the largest value."""
    size = bits & (1 << 63) - 1
    code = min(size, _TINY) + (max(min(size, _LOW) - _TINY, 0) + (1 << 12) >> 13)
    code += max(min(size, _HIGH) - _LOW, 0) + (1 << 11) >> 12
    large = max(min(size, _WHOLE) - _HIGH, 0)
    halves = (large & _FRACTION) + (1 << 52) >> 11 - (large >> 52)
    code += min(halves + 1 >> 1, MAX_WHOLE) - (1 << 40)
    code += (max(min(size, _ENDLESS) - _WHOLE, 0) + (1 << 12) >> 13) + int(size == _ENDLESS)
    return -code if bits < 0 else code


def bits_of_code(code: int) -> int:
    """For a positive code, the bits of the float in the middle of those that have it."""
    if code <= _LOW_CODE:
        return min(code, _TINY) + (max(code - _TINY, 0) << 13)
    if code <= _HIGH_CODE:
        return _LOW + (code - _LOW_CODE << 12)
    if code <= _WHOLE_CODE:
        whole, doublings = code - _HIGH_CODE + (1 << 40), 0
        while whole >> 41 + doublings:
            doublings += 1
        return _HIGH + (doublings << 52) + (whole << 12 - doublings & _FRACTION)
    return _WHOLE + (code - _WHOLE_CODE << 13)


def float_of_code(code: int) -> float:
    """The float with the fewest digits that has this code."""
    if not code or abs(code) == MAX_CODE:
        return math.copysign(math.inf, code) if code else 0.0
    size = float_of(min(bits_of_code(abs(code)), bits_of(LARGEST_FLOAT)))
    shorter = (float(f"{size:.{places}e}") for places in (10, 11, 12))
    return math.copysign(next((x for x in shorter if code_of(bits_of(x)) == abs(code)), size), code)
