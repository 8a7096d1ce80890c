"""Every move's score in many positions, as arrays."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, overload

import numpy
from numpy.typing import NDArray

from outplay.game.moves import in_order, label
from outplay.game.results import Score, ending, weakened


class Cells(NamedTuple):
    """An array for each field, with an item for each legal move of each position."""

    row: NDArray[Any]
    column: NDArray[Any]
    value: NDArray[Any]
    plies: NDArray[Any]
    proven: NDArray[Any]


class Sheet(NamedTuple):
    """Some positions' scores, with rows and columns of their own."""

    rows: int
    moves: list[Any]
    cells: Cells


def fields_of(scores: Sequence[Score]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The value, the plies and whether it is proven, for each."""
    kind = numpy.float64 if any(type(score.value) is float for score in scores) else numpy.int32
    return (
        numpy.array([*map(float, scores)], kind),
        numpy.array([score.plies or 0 for score in scores], numpy.int16),
        numpy.array([score.outcome is not None for score in scores], bool),
    )


class _Columns:
    """Moves that only compare equal, as named tuples of two classes may, have one each."""

    def __init__(self) -> None:
        self.moves: list[Any] = []
        self._places: dict[object, int] = {}

    def place_of(self, move: Any) -> int:
        if (place := self._places.setdefault(label(move), len(self.moves))) == len(self.moves):
            self.moves.append(move)
        return place


def sheet_of(found: Sequence[dict[Any, Score]]) -> Sheet:
    columns = _Columns()
    places = [columns.place_of(move) for scores in found for move in scores]
    rows = numpy.repeat(numpy.arange(len(found)), [*map(len, found)] or 0)
    fields = fields_of([score for scores in found for score in scores.values()])
    return Sheet(len(found), columns.moves, Cells(rows, numpy.array(places, numpy.int32), *fields))


def joined(sheets: Iterable[Sheet]) -> Sheet:
    """One below the other."""
    rows = 0
    columns = _Columns()
    parts = [sheet_of([]).cells]
    for count, moves, cells in sheets:
        places = numpy.array([*map(columns.place_of, moves)], numpy.int32)
        parts.append(cells._replace(row=cells.row + rows, column=places[cells.column]))
        rows += count
    return Sheet(rows, columns.moves, Cells(*map(numpy.concatenate, zip(*parts, strict=True))))


class Analyses(Sequence[dict[Any, Score]]):
    """What `analyse` gives for each game. The arrays have a row for each game and a column for each
    of `moves`, and hold 0 where a move is not legal. Each is made when it is first used."""

    def __init__(self, sheet: Sheet, weak: bool) -> None:
        self._sheet, self._weak = sheet, weak
        self.moves = in_order(sheet.moves)

    def _spread(self, items: NDArray[Any]) -> NDArray[Any]:
        rows, moves, cells = self._sheet
        column_of = {label(move): column for column, move in enumerate(self.moves)}
        columns = numpy.array([column_of[label(move)] for move in moves], numpy.int32)
        array = numpy.zeros((rows, len(moves)), items.dtype)
        array[cells.row, columns[cells.column]] = items
        return array

    @functools.cached_property
    def legal(self) -> NDArray[Any]:
        return self._spread(numpy.ones_like(self._sheet.cells.proven))

    @functools.cached_property
    def value(self) -> NDArray[Any]:
        """For the player who makes the move. With `weak`, an outcome is 1, 0 or -1."""
        return self._spread(self._sheet.cells.value)

    @functools.cached_property
    def plies(self) -> NDArray[Any]:
        """To the end of a proven win or loss, where that is known."""
        return self._spread(self._sheet.cells.plies)

    @functools.cached_property
    def proven(self) -> NDArray[Any]:
        """Whether the value is a win, a draw or a loss, and no estimate or expected value."""
        return self._spread(self._sheet.cells.proven)

    def __len__(self) -> int:
        return self._sheet.rows

    @overload
    def __getitem__(self, index: int) -> dict[Any, Score]: ...
    @overload
    def __getitem__(self, index: slice) -> list[dict[Any, Score]]: ...
    def __getitem__(self, index: int | slice) -> dict[Any, Score] | list[dict[Any, Score]]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no position {index} among {len(self):,}")
        (rows, moves, cells), scores = self._sheet, {}
        start, end = cells.row.searchsorted([index % rows, index % rows + 1])
        fields = (field[start:end].tolist() for field in cells[1:])
        for column, value, plies, proven in zip(*fields, strict=True):
            score = ending(value, plies, plies > 0) if proven else Score(None, value)
            scores[moves[column]] = weakened(score) if proven and self._weak else score
        return scores

    def __repr__(self) -> str:
        return f"<Analyses of {len(self):,} positions and {len(self.moves):,} moves>"


Analyses.__module__ = "outplay"  # for pickles
Cells.__module__ = Sheet.__module__ = "outplay.pickles"
