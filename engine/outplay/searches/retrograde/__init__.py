"""Retrograde analysis: solving every position at once, by working back from the ends.

Ken Thompson, "Retrograde Analysis of Certain Endgames" (1986). `enumeration` finds the positions,
and alone calls the rules. It writes the moves on a `tape`, from which `backward` solves them. With
chance or max-n it makes a `graph` instead: `components` takes the strongly connected components in
turn (Robert Tarjan, 1972), and `value_iteration` solves those with cycles.
"""

from outplay.searches.retrograde.backward import (
    BackwardState,
    count_parents,
    index_rows,
    mark_ends,
    reverse,
    sweep_back,
    work_back,
)
from outplay.searches.retrograde.components import solve_components
from outplay.searches.retrograde.enumeration import (
    EnumerationState,
    admit,
    begin,
    expand,
    explore,
    tighten,
)
from outplay.searches.search import Search

ENUMERATION = Search(
    "enumeration",
    EnumerationState,
    tasks=(begin, explore, expand, admit, tighten),
    rule_calls=(
        *("moves", "perform", "turn", "mover", "weight", "banked", "reset"),
        *("result", "all_values", "worth", "worths"),
    ),
)
RETROGRADE = Search(
    "retrograde",
    BackwardState,
    tasks=(sweep_back, mark_ends, count_parents, reverse, work_back, index_rows, solve_components),
    rule_calls=("moves",),
)
