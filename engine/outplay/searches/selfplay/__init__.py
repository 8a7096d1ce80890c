"""Learning a network by playing it against itself. Start at `playing`."""

from outplay.kernel.search import Search
from outplay.searches.selfplay.learner import Learner
from outplay.searches.selfplay.playing import practise

SELF_PLAY = Search(
    "selfplay",
    Learner,
    tasks=(practise,),
    questions=(
        *("moves", "perform", "turn", "mover", "over", "weight", "candidates", "readings"),
        *("estimate", "result", "all_values", "worth", "worths"),
    ),
    read_score=None,
    threaded=(practise,),
    totals=("lessons",),
)
