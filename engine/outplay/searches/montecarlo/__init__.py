"""Monte Carlo tree search, for any number of players and with chance. Start at `sampling`."""

from outplay.kernel.search import Search
from outplay.searches.montecarlo.reading import log_visits, trace_most_visited
from outplay.searches.montecarlo.sampling import sample
from outplay.searches.montecarlo.tree import Sampler, replant

MONTE_CARLO = Search(
    "montecarlo",
    Sampler,
    tasks=(sample, replant, trace_most_visited, log_visits),
    questions=(
        *("moves", "perform", "turn", "mover", "over", "quiet", "move_code", "weight", "change"),
        *("estimate", "result", "all_values", "worth", "worths"),
        *("identity", "fingerprint", "reset", "bounds", "candidates", "stay_legal", "readings"),
    ),
    read_score=None,
    threaded=(sample,),
)
