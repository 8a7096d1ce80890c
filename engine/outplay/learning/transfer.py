"""Starting the network for a variant of a game from what was learnt of the game itself.

An input keeps its weights if it reads the same value at the same place. Any other starts at 0.
"""

from __future__ import annotations

import bisect
from collections.abc import Iterator
from typing import Any

import numpy

from outplay.errors import GameError
from outplay.game.notation import printable
from outplay.learning import shapes
from outplay.learning.network import Network
from outplay.learning.shapes import (
    ABSENT,
    Bits,
    Leaf,
    Path,
    Token,
)
from outplay.searches.nnue import BIAS, FIRST_HEAD
from outplay.searches.simd import HIDDEN


def transferred(old: Network, new: Network) -> Network:
    before, after = old.architecture, new.architecture
    known = {(path, type(leaf)): (leaf, rows) for path, leaf, rows in _leaves(old, _rows(old))}
    weights, shared = _rows(new).copy(), 0
    weights[BIAS], weights[after.first_input :] = _rows(old)[BIAS], 0
    for path, leaf, rows in _leaves(new, weights):
        if found := known.get((path, type(leaf))):
            weights[BIAS] += _copy(*found, leaf, rows)
            shared += 1
    if not shared:
        raise GameError(
            f"the model is for {printable(before.game, 60)}, and reads nothing that {after.game} "
            "has; leave out start"
        )
    kinds = [
        (one.players, one.is_opposed, one.has_margins, one.is_additive) for one in (before, after)
    ]
    if kinds[0] == kinds[1]:  # or else the heads mean something else
        weights[FIRST_HEAD : after.first_input] = _rows(old)[FIRST_HEAD : after.first_input]
    return Network(after, weights.tobytes())


def _rows(network: Network) -> Any:
    return numpy.frombuffer(network.weights, numpy.float32).reshape(-1, HIDDEN)


def _leaves(network: Network, weights: Any) -> Iterator[tuple[Path, Leaf, Any]]:
    """Each reading, with its place in the game and its rows of the weights."""
    row = network.architecture.first_input
    for path, leaf in shapes.leaves(network.architecture.shape, (network.architecture.by_hook,)):
        count = sum(map(shapes.inputs_of, shapes.columns((leaf,))))
        yield path, leaf, weights[row : row + count]
        row += count


def _copy(old: Any, known: Any, new: Leaf, rows: Any) -> Any:
    """Fills in the rows. Returns what the commonest reading adds, as that has no row of its own."""
    if isinstance(new, Bits):
        rows[: len(known)] = known[: len(rows)]
        return 0
    if isinstance(new, Token):
        places = [0, *(old.names.index(name) + 1 if name in old.names else 0 for name in new.names)]
    else:
        levels = (
            level if level == ABSENT else level * old.scale // new.scale for level in new.levels
        )
        places = [bisect.bisect_right(old.levels, max(level, ABSENT)) - 1 for level in levels]
    effects = numpy.insert(known, old.usual, 0, axis=0)[places]
    rows[:] = numpy.delete(effects - effects[new.usual], new.usual, axis=0)
    return effects[new.usual]
