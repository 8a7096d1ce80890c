"""The exact solver, for one player or for two who are opposed. Start reading at `proof`."""

from outplay.kernel.search import Search
from outplay.model.results import read_proven
from outplay.searches.exact.root import (
    list_candidates,
    solve,
    solve_batch,
    solve_each_move,
    try_root,
)
from outplay.searches.exact.solver import Solver

EXACT = Search(
    "exact",
    Solver,
    tasks=(solve, try_root, solve_batch, list_candidates),
    questions=(
        *("moves", "perform", "turn", "over", "result", "move_code", "identity", "fingerprint"),
        *("key", "bounds", "candidates", "priority", "plies_left", "banked", "change", "mover"),
        *("reset", "to_draw", "readings"),
    ),
    read_score=read_proven,
    threaded=(solve, try_root),
    batch_task=solve_each_move,
)
