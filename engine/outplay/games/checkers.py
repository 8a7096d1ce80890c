"""English checkers.

      squares             bits
    . 1 . 2 . 3 . 4     . 0 . 1 . 2 . 3      A spare bit follows every second row, so the
    5 . 6 . 7 . 8 .     4 . 5 . 6 . 7 .  8   diagonal neighbours are always 4 and 5 bits away.
    . 9 .10 .11 .12     . 9 .10 .11 .12      Black starts at the top, and moves to higher bits.

A move lists the squares that its piece stands on, from first to last, in fields of six bits.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, Self

from outplay.errors import IllegalMoveError, NotationError
from outplay.game.base import Game
from outplay.game.pictures import Picture
from outplay.games.bitboards import indices

FIELD, FIELD_MASK = 6, 63
ROUTE_MASK = (1 << 10 * FIELD) - 1  # no turn has more than nine jumps


def _bit(square: int) -> int:
    return square - 1 + (square - 1) // 8


def _square(bit: int) -> int:
    return bit - bit // 9 + 1


def _cells(*squares: int) -> int:
    return sum(1 << _bit(square) for square in squares)


BOARD = _cells(*range(1, 33))
HOME_ROWS = _cells(1, 2, 3, 4), _cells(29, 30, 31, 32)
HALVES = _cells(*range(1, 17)), _cells(*range(17, 33))
CENTRE = _cells(10, 11, 14, 15, 18, 19, 22, 23)


def _shifted(cells: int, step: int) -> int:
    return (cells << step if step > 0 else cells >> -step) & BOARD


class Checkers(Game):
    """Captures are forced, crowning ends the turn, and a player who cannot move loses.

    It has no speed hook: the search's own ordering, by value and history, beat a `move_priority`.
    """

    DEPTH = 12
    REPEATS = True
    BEST_RESULT = 1

    def __init__(self) -> None:
        self.own = _cells(*range(1, 13))  # the pieces of the player to move
        self.other = _cells(*range(21, 33))
        self.kings = 0
        self.player = 0  # Black

    def turn(self) -> int:
        return self.player

    def moves(self) -> Iterator[int]:
        if jumpers := self._jumpers():
            for start in indices(jumpers):
                yield from self._jumps(start)
            return
        for step in (4, 5, -4, -5):
            for end in indices(_shifted(self._going(step), step) & self._empty()):
                yield _square(end - step) | _square(end) << FIELD

    def perform(self, move: int) -> None:
        start = at = _bit(move & FIELD_MASK)
        taken = 0
        while move := move >> FIELD:
            landing = _bit(move & FIELD_MASK)
            if abs(landing - at) > 5:
                taken |= 1 << (at + landing) // 2 & BOARD
            at = landing
        origin, end = 1 << start & BOARD, 1 << at & BOARD
        crowned = end if self.kings & origin else end & HOME_ROWS[1 - self.player]
        self.kings = self.kings & ~origin & ~taken | crowned
        self.own, self.other = self.other & ~taken, self.own & ~origin | end
        self.player ^= 1

    def value(self) -> tuple[int, int]:
        if self.is_over():
            lead = -1
        else:
            lead = self._worth(self.own, self.player) - self._worth(self.other, 1 - self.player)
            lead += lead * (24 - (self.own | self.other).bit_count()) // 32  # trade when ahead
        return (-lead, lead) if self.player else (lead, -lead)

    def quiet(self) -> bool:
        return not self._jumpers()

    def outplay_proof_in_reach(self, seconds: float) -> bool:
        return False  # kings wander, and a search by depth finds a forced win sooner

    def _empty(self) -> int:
        return BOARD & ~(self.own | self.other)

    def _going(self, step: int) -> int:
        """The mover's pieces that may go in this direction."""
        return self.own if (step < 0) == self.player else self.own & self.kings

    def _jumpers(self) -> int:
        found = 0
        for step in (4, 5, -4, -5):
            found |= self._going(step) & _shifted(
                self.other & _shifted(self._empty(), -step), -step
            )
        return found

    def _jumps(self, start: int) -> Iterator[int]:
        """A man that reaches the far row cannot go on, as it has nowhere left to jump forwards."""
        origin = 1 << start & BOARD
        free = self._empty() | origin  # so that a king can come back round to its own square
        unfinished = [(_square(start), origin, self.other, FIELD)]
        while unfinished:
            route, at, targets, shift = unfinished.pop()
            ends_here = True
            for step in (4, 5, -4, -5):
                victim = _shifted(at, step) & targets
                landing = _shifted(victim, step) & free
                if landing and origin & self._going(step):
                    longer = (route | _square(landing.bit_length() - 1) << shift) & ROUTE_MASK
                    unfinished.append((longer, landing, targets ^ victim, shift + FIELD))
                    ends_here = False
            if ends_here:
                yield route

    def _worth(self, pieces: int, player: int) -> int:
        men = pieces & ~self.kings
        return (
            100 * men.bit_count()
            + 135 * (pieces & self.kings).bit_count()
            + 7 * (men & HOME_ROWS[player]).bit_count()
            + 4 * (men & HALVES[1 - player]).bit_count()
            + 4 * (pieces & CENTRE).bit_count()
        )

    # Notation and drawing

    @classmethod
    def from_fen(cls, fen: str) -> Self:
        """The position in PDN's FEN, such as `W:W18,K10:B1-3`."""
        if re.search(r"[0-9]\s+[0-9]", fen):
            raise NotationError('a FEN has commas between its squares, and ";" before any moves')
        text = re.sub(r'(?i)[\s\ufeff"\[\]]|FEN', "", fen).upper().rstrip(".").replace("R", "B")
        mover, *lists = re.sub(":[HF][0-9]+", "", text).split(":")
        if mover == "?":
            raise NotationError("this FEN does not say who is to move; write B or W for its ?")
        if mover not in ("B", "W") or {part[:1] for part in lists} != {"B", "W"}:
            raise NotationError(
                "a FEN gives the side to move and both sides' pieces: W:W18,K10:B1,2"
            )
        game, sides = cls(), [0, 0]
        for part in lists:
            player = "BW".index(part[0])
            for item in filter(None, _numbered(part[1:]).split(",")):
                found = re.fullmatch("(K?)([0-9]{1,2})(?:-([0-9]{1,2}))?", item)
                if not found or not 1 <= int(found[2]) <= int(found[3] or found[2]) <= 32:
                    raise NotationError(f"{item[:20]!r} is not a square from 1 to 32")
                cells = _cells(*range(int(found[2]), int(found[3] or found[2]) + 1))
                if cells & (sides[0] | sides[1]):
                    raise NotationError(f"square {item.lstrip('K')} holds two pieces")
                if not found[1] and cells & HOME_ROWS[1 - player]:
                    raise NotationError(f"the man on {item} stands on the far row; write K{item}")
                sides[player] |= cells
                game.kings |= cells if found[1] else 0
        if max(side.bit_count() for side in sides) > 12:
            raise NotationError("a side has more than 12 pieces")
        game.player = "BW".index(mover)
        game.own, game.other = sides[game.player], sides[1 - game.player]
        return game

    def outplay_position(self, text: str) -> tuple[Self, str] | None:
        if not re.match(r"\W*(FEN\W*)?[A-Z]\s*:", text, re.I):
            return None
        board, _, moves = text.partition(";")
        return self.from_fen(board), moves

    def outplay_position_text(self) -> str:
        def listed(pieces: int) -> str:
            return ",".join(
                "K" * (self.kings >> bit & 1) + str(_square(bit)) for bit in indices(pieces)
            )

        black, white = (self.other, self.own) if self.player else (self.own, self.other)
        return f"{'BW'[self.player]}:W{listed(white)}:B{listed(black)}"

    def outplay_read_file(self, source: Any) -> Iterable[Any]:
        from outplay.games.formats.pdn import read_pdn

        return read_pdn(source)

    def split_moves(self, text: str) -> list[str]:
        text = re.sub(r"(?<![\w-])[0-9]+\s?\.+|\.\.\.", " ", text.replace("\u2013", "-"))
        text = re.sub(r"(?i)(?<=[0-9]) ?([-x:]) ?(?=[a-h]?[0-9])", r"\1", text)
        return re.findall(r"[^\s,;]+", text)

    def parse_move(self, text: str) -> int:
        """A jump may be written by its two ends, if only one fits, or by every square."""
        text = _numbered(text.strip().lower().rstrip("!?*."))
        if not re.fullmatch("[0-9]{1,2}([-x:\u00d7][0-9]{1,2}){1,9}", text):
            raise NotationError("a move is written like 11-15 or 15x22")
        squares = [int(number) for number in re.findall("[0-9]+", text)]
        routes = {move: _route(move) for move in self.moves()}
        fitting = [move for move, route in routes.items() if route == squares] or [
            move for move, route in routes.items() if _passes_through(route, squares)
        ]
        if len({frozenset(_victims(routes[move])) for move in fitting}) > 1:
            raise IllegalMoveError("several jumps fit; write every landing square")
        if not fitting:
            raise IllegalMoveError(
                "this move is not legal here" if self.quiet() else "a jump is forced"
            )
        return fitting[0]

    def format_move(self, move: int) -> str:
        route = _route(move)
        return ("x" if abs(_bit(route[0]) - _bit(route[1])) > 5 else "-").join(map(str, route))

    def outplay_picture(self) -> Picture:
        rows = [[" "] * 8 for _ in range(8)]
        for square in range(1, 33):
            (row, place), cell = divmod(square - 1, 4), _cells(square)
            mark = (
                "bw"[self.player]
                if self.own & cell
                else "wb"[self.player]
                if self.other & cell
                else "."
            )
            rows[row][2 * place + 1 - row % 2] = mark.upper() if self.kings & cell else mark
        squares = map(str, range(1, 33))
        key = [[" " if mark == " " else next(squares) for mark in row] for row in rows]
        return Picture(
            rows,
            row_labels=[str(first) for first in range(1, 33, 4)],
            marks=("bB", "wW"),
            names=("Black", "White"),
            board_colours=["#4c7a55"],
            disc_colours={"b": "#222", "w": "#fafafa"},
            # The numbers stand beside the board, because a move names squares with pieces on them.
            terminal_rows=[[*row, " ", *numbers] for row, numbers in zip(rows, key, strict=True)],
        )


def _numbered(text: str) -> str:
    """Turns squares named as in chess into numbers: a1 is 29, and h8 is 4."""

    def number(found: re.Match[str]) -> str:
        column, row = ord(found[1].lower()) - ord("a"), 8 - int(found[2])
        if (column + row) % 2 == 0:
            raise NotationError(f"{found[0].lower()} is a light square, where no piece stands")
        return str(4 * row + column // 2 + 1)

    text = re.sub(r"(?i)^([a-h][1-8])(?=[a-h][1-8]$)", r"\1-", text)
    return re.sub(r"(?i)(?<![0-9])([a-h])([1-8])(?![0-9])", number, text)


def _route(move: int) -> list[int]:
    return [move >> shift & FIELD_MASK for shift in range(0, move.bit_length(), FIELD)]


def _victims(route: list[int]) -> list[int]:
    return [_bit(a) + _bit(b) for a, b in zip(route, route[1:], strict=False)]  # noqa: RUF007


def _passes_through(route: list[int], squares: list[int]) -> bool:
    between = iter(route[1:-1])
    ends = route[0] == squares[0] and route[-1] == squares[-1]
    return ends and all(square in between for square in squares[1:-1])
