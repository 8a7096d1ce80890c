"""Rating every move, and drawing one by its rating."""

from __future__ import annotations

import math
import random
import statistics

from outplay.engine.call import Call
from outplay.engine.solve import analyse
from outplay.game.moves import in_order, paired
from outplay.game.results import Result, Score, weights_of, with_move
from outplay.searches.answers import Answer
from outplay.searches.numbers import within_bounds

SOFTNESS = 1 / 2  # of the scores' standard deviation. A move so much worse is e times less likely.


def rated(call: Call, depth: int | None) -> Answer:
    """The best move of a search by depth, with a policy from the scores of them all."""
    answers = analyse(call, depth, limited=True)
    best = max(answers, key=lambda answer: answer.score)
    sides = [{"win": 1, "loss": -1}.get(answer.score.outcome or "", 0) for answer in answers]
    if (side := sides[best.place]) != 0:
        weights = [float(answer.score == best.score) for answer in answers]
    else:
        values = [within_bounds(answer.score.value or 0) for answer in answers]
        rivals = [value for value, own in zip(values, sides, strict=True) if own == side]
        scale, top = SOFTNESS * statistics.pstdev(rivals) or 1.0, max(rivals)
        weights = [
            math.exp((value - top) / scale) if own == side else 0.0
            for value, own in zip(values, sides, strict=True)
        ]
    is_exact = all(answer.exact for answer in answers)
    score = best.score if is_exact or side else Score(None, best.score.value)
    return best._replace(score=score, exact=is_exact, policy=weights)


def tempered(result: Result, temperature: float, rng: random.Random) -> Result:
    """With a move that is drawn from its policy, raised to the power of 1 / temperature."""
    if not temperature or not (policy := weights_of(result)):
        return result
    moves, weights = policy
    top, places = max(weights), [place or 0 for place in paired(in_order(moves), moves)]
    odds = [(weights[at] / top) ** (1 / temperature) if weights[at] else 0.0 for at in places]
    move = moves[rng.choices(places, odds)[0]]
    return result if move is result.move else with_move(result, move)
