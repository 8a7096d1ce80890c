"""Scoring every move of many positions in one task. Each move gets a row of `notes`:

| its position's place in the batch | its score | whether that is exact | the move's words |
"""

from __future__ import annotations

from outplay.searches.transposition import Transpositions
from outplay.searches.worker import Words, lent, outlined

PLACE, SCORE, IS_EXACT, MOVE = range(4)


class Batched(Transpositions):
    batch_size: int
    loaded: int  # positions so far
    choices: int  # the moves of the last of them
    notes: Words = lent()
    note_words: int
    noted: int  # words


@outlined
def next_move(s: Batched) -> bool:
    """Sets the root, and the `only` move of it to search. False once there is none left."""
    s.only += 1
    while s.only >= s.choices:
        if s.loaded == s.batch_size:
            return False
        s.load_root(s.loaded)
        s.only, s.choices = 0, s.moves(s.slot(0), s.slot(1))
        for move in range(s.choices):
            row = s.noted + move * s.note_words
            s.notes[row + PLACE] = s.loaded
            for word in range(s.note_words - MOVE):
                s.notes[row + MOVE + word] = s.move_word(1 + move, word)
        s.loaded += 1
        s.age += 1
    return True


def write_row(s: Batched, score: int, is_exact: bool) -> None:
    s.notes[s.noted + SCORE], s.notes[s.noted + IS_EXACT] = score, int(is_exact)
    s.noted += s.note_words
