"""The search to a depth, for one player or for two who are opposed. Start reading at `negamax`."""

from outplay.kernel.search import Search
from outplay.model.results import read_mixed
from outplay.searches.depth.confirming import confirm, deepen_each_move
from outplay.searches.depth.negamax import Deepener, search_root

DEPTH = Search(
    "depth",
    Deepener,
    tasks=(search_root, confirm),
    questions=(
        *("moves", "perform", "turn", "over", "quiet", "estimate", "result", "move_code"),
        *("identity", "fingerprint", "reset", "to_draw", "bounds", "priority", "promise", "change"),
    ),
    read_score=read_mixed,
    threaded=(search_root, confirm),
    totals=("horizons", "draws"),
    batch_task=deepen_each_move,
)
