"""Squares, and what each piece attacks from them.

    8   56 57 .. 63      A set of squares is an int, with one bit for each.
    :    :        :
    1    0  1 ..  7      A move is   | the kind of piece that lands 3 | end 6 | start 6 |
         a  b ..  h      Castling is the king's move.

A slider is stopped by the six inner squares of its line. One multiplication gathers those into an
index ("kindergarten" bitboards), so its tables take 8 kB and stay in the nearest cache.
"""

from __future__ import annotations

from collections.abc import Iterable

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
WHITE, BLACK = range(2)

BOARD = (1 << 64) - 1
FILE_A = BOARD // 255
FILE_H = FILE_A << 7
RANKS = tuple(255 << 8 * rank for rank in range(8))
END_RANKS = RANKS[0] | RANKS[7]
DARK = 0xAA55AA55AA55AA55

Step = tuple[int, int]  # files and ranks

_STRAIGHT = (1, 0), (-1, 0), (0, 1), (0, -1)
_SLANTED = (1, 1), (-1, -1), (-1, 1), (1, -1)
_JUMPS = [(x, y) for x in (-2, -1, 1, 2) for y in (-2, -1, 1, 2) if abs(x) != abs(y)]
_FILE_GATHERER = 0x0080402010080400


def _walk(square: int, step: Step, stops: int = 0) -> list[int]:
    """The squares in one direction, up to the edge or the first of `stops`."""
    found, file, rank = [], square % 8, square // 8
    while 0 <= (file := file + step[0]) < 8 and 0 <= (rank := rank + step[1]) < 8:
        found.append(8 * rank + file)
        if stops >> found[-1] & 1:
            break
    return found


def _reach(square: int, steps: Iterable[Step], stops: int = 0) -> int:
    return sum(1 << end for step in steps for end in _walk(square, step, stops))


def _each_reach(steps: Iterable[Step], stops: int = 0) -> tuple[int, ...]:
    return tuple(_reach(square, steps, stops) for square in range(64))


def _rays() -> tuple[int, ...]:
    rays = [0] * 4096
    for start in range(64):
        for step in _STRAIGHT + _SLANTED:
            whole = _reach(start, [step])
            for end in _walk(start, step):
                rays[64 * start + end] = whole
    return tuple(rays)


def _file_stops(inner: int) -> int:
    """The squares of file a that the multiplication gathers into this index."""
    return sum(1 << 8 * rank for rank in range(1, 7) if inner >> 6 - rank & 1)


KNIGHT_REACH, KING_REACH = _each_reach(_JUMPS, BOARD), _each_reach(_STRAIGHT + _SLANTED, BOARD)
ROOK_LINES = _each_reach(_STRAIGHT)
_RISING, _FALLING = _each_reach(_SLANTED[:2]), _each_reach(_SLANTED[2:])
_RAYS = _rays()
# By the slider's file, on every rank at once; and by its rank, on file a.
_ALONG = tuple(FILE_A * _reach(n >> 6, _STRAIGHT[:2], (n & 63) << 1) for n in range(512))
_UP = tuple(_reach(8 * (n >> 6), _STRAIGHT[2:], _file_stops(n & 63)) for n in range(512))


def move_of(start: int, end: int, kind: int) -> int:
    return start | end << 6 | kind << 12


def parts_of(move: int) -> tuple[int, int, int]:
    return move & 63, move >> 6 & 63, move >> 12 & 7


def lowest(squares: int) -> int:
    return ((squares & -squares).bit_length() - 1) & 63


def ahead(squares: int, player: int) -> int:
    return squares >> 8 if player else squares << 8 & BOARD


def left(squares: int) -> int:
    """Towards file a."""
    return (squares & ~FILE_A) >> 1


def right(squares: int) -> int:
    return (squares & ~FILE_H) << 1 & BOARD


def ray(start: int, through: int) -> int:
    """The squares from one, which is left out, through another to the edge. 0 if not in line."""
    return _RAYS[64 * start + through]


def between(one: int, other: int) -> int:
    return ray(one, other) & ray(other, one)


def bishop_lines(square: int) -> int:
    return _RISING[square] | _FALLING[square]


def pawn_reach(pawns: int, player: int) -> int:
    return ahead(left(pawns) | right(pawns), player)


def _along(square: int, line: int, occupied: int) -> int:
    return line & _ALONG[(square & 7) << 6 | ((occupied & line) * (FILE_A << 1) & BOARD) >> 58]


def bishop_reach(square: int, occupied: int) -> int:
    return _along(square, _RISING[square], occupied) | _along(square, _FALLING[square], occupied)


def rook_reach(square: int, occupied: int) -> int:
    file, first = square & 7, square & 56
    inner = ((occupied >> file & FILE_A) * _FILE_GATHERER & BOARD) >> 58
    across = _ALONG[file << 6 | occupied >> first + 1 & 63] & 255
    return (_UP[first << 3 | inner] << file | across << first) & BOARD


def reach(kind: int, square: int, occupied: int) -> int:
    """Of a knight, a bishop, a rook or a queen."""
    if kind == KNIGHT:
        return KNIGHT_REACH[square]
    slanted = bishop_reach(square, occupied) if kind != ROOK else 0
    return slanted | (rook_reach(square, occupied) if kind != BISHOP else 0)


def attackers(pieces: list[int], square: int, player: int, occupied: int) -> int:
    """The pieces that would attack a square if they were the player's."""
    return (
        pawn_reach(1 << square, 1 - player) & pieces[PAWN]
        | KNIGHT_REACH[square] & pieces[KNIGHT]
        | bishop_reach(square, occupied) & (pieces[BISHOP] | pieces[QUEEN])
        | rook_reach(square, occupied) & (pieces[ROOK] | pieces[QUEEN])
        | KING_REACH[square] & pieces[KING]
    )
