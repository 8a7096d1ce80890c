"""Solving a position or scoring its moves, and what is said if a limit ends that first."""

from __future__ import annotations

import contextlib
import math
from time import perf_counter

from outplay.engine.call import Call
from outplay.game.results import Proof, Score, widest
from outplay.searches.answers import Answer, Goal, LimitReached
from outplay.searches.iterative_deepening import ONE_PLY_SECONDS, deepen, depths, one_ply
from outplay.searches.worker import ALL_MOVES

PROOF_SHARE = 7 / 8  # of a solve's limit. The rest finds a move by depth if the proof has failed.


def solve(call: Call, weak: bool = False, only: int = ALL_MOVES) -> Answer:
    if call.guide:
        return call.guide.solve(weak, only)
    return call.search_for(Goal.SOLVE).solve(call, weak, only)


def solve_within_limits(call: Call, weak: bool) -> Answer:
    limits = call.deadline, call.node_limit
    if call.deadline is not None:
        call.deadline = call.started + (call.deadline - call.started) * PROOF_SHARE
    if call.node_limit is not None:
        call.node_limit -= int(call.node_limit * (1 - PROOF_SHARE))
    if call.report:
        call.report_often(lambda: _proven_so_far(call))
    try:
        return solve(call, weak)
    except LimitReached:
        proven = _proven_so_far(call)
    finally:
        call.deadline, call.node_limit = limits
        call.on_poll = None
    if proven.score.outcome == "win" or call.stopped:
        return proven
    if report := call.report:
        call.report = lambda answer: report(answer._replace(proof=proven.proof))
    found = deepen(call, None)._replace(proof=proven.proof)
    if found.score.outcome is None and proven.score.outcome:
        return proven._replace(place=found.place)
    return found


def _proven_so_far(call: Call) -> Answer:
    if call.guide:
        return call.guide.proven_so_far()
    return call.search_for(Goal.SOLVE).proven_so_far(call)


# Every move's score


def analyse(
    call: Call, depth: int | None, limited: bool, weak: bool = False, guesses: bool = True
) -> list[Answer]:
    """With `guesses`, a limit is no error, and the moves that it leaves are scored at one ply."""
    answers: list[Answer] = []
    try:
        if limited:
            _deepen_each(call, depth, answers)
        else:
            _solve_each(call, answers, weak)
    except LimitReached:
        if not guesses:
            raise
    due = min(perf_counter(), call.deadline or math.inf) + ONE_PLY_SECONDS
    for place in range(len(answers), len(call.moves)):
        answers.append(one_ply(call, place) if perf_counter() < due else call.guess(place))
    return answers


def _best(answers: list[Answer]) -> Answer:
    return max(answers, key=lambda answer: answer.raw)


def _solve_each(call: Call, answers: list[Answer], weak: bool) -> None:
    def so_far() -> Answer:
        best, (low, high) = _best(answers) if answers else None, widest(call.spec.has_chance)
        settled = len(answers), len(call.moves)  # those still to come may be better
        proof = Proof(best.score if best else low, high, settled[0] / settled[1], settled)
        known = call.unproven(best.place if best else 0)._replace(proof=proof)
        return known._replace(score=Score("win")) if proof.low.outcome == "win" else known

    call.report_often(so_far)
    for place in range(len(call.moves)):
        answers.append(solve(call, weak, place))


def _deepen_each(call: Call, last: int | None, answers: list[Answer]) -> None:
    search = call.search_for(Goal.DEPTH)
    for depth in depths(call, last):
        answers[:] = [
            answers[place]
            if answers and answers[place].exact
            else search.to_depth(call, depth, place, depth == last)
            for place in range(len(call.moves))
        ]
        if call.report:
            call.report(_best(answers)._replace(exact=False))
        if all(answer.exact for answer in answers):
            break


# The best few moves, as in chess's multi-PV


def best_few(call: Call, count: int, last: int | None, limited: bool) -> list[Answer]:
    """The best first. If a limit comes, they are those of the last depth that was finished."""
    leaders: list[Answer] = []
    with contextlib.suppress(LimitReached):
        for depth in depths(call, last) if limited else [None]:
            # Proven leaders may yet be overtaken, and only the others' own scores can show not.
            is_proven = leaders and all(answer.exact for answer in leaders[:count])
            wanted = len(call.moves) if is_proven or call.guide else count
            leaders = _leaders(call, wanted, depth, depth == last, leaders)
            if len(leaders) == len(call.moves) and all(answer.exact for answer in leaders):
                break
    if not leaders:
        leaders = sorted(analyse(call, 1, True), key=lambda answer: answer.score, reverse=True)
    return leaders[:count]


def _leaders(
    call: Call, count: int, depth: int | None, is_last: bool, before: list[Answer]
) -> list[Answer]:
    """Once there are enough, a move is scored only if a null window shows that it beats one."""
    search = call.search_for(Goal.SOLVE if depth is None else Goal.DEPTH)
    leaders: list[Answer] = []
    for place in dict.fromkeys([*(answer.place for answer in before), *range(len(call.moves))]):
        is_full = len(leaders) == count and call.spec.is_duel
        if is_full and not search.reaches(call, depth, leaders[-1].raw + 1, place):
            continue
        if depth is None:
            found = solve(call, only=place)
        else:
            found = search.to_depth(call, depth, place, is_last)
        leaders = sorted([*leaders, found], key=lambda answer: -answer.raw)[:count]
    return leaders
