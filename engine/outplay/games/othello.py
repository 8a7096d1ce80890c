"""Othello. Square `row * size + column` is that bit, with a1 at the top left."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Container, Iterable, Iterator
from typing import Any, NamedTuple, Self

from outplay.errors import ArgumentError, IllegalMoveError, NotationError
from outplay.game.base import Game
from outplay.game.pictures import Picture
from outplay.games import notation
from outplay.games.bitboards import indices
from outplay.games.notation import letters, numbers

NO_MOVE = -99  # worse than any margin
STABLE_FROM = 4  # empty squares. With fewer, a search is quicker than the bound.


class Grid(NamedTuple):
    """Books and pickles hold one, so its fields cannot change."""

    size: int
    squares: int  # how many, which is also the move that passes
    cells: int
    axes: tuple[tuple[int, int], ...]  # a step, and the cells that a line can pass through
    rays_up: tuple[tuple[int, ...], ...]  # from each square, towards higher bits
    rays_down: tuple[tuple[int, ...], ...]
    corners: int
    edges: int


@functools.cache
def _grid(size: int) -> Grid:
    span = range(size)

    def cells(rows: Container[int], columns: Container[int]) -> int:
        return sum(1 << r * size + c for r in span for c in span if r in rows and c in columns)

    def rays(sign: int) -> tuple[tuple[int, ...], ...]:
        return tuple(
            tuple(
                sum(cells([row + n * down * sign], [column + n * right * sign]) for n in span[1:])
                for down, right in ((0, 1), (1, -1), (1, 0), (1, 1))
            )
            for row in span
            for column in span
        )

    whole, inner, ends = cells(span, span), cells(span, span[1:-1]), (0, size - 1)
    return Grid(
        size,
        size * size,
        whole,
        ((1, inner), (size - 1, inner), (size, cells(span[1:-1], span)), (size + 1, inner)),
        rays(1),
        rays(-1),
        cells(ends, ends),
        whole ^ cells(span[1:-1], span[1:-1]),
    )


class Shape(NamedTuple):
    """Masks that serve every square, where a table of squares could not be read in lanes."""

    rays: tuple[tuple[int, int], ...]  # for each axis: up from bit 0, and down from the last bit
    ends: tuple[tuple[int, int], ...]  # for each axis: the first cell of every line, and the last


def _shape(size: int) -> Shape:
    span, last = range(size), size * size - 1
    top, left = (1 << size) - 1, sum(1 << row * size for row in span)
    bottom, right = top << size * (size - 1), left << size - 1
    return Shape(
        tuple(
            (sum(1 << n * step for n in span[1:]), sum(1 << last - n * step for n in span[1:]))
            for step in (1, size - 1, size, size + 1)
        ),
        ((left, right), (top | right, bottom | left), (top, bottom), (top | left, bottom | right)),
    )


SHAPES = {size: _shape(size) for size in (4, 6, 8)}


class Othello(Game):
    """Outflank the opponent's discs to turn them. A finished game is worth its margin."""

    DEPTH = 8
    QUICKEST_WIN = False
    SPECIALISE = True

    def __init__(self, size: int = 8) -> None:
        if type(size) is not int or size not in (4, 6, 8):
            raise ArgumentError(f"size must be 4, 6 or 8, not {size!r}")
        self.BEST_RESULT = size * size
        self.grid = _grid(size)
        centre = (size // 2 - 1) * (size + 1)
        self.own = (2 | 1 << size) << centre  # the discs of the player to move
        self.other = (1 | 2 << size) << centre
        self.player = 0  # Black

    def turn(self) -> int:
        return self.player

    def moves(self) -> Iterator[int]:
        legal = self._legal(self.own, self.other)
        if legal:
            yield from indices(legal)
        elif self._legal(self.other, self.own):
            yield self.grid.squares

    def perform(self, move: int) -> None:
        own, other = self.own, self.other
        if move != self.grid.squares:
            flips = self._flips(move, own, other)
            own, other = own | flips | 1 << move & self.grid.cells, other ^ flips
        self.own, self.other = other, own
        self.player ^= 1

    def value(self) -> tuple[int, int]:
        ours, theirs = self._legal(self.own, self.other), self._legal(self.other, self.own)
        if ours or theirs:
            lead = self._worth(self.own, ours) - self._worth(self.other, theirs)
        else:
            lead = self._margin(self.own.bit_count(), self.other.bit_count())
        return (-lead, lead) if self.player else (lead, -lead)

    def _empty(self) -> int:
        return self.grid.cells ^ (self.own | self.other)

    def _legal(self, own: int, other: int) -> int:
        """Spreads from `own` across `other`, two squares at a time after the first two."""
        found = 0
        for step, passable in self.grid.axes:
            between = other & passable
            up, down = between & own << step, between & own >> step
            up, down = up | between & up << step, down | between & down >> step
            pairs = between & between << step
            for _ in range(self.grid.size // 2 - 2):
                up |= pairs & up << 2 * step
                down |= pairs >> step & down >> 2 * step
            found |= up << step | down >> step
        return found & self._empty()

    def _flips(self, square: int, own: int, other: int) -> int:
        """Along each ray, the discs before the first square that cannot be turned. A ray may wrap
        round the board, as a square on the edge stops it first."""
        grid, flips = self.grid, 0
        for (_, passable), (up, down) in zip(grid.axes, SHAPES[grid.size].rays, strict=True):
            fixed = grid.cells ^ other & passable
            ray = up << square & grid.cells
            stops = ray & fixed
            anchor = stops & -stops & own
            flips |= ray & anchor - 1 if anchor else 0
            ray = down >> (grid.squares - 1 - square & 63)
            anchor = 1 << ((ray & fixed | 1).bit_length() - 1 & 63) & ray & own
            flips |= ray & -anchor & other
        return flips

    def _stable(self, discs: int) -> int:
        """Some of the discs that can never be turned. On each axis, such a disc lies in a full
        line, or next to the edge or to another such disc."""
        grid, sheltered, stable = self.grid, [], 0
        for (step, _), (firsts, lasts) in zip(grid.axes, SHAPES[grid.size].ends, strict=True):
            up = down = self._empty()
            forth, back = grid.cells ^ firsts, grid.cells ^ lasts
            for reach in (step, 2 * step, 4 * step):
                up, down = up | forth & up << reach, down | back & down >> reach
                forth, back = forth & forth << reach, back & back >> reach
            sheltered.append(grid.cells ^ (up | down) | firsts | lasts)
        for _ in range(4):
            known, stable = stable, discs
            for (step, _), safe in zip(grid.axes, sheltered, strict=True):
                stable &= safe | known << step | known >> step
        return stable

    def _margin(self, own: int, other: int) -> int:
        """The empty squares go to the winner."""
        squares = self.grid.squares
        return squares - 2 * other if own > other else 2 * own - squares if own < other else 0

    def _around(self, cells: int) -> int:
        inner = self.grid.axes[0][1]
        wide = (
            cells | (cells << 1 | cells >> 1) & inner | (cells & inner) << 1 | (cells & inner) >> 1
        )
        return (wide | wide << self.grid.size | wide >> self.grid.size) & self.grid.cells

    def _worth(self, discs: int, legal: int) -> int:
        grid, empty = self.grid, self._empty()
        exposed = discs & self._around(empty & grid.corners)  # these give a corner away
        return (
            30 * (discs & grid.corners).bit_count()
            + 4 * legal.bit_count()
            + (discs & grid.edges).bit_count()
            - 2 * (discs & self._around(empty)).bit_count()
            - 4 * exposed.bit_count()
            - 8 * (exposed & ~grid.edges).bit_count()
        )

    # Speed hooks

    def score_bounds(self) -> tuple[int, int]:
        """The result itself when two squares are left. Before that, stable discs are lost."""
        empty, squares = self._empty(), self.grid.squares
        if empty.bit_count() >= STABLE_FROM:
            return -squares, squares - 2 * self._stable(self.other).bit_count()
        if empty.bit_count() != 2:
            return -squares, squares
        margin = self._last_two(empty, self.own, self.other)
        if margin == NO_MOVE:
            margin = -self._last_two(empty, self.other, self.own)
            if margin == -NO_MOVE:
                margin = self._margin(self.own.bit_count(), self.other.bit_count())
        return margin, margin

    def _last_two(self, empty: int, own: int, other: int) -> int:
        """The best margin, if `own` can move."""
        low, high = (empty & -empty).bit_length() - 1 & 63, empty.bit_length() - 1 & 63
        return max(self._in_turn(low, high, own, other), self._in_turn(high, low, own, other))

    def _in_turn(self, square: int, last: int, own: int, other: int) -> int:
        flips = self._flips(square, own, other)
        return -self._last_one(last, other ^ flips, own | flips | 1 << square) if flips else NO_MOVE

    def _last_one(self, square: int, own: int, other: int) -> int:
        count, squares = own.bit_count(), self.grid.squares
        if gained := self._flips(square, own, other).bit_count():
            return 2 * (count + gained + 1) - squares
        if lost := self._flips(square, other, own).bit_count():
            return 2 * (count - lost) - squares
        return self._margin(count, squares - 1 - count)

    def move_priority(self, move: int) -> int:
        """Few replies, and poor ones. The weights gave the smallest proofs of 16 squares."""
        grid, empty, discs = self.grid, self._empty(), self.other
        replies, risky = self._legal(self.own, discs), self._around(empty & grid.corners)
        return (
            22 * (discs & grid.corners).bit_count()
            - 14 * (discs & risky & ~grid.edges).bit_count()
            - 2 * (discs & self._around(empty)).bit_count()
            - (self._around(discs) & empty).bit_count()
            - 16 * replies.bit_count()
            - 21 * (replies & grid.corners).bit_count()
            - 2 * (replies & ~risky).bit_count()
        )

    def table_key(self) -> tuple[int, int]:
        return self.own, self.other

    def plies_left(self) -> int:
        return self._empty().bit_count()

    def outplay_proof_in_reach(self, seconds: float) -> bool:
        return self.plies_left() <= 19 + math.log2(seconds)

    # Notation and drawing

    @classmethod
    def from_obf(cls, line: str) -> Self:
        """The position in a line of OBF: the squares row by row, then the side to move."""
        marks = re.sub(r"[\s\ufeff]", "", line.split(";")[0]).upper()
        if re.search(r"[1-9+]|^[^0]*0$", marks):  # 0 stands for O only if it does on the board
            raise NotationError(
                "an OBF position has no numbers: write the squares, X or O to move, "
                'and any score after ";"'
            )
        marks = marks.translate(str.maketrans("*B0W._", "XXOO--"))
        if stray := re.search("[^XO-]", marks):
            raise NotationError(f"square {stray.start() + 1} is {stray[0]!r}; write X, O or -")
        if len(marks) not in (17, 37, 65) or marks[-1] == "-":
            raise NotationError(
                "an OBF position has 64 squares and then X or O to move; "
                f"this has {len(marks)} marks"
            )
        game = cls({17: 4, 37: 6, 65: 8}[len(marks)])
        black, white = (sum(1 << n for n, m in enumerate(marks[:-1]) if m == side) for side in "XO")
        return game._with_discs(black, white, "XO".index(marks[-1]))

    @classmethod
    def from_boards(cls, boards: Any, players: Any) -> list[Self]:
        """A position for each board of a NumPy array, from a1: 0 is empty, 1 Black and 2 White.
        `players` is who is to move, on each board or on all: 0 for Black, and 1 for White."""
        from outplay.games import arrays

        cells = arrays.cells_of(boards)
        count, size, width = cells.shape
        if size != width:
            raise NotationError(f"a board is square, and these have {size} rows of {width}")
        return arrays.positions(
            lambda *sides: cls(size)._with_discs(*sides), cells, arrays.players_of(players, count)
        )

    def _with_discs(self, black: int, white: int, player: int) -> Self:
        if (self.own | self.other) & ~(black | white):
            raise NotationError(
                "one of the four centre squares is empty, which no game can lead to"
            )
        self.player = player
        self.own, self.other = (white, black) if player else (black, white)
        return self

    def outplay_position(self, text: str) -> tuple[Self, str] | None:
        if not re.match(r"(?:[-XO*.]\s*){8}", text, re.I):
            return None
        board, _, rest = text.partition(";")
        # In a test suite, what follows the board is each move's score.
        scores = ":" in rest and not re.search(r"(?:^|;)\s*[a-h][1-8](?!\s*:)", rest, re.I)
        return self.from_obf(board), "" if scores else rest

    def outplay_position_text(self) -> str:
        squares = "".join(mark for row in self.outplay_picture().rows for mark in row)
        return f"{squares.replace('.', '-')} {'XO'[self.player]}"

    def outplay_read_file(self, source: Any) -> Iterable[Any]:
        from outplay.games.formats.othello import read_othello

        return read_othello(source)

    def split_moves(self, text: str) -> list[str]:
        return notation.split_squares(text)

    def parse_move(self, text: str) -> int:
        if text.strip().lower() in ("pass", "pa", "ps", "--"):
            return self.grid.squares
        square = notation.parse_square(text, self.grid.size, self.grid.size)
        if not self._legal(self.own, self.other) >> square & 1:
            reason = "turns no disc" if self._empty() >> square & 1 else "is taken"
            raise IllegalMoveError(f"{self.format_move(square)} {reason}")
        return square

    def format_move(self, move: int) -> str:
        return "pass" if move == self.grid.squares else notation.format_square(move, self.grid.size)

    def outplay_picture(self) -> Picture:
        size = self.grid.size
        black, white = (self.other, self.own) if self.player else (self.own, self.other)
        rows = [
            [
                "X" if black >> n & 1 else "O" if white >> n & 1 else "."
                for n in range(at, at + size)
            ]
            for at in range(0, self.grid.squares, size)
        ]
        return Picture(
            rows,
            column_labels=letters(size),
            row_labels=numbers(size),
            marks="XO",
            names=("Black", "White"),
            note=f"{black.bit_count()}-{white.bit_count()}",
            board_colours=["#1f7a45"],
            disc_colours={"X": "#111", "O": "#fafafa"},
        )
