"""What users ask, with the arguments checked and the answers made into results."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any

from outplay.guards.referee import Referee
from outplay.model import arguments, contract
from outplay.model.chance import CHANCE, has_chance
from outplay.model.game import Game
from outplay.model.results import Line, Result, Score, ending, expectation, weakened
from outplay.model.states import clone
from outplay.searches import to_a_depth, to_the_end
from outplay.session.analysis import analyse, best_few
from outplay.session.answers import Answer
from outplay.session.deepening import deepen
from outplay.session.lines import LineFinder, snapshot
from outplay.session.searcher import Searcher
from outplay.session.session import Session
from outplay.session.solving import solve_within_limits
from outplay.session.ties import break_tie

Progress = Callable[[Result], object]


def legal_moves(game: Game) -> list[Any]:
    arguments.check_game(game)
    return contract.listed(game)


def prepare(searcher: Searcher, game: Game) -> None:
    moves = legal_moves(game)
    searcher.ask(game, moves, lambda _: None, to_the_end, to_a_depth, proving=True)


def solve(searcher: Searcher, game: Game, weak: bool = False, nodes: int | None = None) -> Result:
    return best(searcher, game, solving=True, weak=weak, nodes=nodes)


def best(
    searcher: Searcher,
    game: Game,
    depth: int | None = None,
    solving: bool = False,
    weak: bool = False,
    time: float | None = None,
    nodes: int | None = None,
    progress: Progress | None = None,
    seed: int | None = None,
    history: Iterable[Game] | None = None,
) -> Result:
    """The best move, by a solve or by depth."""
    arguments.function("progress", progress)
    seed = seed if seed is None else arguments.count("seed", seed, least=-(1 << 128))
    if time is not None or nodes is not None:
        time = arguments.amount("time", time, "seconds")
        nodes = arguments.count("nodes", nodes, least=0)
    if not (moves := legal_moves(game)):
        return _finished(searcher, game, solving, weak)
    contract.turn(game)  # chance has no move to choose

    past = _past(game, history)
    # A depth must score as minimax does, and a book knows no history.
    oracle = searcher.oracle if depth is None and not past else None
    if oracle and (known := known_result(searcher, game, moves, weak, seed)):
        if progress:
            progress(known)
        return known

    def ask(session: Session) -> Result:
        session.seed, session.guide = seed, oracle.guide(session) if oracle else None
        if progress:
            session.report = lambda answer: progress(_result(searcher, session, answer, weak))
        answer = solve_within_limits(session, weak) if solving else deepen(session, depth)
        drawn = seed is not None and answer.depth is not None  # by the search, at each depth
        if (seed is not None or game.PLAYERS == 1) and not drawn:
            answer = break_tie(session, answer, weak)
        result = _result(searcher, session, answer, weak)
        if progress and solving:
            progress(result)
        return result

    if solving and time is None and nodes is None:
        return searcher.ask(game, moves, ask, to_the_end, proving=True, history=past)
    searches = [to_the_end] * solving + [to_a_depth]
    return searcher.ask(
        game, moves, ask, *searches, proving=solving, time=time, nodes=nodes, history=past
    )


def _past(game: Game, history: Iterable[Game] | None) -> list[Game] | None:
    """Copies, because a result's line is worked out later."""
    return [*map(clone, arguments.history(game, history))] or None


def scores(
    searcher: Searcher,
    game: Game,
    depth: int | None,
    time: float | None = None,
    progress: Progress | None = None,
    history: Iterable[Game] | None = None,
    *,
    weak: bool = False,
    guesses: bool = True,
) -> list[tuple[Any, Score]]:
    """Each move with its score."""
    depth = arguments.count("depth", depth, least=1)
    limited = depth is not None or time is not None
    time = arguments.amount("time", time, "seconds")
    arguments.function("progress", progress)
    if not (moves := legal_moves(game)):
        return []
    contract.turn(game)
    past = _past(game, history)
    oracle = searcher.oracle if depth is None and not past else None
    if oracle and (answers := oracle.answers(game, moves)):
        return [(moves[a.place], a.weak_if(weak and bool(a.score.outcome)).score) for a in answers]

    def ask(session: Session) -> list[tuple[Any, Score]]:
        session.guide = oracle.guide(session) if oracle else None
        if progress:
            session.report = lambda answer: progress(_result(searcher, session, answer, False))
        answers = analyse(session, depth, limited, weak, guesses)
        return [(session.moves[answer.place], session.told(answer).score) for answer in answers]

    search = to_a_depth if limited else to_the_end
    return searcher.ask(game, moves, ask, search, proving=not limited, time=time, history=past)


def best_lines(
    searcher: Searcher, game: Game, count: int, depth: int | None, time: float | None
) -> list[Result]:
    count, depth = arguments.needed("count", count, 1), arguments.count("depth", depth, least=1)
    limited = depth is not None or time is not None
    time = arguments.amount("time", time, "seconds")
    if not (moves := legal_moves(game)):
        return []
    contract.turn(game)
    oracle = searcher.oracle if depth is None else None

    def ask(session: Session) -> list[Result]:
        session.guide = oracle.guide(session) if oracle else None
        known = sorted(
            oracle.answers(game, moves) if oracle else [], key=lambda a: a.score, reverse=True
        )
        answers = known[:count] or best_few(session, count, depth, limited)
        return [_result(searcher, session, answer, False) for answer in answers]

    search = to_a_depth if limited else to_the_end
    return searcher.ask(game, moves, ask, search, proving=not limited, time=time)


def known_result(
    searcher: Searcher, game: Game, moves: list[Any], weak: bool, seed: int | None = None
) -> Result | None:
    """The result that the searcher's oracle has, if any."""
    started, oracle = perf_counter(), searcher.oracle
    if not (oracle and moves and (verdict := oracle.verdict(game, moves, seed))):
        return None
    move, answer = verdict.move, verdict.answer.weak_if(weak and bool(verdict.answer.score.outcome))
    line = LineFinder(searcher.origin, clone(game), move, answer, weak, verdict.rules)
    depth, seconds = answer.score.plies or 0, perf_counter() - started
    return Result(move, answer.score, True, depth, 0, seconds, False, line)


def final_result(game: Game, weak: bool) -> Result:
    values = contract.checked_values(game)
    if contract.mover(game) == CHANCE or has_chance(game):
        score, weak = expectation(values[contract.side(game)]), False
    else:
        score = ending(values[contract.turn(game)], 0, bool(game.QUICKEST_WIN))
    return Result(None, weakened(score) if weak else score, True, 0, 0, 0.0, False, ([], values))


def _finished(searcher: Searcher, game: Game, solving: bool, weak: bool) -> Result:
    referee = Referee(game, strict=solving)
    with referee.surroundings.playing():
        referee.values(game)
        result = final_result(game, weak)
    if referee.chance:
        searcher.warn_of_chance(game, referee.chance)
        result.score, result.exact = Score(None, result.score.value), False
    return result


def _result(searcher: Searcher, session: Session, answer: Answer, weak: bool) -> Result:
    call, binding, move = session.call, session.binding, session.moves[answer.place]
    game, referee = snapshot(call.resources, binding), binding.referee
    rules = referee.surroundings if referee else binding.entry
    past = [*binding.past.positions] if binding.past else None
    line: Line | LineFinder = LineFinder(searcher.origin, game, move, answer, weak, rules, past)
    if referee and referee.chance:  # no line can be expected
        answer, mover = session.told(answer), contract.turn(game)
        values = answer.values or contract.opposed_values(game, mover, answer.score.value or 0)
        line = [move], values
    depth = call.deepest if answer.depth is None else answer.depth
    seconds, compiled = perf_counter() - call.started, binding.entry is not None
    nodes = call.total_nodes() if call.running else call.nodes
    return Result(move, answer.score, answer.exact, depth, nodes, seconds, compiled, line)
