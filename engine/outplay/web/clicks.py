"""Which cells to click for each move, worked out from the pictures before and after it.

A piece that moves is clicked where it stands and then where it lands, and one that is placed where
it appears. Whatever else changes is clicked only if that tells two moves apart.
"""

from __future__ import annotations

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from outplay.game.notation import COLOUR_CODE
from outplay.game.pictures import Picture, is_strip

Cell = tuple[int, int, int]  # its panel, where 0 is the board itself, and its row and column

EMPTY = "", ".", " "
MOST_PIECES = 2  # that one move carries, as castling does, and that may each stand for it
MOST_CAPTURES = 12  # in a chain of jumps that is followed


class Route(NamedTuple):
    ordered: tuple[Cell, ...]
    then: frozenset[Cell] = frozenset()  # in any order, and only until one move is left


class Change(NamedTuple):
    old: str
    new: str


def boards_of(picture: Picture) -> list[Picture]:
    return [picture, *(picture.panels or {}).values()]


def cells_of(picture: Picture) -> Iterator[tuple[Cell, str]]:
    for panel, board in enumerate(boards_of(picture)):
        for row, texts in enumerate(board.rows):
            for column, text in enumerate(texts):
                yield (panel, row, column), COLOUR_CODE.sub("", text)


def changes(before: Picture, after: Picture) -> dict[Cell, Change]:
    """By the cells of the picture before."""
    found = {}
    for panel, (old, new) in enumerate(zip(boards_of(before), boards_of(after), strict=False)):
        for row, olds in enumerate(old.rows):
            news = new.rows[row] if row < len(new.rows) else []
            if olds != news:
                for column, change in _row_changes(olds, news, panel > 0 and is_strip(old)):
                    found[panel, row, column] = Change(*(COLOUR_CODE.sub("", t) for t in change))
    return found


def _row_changes(
    old: Sequence[str], new: Sequence[str], is_hand: bool
) -> Iterator[tuple[int, Change]]:
    """A hand closes up when a card leaves it, which is no change to the others."""
    pairs = [*enumerate(map(Change, old, new))]
    differing = [(column, change) for column, change in pairs if change.old != change.new]
    if len(old) == len(new) and not (is_hand and len(differing) > 2):
        yield from differing
        return
    for kind, first, last, _, _ in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
        if kind in ("delete", "replace"):
            yield from ((column, Change(old[column], ".")) for column in range(first, last))


def routes_by_name(picture: Picture, names: Sequence[str]) -> list[list[Route]]:
    """Where what a move would show is secret: a cell that holds its name, or has it as labels."""
    cells = defaultdict(list)
    for cell, text in cells_of(picture):
        board, (_, row, column) = boards_of(picture)[cell[0]], cell
        label = "".join(board.column_labels[column : column + 1])
        if len(board.rows) > 1:
            label += "".join(board.row_labels[row : row + 1])
        for name in {label, "" if text.isdecimal() else text} - {*EMPTY}:
            cells[name].append(Route((cell,)))
    return [cells.get(name, []) for name in names]


def routes(before: Picture, afters: Sequence[Picture | None], mover: int) -> list[list[Route]]:
    """For each move, the ways to click it. There are none for a move that touches no cell."""
    touches = [_Touch(before, changes(before, one) if one else {}, mover) for one in afters]
    placings = [touch for touch in touches if not touch.routes and touch.changed]
    for touch, cells in zip(placings, _telling_cells(placings), strict=True):
        touch.routes = [Route((*cells,)) if len(cells) == 1 else Route((), frozenset(cells))]
    _tell_apart(touches)
    return [touch.routes for touch in touches]


def drops(picture: Picture, found: Sequence[Sequence[Route]]) -> dict[Cell, Cell]:
    """Where every piece falls to the foot of its column, the cells above stand for that one."""
    texts, above = dict(cells_of(picture)), dict[Cell, Cell]()
    for route in (route for ways in found for route in ways):
        if len(route.ordered) != 1 or route.then:
            return {}
        panel, row, column = cell = route.ordered[0]
        over = [(panel, higher, column) for higher in range(row + 1)]
        if texts.get((panel, row + 1, column)) == "." or {*map(texts.get, over)} != {"."}:
            return {}
        above |= dict.fromkeys(over[:-1], cell)
    return above


class _Touch:
    """What one move does to the picture."""

    def __init__(self, picture: Picture, changed: dict[Cell, Change], mover: int) -> None:
        self._picture, self.changed = picture, changed
        self._own = {*picture.marks[mover]} if mover < len(picture.marks) else set()
        self._whole = {mark for own in picture.marks for mark in own} | {*(picture.figures or ())}
        self.lost = {c: self._pieces(old) - self._pieces(new) for c, (old, new) in changed.items()}
        self.gained = {c: self._pieces(n) - self._pieces(old) for c, (old, n) in changed.items()}
        steps = self._steps()
        if len(steps) > MOST_PIECES:  # a row of pieces, say
            self.routes = [Route((), frozenset(cell for step in steps for cell in step))]
        else:
            self.routes = [Route(step) for step in steps] + [*self._chains(steps)]

    def _pieces(self, text: str) -> Counter[str]:
        """A cell may show several things, such as a height and a worker."""
        if text in EMPTY:
            return Counter()
        return Counter([text] if text in self._whole else re.findall(r"\d+|[^. ]", text))

    def _steps(self) -> list[tuple[Cell, Cell]]:
        """From where to where a piece has gone. It may have been crowned on the way."""
        left = {cell: {*lost} & self._own for cell, lost in self.lost.items()}
        if not any(left.values()):
            left = {cell: self._movable(cell) for cell in self.changed}
        left = {cell: pieces for cell, pieces in left.items() if pieces}
        for kind in str, lambda piece: "" if piece in self._own else piece.lower():
            came = {cell: {*map(kind, pieces)} for cell, pieces in self.gained.items()}
            steps = [
                (start, end)
                for start, pieces in left.items()
                for end in came
                if start != end and not came[end].isdisjoint(map(kind, pieces))
            ]
            if steps:
                return steps
        return []

    def _movable(self, cell: Cell) -> set[str]:
        """A number that changes is a count, but one that leaves a gap is a tile."""
        is_gone = self.changed[cell].new in EMPTY
        return {piece for piece in self.lost[cell] if is_gone or not piece.isdecimal()}

    def _chains(self, steps: list[tuple[Cell, Cell]]) -> Iterator[Route]:
        """By way of each square that a jumping piece lands on, which no picture shows."""
        taken = {cell for cell, change in self.changed.items() if change.new in EMPTY}
        if not steps and len(taken) == len(self.changed) > 2:  # it has come full circle
            steps = [(cell, cell) for cell, text in cells_of(self._picture) if text in self._own]
        for start, end in steps:
            if 1 < len(taken - {start}) <= MOST_CAPTURES:
                yield from map(Route, _jumps((start,), end, taken - {start}))

    def beside(self, route: Route) -> set[Cell]:
        """What else it changes. The cell that a piece leaves counts, if something is put there."""
        filled = {cell for cell in route.ordered[:-1] if self.gained.get(cell)}
        return self.changed.keys() - {*route.ordered, *route.then} | filled

    def arrivals(self) -> set[Cell]:
        return {cell for cell in self.changed if self.gained[cell] and not self.lost[cell]}

    def departures(self) -> set[Cell]:
        return {
            cell
            for cell, (old, new) in self.changed.items()
            if not self.gained[cell]
            or (old.isdecimal() and new.isdecimal() and int(new) < int(old))
        }


def _jumps(path: tuple[Cell, ...], end: Cell, taken: set[Cell]) -> Iterator[tuple[Cell, ...]]:
    panel, row, column = path[-1]
    if not taken and path[-1] == end:
        yield path
    for over in taken:
        down, across = over[1] - row, over[2] - column
        if over[0] == panel and max(abs(down), abs(across)) == 1:
            landing = panel, row + 2 * down, column + 2 * across
            yield from _jumps((*path, landing), end, taken - {over})


def _telling_cells(touches: list[_Touch]) -> list[Collection[Cell]]:
    """For moves that carry no piece: the cells that they fill, or else those that they empty."""
    pools = [touch.arrivals() or touch.departures() or {*touch.changed} for touch in touches]
    if not pools:
        return []
    # In a sowing game every move empties a pit of the mover's row, and only some another's.
    if rows := set.intersection(*({cell[:2] for cell in pool} for pool in pools)):
        is_sowing = not any(touch.arrivals() for touch in touches)
        pools = [{c for c in pool if c[:2] in rows or not is_sowing} for pool in pools]
    counts = Counter(cell for pool in pools for cell in pool)
    least = [min(counts[cell] for cell in pool) for pool in pools]
    rarest = [{c for c in pool if counts[c] == n} for pool, n in zip(pools, least, strict=True)]
    is_telling = sum(map(len, rarest)) == len(set().union(*rarest)) == len(pools)
    return [*(rarest if is_telling else pools)]


def _tell_apart(touches: list[_Touch]) -> None:
    """A route that several moves share is dropped by those that have one of their own. The rest add
    the cells in which they differ."""
    counts = Counter(route for touch in touches for route in touch.routes)
    sharing = defaultdict(list)
    for touch in touches:
        touch.routes = [route for route in touch.routes if counts[route] == 1] or touch.routes
        for place, route in enumerate(touch.routes):
            sharing[route].append((touch, place))
    for route, users in sharing.items():
        common = set.intersection(*(touch.beside(route) for touch, _ in users))
        for touch, place in users:
            touch.routes[place] = route._replace(then=route.then | touch.beside(route) - common)
