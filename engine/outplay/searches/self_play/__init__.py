"""Learning a network by self-play, from the values that a search backs up.

Each move is chosen by `best_first`, or with odds of `epsilon` at random. The nodes that it expands
learn their backed-up values. The positions of the game itself also learn from what came after, by
`td_lambda`, which carries values across chance. All are kept for a while as `examples`, and trained
on in random batches. All the threads write to the one network, with no lock.

A value here is in the network's own units: its distance from `middle`, in `spread`s.
"""

from outplay.searches.search import Search
from outplay.searches.self_play.state import SelfPlayState
from outplay.searches.self_play.td_lambda import self_play

SELF_PLAY = Search(
    "self_play",
    SelfPlayState,
    tasks=(self_play,),
    rule_calls=(
        *("moves", "perform", "turn", "mover", "over", "weight", "features"),
        *("estimate", "all_values", "worth", "worths"),
    ),
    threaded=(self_play,),
)
