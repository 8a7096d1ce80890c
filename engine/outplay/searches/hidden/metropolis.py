"""A Metropolis-Hastings walk over the histories that a player cannot tell apart.

W. K. Hastings, "Monte Carlo sampling methods using Markov chains and their applications" (1970).

A proposal draws one move again, exchanges two, or draws several at once. The history is then played
on. A later move that no longer fits is *repaired*: it becomes the other of the two moves that
changed places, as when a card that was dealt is passed on, or else any move that fits. The proposal
is accepted by the odds of chance's outcomes, and by those of proposing it and of coming back.
"""

from __future__ import annotations

from outplay.game.views import OFFER_MASK, TURN
from outplay.searches.hidden.histories import (
    ALIKE,
    BLOCK,
    CHANGES,
    COLUMNS,
    COUNT,
    FAILS_AT,
    FRESH,
    MOVE,
    MOVER,
    ODDS,
    OFFER,
    PINS,
    REPAIRED,
    SHOWN,
    SIDE,
    TRIAL,
    TRIAL_ODDS,
    TRIAL_WEIGHT,
    WEIGHT,
    HistoriesState,
    draw_history,
    is_in_step,
    is_possible,
    keep_state,
    looks_true,
    mover_of,
    restored,
)
from outplay.searches.hidden.observing import ABSENT, find_move, hash_at
from outplay.searches.nodes import FINE, next_free, poll_if_rung, sample_outcome
from outplay.searches.numbers import random_below
from outplay.searches.rule_calls import Slot
from outplay.searches.worker import outlined

# What a proposal asks of a ply, in its TRIAL column, if it is not a move's hash.
KEEP, DRAW = -1, -2
# Most changes to these are seen through, or make no difference, and so they are seldom proposed.
SHOWN_ONE_IN, PINNED_ONE_IN = 16, 8
SEVERAL_ONE_IN = 16  # of the proposals that begin with a hidden move


def walk(s: HistoriesState) -> None:
    """Makes so many proposals before each draw. With `only_block`, they are all for that one."""
    for _ in range(max(s.wanted_draws, 1)):
        for _ in range(s.proposals):
            poll_if_rung(s)
            if s.only_block:
                redraw_block(s, s.only_block)
            else:
                propose(s)
        if s.wanted_draws:
            for block in range(1, s.plies + 2):
                for _ in range(s.block_proposals[block]):
                    redraw_block(s, block)
            draw_history(s, MOVE)


def is_hidden(s: HistoriesState, ply: int) -> bool:
    """The last card of a deal has no rival, but may be as hidden as the others."""
    row = ply * COLUMNS
    if s.is_regrowing and s.line[row + SHOWN]:
        return False
    return s.line[row + ALIKE] > 1 or (s.line[row + MOVER] < 0 and s.line[row + COUNT] == 1)


def passes_ply(s: HistoriesState, ply: int) -> bool:
    if s.line[ply * COLUMNS + OFFER] or (s.is_regrowing and s.line[ply * COLUMNS + SHOWN]):
        return False
    return is_hidden(s, ply) or random_below(s, SHOWN_ONE_IN) == 0


def passes_move(s: HistoriesState, move: int) -> bool:
    """It is asked of both the old move and the new, so the way back is just as likely."""
    return not s.pinned[move & PINS - 1] or random_below(s, PINNED_ONE_IN) == 0


def clear_trial(s: HistoriesState, start: int) -> None:
    for ply in range(start, s.plies):
        s.line[ply * COLUMNS + TRIAL] = KEEP


def propose(s: HistoriesState) -> None:
    one, kind = random_below(s, s.plies), random_below(s, 2 * SEVERAL_ONE_IN)
    old = s.line[one * COLUMNS + MOVE]
    if not passes_ply(s, one):
        return
    if kind == 0:
        if random_below(s, PINNED_ONE_IN) == 0:
            redraw_several(s, one)
        return
    if not passes_move(s, old):
        return
    other = random_below(s, s.plies) if kind > SEVERAL_ONE_IN // 2 else one
    new = s.line[other * COLUMNS + MOVE]
    if other == one:
        clear_trial(s, one)
        s.line[one * COLUMNS + TRIAL] = DRAW
        try_out(s, one, True, old, old)
    elif new != old and passes_ply(s, other) and passes_move(s, new):
        clear_trial(s, min(one, other))
        s.line[one * COLUMNS + TRIAL], s.line[other * COLUMNS + TRIAL] = new, old
        try_out(s, min(one, other), False, old, new)


def redraw_several(s: HistoriesState, start: int) -> None:
    one_in = 1 + random_below(s, 1 << random_below(s, 5))
    for ply in range(start, s.plies):
        is_drawn = ply == start or (is_hidden(s, ply) and random_below(s, one_in) == 0)
        s.line[ply * COLUMNS + TRIAL] = DRAW if is_drawn else KEEP
    try_out(s, start, False, ABSENT, ABSENT)


def redraw_block(s: HistoriesState, block: int) -> None:
    """Draws all the moves of a block again, or about half of them."""
    start, one_in, last = s.plies, 1 + random_below(s, 2), 0
    for ply in range(s.plies):
        is_drawn = s.line[ply * COLUMNS + BLOCK] == block and random_below(s, one_in) == 0
        s.line[ply * COLUMNS + TRIAL] = DRAW if is_drawn else KEEP
        if is_drawn:
            start, last = min(start, ply), ply
    if start == s.plies:
        return
    is_seen_through = try_out(s, start, False, ABSENT, ABSENT) > last
    if is_seen_through and one_in == 1 and s.sight != ABSENT and s.missed < s.most_misses:
        moves = 0
        for ply in range(start, last + 1):
            if s.line[ply * COLUMNS + BLOCK] == block:
                moves += s.mixed(s.line[ply * COLUMNS + TRIAL], TURN) & OFFER_MASK  # in any order
        s.misses[2 * s.missed], s.misses[2 * s.missed + 1] = moves, s.sight
        s.missed += 1


@outlined
def try_out(s: HistoriesState, start: int, is_single: bool, one: int, other: int) -> int:
    """Plays a proposal, and may accept it. Returns the ply at which it failed to fit, or ABSENT.

    `one` and `other` change places. If it `is_single`, the other is the move that it first draws.
    """
    node, first, ratio, is_repaired = restored(s, start), 1, 1.0, False
    for ply in range(start, s.plies + 1):
        row, s.sight = ply * COLUMNS, ABSENT
        count = s.moves(node, s.slot(first))
        mover = mover_of(s, node, count)
        if not is_in_step(s, node, first, count, mover, ply):
            return failed(s, start, ply, is_single)
        if ply == s.plies:
            break
        asked, old = s.line[row + TRIAL], s.line[row + MOVE]
        move = old if asked == KEEP else asked
        if asked == DRAW:
            move = hash_at(s, node, first + draw_move(s, node, first, count, mover))
            if is_single:
                if move == old or not passes_move(s, move):
                    return ABSENT
                other = move
        s.replays += int(ply == start)
        slot = fitting(s, node, first, count, mover, ply, move)
        if slot == ABSENT and asked == KEEP and mover != s.player:
            sight = s.sight
            slot, chance = repair(s, node, first, count, mover, ply, swapped(old, one, other))
            if slot == ABSENT:
                s.sight = sight
            else:
                move, is_repaired = hash_at(s, node, slot), True
                ratio /= s.float_of(chance)
        if slot == ABSENT:
            return failed(s, start, ply, is_single)
        if asked == DRAW:
            ratio *= s.line_reals[row + ODDS] / s.odds
        weight = s.odds if mover < 0 else 1.0
        ratio *= weight / s.line_reals[row + WEIGHT]
        s.line_reals[row + TRIAL_ODDS], s.line_reals[row + TRIAL_WEIGHT] = s.odds, weight
        s.line[row + TRIAL], s.line[row + REPAIRED] = move, int(asked == KEEP and move != old)
        node, first = s.slot(slot), next_free(s, first, count)
        keep_state(s, node, ply + 1, 1 - s.line[row + COLUMNS + SIDE])
    if is_repaired:
        ratio *= way_back(s, start, one, other)
    if ratio * FINE > random_below(s, FINE):
        accept(s, start, is_single)
    return ABSENT


def failed(s: HistoriesState, start: int, ply: int, is_single: bool) -> int:
    """Where several moves have changed, it may be another that is seen through."""
    if ply > start and (is_single or not s.line[start * COLUMNS + FAILS_AT]):
        s.line[start * COLUMNS + FAILS_AT] = ply
    return ply


def swapped(move: int, one: int, other: int) -> int:
    return other if move == one else one if move == other else ABSENT


def draw_move(s: HistoriesState, node: Slot, first: int, count: int, mover: int) -> int:
    return sample_outcome(s, node, first, count, s.weights) if mover < 0 else random_below(s, count)


def fitting(
    s: HistoriesState, node: Slot, first: int, count: int, mover: int, ply: int, move: int
) -> int:
    """The slot in which the move has been made, if it is legal and looks like the true one."""
    slot = find_move(s, node, first, count, mover, move)
    return slot if slot != ABSENT and looks_true(s, node, slot, ply) else ABSENT


@outlined
def repair(
    s: HistoriesState, node: Slot, first: int, count: int, mover: int, ply: int, partner: int
) -> tuple[int, int]:
    """The slot of the partner if that fits, or else of any move that does. With it come the bits
    of the probability of that choice."""
    slot = fitting(s, node, first, count, mover, ply, partner)
    if slot != ABSENT:
        return slot, s.bits_of(1.0)
    slot, fits = any_fitting(s, node, first, count, mover, ply)
    if slot == ABSENT:
        return ABSENT, 0
    find_move(s, node, first, count, mover, hash_at(s, node, slot))
    return slot, s.bits_of(s.odds / s.float_of(fits))


@outlined
def any_fitting(
    s: HistoriesState, node: Slot, first: int, count: int, mover: int, ply: int
) -> tuple[int, int]:
    """Draws one of the weighed moves that fit. With it come the bits of the odds of them all."""
    chosen, fits, total = ABSENT, 0.0, 0.0
    for slot in range(first, first + count):
        weight = s.weights[slot] if s.has_weight and mover < 0 else 1.0
        total += weight
        if is_possible(s, slot, mover) and looks_true(s, node, slot, ply):
            fits += weight
            chosen = slot if fits * random_below(s, FINE) < weight * FINE else chosen
    return chosen, s.bits_of(fits / total)


@outlined
def way_back(s: HistoriesState, start: int, one: int, other: int) -> float:
    """The probability that the opposite proposal would undo all the repairs."""
    chance = 1.0
    for ply in range(start, s.plies):
        row = ply * COLUMNS
        if not s.line[row + REPAIRED]:
            continue
        node, new = restored(s, ply), s.line[row + TRIAL]
        count = s.moves(node, s.slot(1))
        mover, partner = s.mover(node), swapped(new, one, other)
        if fitting(s, node, 1, count, mover, ply, new) != ABSENT:
            return 0.0
        if partner == s.line[row + MOVE]:
            continue
        if fitting(s, node, 1, count, mover, ply, partner) != ABSENT:
            return 0.0
        fits = s.float_of(any_fitting(s, node, 1, count, mover, ply)[1])
        chance *= s.line_reals[row + ODDS] / fits
    return chance


def accept(s: HistoriesState, start: int, is_single: bool) -> None:
    is_new = False
    for ply in range(start, s.plies):
        row = ply * COLUMNS
        move = s.line[row + TRIAL]
        is_new |= move != s.line[row + MOVE]
        s.line[row + CHANGES] += int(move != s.line[row + MOVE])
        s.line[row + FRESH] += int(is_single and move != s.line[row + MOVE])
        s.line[row + MOVE], s.line_reals[row + ODDS] = move, s.line_reals[row + TRIAL_ODDS]
        s.line_reals[row + WEIGHT] = s.line_reals[row + TRIAL_WEIGHT]
        s.line[row + COLUMNS + SIDE] ^= 1
    s.accepted += int(is_new)
