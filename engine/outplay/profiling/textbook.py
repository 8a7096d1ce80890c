"""Textbook alpha-beta's result, for a profile."""

from __future__ import annotations

from time import perf_counter
from typing import Any

from outplay.errors import ArgumentError
from outplay.model import contract
from outplay.model.game import Game
from outplay.model.results import Line, Result
from outplay.model.states import child_of
from outplay.searches.maxn import TO_THE_END
from outplay.searches.textbook import TEXTBOOK, trace_root
from outplay.session.queries import final_result, legal_moves
from outplay.session.searcher import Searcher
from outplay.session.session import Session


def by_the_book(searcher: Searcher, game: Game, depth: int | None) -> Result:
    if not (moves := legal_moves(game)):
        return final_result(game, False)

    def line(move: Any) -> Line:
        """Each position along it is searched in the same way."""
        played, node, left, seen = [move], child_of(game, move), depth and depth - 1, [game]
        while not (contract.over(node) or (left == 0 and node.quiet())):
            if game.REPEATS and contract.identity(node) in map(contract.identity, seen):
                return played, (0,) * game.PLAYERS
            played.append(ask(node, left, seen).move)
            seen, node, left = [*seen, node], child_of(node, played[-1]), left and left - 1
        return played, contract.checked_values(node)

    def ask(node: Game, left: int | None, past: list[Game]) -> Result:
        def answer(session: Session) -> Result:
            if session.has_chance or contract.is_maxn(node):
                raise ArgumentError("textbook alpha-beta needs opposed players, and no chance")
            runner = session.run(TEXTBOOK, trace_root, depth=TO_THE_END if left is None else left)
            call, exact = session.call, not runner.s.horizons
            found = session.answer(runner, left, exact)
            move, reach = session.moves[found.place], call.deepest if left is None else left
            effort = call.nodes, perf_counter() - call.started, runner.compiled
            return Result(move, found.score, exact, reach, *effort, lambda _: line(move))

        # The line is cut where it first returns, as if each position had been there twice.
        history = 2 * past if past and game.REPEATS else None
        listed = contract.listed(node) if past else moves
        return searcher.ask(node, listed, answer, proving=left is None, history=history)

    return ask(game, depth, [])
