"""A book's rows as a tablebase's index, in which the compiled solver can look for itself."""

from __future__ import annotations

from time import perf_counter
from typing import Any

from outplay.books import outcomes
from outplay.books.reading import Edition
from outplay.kernel.index import insert, length_for, place_for
from outplay.model import contract
from outplay.model.labels import Unlabelled
from outplay.model.scores import bits_of
from outplay.runtime.halts import LimitReached
from outplay.runtime.labelling import labelling_for
from outplay.runtime.memory import Region
from outplay.runtime.runner import Binding
from outplay.session.session import Session


def informed(session: Session, edition: Edition) -> Binding:
    """The session's binding, with the book's positions. An edition keeps those of its last call."""
    binding, count = session.binding, edition.store.count()
    try:
        labelling = labelling_for(binding, merge=False)
    except Unlabelled:
        return binding
    if (labelling, count) not in edition.indexes:
        edition.indexes = {(labelling, count): _indexed(session, edition, labelling, count)}
    known = edition.indexes[labelling, count]
    return binding._replace(labelling=labelling._replace(settings=()), known=known)


def _indexed(session: Session, edition: Edition, labelling: Any, count: int) -> dict[str, Any]:
    is_maxn, homes = contract.is_maxn(session.game), 2 * count + 1
    words = 1 + (session.game.PLAYERS if is_maxn else 1)
    index, rows = Region(16 * length_for(homes, count)), Region(8 * words * (count + 1))
    for number, (_, row, game) in zip(range(count), edition.rows(), strict=False):
        if session.call.is_over(perf_counter()):
            raise LimitReached
        if row.moves and not labelling.differences(game):
            values, plies = outcomes.best(game, row.moves.values())
            floats = map(bits_of, values if is_maxn else [values[contract.turn(game)]])
            for at, word in enumerate([plies, *floats], number * words):
                rows.words[at] = word
            key, check = labelling.label(game)
            entries: Any = index.words
            insert(entries, place_for(entries, homes, key, check), key, check << 32 | number)
    return {"index": index, "rows": rows, "homes": homes, "positions": count, "row_words": words}
