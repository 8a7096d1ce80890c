"""Connect Four, at any size that fits 256 bits.

6 13 20 27 34 41 48     One spare bit tops each column,
5 12 19 26 33 40 47     so a shift never carries a line
4 11 18 25 32 39 46     into the next column.
3 10 17 24 31 38 45
2  9 16 23 30 37 44
1  8 15 22 29 36 43
0  7 14 21 28 35 42
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from outplay.errors import ArgumentError, IllegalMoveError, NotationError
from outplay.game.base import Game
from outplay.game.pictures import Picture
from outplay.games import notation
from outplay.games.bitboards import completions, indices, line_cells, line_starts, occupied_lines
from outplay.games.models import model_path
from outplay.games.notation import MARKS, numbers

Bound = tuple[int, int]

MIRRORED_PLIES = 14  # later, a position and its mirror image seldom both occur


class Weights(NamedTuple):
    """Of the estimate, in which 32 multiplies the odds of winning by about e. `bench.fit` fits
    them to the results of middle games on 7x6."""

    outfollowed: int = -206
    pair: int = 5
    low_line: int = 7
    early_line: int = 10
    early_threat: int = 40
    leading: int = -62
    early_chance: int = 6
    late_chance: int = -6
    follower_on_bottom: int = -9
    moving: int = 21
    playable_chance: int = 10
    stacked_threats: int = 44
    chance_by_threat: int = 7
    centre: int = 7
    low_threat: int = -10  # these are soon blocked


WEIGHTS = Weights()


class Grid(NamedTuple):
    width: int
    height: int
    connect: int
    stride: int  # bits in a column
    steps: tuple[int, ...]
    cells: int
    bottom: int
    late_rows: int  # the top row, and every second one below it
    low_rows: int  # the lower two thirds
    lower_half: int
    centre: int  # the middle column or two, above the bottom row
    centrality: tuple[int, ...]


@functools.cache
def _grid(width: int, height: int, connect: int) -> Grid:
    stride = height + 1
    bottom = sum(1 << stride * column for column in range(width))
    column = (1 << height) - 1
    middle = column << stride * (width // 2) | column << stride * ((width - 1) // 2)
    return Grid(
        width,
        height,
        connect,
        stride,
        steps=(1, stride - 1, stride, stride + 1),
        cells=bottom * column,
        bottom=bottom,
        late_rows=sum(bottom << row for row in range(height - 1, -1, -2)),
        low_rows=(bottom << height - height // 3) - bottom,
        lower_half=(bottom << height // 2) - bottom,
        centre=middle & ~bottom,
        centrality=tuple(min(place, width - 1 - place) for place in range(width)),
    )


class ConnectFour(Game):
    """Drop stones into columns, and be the first with `connect` in a line. A move is a column."""

    DEPTH = 12
    BEST_RESULT = 1
    SPECIALISE = True

    def __init__(self, width: int = 7, height: int = 6, connect: int = 4) -> None:
        notation.check_size("width", width, 1, 128)
        notation.check_size("height", height, 1, 255)
        notation.check_size("connect", connect, 1, max(width, height))
        if width * (height + 1) > 256:
            raise ArgumentError(
                f"a {width}x{height} board needs {width * (height + 1)} bits; 256 fit"
            )
        self.grid = _grid(width, height, connect)
        self.own = 0  # the stones of the player to move
        self.other = 0
        self.own_wins = self.other_wins = self._wins(0)  # cells that would complete a line
        self.empties = width * height
        self.lost = False

    def turn(self) -> int:
        return (self.grid.width * self.grid.height - self.empties) & 1

    def moves(self) -> Iterator[int]:
        if not self.lost:
            grid, filled = self.grid, self.own | self.other
            for column in range(grid.width):
                if not filled >> (column * grid.stride + grid.height - 1) & 1:
                    yield column

    def perform(self, move: int) -> None:
        grid = self.grid
        cell = self._playable() & (1 << grid.height) - 1 << move * grid.stride
        self.lost = cell & self.own_wins != 0
        self.own, self.other = self.other, self.own | cell
        self.own_wins, self.other_wins = self.other_wins, self._wins(self.other)
        self.empties -= 1

    def value(self) -> tuple[int, int]:
        lead = -self.lost if self.lost or not self.empties else self._estimate()
        return (-lead, lead) if self.turn() else (lead, -lead)

    def _playable(self) -> int:
        return ((self.own | self.other) + self.grid.bottom) & self.grid.cells

    def _empty(self) -> int:
        return self.grid.cells & ~(self.own | self.other)

    def _zugzwang_rows(self) -> int:
        """The rows that fall to the player to move if every other cell is filled first."""
        return self.grid.late_rows if self.empties & 1 else self.grid.cells ^ self.grid.late_rows

    def _wins(self, stones: int) -> int:
        """The cells that would give these stones a line."""
        grid, wins = self.grid, 0
        for step in grid.steps:
            wins |= completions(stones, step, grid.connect)
        return wins & grid.cells

    def _has_line(self, stones: int) -> bool:
        grid, lines = self.grid, 0
        for step in grid.steps:
            lines |= line_starts(stones, step, grid.connect)
        return lines != 0

    def _up_to(self, stops: int) -> int:
        """In each column, the cells from the bottom up to and including its lowest stop."""
        stops |= self.grid.bottom << self.grid.height
        return (stops ^ stops - self.grid.bottom) & self.grid.cells

    def _safe(self) -> int:
        """The playable cells after which the opponent cannot win at once."""
        playable = self._playable()
        forced = playable & self.other_wins
        if forced:
            playable = 0 if forced & forced - 1 else forced
        return playable & ~(self.other_wins >> 1)

    # The estimate

    def _estimate(self) -> int:
        if self.own_wins & self._playable():
            return 2000
        if not self._safe():
            return -1000
        leads = not self.empties & 1  # on 7x6, the first player leads and the second follows
        lead = self._worth(self.own, self.own_wins, self.other_wins, leads, True)
        lead -= self._worth(self.other, self.other_wins, self.own_wins, not leads, False)
        return lead + WEIGHTS.outfollowed if self._best_against_follow_up()[0] < 0 else lead

    def _worth(self, stones: int, wins: int, stops: int, leads: bool, to_move: bool) -> int:
        grid, empty, playable = self.grid, self._empty(), self._playable()
        reach = empty & self._up_to(stops & empty)  # no cell above the opponent's threat is played
        threats, worth, chances = wins & reach & ~playable, 0, 0
        for step in grid.steps[1:]:
            once, twice = occupied_lines(stones, step, grid.connect)
            pairs = twice & line_starts(stones | reach, step, grid.connect)
            low = line_starts(stones | reach & grid.low_rows, step, grid.connect)
            worth += WEIGHTS.pair * pairs.bit_count() + WEIGHTS.low_line * low.bit_count()
            if leads:  # lines that need none of the cells that a follower takes
                early = line_starts(stones | reach & ~grid.late_rows, step, grid.connect)
                worth += WEIGHTS.early_line * (early & once).bit_count()
            chances |= line_cells(pairs, step, grid.connect) & empty
        if leads:
            worth += WEIGHTS.early_threat * (threats & ~grid.late_rows != 0) + WEIGHTS.leading
            worth += WEIGHTS.early_chance * (chances & ~playable & ~grid.late_rows).bit_count()
            worth += WEIGHTS.late_chance * (chances & ~playable & grid.late_rows).bit_count()
        else:
            worth += WEIGHTS.follower_on_bottom * (stones & grid.bottom).bit_count()
        if to_move:
            worth += WEIGHTS.moving + WEIGHTS.playable_chance * (chances & playable).bit_count()
        beside = (wins & empty) << 1 | (wins & empty) >> 1
        return (
            worth
            + WEIGHTS.stacked_threats * (threats & threats << 1).bit_count()
            + WEIGHTS.chance_by_threat * (chances & beside).bit_count()
            + WEIGHTS.centre * (stones & grid.centre).bit_count()
            + WEIGHTS.low_threat * (wins & reach & grid.lower_half).bit_count()
        )

    # Speed hooks

    def candidate_moves(self) -> Iterator[int]:
        cells = 0 if self.lost else self._playable() & self.own_wins or self._safe()
        for index in indices(cells):
            yield index // self.grid.stride

    def score_bounds(self) -> tuple[Bound, Bound]:
        if self.lost or not self.empties:
            return (-self.lost, 0), (-self.lost, 0)
        if self._playable() & self.own_wins:
            return (1, 1), (1, 1)
        if not self._safe():
            return (-1, 2), (-1, 2)
        worst = (-1, 4) if self.empties >= 4 else (0, 0)
        return worst, self._best_against_follow_up() if self.empties >= 3 else (0, 0)

    def _best_against_follow_up(self) -> Bound:
        """The most that the mover can get if the opponent always answers in the same column."""
        grid, empty, playable = self.grid, self._empty(), self._playable()
        answers = grid.late_rows & empty
        if self.empties & 1:
            threat = self.other_wins & empty & ~grid.late_rows & ~playable
            if not threat:
                return 1, 3
            threat &= -threat
            column = (threat.bit_length() - 1) // grid.stride
            answers ^= (1 << grid.height) - 1 << column * grid.stride & empty
        answers &= ~playable
        stops = answers & self.other_wins
        reachable = self._up_to(stops) & ~stops & empty
        if self._has_line(self.own | reachable & ~answers):
            return 1, 3
        if stops:
            return -1, reachable.bit_count() + 1 & ~1  # a loss takes an even number of plies
        if self._has_line(self.other | answers):
            return -1, self.empties & ~1
        return 0, 0

    def move_priority(self, move: int) -> int:
        """Threats that the opponent cannot get to first, most of all those on the right rows."""
        empty = self._empty()
        threats = self.other_wins & empty & self._up_to(self.own_wins & empty)
        return (
            16 * threats.bit_count()
            + 8 * (threats & ~self._zugzwang_rows()).bit_count()
            - 4 * (threats & self._playable()).bit_count()
            - self._safe().bit_count()
            + self.grid.centrality[move]
        )

    def table_key(self) -> int:
        """Adding a column's stones to the mover's share of them gives a number of its own."""
        key = self.own + (self.own | self.other)
        early = self.empties > self.grid.width * self.grid.height - MIRRORED_PLIES
        return min(key, self._mirrored(key)) if early else key

    def _mirrored(self, cells: int) -> int:
        grid, image = self.grid, 0
        for column in range(grid.width):
            bits = cells >> column * grid.stride & (1 << grid.stride) - 1
            image |= bits << (grid.width - 1 - column) * grid.stride
        return image

    def plies_left(self) -> int:
        """Many of the last moves are forced, so they count for less."""
        return 4 + self.empties // 3

    def outplay_proof_in_reach(self, seconds: float) -> bool:
        return self.empties <= 39 + math.log2(seconds)

    def outplay_features(self) -> dict[str, int]:
        empty = self._empty()
        return {
            "own": self.own,
            "other": self.other,
            "own threats": self.own_wins & empty,
            "other threats": self.other_wins & empty,
            "safe": self._safe(),
            "follow-up": self._best_against_follow_up()[0],
            "lost": self.lost,
        }

    def outplay_model(self) -> Path | None:
        is_usual = type(self) is ConnectFour and self.grid[:3] == (7, 6, 4)
        return model_path("connect4.model") if is_usual else None

    # Notation and drawing

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]], connect: int = 4) -> Self:
        """The position with these cells, top row first: 0 is empty, 1 and 2 are the players."""
        if not len(rows) or len({len(row) for row in rows}) != 1:
            raise NotationError("the rows must all have the same length")
        game, stones = cls(len(rows[0]), len(rows), connect), [0, 0, 0]
        for row, cells in enumerate(reversed(rows)):
            for column, cell in enumerate(cells):
                if cell not in (0, 1, 2):
                    raise NotationError(f"a cell holds 0, 1 or 2, not {cell!r}")
                stones[int(cell)] |= 1 << column * game.grid.stride + row
        return game._with_stones(*stones[1:])

    @classmethod
    def from_boards(cls, boards: Any, connect: int = 4) -> list[Self]:
        """A position for each board of a NumPy array, which holds what `from_rows` takes."""
        from outplay.games import arrays

        cells = arrays.cells_of(boards)
        _, height, width = cells.shape
        columns = arrays.with_spare(cells[:, ::-1].transpose(0, 2, 1))
        return arrays.positions(
            lambda first, second: cls(width, height, connect)._with_stones(first, second), columns
        )

    def _with_stones(self, first: int, second: int) -> Self:
        empty = self.grid.cells & ~(first | second)
        if empty << 1 & (first | second):
            raise NotationError("a stone has an empty cell below it")
        lead = first.bit_count() - second.bit_count()
        if lead not in (0, 1):
            raise NotationError(
                "the first player must have as many stones as the second, or one more"
            )
        self.own, self.other = (second, first) if lead else (first, second)
        self.own_wins, self.other_wins = self._wins(self.own), self._wins(self.other)
        if self.own & self.own_wins:
            raise NotationError("the player to move already has a line")
        self.empties, self.lost = empty.bit_count(), self.other & self.other_wins != 0
        return self

    def outplay_read_file(self, source: Any) -> Iterable[Any]:
        from outplay.games.formats.connect_four import read_scored_columns

        return read_scored_columns(source, self.grid.width, self.grid.height)

    def split_moves(self, text: str) -> list[str]:
        return notation.split_numbers(text, self.grid.width)

    def parse_move(self, text: str) -> int:
        column = notation.parse_number(text, "column", self.grid.width)
        if not self._playable() >> column * self.grid.stride & (1 << self.grid.height) - 1:
            raise IllegalMoveError(f"column {column + 1} is full")
        return column

    def format_move(self, move: int) -> str:
        return str(move + 1)

    def outplay_picture(self) -> Picture:
        grid, mover, waiter = self.grid, "XO"[self.turn()], "OX"[self.turn()]
        rows = [
            [
                mover if self.own >> bit & 1 else waiter if self.other >> bit & 1 else "."
                for bit in range(row, grid.width * grid.stride, grid.stride)
            ]
            for row in reversed(range(grid.height))
        ]
        return Picture(
            rows,
            column_labels=numbers(grid.width),
            marks=MARKS[: self.PLAYERS],
            board_colours=["#2456c4"],
            disc_colours={"X": "#e23b32", "O": "#f7d02c", ".": "#fff"},
        )
