"""The searches. Each declares a `kernel.search.Search`, and the runtime knows no more of it."""

from typing import Any

from outplay.kernel.search import Search
from outplay.model import contract
from outplay.searches.depth import DEPTH
from outplay.searches.exact import EXACT
from outplay.searches.maxn import MAXN


def to_the_end(game: Any) -> Search:
    return MAXN if contract.is_maxn(game) else EXACT


def to_a_depth(game: Any) -> Search:
    return MAXN if contract.is_maxn(game) else DEPTH
