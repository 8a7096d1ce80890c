"""Finding a history that fits a player's views, without starting from the true one.

The histories that fit may lie in islands, as the fleets do that fit many shots, and a walk would
stay on the truth's. So a history is grown from its first move. Where no move fits the next view,
the walk goes on over the part that is grown; and if that keeps failing, some of that is cut off.
"""

from __future__ import annotations

from outplay.searches.hidden.histories import (
    ALIKE,
    COLUMNS,
    MOVE,
    ODDS,
    SHOWN,
    SIDE,
    WEIGHT,
    HistoriesState,
    is_in_step,
    keep_state,
    mover_of,
    restored,
)
from outplay.searches.hidden.metropolis import any_fitting, draw_move, fitting, propose
from outplay.searches.hidden.observing import ABSENT, hash_at
from outplay.searches.nodes import next_free, poll_if_rung
from outplay.searches.numbers import random_below

PATIENCE = 64  # proposals that are played, before a cut


def regrow(s: HistoriesState) -> None:
    """Scores 1 if it has found one within so many `proposals`."""
    whole, s.is_regrowing, cuts, due = s.plies, True, 0, PATIENCE
    furthest, s.grown = 0, grow(s, 0, s.plies)
    s.carried = 0
    while s.grown < whole and s.replays < s.proposals:
        poll_if_rung(s)
        accepted, s.plies = s.accepted, s.grown
        if s.grown:
            propose(s)
        s.plies, s.replays = whole, s.replays + int(random_below(s, whole) == 0)
        if s.replays >= due:  # the further back, the longer it has been stuck
            cuts, due = cuts + 1, s.replays + PATIENCE
            s.grown -= random_below(s, min(cuts, s.grown) + 1)
        elif s.accepted > accepted or random_below(s, whole) == 0:
            s.grown = grow(s, s.grown, whole)
            if s.grown > furthest:
                furthest, cuts, due = s.grown, 0, s.replays + PATIENCE
    s.score = int(s.grown == whole)


def grow(s: HistoriesState, start: int, whole: int) -> int:
    """Adds moves for as long as some fit, and returns the number that the line then has."""
    node, first = restored(s, start), 1
    for ply in range(start, whole + 1):
        row, count = ply * COLUMNS, s.moves(node, s.slot(first))
        mover = mover_of(s, node, count)
        if not is_in_step(s, node, first, count, mover, ply):
            return ply - 1
        if ply == whole:
            break
        move = s.line[row + SHOWN] - 1 if s.line[row + SHOWN] else s.line[row + MOVE]
        if s.line[row + ALIKE] > 1 and not s.line[row + SHOWN] and ply >= s.carried:
            move = hash_at(s, node, first + draw_move(s, node, first, count, mover))
        slot = fitting(s, node, first, count, mover, ply, move)
        if slot == ABSENT and mover != s.player:
            slot = any_fitting(s, node, first, count, mover, ply)[0]
            if slot != ABSENT:
                slot = fitting(s, node, first, count, mover, ply, hash_at(s, node, slot))
        if slot == ABSENT:
            return ply
        s.line[row + MOVE], s.line_reals[row + ODDS] = hash_at(s, node, slot), s.odds
        s.line_reals[row + WEIGHT] = s.odds if mover < 0 else 1.0
        node, first = s.slot(slot), next_free(s, first, count)
        keep_state(s, node, ply + 1, s.line[row + COLUMNS + SIDE])
    return whole
