"""What a move wins or loses if both sides then capture on its square, cheapest piece first."""

from __future__ import annotations

from outplay.games.chess.board import (
    KING,
    PAWN,
    QUEEN,
    attackers,
    parts_of,
    pawn_reach,
)

WORTHS = 1, 3, 3, 5, 10, 100  # in pawns


def promise(pieces: list[int], own: int, other: int, player: int, passed: int, move: int) -> int:
    """Above 0 for a sound capture or a new queen, and below it for a move that loses material."""
    start, end, kind = parts_of(move)
    target, by_pawn = 1 << end, pieces[PAWN] >> start & 1
    if by_pawn and PAWN < kind < QUEEN:
        return -WORTHS[QUEEN]
    if not (other & target or (by_pawn and (kind == QUEEN or target == passed))):
        return -1 if kind != PAWN and pawn_reach(pieces[PAWN] & other, 1 - player) & target else 0
    gain = WORTHS[cheapest(pieces, target)] if other & target else int(kind == PAWN)
    gain += WORTHS[kind] - WORTHS[PAWN] if by_pawn else 0
    if keeps(pieces, other, own & ~(1 << start), 1 - player, end, gain, WORTHS[kind]):
        return 8 * gain - (PAWN if by_pawn else kind)
    return -1


def cheapest(pieces: list[int], among: int) -> int:
    for kind in range(KING):
        if pieces[kind] & among:
            return kind
    return KING


def keeps(
    pieces: list[int], own: int, other: int, player: int, square: int, gain: int, stake: int
) -> bool:
    """Whether one who has gained so much, and left `stake` on the square for the player to take,
    ends with no loss. Either side may stop. Pins are ignored."""
    is_kept = True
    while gain < stake:
        takers = attackers(pieces, square, player, own | other) & own
        if not takers:
            break
        kind = cheapest(pieces, takers)
        takers &= pieces[kind]
        own, other, player = other, own & ~(takers & -takers), 1 - player
        gain, stake, is_kept = (stake - gain - 1) & 127, WORTHS[kind], not is_kept
    return is_kept
