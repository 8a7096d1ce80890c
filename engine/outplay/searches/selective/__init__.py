"""The selective alpha-beta, for one player or for two who are opposed. Start at `scouting`."""

from outplay.kernel.search import Search
from outplay.model.results import read_mixed
from outplay.searches.selective.scouting import list_candidates, scout_root, trace_best
from outplay.searches.selective.selector import Selector

SELECTIVE = Search(
    "selective",
    Selector,
    tasks=(scout_root, trace_best, list_candidates),
    questions=(
        *("moves", "perform", "turn", "over", "quiet", "estimate", "result", "move_code", "change"),
        *("identity", "fingerprint", "bounds", "candidates", "priority", "noisy", "null"),
        *("reset", "to_draw", "promise", "readings", "mover", "worth"),
    ),
    read_score=read_mixed,
    threaded=(scout_root,),
    is_exact=False,
)
