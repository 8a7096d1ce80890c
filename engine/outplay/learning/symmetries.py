"""Finding the ways in which a game's board can be turned, so that each example serves for several.

A reflection of the grids among a network's inputs is taken for a symmetry if some random games can
be mirrored move for move, to the same result. A mistake here costs strength, and never an answer.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from outplay.game import contract
from outplay.game.base import Game
from outplay.game.moves import mark
from outplay.game.states import child_of
from outplay.learning import shapes
from outplay.learning.network import Architecture
from outplay.learning.shapes import Path
from outplay.learning.survey import Survey

Cell = tuple[int, int]
Turn = Callable[[int, int], Cell]

GAMES, CHILDREN = 8, 20_000  # for one reflection: those that must be mirrored, and the most to try


def symmetries(architecture: Architecture, seen: Survey) -> list[list[int]]:
    """For each, the row that takes the place of every row. The first changes nothing."""
    paths, leaves = zip(*shapes.leaves(architecture.shape), strict=True)
    places = {
        (path, leaf): place for place, (path, leaf) in enumerate(zip(paths, leaves, strict=True))
    }
    readings = [[*shapes.columns((leaf,))] for leaf in leaves]
    columns = _spans(map(len, readings), 0)
    rows = _spans((sum(map(shapes.inputs_of, own)) for own in readings), architecture.first_input)
    found = {(*range(architecture.rows),)}
    cells = [cell for path in paths if (cell := _cell_in(path))]
    for turn in _turns(cells):
        order = [places.get((_turned(path, turn), leaf), -1) for path, leaf in places]
        inputs = (*range(architecture.first_input), *(at for to in order for at in rows[to]))
        if sorted(order) != [*range(len(order))] or inputs in found:
            continue
        if _is_mirrored(architecture, seen, [at for to in order for at in columns[to]]):
            found.add(inputs)
            for _ in range(2):
                found |= {(*(one[at] for at in other),) for one in found for other in found}
    return [[*one] for one in sorted(found)]


def _spans(sizes: Any, first: int) -> list[range]:
    return [
        *itertools.starmap(range, itertools.pairwise(itertools.accumulate(sizes, initial=first)))
    ]


def _cell_in(path: Path) -> tuple[int, Cell] | None:
    """The last two indices in a row, or a key that is such a pair, with its place in the path."""
    for at in reversed(range(len(path))):
        cell = path[at] if type(path[at]) is tuple else path[at : at + 2]
        if [*map(type, cell)] == [int, int]:
            return at, cell
    return None


def _turned(path: Path, turn: Turn) -> Path:
    if not (found := _cell_in(path)):
        return path
    at, cell = found
    if type(path[at]) is tuple:
        return *path[:at], turn(*cell), *path[at + 1 :]
    return *path[:at], *turn(*cell), *path[at + 2 :]


def _turns(cells: list[tuple[int, Cell]]) -> Iterator[Turn]:
    if cells:
        down, across = (
            min(own) + max(own) for own in zip(*(cell for _, cell in cells), strict=True)
        )
        yield lambda row, column: (row, across - column)
        yield lambda row, column: (down - row, column)
        yield lambda row, column: (column, row)
        yield lambda row, column: (down - row, across - column)


def _is_mirrored(architecture: Architecture, seen: Survey, order: list[int]) -> bool:
    read, left = architecture.reader(seen.games[0][0]), CHILDREN
    mirrors: dict[object, object] = {}  # by what a move has changed: the move that mirrored it

    def inputs(game: Game, is_turned: bool) -> list[int]:
        read(game, found := list[int]())
        return [found[at] for at in order] if is_turned else found

    def facts(game: Game) -> tuple[Any, ...]:
        return contract.mover(game), len(contract.listed(game)), contract.checked_values(game)

    for line in seen.games[:GAMES]:
        mirror, before = line[0], inputs(line[0], False)
        if inputs(mirror, True) != before:
            return False
        for game in line[1:]:
            wanted = inputs(game, False)
            change = (*(at for at in range(len(order)) if wanted[at] != before[at]),)[:1]
            for move in sorted(
                contract.listed(mirror), key=lambda one: mark(one) != mirrors.get(change)
            ):
                if (left := left - 1) < 0:
                    return False
                child = child_of(mirror, move)
                if inputs(child, True) == wanted and facts(child) == facts(game):
                    break
            else:
                return False
            mirror, before, mirrors[change] = child, wanted, mark(move)
    return True
