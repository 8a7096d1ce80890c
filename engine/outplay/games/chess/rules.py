"""The rules of chess, and its hooks. `board` says how squares and moves are written."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Self

from outplay.game.base import Game
from outplay.game.pictures import Picture
from outplay.games.bitboards import indices
from outplay.games.chess import fen, notation
from outplay.games.chess.board import (
    BISHOP,
    BOARD,
    DARK,
    END_RANKS,
    KING,
    KING_REACH,
    KNIGHT,
    KNIGHT_REACH,
    PAWN,
    QUEEN,
    RANKS,
    ROOK,
    ROOK_LINES,
    ahead,
    attackers,
    between,
    bishop_lines,
    left,
    lowest,
    move_of,
    parts_of,
    pawn_reach,
    ray,
    reach,
    right,
)
from outplay.games.chess.estimate import estimate
from outplay.games.chess.exchanges import promise

CLOCK_LIMIT = 100  # plies
FIRST_RANK = 0x42, 0x24, 0x81, 0x08, 0x10  # from the knights to the king


class Chess(Game):
    """A game ends at once where a player could claim a draw by the fifty-move rule."""

    DEPTH = 5
    REPEATS = True
    BEST_RESULT = 1

    def __init__(self) -> None:
        self.pieces = [RANKS[1] | RANKS[6], *(files | files << 56 for files in FIRST_RANK)]
        self.own = RANKS[0] | RANKS[1]  # the pieces of the player to move
        self.other = RANKS[6] | RANKS[7]
        self.player = 0  # White
        self.barred = 0  # the right to castle is lost; see `fen.BARS`
        self.passed = 0  # the square on which a pawn can be taken en passant
        self.checkers = 0
        self.pinned = 0  # the mover's pieces that shield their king
        self.clock = 0  # plies since a capture or a pawn's move
        self.ply = 0

    def turn(self) -> int:
        return self.player

    def moves(self) -> Iterator[int]:
        if not self._is_drawn():
            yield from self.outplay_possible_moves()

    def perform(self, move: int) -> None:
        start, end, kind = parts_of(move)
        origin, target, pieces = 1 << start, 1 << end, self.pieces
        by_pawn, taken = pieces[PAWN] & origin, self.other & target
        if by_pawn and target == self.passed:
            taken = ahead(target, 1 - self.player)
        for each in range(KING + 1):
            pieces[each] &= ~(origin | taken)
        pieces[kind] |= target
        moved = origin | target
        if kind == KING and abs(end - start) == 2:
            rook = (0b10100000 if end > start else 0b00001001) << (start & 56)
            pieces[ROOK] ^= rook
            moved |= rook
        self.own, self.other = self.other & ~taken, self.own ^ moved
        self.barred |= fen.BARS[start] | fen.BARS[end]
        self.clock = 0 if by_pawn or taken else self.clock + 1
        self._hand_over(1 << (start + end) // 2 if by_pawn and abs(end - start) == 16 else 0)

    def value(self) -> tuple[int, int]:
        """An estimate is in hundredths of a pawn."""
        if not any(self._moves_to(BOARD & ~self.own, BOARD)):  # castling is never the only move
            lead = 0 if self.quiet() else 1 if self.player else -1
        elif self._is_drawn():
            lead = 0
        else:
            white, black = (self.other, self.own) if self.player else (self.own, self.other)
            lead = estimate(self.pieces, white, black, self.player)
        return lead, -lead

    def quiet(self) -> bool:
        return not self.checkers

    def _is_drawn(self) -> bool:
        pawns, knights, bishops, rooks, queens, _ = self.pieces
        if pawns | rooks | queens:
            return self.clock >= CLOCK_LIMIT
        one_colour = not (knights or (bishops & DARK and bishops & ~DARK))
        return self.clock >= CLOCK_LIMIT or one_colour or (knights | bishops).bit_count() == 1

    def _hand_over(self, passed: int) -> None:
        """The rest of a move, once the sides have changed places."""
        self.player ^= 1
        self.ply += 1
        self._look_round(passed)

    def _look_round(self, passed: int) -> None:
        """Finds the checks and the pins. A passed square counts only if a pawn may go there."""
        pawns, knights, bishops, rooks, queens, kings = self.pieces
        king, pinned = lowest(kings & self.own), 0
        checkers = pawn_reach(1 << king, self.player) & pawns | KNIGHT_REACH[king] & knights
        sliders = bishop_lines(king) & (bishops | queens) | ROOK_LINES[king] & (rooks | queens)
        for square in indices(sliders & self.other):
            shields = between(king, square) & (self.own | self.other)
            if not shields:
                checkers |= 1 << square
            elif not shields & shields - 1:
                pinned |= shields
        self.checkers, self.pinned = checkers & self.other, pinned & self.own
        self.passed = passed if passed and self._passing_takers(passed) else 0

    def _passing_takers(self, passed: int) -> int:
        """Two pawns leave one rank at once, which no pin describes, so each capture is tried."""
        king, found = lowest(self.pieces[KING] & self.own), 0
        rest = self.other & ~ahead(passed, 1 - self.player)
        for start in indices(pawn_reach(passed, 1 - self.player) & self.pieces[PAWN] & self.own):
            occupied = rest | self.own & ~(1 << start) | passed
            if not attackers(self.pieces, king, 1 - self.player, occupied) & rest:
                found |= 1 << start
        return found

    def _is_attacked(self, square: int) -> bool:
        occupied = self.other | self.own & ~self.pieces[KING]  # he casts no shadow for himself
        return bool(attackers(self.pieces, square, 1 - self.player, occupied) & self.other)

    def _moves_to(self, targets: int, pawn_targets: int) -> Iterator[int]:
        """The legal moves that end on these squares, and those en passant. Castling is not one."""
        king, occupied = lowest(self.pieces[KING] & self.own), self.own | self.other
        if not self.checkers & self.checkers - 1:
            helpful = self.checkers | between(king, lowest(self.checkers))
            helpful = helpful if self.checkers else BOARD
            for kind in (KNIGHT, BISHOP, ROOK, QUEEN):
                for start in indices(self.pieces[kind] & self.own):
                    ends = reach(kind, start, occupied) & targets & helpful
                    for end in indices(
                        ends & ray(king, start) if self.pinned >> start & 1 else ends
                    ):
                        yield move_of(start, end, kind)
            yield from self._pawn_moves(king, pawn_targets & helpful)
        for end in indices(KING_REACH[king] & targets):
            if not self._is_attacked(end):
                yield move_of(king, end, KING)

    def _pawn_moves(self, king: int, targets: int) -> Iterator[int]:
        player, empty = self.player, BOARD & ~(self.own | self.other)
        front, step = ahead(self.pieces[PAWN] & self.own, player), -8 if player else 8
        for ends, distance in (
            (left(front) & self.other, step - 1),
            (right(front) & self.other, step + 1),
            (front & empty, step),
            (ahead(front & empty, player) & empty & RANKS[4 if player else 3], 2 * step),
        ):
            for end in indices(ends & targets):
                start = end - distance & 63
                if self.pinned >> start & 1 and not ray(king, start) >> end & 1:
                    continue
                if END_RANKS >> end & 1:
                    for kind in range(QUEEN, PAWN, -1):
                        yield move_of(start, end, kind)
                else:
                    yield move_of(start, end, PAWN)
        for start in indices(self._passing_takers(self.passed) if self.passed else 0):
            yield move_of(start, lowest(self.passed), PAWN)

    def _castlings(self) -> Iterator[int]:
        king, occupied = 60 if self.player else 4, self.own | self.other
        for corner, step in (king + 3, 1), (king - 4, -1):
            if self.barred & fen.BARS[corner] or self.checkers or between(king, corner) & occupied:
                continue
            if not (self._is_attacked(king + step) or self._is_attacked(king + 2 * step)):
                yield move_of(king, king + 2 * step, KING)

    # Clocks

    def outplay_possible_moves(self) -> Iterator[int]:
        yield from self._moves_to(BOARD & ~self.own, BOARD)
        yield from self._castlings()

    def outplay_reset_clocks(self) -> None:
        self.clock = self.ply = 0

    def outplay_plies_to_draw(self) -> int:
        return CLOCK_LIMIT - self.clock

    # For speed and strength

    def outplay_move_promise(self, move: int) -> int:
        return promise(self.pieces, self.own, self.other, self.player, self.passed, move)

    def outplay_noisy_moves(self) -> Iterator[int]:
        yield from self._moves_to(self.other, self.other | END_RANKS)

    def outplay_null_move(self) -> None:
        """With only pawns, it is often a harm to have the move."""
        if self.own & ~(self.pieces[PAWN] | self.pieces[KING]):
            self.own, self.other = self.other, self.own
            self._hand_over(0)

    # Notation and drawing

    @classmethod
    def from_fen(cls, text: str, *, strict: bool = True) -> Self:
        """The position in FEN. The two counters may be left out, as in EPD.

        With `strict=False` it need only be playable, as from a board editor: no game need lead to
        it, and a right to castle or to capture en passant that the board belies is dropped.
        """
        game, setup = cls(), fen.read(text, strict)
        game.pieces, game.own, game.other, game.player = setup[:4]
        game.barred, game.clock, game.ply = setup.barred, setup.clock, setup.ply
        game._look_round(setup.passed)
        if strict:
            fen.require_possible_check(setup, game.checkers)
        return game

    def fen(self) -> str:
        """It names a square for a capture en passant only if one is legal."""
        return fen.write(fen.Setup(*(getattr(self, name) for name in fen.Setup._fields)))

    def san(self, move: int) -> str:
        """The move in standard algebraic notation, such as `Nf3` or `exd8=Q#`."""
        return notation.write_san(self, move)

    def format_move(self, move: int) -> str:
        return notation.write_uci(self, move)

    def parse_move(self, text: str) -> int:
        return notation.read_move(self, text)

    def split_moves(self, text: str) -> list[str]:
        return notation.split(text)

    def outplay_position(self, text: str) -> tuple[Self, str] | None:
        return notation.read_position(self, text)

    def outplay_position_text(self) -> str:
        return self.fen()

    def outplay_read_file(self, source: Any) -> Iterable[Any]:
        from outplay.games.formats.chess import read_chess

        return read_chess(source)

    def outplay_picture(self) -> Picture:
        return notation.picture(self)
