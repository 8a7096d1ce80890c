"""The searches that answer for a position. The first that serves a game and a goal is used."""

import functools

from outplay.game.spec import Spec
from outplay.searches.answers import Goal
from outplay.searches.expectimaxn import EXPECTIMAXN
from outplay.searches.expectiminimax import EXPECTIMINIMAX
from outplay.searches.hidden import HIDDEN_SEARCHES
from outplay.searches.maxn import MAXN
from outplay.searches.mcts import MCTS
from outplay.searches.negamax import NEGAMAX
from outplay.searches.pvs import PVS
from outplay.searches.search import Search
from outplay.searches.solver import SOLVER
from outplay.searches.whole_games import WHOLE_GAMES

SEARCHES: tuple[Search, ...] = (
    *(SOLVER, NEGAMAX, PVS, MAXN, EXPECTIMINIMAX, EXPECTIMAXN, MCTS),
    *(*HIDDEN_SEARCHES, WHOLE_GAMES),  # these serve no goal, and are called by name
)


@functools.lru_cache(maxsize=256)
def search_for(spec: Spec, goal: Goal) -> Search:
    return next(search for search in SEARCHES if search.serves(spec, goal))
