"""Solving every position at once: `listing` finds them all, and the rest works back from the ends.

Only the listing puts questions to the game.
"""

from outplay.kernel.search import Search
from outplay.searches.retrograde.backward import list_ends, reverse, work_back
from outplay.searches.retrograde.components import solve_components
from outplay.searches.retrograde.graph import Grapher, count_outcomes
from outplay.searches.retrograde.listing import Lister, admit, begin, expand, explore, tighten

LIST = Search(
    "list",
    Lister,
    tasks=(begin, explore, expand, admit, tighten),
    questions=(
        *("moves", "perform", "turn", "mover", "weight", "banked", "reset"),
        *("result", "all_values", "worth", "worths"),
    ),
    read_score=None,
)
GRAPH = Search(
    "graph",
    Grapher,
    tasks=(reverse, list_ends, work_back, solve_components, count_outcomes),
    questions=("moves",),
    read_score=None,
)
