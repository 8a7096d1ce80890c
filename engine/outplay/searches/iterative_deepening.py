"""Iterative deepening: one depth after another, so that a limit always finds an answer in hand.

Each depth leaves in the table the moves that the next tries first. This also breaks ties, and makes
do with one ply where a limit has left no time for a search.
"""

from __future__ import annotations

import contextlib
import math
import random
from collections.abc import Iterator
from time import perf_counter
from typing import TYPE_CHECKING

from outplay.game import contract
from outplay.game.moves import in_order, paired
from outplay.game.results import Score, ending, expectation
from outplay.game.scores import INFINITY, MAX_PLY
from outplay.searches.answers import Answer, Goal, LimitReached
from outplay.searches.chance_nodes import WIDEST
from outplay.searches.search import Search

if TYPE_CHECKING:
    from outplay.engine.call import Call

MOST_SKIPPED = 3  # depths
DEEPEST_WITH_CHANCE = MAX_PLY // 10  # unless a depth is named. Outcomes take plies too.
FEW_NODES = 50_000  # a search that samples and takes fewer is made again, more widely
ONE_PLY_SECONDS = 0.005  # past the limit, for the moves that it left without a score


def depths(call: Call, last: int | None, skipped: int = 0) -> Iterator[int]:
    deepest = DEEPEST_WITH_CHANCE if call.spec.has_chance else MAX_PLY
    last = deepest if last is None else min(last, MAX_PLY)
    depth = 1
    while depth < last - skipped:
        yield depth
        depth += 1 + depth // 32
    yield last


def deepen(call: Call, last: int | None) -> Answer:
    search, answer, skipped = call.search_for(Goal.DEPTH), None, _skipped(call, last)
    with contextlib.suppress(LimitReached):
        for depth in depths(call, last, skipped):
            if depth == last:
                answer = search.to_depth(call, depth, skipped=skipped)
            else:
                answer = search.to_depth(call, depth, is_last=False)
            if call.seed is not None:  # now, because a limit would leave no time for it later
                answer = break_tie(call, answer, False)
            if call.report:
                call.report(answer)
            if answer.exact:
                break
    return answer or call.guess(best_at_one_ply(call, random.Random(call.seed or 0)))


def _skipped(call: Call, last: int | None) -> int:
    """As Python, the depths just short of the last cost more than the order that they bring. With
    chance, all do. So they are left out, unless a limit or a report may want their answers."""
    if not last or call.deadline is not None or call.node_limit is not None or call.report:
        return 0
    if call.spec.has_chance:
        return last
    is_tuned = not call.root.referee and "use_tuning" not in call.state.settings.off
    return 0 if is_tuned else max(min(MOST_SKIPPED, last - 2), 0)


class Deepening:
    """The same for a player. Each `go_on` runs until a limit, and gives None if it has no move."""

    def __init__(self, call: Call, search: Search, last: int | None) -> None:
        self._call, self._search, self._depths = call, search, [*depths(call, last)]
        self._found: Answer | None = None
        call.seed = call.new_seed()

    def go_on(self) -> Answer | None:
        call = self._call
        while self._depths and not (self._found and self._found.exact):
            nodes, samplings = call.nodes, call.totals.get("samplings", 0)
            try:
                found = break_tie(call, self._search.to_depth(call, self._depths[0]), False)
            except LimitReached:
                break
            if not found.exact:
                found = found._replace(score=Score(None, found.score.value))
            self._found = found
            is_cheap = call.nodes - nodes < FEW_NODES and len(self._depths) == 1
            has_sampled = call.totals.get("samplings", 0) > samplings
            if is_cheap and has_sampled and call.widening is not None and call.widening < WIDEST:
                call.widening += 1  # and the last depth is searched again
            else:
                del self._depths[0]
            if call.report:
                call.report(found)
        return self._found


# Choosing among equally good moves


def break_tie(call: Call, answer: Answer, weak: bool) -> Answer:
    """The first move that is as good, in the order of `moves()` or in the seed's."""
    if answer.depth == 0:
        return answer
    search = call.search_for(Goal.SOLVE if answer.depth is None else Goal.DEPTH)
    places, raw = _tie_order(call, search), answer.raw
    if weak and answer.depth is None and not call.spec.has_chance:
        if raw < 0 and not call.spec.is_maxn:  # every move loses
            return answer._replace(place=places[0])
        raw = -INFINITY + 1 if raw < 0 else min(raw, 1)
    with contextlib.suppress(LimitReached):
        for place in places[: places.index(answer.place)]:
            if call.guide and answer.depth is None:
                found = call.guide.reaches(raw, place)
            else:
                found = search.reaches(call, answer.depth, raw, place)
            if found:
                return answer._replace(place=place, values=found.values)
    return answer


def _tie_order(call: Call, search: Search) -> list[int]:
    moves, referee = call.moves, call.root.referee
    places = list(range(len(moves)))
    if call.seed is not None:  # it shuffles an order that is the same in every call
        if referee is None:
            places.sort(key=call.search_places(search).__getitem__)
        elif referee.shuffles:
            places = [place or 0 for place in paired(in_order(moves), moves)]
        random.Random(call.seed).shuffle(places)
    return places


# Scoring moves by their children alone


def best_at_one_ply(call: Call, rng: random.Random) -> int:
    """Under a time limit, only the moves that can be seen in a moment count, and if that is none,
    it is one at random."""
    places, scores = list(range(len(call.moves))), {}
    rng.shuffle(places)
    due = math.inf if call.deadline is None else perf_counter() + ONE_PLY_SECONDS / 5
    for place in places:
        if call.stopped or perf_counter() >= due:
            break
        scores[place] = one_ply(call, place).score
    return max(scores, key=scores.__getitem__) if scores else places[0]


def one_ply(call: Call, place: int) -> Answer:
    game, referee = call.game, call.root.referee
    child = call.child(game, call.moves[place])
    values = referee.values(child) if referee else contract.checked_values(child)
    value, is_over = values[contract.turn(game)], bool(contract.over(child))
    if call.spec.has_chance:
        score = expectation(value)
    else:
        score = ending(value, 1, call.spec.quickest_win) if is_over else Score(None, value)
    return Answer(place, 0, score, is_over, 1)
