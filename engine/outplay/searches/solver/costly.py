"""Entries that took much work are also written to a ring, from which another table can have them.

A record is the key, then the check xor the next two, the entry, and the score if that has a word
to itself. So one that is read while it is being written matches no position.
"""

from __future__ import annotations

from outplay.game.scores import MAX_PLY
from outplay.searches.rule_calls import Slot
from outplay.searches.transposition import AGE_SHIFT, Transpositions, store
from outplay.searches.worker import SharedWords, Words, lent, sized

RECORD, RING = 4, 1 << 14  # words; records


class Costly(Transpositions):
    costly_from: int  # nodes of work; 0 if none is kept
    costly_count: int
    costly: SharedWords = sized(lambda s: RECORD * RING)
    imported: Words = lent()
    imported_count: int


def keep_if_costly(s: Costly, node: Slot, entry: int, work: int) -> None:
    if 0 < s.costly_from <= work:
        at, wide = RECORD * (s.costly_count & RING - 1), s.wide_score
        s.costly[at], s.costly[at + 1] = node.key, node.check ^ entry ^ wide
        s.costly[at + 2], s.costly[at + 3] = entry, wide
        s.costly_count += 1


def import_entries(s: Costly) -> None:
    node = s.slot(1)
    for at in range(0, RECORD * s.imported_count, RECORD):
        entry, s.wide_score = s.imported[at + 2], s.imported[at + 3]
        node.key, node.size = s.imported[at], MAX_PLY
        node.check = s.imported[at + 1] ^ entry ^ s.wide_score
        store(s, node, 0, 0, entry & ~(15 << AGE_SHIFT) | (s.age & 15) << AGE_SHIFT)
