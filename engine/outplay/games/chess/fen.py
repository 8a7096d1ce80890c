"""Positions in FEN, and the reasons why one could not have arisen."""

from __future__ import annotations

import re
from typing import NamedTuple

from outplay.errors import NotationError
from outplay.game.notation import quoted
from outplay.games.bitboards import indices
from outplay.games.chess.board import (
    BISHOP,
    DARK,
    END_RANKS,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    ahead,
    attackers,
    lowest,
    ray,
)

LETTERS = "PNBRQK"
SIDES = "White", "Black"
SQUARES = tuple(file + rank for rank in "12345678" for file in "abcdefgh")
CORNERS = {"K": 7, "Q": 0, "k": 63, "q": 56}  # a right's bit is its place here
# By square: the rights that are lost when a move starts or ends there.
BARS = tuple({7: 1, 0: 2, 4: 3, 63: 4, 56: 8, 60: 12}.get(square, 0) for square in range(64))
MOST_COUNTED = 10**6
OPENING = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

_BY_FILE = str.maketrans("HAha", "KQkq", "-")
_FLANKS = {"K": "K.*R", "Q": "R.*K", "k": "k.*r", "q": "r.*k"}
_OF_CHESS960 = "fit only Chess960, which is not played"

_POSITION = re.compile(
    r"""\W*(?:position\s+)?(?:fen\W+)?
    ([^\s/;]*/[^\s/;]*/[^\s;"]* (?:\s+[a-z]\b (?:\s+[-a-z]+ (?:\s+(?:-|[a-z]\d)(?![^\s;,|"\]])
    (?:\s+-?\d+(?![\d.-])){0,2})?)?)?)
    ["\]\s;]*(?:moves\b)?(.*)""",
    re.I | re.S | re.X,
)


class Setup(NamedTuple):
    """Its fields are attributes of `Chess`."""

    pieces: list[int]
    own: int
    other: int
    player: int
    barred: int
    passed: int
    clock: int
    ply: int


def split_off(text: str) -> tuple[str, str] | None:
    """The FEN that the text starts with, and the rest. UCI's `startpos` stands for one."""
    found = _POSITION.fullmatch(re.sub(r"(?i)^(?:position\s+)?startpos\b", OPENING, text))
    return (found[1], found[2]) if found else None


def letters_of(pieces: list[int], white: int) -> list[str]:
    """The eight ranks from the top, with "." for an empty square."""
    letters = ["."] * 64
    for letter, squares in zip(LETTERS, pieces, strict=True):
        for square in indices(squares):
            letters[square] = letter if white >> square & 1 else letter.lower()
    return ["".join(letters[first : first + 8]) for first in range(56, -1, -8)]


def write(setup: Setup) -> str:
    ranks = "/".join(letters_of(setup.pieces, setup.other if setup.player else setup.own))
    rights = "".join(right for right, corner in CORNERS.items() if not setup.barred & BARS[corner])
    passed = SQUARES[lowest(setup.passed)] if setup.passed else "-"
    board = re.sub(r"\.+", lambda gap: str(len(gap[0])), ranks)
    return (
        f"{board} {'wb'[setup.player]} {rights or '-'} {passed} {setup.clock} {setup.ply // 2 + 1}"
    )


def read(text: str, strict: bool) -> Setup:
    """Unless `strict`, any army may stand on the board, and a right that it belies is dropped."""
    if not isinstance(text, str):
        raise NotationError(f"a FEN must be text, not {type(text).__name__}")
    fields = text.replace("\ufeff", "").replace("\u2013", "-").split()
    if not 2 <= len(fields) <= 6:
        raise NotationError(
            "a FEN gives the board, w or b to move, the castling rights, the en passant square "
            f"and two counters, but {quoted(text.strip())} has {len(fields)} field(s)"
        )
    board, mover, rights, square, *counters = fields + ["-", "-", "0", "1"][len(fields) - 2 :]
    pieces, sides = _read_board(board)
    if mover.lower() not in ("w", "b"):
        raise NotationError(f"the side to move is w or b, not {quoted(mover)}")
    for counter in counters:
        if not re.fullmatch("[0-9]{1,6}", counter):
            raise NotationError(
                f"a counter is a number below {MOST_COUNTED:,}, not {quoted(counter)}"
            )
    player, (clock, number) = "wb".index(mover.lower()), map(int, counters)
    for side, name in zip(sides, SIDES, strict=True):
        army = [squares & side for squares in pieces]
        _require_playable_army(army, name)
        if strict:
            _require_possible_army(army, name)
    own, other = sides[player], sides[1 - player]
    if attackers(pieces, lowest(pieces[KING] & other), player, own | other) & own:
        raise NotationError(f"{SIDES[1 - player]} is in check, but {SIDES[player]} is to move")
    barred = _read_rights(rights, pieces, sides, strict)
    passed = _read_passed(square, pieces[PAWN] & other, own | other, player, strict)
    return Setup(pieces, own, other, player, barred, passed, clock, 2 * max(number - 1, 0) + player)


def _read_board(board: str) -> tuple[list[int], list[int]]:
    if stray := re.search("[^1-8/PNBRQKpnbrqk]", board):
        raise NotationError(
            f"{quoted(stray[0])} is no piece; they are {LETTERS} and {LETTERS.lower()}"
        )
    ranks = re.sub("[1-8]", lambda gap: "." * int(gap[0]), board).removesuffix("/").split("/")
    if len(ranks) != 8:
        raise NotationError(f"the board has {len(ranks)} rank(s), not 8")
    pieces, sides = [0] * len(LETTERS), [0, 0]
    for rank, letters in enumerate(reversed(ranks)):
        if len(letters) != 8:
            raise NotationError(f"rank {rank + 1} has {len(letters)} square(s), not 8")
        for square, letter in enumerate(letters, 8 * rank):
            if letter != ".":
                pieces[LETTERS.index(letter.upper())] |= 1 << square
                sides[letter.islower()] |= 1 << square
    return pieces, sides


def _require_playable_army(pieces: list[int], side: str) -> None:
    if pieces[KING].bit_count() != 1:
        raise NotationError(f"{side} has {pieces[KING].bit_count()} kings, and must have one")
    if stranded := pieces[PAWN] & END_RANKS:
        raise NotationError(f"a pawn cannot stand on {SQUARES[lowest(stranded)]}")


def _require_possible_army(pieces: list[int], side: str) -> None:
    bishops, pawns = pieces[BISHOP], pieces[PAWN].bit_count()
    groups = pieces[KNIGHT], pieces[ROOK], pieces[QUEEN], bishops & DARK, bishops & ~DARK
    promoted = sum(max(g.bit_count() - n, 0) for g, n in zip(groups, (2, 2, 1, 1, 1), strict=True))
    if pawns + promoted > 8:
        more = f" and {promoted} promoted piece(s)" if promoted else ""
        raise NotationError(f"{side} has {pawns} pawns{more}, but starts with 8 pawns")


def _read_rights(rights: str, pieces: list[int], sides: list[int], strict: bool) -> int:
    if re.fullmatch("[A-HKQ]{0,2}[a-hkq]{0,2}", rights) and re.search("[B-Gb-g]", rights):
        raise NotationError(f"the castling rights {quoted(rights)} {_OF_CHESS960}")
    # Some editors name the rooks' files, or put a dash for each right that is lost.
    written, rights = rights, rights if strict else rights.translate(_BY_FILE) or "-"
    if not re.fullmatch("-|[KQkq]{1,4}", rights):
        raise NotationError(f"the castling rights are some of KQkq, or -, not {quoted(written)}")
    barred = 0
    for right, corner in CORNERS.items():
        own, king = sides[right.islower()], corner & 56 | 4
        is_home = (own & pieces[KING]) >> king & (own & pieces[ROOK]) >> corner & 1
        if right not in rights or not (is_home or strict):
            barred |= BARS[corner]
        elif not is_home:
            raise NotationError(
                f"the castling right {right} needs {SIDES[right.islower()]}'s king on "
                f"{SQUARES[king]} and a rook on {SQUARES[corner]}"
            )
    return barred


def _read_passed(square: str, pawns: int, occupied: int, player: int, strict: bool) -> int:
    if square == "-":
        return 0
    if square.lower() not in SQUARES:
        raise NotationError(f"the en passant square is one like e3, or -, not {quoted(square)}")
    passed = 1 << SQUARES.index(square.lower())
    is_vacated = not occupied & (passed | ahead(passed, player))
    if square[1] == "63"[player] and is_vacated and pawns & ahead(passed, 1 - player):
        return passed
    if strict:
        raise NotationError(f"no pawn of {SIDES[1 - player]}'s can just have passed {square}")
    return 0


def require_no_chess960(text: str, barred: int) -> None:
    """For a FEN that has been read. Rights that were dropped may not have been stale: in Chess960
    a king castles from anywhere on its first rank, with a rook that stands to that side of it.
    A single right fits that way by chance, even in well-known test suites, so it shows nothing."""
    board, _, rights, *_ = *text.split(), "-"
    ranks, rights = board.removesuffix("/").split("/"), rights.translate(_BY_FILE)
    claimed = [right for right in CORNERS if right in rights]
    fit = (re.search(_FLANKS[right], ranks[7 * right.isupper()]) for right in claimed)
    if len(claimed) > 1 and any(barred & BARS[CORNERS[right]] for right in claimed) and all(fit):
        raise NotationError(
            f"the castling rights {quoted(rights)} {_OF_CHESS960}; if they are stale, write -"
        )


def require_possible_check(setup: Setup, checkers: int) -> None:
    """One of two checks is discovered, so a slider gives it, and they are not in one line."""
    pieces, first, last = setup.pieces, lowest(checkers), checkers.bit_length() - 1
    if checkers.bit_count() < 2:
        return
    is_in_line = ray(first, last) & pieces[KING] & setup.own & ray(last, first)
    if checkers.bit_count() > 2 or is_in_line or not checkers & ~(pieces[PAWN] | pieces[KNIGHT]):
        squares = " and ".join(SQUARES[square] for square in indices(checkers))
        raise NotationError(f"no move could have given check from {squares} at once")
