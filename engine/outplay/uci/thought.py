"""One `go`: a search on a thread of its own, which tells what it finds."""

from __future__ import annotations

import math
import random
import threading
from collections.abc import Callable
from time import perf_counter
from typing import Any

from outplay.errors import OutplayError
from outplay.games.chess import Chess
from outplay.model import contract
from outplay.model.notation import line_as_text
from outplay.model.scores import UNSETTLED, float_of_code, plies_of, threshold_for
from outplay.players.evaluating import as_evaluated
from outplay.players.selecting import Selection
from outplay.players.turn import Turn
from outplay.searches.selective import SELECTIVE
from outplay.session.searcher import Searcher
from outplay.session.session import Session
from outplay.uci.orders import Board, Limits

NO_MOVE = "0000"
# No depth is begun after this much of a move's share of the clock; the second, if the last depth
# has changed the move.
SETTLED, WAVERING = 0.6, 1.2
CERTAIN = 1000  # in hundredths of a pawn, for a model that is sure of a win


class Thought:
    def __init__(
        self, searcher: Searcher, model: Any, board: Board, limits: Limits, lines: int
    ) -> None:
        self._searcher, self._model, self._limits, self._lines = searcher, model, limits, lines
        self._game, self._history = board.to_search(), board.history
        self._started = self._counted_from = perf_counter()
        self._is_stopped, self._released = False, threading.Event()
        if not (limits.waits or limits.ponders):
            self._released.set()

    def run(self, say: Callable[[str], object]) -> None:
        """It always ends by giving a move, as the interface waits for one."""
        self._say, game = say, self._game
        self._best = [*game.outplay_possible_moves()][:1]
        try:
            if not game.is_over():
                ask(self._searcher, self._model, game, self._history, self._think)
            else:
                say(f"info depth 0 score {'mate' if any(game.value()) else 'cp'} 0")
        except OutplayError as error:
            say(f"info string {' '.join(str(error).split())}")
        finally:
            self._released.wait()
            words = line_as_text(game, self._best[:2]) or [NO_MOVE]
            say(f"bestmove {' ponder '.join(words)}")

    def stop(self) -> None:
        self._is_stopped = True
        self._searcher.stop()
        self._released.set()

    def hit(self) -> None:
        """The opponent has made the move that was pondered on."""
        self._limits, self._counted_from = self._limits._replace(ponders=False), perf_counter()
        self._set_limits()
        if not self._limits.waits:
            self._released.set()

    def ends_unasked(self) -> bool:
        return self._released.is_set()

    def _set_limits(self) -> None:
        if (call := self._searcher.call) and not self._limits.ponders:
            call.deadline, call.node_limit = (
                self._counted_from + self._limits.most,
                self._limits.nodes,
            )

    def _think(self, session: Session) -> None:
        session.call.stopped |= self._is_stopped
        self._set_limits()
        places, turn = session.search_places(SELECTIVE), Turn(session, random.Random(0), None)
        named = dict(zip(map(self._game.format_move, session.moves), session.moves, strict=True))
        wanted = [named[word] for word in self._limits.moves if word in named] or session.moves
        barred = [p for p, move in zip(places, session.moves, strict=True) if move not in wanted]
        count, self._best = min(self._lines, len(places) - len(barred)), wanted[:1]
        ranks = [Selection(turn, self._limits.depth, self._limits.prunes) for _ in range(count)]
        is_timed, patience = self._limits.share < math.inf, WAVERING
        while not all(rank.is_done() for rank in ranks):
            favourite = ranks[0].best
            for number, rank in enumerate(ranks):
                if not rank.deepen([*barred, *(one.best for one in ranks[:number])]):
                    # The other lines may name the move that this one has just turned to.
                    return self._tell(session, ranks[:1] * (number == 0), ranks[1:])
            ranks.sort(key=lambda rank: -rank.raw)
            self._tell(session, ranks, [])
            patience = WAVERING if ranks[0].best != favourite else max(patience * 0.8, SETTLED)
            is_late = perf_counter() - self._counted_from > patience * self._limits.share
            if is_timed and not self._limits.ponders and (is_late or len(places) == 1):
                return

    def _tell(self, session: Session, ranks: list[Selection], rest: list[Selection]) -> None:
        if not ranks or ranks[0].best < 0:
            return
        seconds, nodes = perf_counter() - self._started, session.call.nodes
        effort = f"nodes {nodes} nps {int(nodes / seconds)} time {int(1000 * seconds)}"
        ranks = [*ranks, *(rank for rank in rest if 0 <= rank.best != ranks[0].best)]
        for number, rank in enumerate(ranks, 1):
            line, _, depth, *_ = rank.finding()
            self._best = line if number == 1 else self._best
            if rank.raw != UNSETTLED:
                self._say(
                    f"info depth {max(depth, 1)} seldepth {session.call.deepest} multipv {number} "
                    f"score {_score(rank.raw, session.binding.is_real)} {effort} "
                    f"pv {' '.join(line_as_text(self._game, line))}"
                )


def _score(raw: int, is_real: bool) -> str:
    if abs(raw) > threshold_for(is_real):
        return f"mate {(plies_of(raw) + 1) // 2 * (1 if raw > 0 else -1)}"
    return f"cp {round(CERTAIN * float_of_code(raw)) if is_real else raw}"


def ask(
    searcher: Searcher,
    model: Any,
    game: Chess,
    history: list[Any],
    think: Callable[[Session], None],
) -> None:
    judged, past, loan = as_evaluated(game, history, model)
    moves = contract.listed(judged)
    searcher.ask(judged, moves, think, SELECTIVE, proving=False, history=past, loan=loan)
