"""Results as single integers, ordered from the worst to the best for the player to move.

    -INFINITY < finished losses < -FINISHED < estimates and draws < FINISHED < finished wins

A finished win is `FINISHED + (value << PLY_BITS) - plies`, so a larger win beats a quicker one,
and a loss is its negative. A solve that ignores distances meets no estimates, so it uses the bare
value, which lets it add and subtract what a player has banked.

Where a game's values may be floats, a search knows each by a code in its place: an integer of the
same sign and order, which keeps it to better than one part in a million.
"""

import math
import struct
import sys

MAX_PLY = 2000
MAX_MOVES = 16384
MAX_VALUE = 10**9

PLY_BITS = 12
PLY_MASK = (1 << PLY_BITS) - 1
FINISHED = 1 << 30
INFINITY = (1 << 42) - 1
UNSETTLED = -INFINITY - 1  # in place of a score that takes a search to find


def finished_beyond(is_real: bool) -> int:
    """The size that no estimate reaches."""
    return FINISHED


def finished(value: int, plies: int) -> int:
    """The score of a game that ends with this value after this many plies."""
    if value > 0:
        return FINISHED + (value << PLY_BITS) - plies
    if value < 0:
        return -FINISHED + (value << PLY_BITS) + plies
    return 0


def delayed(score: int, plies: int) -> int:
    """The same result, reached `plies` later."""
    return score - plies * (int(score > FINISHED) - int(score < -FINISHED))


def value_of(score: int, edge: int = FINISHED) -> int:
    if abs(score) < edge:
        return score
    size = (abs(score) - edge + PLY_MASK) >> PLY_BITS
    return size if score > 0 else -size


def plies_of(score: int) -> int:
    return (FINISHED - abs(score)) & PLY_MASK if abs(score) > FINISHED else 0


# The bits of 2**-200, 2**-24, 2**40 and infinity. Between the middle two, a code has 3 bits more.
_TINY, _LOW, _HIGH, _ENDLESS = ((1023 + power) << 52 for power in (-200, -24, 40, 1024))
_DROPPED = 30


def bits_of(number: float) -> int:
    """The compiler has its own version of this."""
    return struct.unpack("<q", struct.pack("<d", number))[0]  # type: ignore[no-any-return]


def float_of(bits: int) -> float:
    return struct.unpack("<d", struct.pack("<q", bits))[0]  # type: ignore[no-any-return]


def ordered(bits: int) -> int:
    """A float's bits as an integer of the same sign and order, which loses nothing."""
    return -(bits & (1 << 63) - 1) if bits < 0 else bits


def code_of(bits: int) -> int:
    size = bits & (1 << 63) - 1
    outer = max(min(size, _LOW) - _TINY, 0) + max(size - _HIGH, 0)
    scaled = (outer >> 3) + max(min(size, _HIGH) - _LOW, 0)
    code = max(scaled + (1 << _DROPPED - 1) >> _DROPPED, min(size, 1)) + int(size == _ENDLESS)
    return -code if bits < 0 else code


def bits_of_code(code: int) -> int:
    """For a positive code, the bits of a float that has it."""
    scaled = code << _DROPPED
    inner = max(min(scaled - (_LOW - _TINY >> 3), _HIGH - _LOW), 0)
    return _TINY + inner + (scaled - inner << 3)


def float_of_code(code: int) -> float:
    """The float with the fewest digits that has this code."""
    if not code or abs(code) == code_of(_ENDLESS):
        return math.copysign(math.inf, code) if code else 0.0
    bits = bits_of_code(abs(code))
    size = min(float_of(bits), sys.float_info.max)
    digits = range(8 if _LOW < bits < _HIGH else 3)  # elsewhere, more could stray too far
    shorter = (float(f"{size:.{places}e}") for places in digits)
    return math.copysign(next((x for x in shorter if code_of(bits_of(x)) == abs(code)), size), code)
