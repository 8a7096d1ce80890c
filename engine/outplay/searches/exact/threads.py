"""Which nodes the solver's threads share, and how one learns that its work is no longer needed."""

from outplay.kernel.questions import Slot
from outplay.kernel.sharing import SHARED_PLIES
from outplay.kernel.table import probe
from outplay.kernel.worker import OVERTAKEN, outlined
from outplay.model.scores import UNSETTLED
from outplay.searches.exact.solver import Solver, settled_by

SHARED_FROM = 13  # a node's size


def is_shared(s: Solver, node: Slot, ply: int) -> bool:
    large = node.size >= SHARED_FROM and (s.has_plies_left or ply < SHARED_PLIES)
    return s.parallel and s.use_table and large


@outlined
def look_back(s: Solver, ply: int) -> None:
    """Unwinds to the highest node of the line that the table now settles."""
    for above in range(ply + 1):
        if s.path[2 * above]:
            node, alpha = s.slot(s.path[2 * above] - 1), s.path[2 * above + 1]
            s.found = settled_by(s, node, above, probe(s, node, 0), alpha)
            if s.found != UNSETTLED:
                s.overtaken = above
                s.halt(OVERTAKEN)
