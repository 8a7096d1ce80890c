"""The searches for games with chance, whose scores are expected values. Start at `opposed`."""

from outplay.kernel.search import Search
from outplay.model.results import read_expected
from outplay.searches.chance.events import look_for_horizon
from outplay.searches.chance.many import Forecaster, forecast, forecast_each_move
from outplay.searches.chance.opposed import Averager, average_each_move, average_root

_ASKED = "moves", "perform", "mover", "over", "quiet", "weight", "fingerprint"
_FOR_A_MODEL = "readings", "turn", "worth", "estimate"

EXPECTIMINIMAX = Search(
    "expectiminimax",
    Averager,
    tasks=(average_root, look_for_horizon),
    questions=(*_ASKED, *_FOR_A_MODEL, "move_code", "change"),
    read_score=read_expected,
    threaded=(average_root,),
    batch_task=average_each_move,
)
EXPECTIMAXN = Search(
    "expectimaxn",
    Forecaster,
    tasks=(forecast, look_for_horizon),
    questions=(*_ASKED, *_FOR_A_MODEL, "worths"),
    read_score=read_expected,
    threaded=(forecast,),
    batch_task=forecast_each_move,
)
