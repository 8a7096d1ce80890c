"""One bitboard game twice: as a plain class, and welded into a Numba search written only for it.

Both search the same nodes in the same order, so their times show what generality costs.
"""

import numba
import numpy as np

import outplay

CENTRE = 0x3F << 21
MIDDLE = CENTRE | CENTRE << 7 | CENTRE >> 7
ORDER = (3, 2, 4, 1, 5, 0, 6)
WON = 1 << 30


def has_four(stones):
    lines = 0
    for step in (1, 6, 7, 8):
        pairs = stones & stones >> step
        lines |= pairs & pairs >> 2 * step
    return lines != 0


class BareConnectFour(outplay.Game):
    def __init__(self):
        self.own = self.other = self.player = 0
        self.lost = False

    def turn(self):
        return self.player

    def moves(self):
        if not self.lost:
            for column in ORDER:
                if not (self.own | self.other) >> 7 * column + 5 & 1:
                    yield column

    def perform(self, column):
        cell = (self.own | self.other) + (1 << 7 * column) & 0x3F << 7 * column
        self.own, self.other = self.other, self.own | cell
        self.lost = has_four(self.other)
        self.player ^= 1

    def value(self):
        lead = (self.own & CENTRE).bit_count() + (self.own & MIDDLE).bit_count()
        lead -= (self.other & CENTRE).bit_count() + (self.other & MIDDLE).bit_count()
        lead = -1 if self.lost else lead
        return (-lead, lead) if self.player else (lead, -lead)


@numba.extending.intrinsic
def popcount(context, number):
    return numba.int64(numba.int64), lambda context, builder, _, args: builder.ctpop(args[0])


fast_has_four = numba.njit(has_four)
WORDS = numba.types.CPointer(numba.int64)


@numba.extending.intrinsic
def as_words(context, address):
    def cast(context, builder, _, args):
        return builder.inttoptr(args[0], context.get_value_type(WORDS))

    return WORDS(numba.int64), cast


@numba.njit
def estimate(own, other):
    lead = popcount(own & CENTRE) + popcount(own & MIDDLE)
    return lead - popcount(other & CENTRE) - popcount(other & MIDDLE)


@numba.njit(numba.int64(WORDS, *[numba.int64] * 6))
def negamax(memory, own, other, ply, depth, alpha, beta):
    memory[0] += 1
    if fast_has_four(other):
        return ply - WON
    if depth == 0:
        return estimate(own, other)
    filled, queue, waiting = own | other, 8 * ply + 8, 0
    for place in range(7):
        column = ORDER[place]
        if not filled >> 7 * column + 5 & 1:
            rank = 0
            if depth >= 3:
                played = own | filled + (1 << 7 * column) & 0x3F << 7 * column
                rank = 1 if fast_has_four(played) else -estimate(other, played)
            memory[queue + waiting] = rank << 6 | 7 - place << 3 | column
            waiting += 1
    best, first = -2 * WON, True
    while waiting and best < beta:
        waiting -= 1
        if depth >= 3:
            chosen = memory[queue + waiting]
            for at in range(queue, queue + waiting):
                memory[at], chosen = min(chosen, memory[at]), max(chosen, memory[at])
        else:
            chosen, queue = memory[queue], queue + 1
        column = chosen & 7
        played = own | filled + (1 << 7 * column) & 0x3F << 7 * column
        scout = not first and depth > 1 and beta > alpha + 1
        score = -negamax(
            memory, other, played, ply + 1, depth - 1, -alpha - 1 if scout else -beta, -alpha
        )
        if scout and alpha < score < beta:
            score = -negamax(memory, other, played, ply + 1, depth - 1, -beta, -alpha)
        best, first = max(best, score), False
        alpha = max(alpha, best)
    return best


@numba.njit
def _deepen(address, depth):
    for reach in range(1, depth + 1):
        score = negamax(as_words(address), 0, 0, 0, reach, -2 * WON, 2 * WON)
    return score


def deepen(depth):
    """The score at a depth, and the nodes that deepening to it took."""
    memory = np.zeros(8 * depth + 16, dtype=np.int64)
    return _deepen(memory.ctypes.data, depth), int(memory[0])
