"""The histories that a player cannot tell from the true one: a survey, and a list of them all.

Such a history is as long, shows the player the same view after every move, and offers it the same
moves, of which it makes the same. Its weight is the product of the odds of chance's outcomes.
"""

from __future__ import annotations

from outplay.searches.hidden.observing import ABSENT, Observing, find_move, hash_moves
from outplay.searches.nodes import next_free, poll_if_rung, require_room, weigh_outcomes
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import OUT_OF_STACK, RealWords, Words, lent, outlined, sized

# The columns of `line`, which has a row for each position of a history, and for the move from it.
(
    MOVE,
    SEEN,  # the player's view
    OFFER,  # its legal moves, or 0 if it is not to move
    COUNT,  # of the moves
    ALIKE,  # those of them that give the player the same view, in the true history
    MOVER,
    # The rest serve `metropolis`.
    SIDE,  # which of its two kept states is the present one
    TRIAL,
    CHANGES,
    FRESH,  # those of them that came of drawing one move again
    FAILS_AT,  # the ply at which a change to this move was last seen through
    BLOCK,
    REPAIRED,
    SHOWN,  # for `regrowth`: the move plus one, if a later view has shown it
    ODDS,  # of drawing the move
    TRIAL_ODDS,
    WEIGHT,  # those odds if it is chance's, and otherwise 1
    TRIAL_WEIGHT,
    COLUMNS,
) = range(19)

OVER = -9  # in place of a mover
PINS = 1 << 12


class HistoriesState(Observing):
    line: Words = lent()
    line_reals: RealWords = lent()  # the same memory
    line_states: Words = lent()
    last_views: Words = sized(lambda s: s.players)
    pinned: Words = lent()  # by some bits of a move's hash: whether the player has seen it made

    drawn: Words = lent()  # their number, and then the moves of each history that is drawn
    wanted_draws: int
    steps_left: int
    mass: float  # of the histories listed so far
    mark: float  # the mass at which the next is drawn
    mark_stride: float

    # For `metropolis`
    proposals: int  # between one draw and the next
    only_block: int
    block_proposals: Words = lent()  # the same, for each block
    replays: int
    accepted: int
    misses: Words = lent()  # pairs of hashes: a block's moves, and the view that gave them away
    missed: int
    most_misses: int
    sight: int  # the last view that was not the true one
    is_regrowing: bool
    carried: int  # plies at the start of the line that are of an earlier draw, and not the truth
    grown: int  # plies of the line that fit, so far


def keep_state(s: HistoriesState, node: Slot, ply: int, side: int) -> None:
    at = (2 * ply + side) * s.kept_words
    if s.interpreted and s.line_states[at]:
        s.discard(s.line_states, at)
    s.keep(node, s.line_states, at)


def restored(s: HistoriesState, ply: int) -> Slot:
    """A position of the present history, in slot 0."""
    s.restore(s.slot(0), s.line_states, (2 * ply + s.line[ply * COLUMNS + SIDE]) * s.kept_words)
    return s.slot(0)


def mover_of(s: HistoriesState, node: Slot, count: int) -> int:
    return s.mover(node) if count else OVER


def offer_at(s: HistoriesState, node: Slot, first: int, count: int, mover: int) -> int:
    return hash_moves(s, node, first, count) if mover == s.player else 0


def is_in_step(s: HistoriesState, node: Slot, first: int, count: int, mover: int, ply: int) -> bool:
    """Whether the player has the moves that it truly had, and the game ends only if it did."""
    row = ply * COLUMNS
    if (count == 0) != (s.line[row + COUNT] == 0):
        return False
    return offer_at(s, node, first, count, mover) == s.line[row + OFFER]


def looks_true(s: HistoriesState, node: Slot, slot: int, ply: int) -> bool:
    """Makes the move in a slot, and says whether the player sees what it truly saw."""
    poll_if_rung(s)
    s.perform(s.slot(slot), node)
    s.sight = s.view(s.slot(slot), s.player)
    return s.sight == s.line[(ply + 1) * COLUMNS + SEEN]


def survey(s: HistoriesState) -> None:
    """Plays the true moves, and fills in the line. Scores the number that were legal."""
    node, first = s.slot(0), 1
    s.line[SEEN] = s.view(node, s.player)
    for ply in range(s.plies + 1):
        row, s.score = ply * COLUMNS, ply
        keep_state(s, node, ply, 0)
        count = s.moves(node, s.slot(first))
        mover = mover_of(s, node, count)
        s.line[row + COUNT], s.line[row + MOVER] = count, mover
        s.line[row + OFFER] = offer_at(s, node, first, count, mover)
        if ply == s.plies:
            for player in range(s.players):
                s.last_views[player] = s.view(node, player)
            return
        made = find_move(s, node, first, count, mover, s.line[row + MOVE]) if count else ABSENT
        if made == ABSENT:
            return
        s.line_reals[row + ODDS], s.line_reals[row + WEIGHT] = s.odds, s.odds if mover < 0 else 1.0
        s.perform(s.slot(made), node)
        s.line[row + COLUMNS + SEEN], alike = s.view(s.slot(made), s.player), 1
        for slot in range(first, first if mover == s.player else first + count):
            if slot != made and is_possible(s, slot, mover):
                alike += int(looks_true(s, node, slot, ply))
        s.line[row + ALIKE] = alike
        if alike == 1 and (mover >= 0 or count > 1):
            s.pinned[s.line[row + MOVE] & PINS - 1] = 1
        node, first = s.slot(made), next_free(s, first, count)


def is_possible(s: HistoriesState, slot: int, mover: int) -> bool:
    """Once the moves have been weighed."""
    return not (s.has_weight and mover < 0) or s.weights[slot] > 0


def draw_history(s: HistoriesState, column: int) -> None:
    at = 1 + s.drawn[0] * s.plies
    for ply in range(s.plies):
        s.drawn[at + ply] = s.line[ply * COLUMNS + column]
    s.drawn[0] += 1


def list_histories(s: HistoriesState) -> None:
    """Adds up their `mass`, and draws one at each `mark` on the way: systematic sampling."""
    extend_history(s, s.slot(0), 1, 0, 1.0)


@outlined
def extend_history(s: HistoriesState, node: Slot, first: int, ply: int, weight: float) -> None:
    """The weight is beside that of the true history, as either may be too small for a float."""
    if s.stack_left() < 0:
        s.halt(OUT_OF_STACK)
    require_room(s, first)
    count, row = s.moves(node, s.slot(first)), ply * COLUMNS
    mover = mover_of(s, node, count)
    if not is_in_step(s, node, first, count, mover, ply):
        return
    if ply == s.plies:
        s.mass += weight
        while s.mark < s.mass and s.drawn[0] < s.wanted_draws:
            draw_history(s, TRIAL)
            s.mark += s.mark_stride
        return
    total = weigh_outcomes(s, node, first, count, s.weights) if mover < 0 else 0.0
    hash_moves(s, node, first, count)
    for slot in range(first, first + count):
        if s.steps_left < 0:
            return
        if mover == s.player and s.hashes[slot] != s.line[row + MOVE]:
            continue
        s.steps_left -= 1
        if is_possible(s, slot, mover) and looks_true(s, node, slot, ply):
            s.line[row + TRIAL] = s.hashes[slot]
            odds = s.weights[slot] / total if mover < 0 else 1.0
            odds /= s.line_reals[row + WEIGHT]
            extend_history(s, s.slot(slot), first + count, ply + 1, weight * odds)
