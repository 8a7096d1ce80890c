"""Results as single integers, ordered from the worst to the best for the player to move.

    -INFINITY < finished losses < -FINISHED < estimates and draws < FINISHED < finished wins

A finished win is `FINISHED + (value << PLY_BITS) - plies`, so a larger win beats a quicker one,
and a loss is its negative. A solve that ignores distances meets no estimates, so it uses the bare
value, which lets it add and subtract what a player has banked.
"""

MAX_PLY = 2000
MAX_MOVES = 1024
MAX_VALUE = 10**9

PLY_BITS = 12
PLY_MASK = (1 << PLY_BITS) - 1
FINISHED = 1 << 30
INFINITY = (1 << 42) - 1
UNSETTLED = -INFINITY - 1  # in place of a score that takes a search to find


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


def value_of(score: int) -> int:
    if abs(score) < FINISHED:
        return score
    size = (abs(score) - FINISHED + PLY_MASK) >> PLY_BITS
    return size if score > 0 else -size


def plies_of(score: int) -> int:
    return (FINISHED - abs(score)) & PLY_MASK if abs(score) > FINISHED else 0
