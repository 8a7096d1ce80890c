"""The positions that wait to be expanded. Much of a state's memory is zeros, which are left out.

A state is the words that `keep` writes, eight at a time. Each such part is a head, and then those
of its half-words that are not 0:

    | another part follows 1 | its words 4 | which of its halves are there 16 |
"""

from __future__ import annotations

from outplay.searches.numbers import HALF_MASK
from outplay.searches.worker import HalfWords, Words, Worker, lent

PART = 8  # words


class Frontier(Worker):
    waiting: HalfWords = lent()
    head: int  # in `waiting`
    tail: int
    unpacked: Words = lent()  # one state


def halves_for(words: int) -> int:
    """The most that states of so many words in all can take."""
    return 3 * words + 1


def push_state(s: Frontier, states: Words, first: int) -> None:
    end, at = first + 1 + states[first], s.tail
    for start in range(first, end, PART):
        head, words, there = at, min(end - start, PART), 0
        at += 1
        for half in range(2 * words):
            bits = s.waiting[at] = states[start + (half >> 1)] >> 32 * (half & 1) & HALF_MASK
            there |= int(bits != 0) << half
            at += int(bits != 0)
        s.waiting[head] = int(start + PART < end) << 20 | words << 16 | there
    s.tail = at


def unpack_state(s: Frontier, at: int) -> int:
    """Returns where the next one starts."""
    start, follows = 0, 1
    while follows:
        head = s.waiting[at]
        at += 1
        for word in range(head >> 16 & 15):
            has_low, has_high = head >> 2 * word & 1, head >> 2 * word + 1 & 1
            low, high = s.waiting[at] * has_low, s.waiting[at + has_low] * has_high
            s.unpacked[start + word] = high << 32 | low
            at += has_low + has_high
        start, follows = start + PART, head >> 20
    return at


def drop_states(s: Frontier, halves: int) -> None:
    """Takes some off the front."""
    s.head += halves
    if 8 * s.head > s.tail:
        for at in range(s.head, s.tail):
            s.waiting[at - s.head] = s.waiting[at]
        s.head, s.tail = 0, s.tail - s.head
