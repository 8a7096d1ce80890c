"""How good a position looks: a weighted sum of terms, blended from the middlegame's weights to the
endgame's as the pieces go. Both sums are carried in one int, the endgame's above bit HALF."""

from __future__ import annotations

from typing import Any

from outplay.games.bitboards import indices
from outplay.games.chess.board import (
    BISHOP,
    BLACK,
    BOARD,
    DARK,
    FILE_A,
    KING,
    KING_REACH,
    KNIGHT,
    PAWN,
    QUEEN,
    RANKS,
    ROOK,
    WHITE,
    ahead,
    left,
    lowest,
    pawn_reach,
    reach,
    right,
)
from outplay.games.chess.weights import Weights

HALF = 18  # room for a board full of queens
OPENING_PHASE, FULL_SCALE = 24, 16
FEW_SQUARES = 0, 3, 4, 4, 6  # by kind: a piece with fewer to go to is cramped
OUTPOSTS = RANKS[3] | RANKS[4] | RANKS[5], RANKS[2] | RANKS[3] | RANKS[4]
CENTRE = 0x0000001818000000
HEARTLAND = 0x000000003C3C3C00, 0x003C3C3C00000000
MATING_LEAD = 300

# The squares that a player attacks: at all, by each kind from knight to queen, and twice.
Reach = tuple[int, ...]
ANY, TWICE = 0, 5


def _packed(weight: Any) -> Any:
    return weight[0] + (weight[1] << HALF) if type(weight[0]) is int else (*map(_packed, weight),)


WEIGHTS = Weights(*map(_packed, Weights()))


def estimate(pieces: list[int], white: int, black: int, player: int) -> int:
    """For White."""
    both = terms(pieces, white, black, player)
    late = both + (1 << HALF - 1) >> HALF
    early, phase = both - (late << HALF), phase_of(pieces)
    lead = early * phase + late * (OPENING_PHASE - phase)
    strong, weak = (white, black) if lead > 0 else (black, white)
    size = abs(lead) * scale_of(pieces, strong, weak) // (OPENING_PHASE * FULL_SCALE)
    if weak & pieces[KING] == weak and size >= MATING_LEAD:
        size += cornering(pieces, strong, weak)
    size = min(size, 1 << 15)
    return size if lead > 0 else -size


def phase_of(pieces: list[int]) -> int:
    return min(force_of(pieces, BOARD), OPENING_PHASE)


def force_of(pieces: list[int], own: int) -> int:
    minors, rooks, queens = pieces[KNIGHT] | pieces[BISHOP], pieces[ROOK], pieces[QUEEN]
    return (
        (minors & own).bit_count() + 2 * (rooks & own).bit_count() + 4 * (queens & own).bit_count()
    )


def scale_of(pieces: list[int], strong: int, weak: int) -> int:
    """The sixteenths of a lead that count, as some endings are drawn in spite of one."""
    pawns, bishops = pieces[PAWN] & strong, pieces[BISHOP]
    force, against = force_of(pieces, strong), force_of(pieces, weak)
    if not pawns:
        only_knights = not strong & ~(pieces[KNIGHT] | pieces[KING]) and force <= 2
        return 1 if only_knights or force == 1 else 3 if force - against <= 1 else FULL_SCALE
    are_opposite = (bishops & DARK).bit_count() == (bishops & ~DARK).bit_count() == 1
    if are_opposite and force == against == 1:
        return min(5 + pawns.bit_count(), FULL_SCALE)
    return min(11 + 2 * pawns.bit_count(), FULL_SCALE) if force <= against else FULL_SCALE


def cornering(pieces: list[int], strong: int, weak: int) -> int:
    """A bare king is mated at the edge, and by one bishop only in a corner of its colour."""
    hunter, prey = lowest(pieces[KING] & strong), lowest(weak)
    file, rank = prey & 7, prey >> 3
    drive = 6 * (abs(2 * file - 7) + abs(2 * rank - 7))
    if not pieces[PAWN] | pieces[ROOK] | pieces[QUEEN] and pieces[BISHOP].bit_count() == 1:
        drive = 50 * abs(7 - file - rank if pieces[BISHOP] & DARK else file - rank)
    return drive + 20 * (7 - distance(hunter, prey))


def distance(one: int, other: int) -> int:
    return max(abs((one & 7) - (other & 7)), abs((one >> 3) - (other >> 3)))


def beyond(squares: int, player: int) -> int:
    """Every square in front of one of these."""
    squares = ahead(squares, player)
    for shift in (8, 16, 32):
        squares |= squares >> shift if player else squares << shift & BOARD
    return squares


def beside(squares: int) -> int:
    return left(squares) | right(squares)


def terms(pieces: list[int], white: int, black: int, player: int) -> int:
    first, white_reach = of_pieces(pieces, white, black, WHITE)
    second, black_reach = of_pieces(pieces, black, white, BLACK)
    first += of_pawns(pieces, white, black, WHITE, black_reach[ANY])
    second += of_pawns(pieces, black, white, BLACK, white_reach[ANY])
    first += of_attacks(pieces, white, black, WHITE, white_reach, black_reach)
    second += of_attacks(pieces, black, white, BLACK, black_reach, white_reach)
    return first - second + (-WEIGHTS.tempo if player else WEIGHTS.tempo)  # type: ignore[no-any-return]


def of_place(kind: int, square: int, player: int) -> Any:
    rank = 7 - (square >> 3) if player else square >> 3
    return WEIGHTS.ranks[8 * kind + rank] + WEIGHTS.files[8 * kind + (square & 7)]


def of_pieces(pieces: list[int], own: int, other: int, player: int) -> tuple[Any, Reach]:
    w, pawns, rivals = WEIGHTS, pieces[PAWN] & own, pieces[PAWN] & other
    king, rival_king = lowest(pieces[KING] & own), lowest(pieces[KING] & other)
    guarded, unsafe = pawn_reach(pawns, player), pawn_reach(rivals, 1 - player)
    zone = KING_REACH[rival_king] | ahead(KING_REACH[rival_king], 1 - player) & ~unsafe
    roomy = BOARD & ~(unsafe | pawns & ahead(own | other, 1 - player) | 1 << king)
    posts = OUTPOSTS[player] & guarded & ~(unsafe | beyond(unsafe, 1 - player))
    seen = [guarded | KING_REACH[king], 0, 0, 0, 0, guarded & KING_REACH[king]]
    total, besiegers = of_place(KING, king, player), 0
    for kind in (KNIGHT, BISHOP, ROOK, QUEEN):
        # A slider sees through those of its own side that slide the same way.
        clear = own & (pieces[QUEEN] | pieces[kind]) if kind != QUEEN else 0
        for square in indices(pieces[kind] & own):
            ends = reach(kind, square, (own | other) & ~clear)
            seen[TWICE] |= seen[ANY] & ends
            seen[ANY] |= ends
            seen[kind] |= ends
            room = (ends & roomy).bit_count()
            total += w.material[kind] + of_place(kind, square, player)
            total += w.mobility[kind - 1] * room
            total += w.cramp[kind - 1] * max(FEW_SQUARES[kind] - room, 0)
            total += w.pressure[kind - 1] * (ends & zone).bit_count()
            total += w.from_home[kind - 1] * distance(square, king)
            total += w.from_foe[kind - 1] * distance(square, rival_king)
            total += w.with_pawns[kind - 1] * (pawns.bit_count() - 5)
            besiegers += ends & zone != 0
            if kind == BISHOP:
                total += (
                    w.bishop_pawns * (pawns & (DARK if DARK >> square & 1 else ~DARK)).bit_count()
                )
            if kind == ROOK and not pawns & FILE_A << (square & 7):
                total += w.half_open_file + w.open_file * (not rivals & FILE_A << (square & 7))
    total += w.outpost[0] * (posts & own & pieces[KNIGHT]).bit_count()
    total += w.outpost[1] * (posts & own & pieces[BISHOP]).bit_count()
    total += w.bishop_pair * ((pieces[BISHOP] & own).bit_count() > 1)
    minors = own & (pieces[KNIGHT] | pieces[BISHOP])
    total += w.screened * (ahead(minors, player) & pieces[PAWN]).bit_count()
    total += w.space * (HEARTLAND[player] & beyond(pawns, 1 - player) & ~unsafe).bit_count()
    if besiegers and pieces[QUEEN] & own:
        total += w.assault * besiegers * (KING_REACH[rival_king] & seen[ANY]).bit_count()
        total += w.siege[min(besiegers, 4) - 1 & 3]
    return total, tuple(seen)


def of_pawns(pieces: list[int], own: int, other: int, player: int, attacked: int) -> Any:
    w, pawns, rivals = WEIGHTS, pieces[PAWN] & own, pieces[PAWN] & other
    king, rival_king = lowest(pieces[KING] & own), lowest(pieces[KING] & other)
    behind, opposed = beyond(pawns, 1 - player), beyond(rivals, 1 - player)
    files, guarded = pawns | behind | beyond(pawns, player), pawn_reach(pawns, player)
    backward = pawns & ~beside(pawns | beyond(pawns, player))
    total = (
        w.doubled * (pawns & behind).bit_count()
        + w.isolated * (pawns & ~beside(files)).bit_count()
        + w.exposed * (backward & ~opposed).bit_count()
        + w.guarded * (pawns & guarded).bit_count()
        + w.central * (pawns & CENTRE).bit_count()
        + w.stuck * (ahead(pawns, player) & (own | other)).bit_count()
    )
    for square in indices(pawns):
        total += w.material[PAWN] + of_place(PAWN, square, player)
    for square in indices(pawns & left(pawns)):
        total += w.abreast[steps_of(square, player)]
    for square in indices(pawns & ~(opposed | beside(opposed) | behind)):
        steps, path = steps_of(square, player), beyond(1 << square, player)
        stop, urgency = lowest(ahead(1 << square, player)), steps * max(steps - 1, 0) // 2
        total += w.passed[steps] + urgency * (
            w.blocked * ((own | other) >> stop & 1)
            + w.free_path * (not path & (other | attacked))
            + w.backed * ((guarded | beside(pawns)) >> square & 1)
            + w.escort * distance(king, stop)
            + w.pursuit * distance(rival_king, stop)
        )
        if not other & ~(rivals | pieces[KING]) and not path & own:
            crown = square & 7 if player else square | 56
            total += w.runaway * (distance(rival_king, crown) > 7 - max(steps, 1))
    row = 1 << king | beside(1 << king)
    near, further = row | ahead(row, player), ahead(ahead(row, player), player)
    return total + (
        w.shelter[0] * (pawns & near).bit_count()
        + w.shelter[1] * (pawns & further).bit_count()
        + w.storm * (rivals & (further | ahead(further, player))).bit_count()
        + w.bare_file * (row & ~files).bit_count()
    )


def steps_of(pawn: int, player: int) -> int:
    """The ranks that it has advanced."""
    return min(max(6 - (pawn >> 3) if player else (pawn >> 3) - 1, 0), 5)


def of_attacks(
    pieces: list[int], own: int, other: int, player: int, seen: Reach, held: Reach
) -> Any:
    """`seen` is the player's reach, and `held` the opponent's."""
    w, king, occupied = WEIGHTS, lowest(pieces[KING] & other), own | other
    pawns, officers = pieces[PAWN] & own, other & ~(pieces[PAWN] | pieces[KING])
    by_minors, majors = seen[KNIGHT] | seen[BISHOP], pieces[ROOK] | pieces[QUEEN]
    loose, walled = other & seen[ANY] & ~held[ANY], pawn_reach(other & pieces[PAWN], 1 - player)
    pushes = ahead(pawns, player) & ~occupied & (seen[ANY] | ~held[ANY])
    total = (
        w.threat[0] * (pawn_reach(pawns, player) & officers).bit_count()
        + w.threat[1] * (by_minors & other & majors).bit_count()
        + w.threat[2] * (seen[ROOK] & other & pieces[QUEEN]).bit_count()
        + w.minor_threat * (by_minors & officers & ~majors).bit_count()
        + w.push_threat * (pawn_reach(pushes, player) & officers).bit_count()
        + w.hanging[0] * (loose & pieces[PAWN]).bit_count()
        + w.hanging[1] * (loose & officers).bit_count()
        + w.king_threat * (loose & KING_REACH[lowest(pieces[KING] & own)]).bit_count()
        + w.outnumbered * (other & seen[TWICE] & ~(held[TWICE] | walled)).bit_count()
        + w.contested * (seen[ANY] & held[ANY] & ~(held[TWICE] | walled)).bit_count()
    )
    weak = KING_REACH[king] & seen[ANY] & ~held[TWICE]  # only the king guards these
    safe = ~own & (~held[ANY] | weak & seen[TWICE])
    for kind in (KNIGHT, BISHOP, ROOK, QUEEN):
        total += w.safe_check[kind - 1] * (reach(kind, king, occupied) & seen[kind] & safe != 0)
    if pieces[QUEEN] & own:
        total += w.weak_square * weak.bit_count()
        total -= w.king_lines * reach(QUEEN, king, other | pawns).bit_count()
    return total
