"""Listing every position that can be reached, breadth first, and every move between them.

The positions that wait their turn are kept whole, in the frontier, and the rest only as hashes. A
batch of them is *expanded*, which threads can share, and its children are then *admitted*
in order. So the numbering is the same with any number of threads.
"""

from __future__ import annotations

from outplay.searches.counters import Counted
from outplay.searches.nodes import generate_moves, weigh_outcomes
from outplay.searches.retrograde.frontier import Frontier, drop_states, push_state, unpack_state
from outplay.searches.retrograde.graph import Graph, set_value, step
from outplay.searches.retrograde.tape import put, row_for
from outplay.searches.rule_calls import Slot
from outplay.searches.tablebase_index import (
    ABSENT,
    home_of,
    insert,
    length_for,
    number_at,
    place_for,
    stable_hash_of,
)
from outplay.searches.worker import NO_STABLE_HASH, RealWords, Words, lent, outlined, sized

# A child's record. FIRST is where its state starts.
KEY, CHECK, TURNED, EXTRA, FIRST, RECORD = range(6)
BATCH, FETCHED_AHEAD, FETCHED_LINES = 256, 16, 3
FIRST_HOMES = 1024


class EnumerationState(Graph, Frontier, Counted):
    is_taped: bool  # or else the moves make a graph
    leads_back: bool  # some move's child is not a later position
    expanded: int  # positions
    chances: int  # the batch's positions at which chance is to move
    pause_at: int  # a count of edges and expanded positions

    # A batch
    skipped: int  # waiting positions that other threads have before it
    share: int  # the most that it may have
    room: int  # the words of states after which it ends
    taken: int
    taken_halves: int  # of the frontier
    summaries: Words = lent()  # for each position: its number of children, and its value's bits
    children: int
    records: Words = lent()
    states: Words = lent()
    weights: RealWords = sized(lambda s: s.capacity)  # per slot


def begin(s: EnumerationState) -> None:
    s.homes, s.row_count = FIRST_HOMES, 1
    record(s, s.slot(0), 0, 0.0, 0)
    number_for(s, 0)


def explore(s: EnumerationState) -> None:
    """Goes on alone for a while."""
    while s.expanded < s.positions and s.expanded + s.edge_count < s.pause_at:
        s.share = min(BATCH, s.positions - s.expanded)
        expand(s)
        admit(s)


@outlined
def expand(s: EnumerationState) -> None:
    """Records the children of a batch, and starts its own positions' rows."""
    at, used, node = s.head, 0, s.slot(0)
    for _ in range(s.skipped):
        at = unpack_state(s, at)
    start, s.taken, s.children = at, 0, 0
    while s.taken < s.share and used < s.room:
        step(s)
        number, before = s.expanded + s.skipped + s.taken, s.children
        at = unpack_state(s, at)
        s.restore(node, s.unpacked, 0)
        s.discard(s.unpacked, 0)
        first, count = generate_moves(s, node, 1, 1)
        mover = mover_at(s, node)
        if not s.is_taped:
            start_row(s, node, number, mover, count == 0)
        elif count == 0:
            s.summaries[2 * s.taken + 1] = s.bits_of(opposed_value(s, node, mover))
        if mover < 0 and count:
            s.chances += 1
            weigh_outcomes(s, node, first, count, s.weights)
        for slot in range(first, first + count):
            if mover >= 0 or s.weights[slot] > 0:
                step(s)
                s.perform(s.slot(slot), node)
                used = record(s, s.slot(slot), max(mover, 0), s.weights[slot], used)
        s.summaries[2 * s.taken] = s.children - before
        s.taken += 1
    s.taken_halves = at - start


def mover_at(s: EnumerationState, node: Slot) -> int:
    return s.mover(node) if s.has_chance else s.turn(node)


def opposed_value(s: EnumerationState, node: Slot, mover: int) -> float:
    return s.worth(node) * (-1 if mover == 1 else 1) if s.has_chance else float(s.result(node))


def start_row(s: EnumerationState, node: Slot, number: int, mover: int, is_over: bool) -> None:
    s.rows[number * s.row_words] = mover
    if s.has_banked and s.is_banked:
        set_value(s, number, 1, s.banked(node))
    if not is_over:
        return
    if s.is_opposed:
        set_value(s, number, 0, opposed_value(s, node, mover))
    elif s.has_chance:
        s.worths(node)
        for player in range(s.players):
            set_value(s, number, player, s.float_of(s.values[player]))
    else:
        s.all_values(node)
        for player in range(s.players):
            set_value(s, number, player, s.values[player])


def record(s: EnumerationState, child: Slot, side: int, weight: float, used: int) -> int:
    """Adds a child to the batch. Returns the words of states that it then has."""
    if s.has_reset:
        s.reset(child, child)
    at, (key, check) = RECORD * s.children, stable_hash_of(s, child)
    if not key:
        s.halt(NO_STABLE_HASH)
    s.records[at + KEY], s.records[at + CHECK], s.records[at + FIRST] = key, check, used
    s.records[at + TURNED] = int(s.is_opposed and max(mover_at(s, child), 0) != side)
    s.records[at + EXTRA] = s.bits_of(s.banked(child) if s.has_banked and s.is_banked else weight)
    s.children += 1
    s.keep(child, s.states, used)
    return used + 1 + s.states[used]


@outlined
def admit(s: EnumerationState) -> None:
    """Numbers a batch's children, writes its moves, and takes its positions off the frontier."""
    child = 0
    for ahead in range(FETCHED_AHEAD):
        fetch_home(s, ahead)
    for place in range(s.taken):
        count = s.summaries[2 * place]
        for _ in range(count):
            step(s)
            fetch_home(s, child + FETCHED_AHEAD)
            add_move(s, RECORD * child)
            child += 1
        s.expanded += 1
        if not s.is_taped:
            s.starts[s.expanded] = s.edge_count
        elif count:
            put(s, count, 0)
        else:
            put(s, row_for(s, s.float_of(s.summaries[2 * place + 1]), 0), 1)
    drop_states(s, s.taken_halves)


def fetch_home(s: EnumerationState, child: int) -> None:
    if child < s.children:
        at = 2 * home_of(s.records[RECORD * child + KEY], s.homes)
        for line in range(FETCHED_LINES):
            s.prefetch(s.index, at + 8 * line)


def add_move(s: EnumerationState, at: int) -> None:
    known = s.positions
    number = number_for(s, at)
    if s.is_taped:
        put(s, known - number, s.records[at + TURNED])
        s.leads_back |= number <= s.expanded
    else:
        s.edges[s.edge_count] = number << 1 | s.records[at + TURNED]
        if s.is_weighed or s.is_banked:
            s.extras[s.edge_count] = s.float_of(s.records[at + EXTRA])
    s.edge_count += 1


def number_for(s: EnumerationState, at: int) -> int:
    """That of a recorded position. A new one joins the frontier."""
    key, check, first = s.records[at + KEY], s.records[at + CHECK], s.records[at + FIRST]
    place = place_for(s.index, s.homes, key, check)
    number = number_at(s.index, place, key, check)
    if number != ABSENT:
        s.discard(s.states, first)
        return number
    insert(s.index, place, key, check << 32 | s.positions)
    push_state(s, s.states, first)
    s.positions += 1
    if is_crowded(s.homes, s.positions):
        rehome(s, more_homes(s.homes))
    return s.positions - 1


def is_crowded(homes: int, positions: int) -> bool:
    return 8 * positions > 7 * homes


def more_homes(homes: int) -> int:
    return homes * 6 // 5 if homes >= 1 << 20 else 4 * homes


def tighten(s: EnumerationState) -> None:
    rehome(s, s.positions * 8 // 7 + 1)


@outlined
def rehome(s: EnumerationState, homes: int) -> None:
    """Gives the index another size, in place: its entries go to the far end, and then come back."""
    end = top = 2 * length_for(max(homes, s.homes), s.positions)
    for at in range(2 * length_for(s.homes, s.positions) - 2, -2, -2):
        top -= move_entry(s, at, top - 2)
    free = 0
    for at in range(top, end, 2):
        free = max(free, 2 * home_of(s.index[at], homes))
        free += move_entry(s, at, free)
    s.homes = homes


def move_entry(s: EnumerationState, at: int, to: int) -> int:
    """Returns the words that it has moved: none, if there is no entry. `to` is free."""
    step(s)
    key, rest = s.index[at], s.index[at + 1]
    s.index[at] = s.index[at + 1] = 0
    s.index[to], s.index[to + 1] = key, rest
    return 2 * int(key != 0)
