"""Guessing a game's goals, from random games that start at the root.

Such a game tries every move, and goes on by one that does not end it. Each try is an example for
its cell: the cells that the player had, and whether the move won. A goal is then grown from a win
that none yet explains, a cell at a time, until no other example has them all. That is the way of
Ross Quinlan's FOIL ("Learning Logical Definitions from Relations", 1990).

A cell's examples are kept in *columns*, with a bit for each example: one for each of the player's
cells, one for the wins and one for the rest.
"""

from __future__ import annotations

from outplay.searches.nodes import generate_moves, make_move, poll_if_rung
from outplay.searches.numbers import Randomised, random_below
from outplay.searches.rule_calls import Slot
from outplay.searches.solver.goals import (
    ADVANCES,
    BLOCKS,
    CELLS,
    FIELDS,
    FOURS,
    GOAL_PLIES,
    ONES,
    OPEN,
    PLANES,
    PREVENTED,
    REPLY,
    REPLY_ADVANCES,
    REPLY_BLOCKS,
    TWOS,
    Goals,
    effect_of,
)
from outplay.searches.worker import OVER_BUDGET, Words, catching, outlined, sized

WINS, OTHERS, COLUMNS = range(CELLS, CELLS + 3)
MOST_WORDS = 32  # of a column
GAMES_EACH = 20  # word of a column
LARGEST_GOAL, MOST_FOUND = 7, 512  # cells; goals of one player
LEAST_WINS = 3  # of a goal, as fewer may be luck


class GoalFinding(Goals, Randomised):
    column_words: int
    cell_counts: Words = sized(lambda s: 2)
    held: Words = sized(lambda s: 2)  # the cells that each player has, in the game being played
    # By the cell's number
    effects: Words = sized(lambda s: 2 * CELLS)
    example_counts: Words = sized(lambda s: 2 * CELLS)
    met: Words = sized(lambda s: 2 * CELLS)  # the opponent's cells that it has been seen with
    allowed: Words = sized(lambda s: 2 * CELLS)  # and those that could always be played next
    codes: Words = sized(lambda s: 2 * CELLS)  # of its move
    columns: Words = sized(lambda s: 2 * CELLS * COLUMNS * MOST_WORDS if s.seeks_goals else 1)

    unexplained: Words = sized(lambda s: MOST_WORDS)
    matching: Words = sized(lambda s: MOST_WORDS)
    guessed: Words = sized(lambda s: MOST_FOUND)
    guess_count: int


@catching
def try_finding_goals(s: GoalFinding, words: int) -> None:
    find_goals(s, words)


@outlined
def find_goals(s: GoalFinding, words: int) -> None:
    """It sets `has_goals` if they explain most wins."""
    s.has_goals, s.column_words, s.rng = False, min(words, MOST_WORDS), 1 + words
    for cell in range(2 * CELLS):
        s.cell_of[s.effects[cell]] = s.example_counts[cell] = s.met[cell] = 0
    s.cell_counts[0] = s.cell_counts[1] = 0
    for _ in range(GAMES_EACH * s.column_words):
        play_examples(s)
    for at in range(FIELDS * (2 * CELLS + 1)):
        s.cells[at] = 0
    for at in range(2 * PLANES):
        s.planes[at] = 0
    balance = 0
    for player in range(2):
        s.guess_count = 0
        for cell in range(CELLS * player, CELLS * player + s.cell_counts[player]):
            balance += guess_goals(s, cell)
        adopt_goals(s, player)
    for player in range(2):
        for cell in range(CELLS * player, CELLS * player + s.cell_counts[player]):
            note_replies(s, cell)
    s.has_goals = balance > 0


def play_examples(s: GoalFinding) -> None:
    node, free = s.slot(0), 1
    s.held[0] = s.held[1] = 0
    for ply in range(GOAL_PLIES):
        poll_if_rung(s)
        first, count = generate_moves(s, node, free, ply)
        player, chosen, going_on, offered = s.turn(node), 0, 0, 0
        for slot in range(first, first + count):
            child = s.slot(slot)
            child.sign = make_move(s, node, child)
            child.effect, is_over = effect_of(s, node, child), s.over(child)
            cell = cell_for(s, player, child)
            add_example(s, cell, is_over != 0 and child.sign * s.result(child) > 0)
            offered |= 1 << cell % CELLS
            going_on += 1 - is_over
            chosen = slot if not is_over and random_below(s, going_on) == 0 else chosen
        if offered & s.held[player]:  # pieces come and go, so to have made a move means nothing
            s.halt(OVER_BUDGET)
        if ply:
            s.allowed[s.cell_of[node.effect] - 1] &= offered * int(node.sign < 0)
        if not going_on:
            return
        node, free = s.slot(chosen), first + count
        s.held[player] |= 1 << (s.cell_of[node.effect] - 1) % CELLS


def cell_for(s: GoalFinding, player: int, child: Slot) -> int:
    if not s.cell_of[child.effect]:
        if s.cell_counts[player] == CELLS:
            s.halt(OVER_BUDGET)
        cell = CELLS * player + s.cell_counts[player]
        s.cell_counts[player] += 1
        s.cell_of[child.effect], s.effects[cell] = 1 + cell, child.effect
        s.allowed[cell], s.codes[cell] = -1, s.move_code(child)
        for at in range(column(s, cell, 0), column(s, cell, COLUMNS)):
            s.columns[at] = 0
    return s.cell_of[child.effect] - 1


def column(s: GoalFinding, cell: int, which: int) -> int:
    return (COLUMNS * cell + which) * s.column_words


def first_of(s: GoalFinding, cells: int) -> int:
    return s.bit_length(cells & -cells) - 1


def add_example(s: GoalFinding, cell: int, wins: bool) -> None:
    s.met[cell] |= s.held[int(cell < CELLS)]
    count = s.example_counts[cell]
    if count < 64 * s.column_words:
        s.example_counts[cell] = count + 1
        at, bit, cells = count >> 6, 1 << (count & 63), s.held[int(cell >= CELLS)]
        s.columns[column(s, cell, OTHERS - int(wins)) + at] |= bit
        while cells:
            s.columns[column(s, cell, first_of(s, cells)) + at] |= bit
            cells &= cells - 1


@outlined
def match(s: GoalFinding, cell: int, goal: int) -> int:
    """Marks the cell's examples that have all the goal's other cells. Counts those that fail."""
    for at in range(s.column_words):
        s.matching[at] = -1
    goal &= ~(1 << cell % CELLS)
    while goal:
        for at in range(s.column_words):
            s.matching[at] &= s.columns[column(s, cell, first_of(s, goal)) + at]
        goal &= goal - 1
    return count_matching(s, cell, OTHERS, OTHERS)


@outlined
def count_matching(s: GoalFinding, cell: int, one: int, other: int) -> int:
    """The marked examples that are in both columns."""
    count, first, second = 0, column(s, cell, one), column(s, cell, other)
    for at in range(s.column_words):
        count += s.bit_count(s.matching[at] & s.columns[first + at] & s.columns[second + at])
    return count


@outlined
def guess_goals(s: GoalFinding, cell: int) -> int:
    """Returns how many of the cell's wins are explained, less how many are not."""
    own, balance = 1 << cell % CELLS, 0
    for at in range(s.column_words):
        s.unexplained[at] = s.columns[column(s, cell, WINS) + at]
        balance += s.bit_count(s.unexplained[at])
    for place in range(s.guess_count):
        if s.guessed[place] & own:
            explain(s, cell, s.guessed[place])
    for at in range(s.column_words):
        while s.unexplained[at]:
            win = s.unexplained[at] & -s.unexplained[at]
            goal = grown(s, cell, at, win)
            if goal and s.guess_count < MOST_FOUND:
                s.guessed[s.guess_count] = goal
                s.guess_count += 1
                explain(s, cell, goal)
            else:
                balance -= 2
            s.unexplained[at] &= ~win
    return balance


def explain(s: GoalFinding, cell: int, goal: int) -> None:
    match(s, cell, goal)
    for at in range(s.column_words):
        s.unexplained[at] &= ~s.matching[at]


def grown(s: GoalFinding, cell: int, at: int, win: int) -> int:
    """A goal among the cells of one example, or 0."""
    goal, spare = 1 << cell % CELLS, 0
    for other in range(s.cell_counts[int(cell >= CELLS)]):
        spare |= int(s.columns[column(s, cell, other) + at] & win != 0) << other
    while match(s, cell, goal):
        if not spare or s.bit_count(goal) > LARGEST_GOAL:
            return 0
        best = likeliest(s, cell, spare)
        goal, spare = goal | best, spare ^ best
    others = goal ^ 1 << cell % CELLS
    while others:
        if not match(s, cell, goal ^ others & -others):
            goal ^= others & -others
        others &= others - 1
    match(s, cell, goal)
    is_sound = count_matching(s, cell, WINS, WINS) >= LEAST_WINS
    return goal if is_sound and s.bit_count(goal) <= LARGEST_GOAL else 0


def likeliest(s: GoalFinding, cell: int, spare: int) -> int:
    """The cell with which the marked examples win most often."""
    best, odds = 0, -1.0
    while spare:
        wins = count_matching(s, cell, first_of(s, spare), WINS)
        share = wins / (2 + wins + count_matching(s, cell, first_of(s, spare), OTHERS))
        if share > odds:
            best, odds = spare & -spare, share
        spare &= spare - 1
    return best


@outlined
def adopt_goals(s: GoalFinding, player: int) -> None:
    """As many as there is room for, the smallest first."""
    for place in range(s.guess_count):  # or the first cells would have all the room
        other = random_below(s, place + 1)
        s.guessed[place], s.guessed[other] = s.guessed[other], s.guessed[place]
    count = 0
    for size in range(1, LARGEST_GOAL + 1):
        for place in range(s.guess_count):
            if s.bit_count(s.guessed[place]) == size and count < 64:
                adopt_goal(s, player, s.guessed[place], 1 << count)
                count += 1


def adopt_goal(s: GoalFinding, player: int, goal: int, bit: int) -> None:
    """A cell blocks it if it was never seen with one of the goal's."""
    size, at = s.bit_count(goal), PLANES * player
    s.planes[at + OPEN] |= bit
    s.planes[at + ONES] |= bit * (size & 1)
    s.planes[at + TWOS] |= bit * (size >> 1 & 1)
    s.planes[at + FOURS] |= bit * (size >> 2)
    while goal:
        own = CELLS * player + first_of(s, goal)
        s.cells[FIELDS * (1 + own) + ADVANCES] |= bit
        for theirs in range(CELLS * (1 - player), CELLS * (1 - player) + s.cell_counts[1 - player]):
            if not (s.met[theirs] >> own % CELLS | s.met[own] >> theirs % CELLS) & 1:
                s.cells[FIELDS * (1 + theirs) + BLOCKS] |= bit
                s.cells[FIELDS * (1 + theirs) + PREVENTED] = s.codes[own]
        goal &= goal - 1


def note_replies(s: GoalFinding, cell: int) -> None:
    """Only if the cell always allows just one."""
    if s.bit_count(s.allowed[cell]) == 1:
        reply = CELLS * int(cell < CELLS) + first_of(s, s.allowed[cell])
        at, its = FIELDS * (1 + cell), FIELDS * (1 + reply)
        s.cells[at + REPLY_ADVANCES] = s.cells[its + ADVANCES]
        s.cells[at + REPLY_BLOCKS], s.cells[at + REPLY] = s.cells[its + BLOCKS], s.codes[reply]
