"""Retrograde analysis: solving every position at once, by working back from the ends.

Ken Thompson, "Retrograde Analysis of Certain Endgames" (1986). `enumeration` finds the positions,
and alone calls the rules. `graph` works back. With chance or max-n, `components` takes the strongly
connected components in turn (Robert Tarjan, 1972), and `value_iteration` solves those with cycles.
"""

from outplay.searches.retrograde.components import solve_components
from outplay.searches.retrograde.enumeration import (
    EnumerationState,
    admit,
    begin,
    expand,
    explore,
    tighten,
)
from outplay.searches.retrograde.graph import (
    GraphState,
    count_outcomes,
    list_ends,
    reverse,
    work_back,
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
    GraphState,
    tasks=(reverse, list_ends, work_back, solve_components, count_outcomes),
    rule_calls=("moves",),
)
