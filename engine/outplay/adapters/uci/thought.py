"""One `go`: a search that tells what it finds, and that another thread may stop."""

from __future__ import annotations

import math
import random
import threading
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple

from outplay.adapters.uci.commands import Board, GoLimits
from outplay.adapters.uci.strength import CANDIDATES, Handicap
from outplay.engine.call import Call
from outplay.engine.evaluator import evaluator_for
from outplay.engine.state import EngineState
from outplay.errors import OutplayError
from outplay.game import contract
from outplay.game.notation import line_as_text, printable, quoted
from outplay.game.scores import UNSETTLED, float_of_code, plies_of
from outplay.games.chess import Chess
from outplay.searches.pvs import PVS, Aspiration
from outplay.searches.pvs.state import DEEPEST

NO_MOVE = "0000"
# No depth is begun after this much of a move's share of the clock; the second, if the last depth
# has changed the move.
SETTLED, WAVERING = 0.6, 1.2
# No limit, nor `stop`, cuts the first ply short of this. It needs more only on a board so full of
# captures that the quiescence search explodes.
FIRST_PLY_NODES = 50_000
CERTAIN = 1000  # in hundredths of a pawn, for a model that is sure of a win
MATE = 10**7  # less `MATE_STEP` for each move before it
MATE_STEP = 10**4


class Line(NamedTuple):
    """A principal variation."""

    moves: list[int]
    depth: int
    score: int  # in hundredths of a pawn, or near `MATE`

    @property
    def mate(self) -> int:
        """The moves until it: below 0 if the mover is mated, and 0 if there is none."""
        moves = (MATE - abs(self.score)) // MATE_STEP if abs(self.score) > MATE // 2 else 0
        return moves if self.score > 0 else -moves


class Thought:
    def __init__(
        self,
        say: Callable[[str], object],
        board: Board,
        limits: GoLimits,
        multi_pv: int,
        handicap: Handicap | None = None,
    ) -> None:
        if handicap:
            limits = limits._replace(nodes=min(limits.nodes or handicap.nodes, handicap.nodes))
        self._say, self._limits, self._multi_pv, self._handicap = say, limits, multi_pv, handicap
        self._game, self._history = board.to_search(), board.history
        self._moves = self._root_moves()
        self._lines: list[Line] = []  # the best first
        self._call: Call | None = None  # once limits may end it
        self._started = self._counted_from = 0.0
        self._effort = 0, 0  # the nodes, and the deepest ply
        self._is_stopped = self._is_answered = False
        self._released = threading.Event()
        if not (limits.waits or limits.ponders):
            self._released.set()

    def _root_moves(self) -> list[int]:
        wanted = []
        for word in self._limits.moves:
            try:
                wanted.append(self._game.parse_move(word))
            except OutplayError as error:
                self._say(note(f"searchmoves {quoted(word)}", error))
        return [*dict.fromkeys(wanted or self._game.outplay_possible_moves())]

    # From the thread that reads

    def stop(self) -> None:
        self._is_stopped = True
        self._apply_limits()
        self._released.set()

    def hit(self) -> None:
        """The opponent has made the move that was pondered on."""
        if self._limits.ponders:
            self._counted_from = perf_counter()
            self._limits = self._limits._replace(ponders=False)
            self._apply_limits()
            if not self._limits.waits:
                self._released.set()

    def ends_unasked(self) -> bool:
        return self._released.is_set()

    def is_open(self) -> bool:
        """Whether its move may be long in coming."""
        return not (self._is_stopped or self._is_answered)

    def _apply_limits(self) -> None:
        if call := self._call:
            if not self._limits.ponders:
                call.deadline = self._counted_from + self._limits.most
            if self._is_stopped:
                call.stop()

    # From the thread that searches

    def run(self, ready: Callable[[], EngineState], model: Any) -> None:
        """It always ends by giving a move, as the interface waits for one."""
        game = self._game
        try:
            if game.is_over():
                self._say(f"info depth 0 score {'mate' if any(game.value()) else 'cp'} 0")
            else:
                state = ready()
                self._started = self._counted_from = perf_counter()
                ask(state, model, game, self._history, self._think)
        except OutplayError as error:
            self._say(note("go", error))
        finally:
            self._call = None
            self._released.wait()
            self._answer()

    def _answer(self) -> None:
        if self._handicap and self._lines:
            place = self._handicap.choose([line.score for line in self._lines], random.Random())
            self._lines.insert(0, self._lines.pop(place))
            self._tell()
        best = self._lines[0].moves if self._lines else self._moves[:1]
        words = line_as_text(self._game, best[:2]) or [NO_MOVE]
        self._is_answered = True
        self._say(f"bestmove {' ponder '.join(words)}")

    def _think(self, call: Call) -> None:
        """Iterative deepening, with a search for each line that leaves out the better lines."""
        limits, places, call.rng = self._limits, call.search_places(PVS), random.Random(0)
        pairs = zip(places, call.moves, strict=True)
        excluded = [place for place, move in pairs if move not in self._moves]
        count = min(max(self._multi_pv, CANDIDATES if self._handicap else 1), len(self._moves))

        def new_ranks() -> list[Aspiration]:
            return [Aspiration(call, limits.depth, limits.prunes) for _ in range(count)]

        ranks, depth, leeway = new_ranks(), 1, WAVERING
        call.node_limit = FIRST_PLY_NODES
        if not self._deepen(call, ranks, excluded):
            ranks, depth, self._lines = new_ranks(), 0, self._static_lines()[:count]
            self._tell()
        call.node_limit, self._call = limits.nodes, call
        self._apply_limits()
        while depth < min(limits.depth or DEEPEST, DEEPEST) and not call.is_spent():
            if depth and self._is_enough(ranks, leeway):
                return
            pv_move, depth = ranks[0].best, depth + 1
            if not self._deepen(call, ranks, excluded):
                return
            leeway = WAVERING if ranks[0].best != pv_move else max(leeway * 0.8, SETTLED)

    def _is_enough(self, ranks: list[Aspiration], leeway: float) -> bool:
        """A pruned search may meet a long mate before a short one, so analysis goes on past it."""
        limits, mate = self._limits, self._lines[0].mate
        is_decided = all(rank.is_done() for rank in ranks)
        if limits.mate and is_decided and mate <= limits.mate:
            return True
        if limits.share == math.inf or limits.ponders:
            return is_decided and all(abs(line.mate) == 1 for line in self._lines)
        is_late = perf_counter() - self._counted_from > leeway * limits.share
        return is_late or (is_decided and not limits.mate) or len(self._moves) == 1

    def _deepen(self, call: Call, ranks: list[Aspiration], excluded: list[int]) -> bool:
        """Searches each line one ply further, and tells them. False if a limit came first."""
        done = 0
        while done < len(ranks) and ranks[done].deepen([*excluded, *_moves_of(ranks[:done])]):
            done += 1
        self._effort = call.nodes, call.deepest
        if done == len(ranks):
            ranks.sort(key=lambda rank: -rank.raw)
            self._lines = [_line_of(call, rank) for rank in ranks]
            self._tell()
        elif ranks[0].raw != UNSETTLED and self._lines:
            # The first line may have turned to a move that an older one has.
            first = _line_of(call, ranks[0])
            rest = [line for line in self._lines if line.moves[0] != first.moves[0]]
            self._lines = [first, *rest][: len(ranks)]
            self._tell()
        return done == len(ranks)

    def _static_lines(self) -> list[Line]:
        """One ply with no quiescence search."""
        lines = []
        for move in self._moves:
            (child := self._game.copy()).perform(move)
            value = child.value()[self._game.player]
            lines.append(Line([move], 1, value * (MATE - MATE_STEP if child.is_over() else 1)))
        return sorted(lines, key=lambda line: -line.score)

    def _tell(self) -> None:
        seconds, (nodes, deepest) = max(perf_counter() - self._started, 1e-6), self._effort
        effort = f"nodes {nodes} nps {int(nodes / seconds)} time {int(1000 * seconds)}"
        for number, line in enumerate(self._lines[: self._multi_pv], 1):
            score = f"mate {line.mate}" if line.mate else f"cp {line.score}"
            self._say(
                f"info depth {line.depth} seldepth {deepest} multipv {number} score {score} "
                f"{effort} pv {' '.join(line_as_text(self._game, line.moves))}"
            )


def _moves_of(ranks: list[Aspiration]) -> list[int]:
    return [rank.best for rank in ranks]


def _line_of(call: Call, rank: Aspiration) -> Line:
    answer, raw = rank.answer(), rank.raw
    if abs(raw) > call.threshold:
        score = (MATE - (plies_of(raw) + 1) // 2 * MATE_STEP) * (1 if raw > 0 else -1)
    else:
        score = round(CERTAIN * float_of_code(raw)) if call.root.is_real else raw
    return Line([call.moves[answer.place], *answer.sequel], answer.depth or 1, score)


def note(topic: str, error: OutplayError) -> str:
    return f"info string {topic}: {printable(' '.join(str(error).split()))}"


def ask(
    state: EngineState,
    model: Any,
    game: Chess,
    history: list[Any],
    think: Callable[[Call], None],
) -> None:
    moves, evaluator = contract.listed(game), evaluator_for(model, game)
    state.ask(game, moves, think, PVS, proving=False, history=history, evaluator=evaluator)
