"""What users ask, with the arguments checked and the answers made into results."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any

from outplay.engine.brief import BriefSolver, is_brief
from outplay.engine.call import Call, Guide
from outplay.engine.pv import LineFinder, snapshot
from outplay.engine.solve import analyse, best_few, solve_within_limits
from outplay.engine.state import EngineState, silenced
from outplay.errors import ArgumentError
from outplay.game import arguments, contract
from outplay.game.base import Game
from outplay.game.chance import CHANCE
from outplay.game.referee import Referee
from outplay.game.results import Line, Result, Score, ending, expectation, weakened
from outplay.game.spec import spec_of
from outplay.game.states import clone
from outplay.searches.answers import Answer, Goal, LimitReached
from outplay.searches.iterative_deepening import break_tie, deepen

Progress = Callable[[Result], object]


def legal_moves(game: Game, may_hide: bool = False) -> list[Any]:
    arguments.check_game(game, may_hide)
    return contract.listed(game)


@silenced
def prepare(state: EngineState, game: Game) -> None:
    moves = legal_moves(game)
    state.ask(game, moves, lambda _: None, Goal.SOLVE, Goal.DEPTH, proving=True)


def solve(state: EngineState, game: Game, weak: bool = False, nodes: int | None = None) -> Result:
    return best(state, game, solving=True, weak=weak, nodes=nodes)


@silenced
def attempt(
    state: EngineState, game: Game, weak: bool, time: float | None, nodes: int | None
) -> Result:
    """The solver alone, for all of the limits. If they end it, the result is only what it has
    proven: none of them is kept back to find a move by depth."""
    if not (moves := legal_moves(game)):
        return _finished(state, game, True, weak)
    contract.turn(game)

    def ask(call: Call) -> Result:
        search = call.search_for(Goal.SOLVE)
        try:
            answer = search.solve(call, weak)
        except LimitReached:
            return _result(call, search.proven_so_far(call), weak)
        return _result(call, break_tie(call, answer, weak) if game.PLAYERS == 1 else answer, weak)

    return state.ask(game, moves, ask, Goal.SOLVE, proving=True, time=time, nodes=nodes)


@silenced
def best(
    state: EngineState,
    game: Game,
    depth: int | None = None,
    solving: bool = False,
    weak: bool = False,
    time: float | None = None,
    nodes: int | None = None,
    progress: Progress | None = None,
    seed: int | None = None,
    history: Iterable[Game] | None = None,
    guide_for: Callable[[Call], Guide] | None = None,
) -> Result:
    """The best move, by a solve or by depth."""
    if progress is not None or seed is not None:
        arguments.function("progress", progress)
        seed = arguments.count("seed", seed, least=-(1 << 128))
    if is_limited := time is not None or nodes is not None:
        time = arguments.amount("time", time, "seconds")
        nodes = arguments.count("nodes", nodes, least=0)
    if not (moves := legal_moves(game)):
        return _finished(state, game, solving, weak)
    past = None if type(history) is tuple and not history else _past(game, history)
    is_plain = solving and not (is_limited or past or progress or guide_for) and seed is None
    if is_plain and state.brief and (result := state.solve_briefly(game, moves, weak)):
        return result
    contract.turn(game)  # chance has no move to choose

    # A depth must score as minimax does, and a book knows no history.
    oracle = state.oracle if depth is None and not past else None
    if oracle and (known := known_result(state, game, moves, weak, seed)):
        if progress:
            progress(known)
        return known

    def ask(call: Call) -> Result:
        call.seed = seed
        if guide_for:
            call.guide = guide_for(call)
        elif oracle:
            call.guide = oracle.guide(call)
        if progress:
            call.report = lambda answer: progress(_result(call, answer, weak))
        answer = solve_within_limits(call, weak) if solving else deepen(call, depth)
        # With a seed, a search by depth has broken its ties already.
        if (seed is None and game.PLAYERS == 1) or (seed is not None and answer.depth is None):
            answer = break_tie(call, answer, weak)
        result = _result(call, answer, weak)
        if is_plain and is_brief(call):
            state.brief = BriefSolver(call)
        if progress and solving:
            progress(result)
        return result

    if solving and not is_limited:
        return state.ask(game, moves, ask, Goal.SOLVE, proving=True, history=past)
    goals = (Goal.SOLVE, Goal.DEPTH) if solving else (Goal.DEPTH,)
    return state.ask(
        game, moves, ask, *goals, proving=solving, time=time, nodes=nodes, history=past
    )


def _past(game: Game, history: Iterable[Game] | None) -> list[Game] | None:
    """Copies, because a result's line is worked out later."""
    return [*map(clone, arguments.history(game, history))] or None


@silenced
def scores(
    state: EngineState,
    game: Game,
    depth: int | None,
    time: float | None = None,
    progress: Progress | None = None,
    history: Iterable[Game] | None = None,
    *,
    weak: bool = False,
    guesses: bool = True,
    may_hide: bool = False,
) -> list[tuple[Any, Score]]:
    """Each move with its score. If the game `may_hide` something, that is seen all the same."""
    depth = arguments.count("depth", depth, least=1)
    limited = depth is not None or time is not None
    if weak and limited:
        raise ArgumentError("weak=True finds who wins by solving, so it takes no depth or time")
    time = arguments.amount("time", time, "seconds")
    arguments.function("progress", progress)
    if not (moves := legal_moves(game, may_hide)):
        return []
    contract.turn(game)
    past = _past(game, history)
    oracle = state.oracle if depth is None and not past else None
    if oracle and (answers := oracle.answers(game, moves)):
        return [(moves[a.place], a.weak_if(weak and bool(a.score.outcome)).score) for a in answers]

    def ask(call: Call) -> list[tuple[Any, Score]]:
        call.guide = oracle.guide(call) if oracle else None
        if progress:
            call.report = lambda answer: progress(_result(call, answer, False))
        answers = analyse(call, depth, limited, weak, guesses)
        return [(call.moves[answer.place], call.told(answer).score) for answer in answers]

    goal = Goal.DEPTH if limited else Goal.SOLVE
    return state.ask(game, moves, ask, goal, proving=not limited, time=time, history=past)


@silenced
def best_lines(
    state: EngineState, game: Game, count: int, depth: int | None, time: float | None
) -> list[Result]:
    count, depth = arguments.needed("count", count, 1), arguments.count("depth", depth, least=1)
    limited = depth is not None or time is not None
    time = arguments.amount("time", time, "seconds")
    if not (moves := legal_moves(game)):
        return []
    contract.turn(game)
    oracle = state.oracle if depth is None else None

    def ask(call: Call) -> list[Result]:
        call.guide = oracle.guide(call) if oracle else None
        known = sorted(
            oracle.answers(game, moves) if oracle else [], key=lambda a: a.score, reverse=True
        )
        answers = known[:count] or best_few(call, count, depth, limited)
        return [_result(call, answer, False) for answer in answers]

    goal = Goal.DEPTH if limited else Goal.SOLVE
    return state.ask(game, moves, ask, goal, proving=not limited, time=time)


def known_result(
    state: EngineState, game: Game, moves: list[Any], weak: bool, seed: int | None = None
) -> Result | None:
    """The result that the state's oracle has, if any."""
    started, oracle = perf_counter(), state.oracle
    if not (oracle and moves and (verdict := oracle.verdict(game, moves, seed))):
        return None
    move, answer = verdict.move, verdict.answer.weak_if(weak and bool(verdict.answer.score.outcome))
    line = LineFinder(state.origin, clone(game), move, answer, weak, verdict.rules)
    depth, seconds = answer.score.plies or 0, perf_counter() - started
    return Result(move, answer.score, True, depth, 0, seconds, False, line)


def final_result(game: Game, weak: bool) -> Result:
    values = contract.checked_values(game)
    if contract.mover(game) == CHANCE or spec_of(game).has_chance:
        score, weak = expectation(values[contract.side(game)]), False
    else:
        score = ending(values[contract.turn(game)], 0, bool(game.QUICKEST_WIN))
    return Result(None, weakened(score) if weak else score, True, 0, 0, 0.0, False, ([], values))


def _finished(state: EngineState, game: Game, solving: bool, weak: bool) -> Result:
    referee = Referee(game, strict=solving)
    with referee.dependencies.playing():
        referee.values(game)
        result = final_result(game, weak)
    if referee.chance:
        state.warn_of_chance(game, referee.chance)
        result.score, result.exact = Score(None, result.score.value), False
    return result


def _result(call: Call, answer: Answer, weak: bool) -> Result:
    root, move = call.root, call.moves[answer.place]
    game, referee = snapshot(call.state, root), root.referee
    line: Line | LineFinder
    if referee and referee.chance:  # no line can be expected
        answer, mover = call.told(answer), contract.turn(game)
        values = answer.values or contract.opposed_values(game, mover, answer.score.value or 0)
        line = [move], values
    else:
        rules = referee.dependencies if referee else root.entry
        past = [*root.history.positions] if root.history else None
        line = LineFinder(call.state.origin, game, move, answer, weak, rules, past)
    depth = call.deepest if answer.depth is None else answer.depth
    seconds, nodes = (
        perf_counter() - call.started,
        call.total_nodes() if call.running else call.nodes,
    )
    effort = depth, nodes, seconds, not referee
    return Result(move, answer.score, answer.exact, *effort, line, answer.proof)
