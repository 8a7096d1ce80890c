"""The searches. Each declares a `kernel.search.Search`, and the runtime knows no more of it."""

from typing import Any

from outplay.kernel.search import Search
from outplay.model import contract
from outplay.searches.chance import EXPECTIMAXN, EXPECTIMINIMAX
from outplay.searches.depth import DEPTH
from outplay.searches.exact import EXACT
from outplay.searches.maxn import MAXN


def to_the_end(game: Any, has_chance: bool) -> Search:
    search = to_a_depth(game, has_chance)
    return EXACT if search is DEPTH else search


def to_a_depth(game: Any, has_chance: bool) -> Search:
    if has_chance:
        return EXPECTIMAXN if contract.is_maxn(game) else EXPECTIMINIMAX
    return MAXN if contract.is_maxn(game) else DEPTH
