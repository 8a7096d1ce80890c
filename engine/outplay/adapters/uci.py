"""The Universal Chess Interface, for `outplay uci`."""

from __future__ import annotations

import math
import random
import re
import threading
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any, NamedTuple

import outplay
from outplay.api import checked_settings
from outplay.engine.call import Call
from outplay.engine.evaluator import evaluator_for
from outplay.engine.state import EngineState
from outplay.errors import NotationError, OutplayError
from outplay.game import contract
from outplay.game.notation import line_as_text, play_numbered, quoted
from outplay.game.scores import UNSETTLED, float_of_code, plies_of, threshold_for
from outplay.games.chess import Chess
from outplay.games.chess.rules import CLOCK_LIMIT
from outplay.searches.pvs import PVS, Aspiration

# What the words of `position` and `go` ask for.


MOVES_TO_GO = 24  # that a clock is taken to have to last for, at most
OVERTIME, MOST_OF_CLOCK = 4, 0.7  # the limits on one move: of its share, and of all that is left
PROVEN_MATE = 4  # moves. For a longer one, a search of every line would take too long.

_NUMBERS = "wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime"
_KEYWORDS = (*_NUMBERS, "searchmoves", "ponder", "infinite")


class Board:
    """An interface sends the whole game before each move, so only what is new is played."""

    def __init__(self, setup: tuple[str, ...] = ("startpos",)) -> None:
        if setup[:1] not in (("startpos",), ("fen",)):
            raise NotationError("a position starts with startpos or fen")
        self.setup, self.words = setup, list[str]()
        self.game = Chess.from_fen(" ".join(setup[1:])) if setup[0] == "fen" else Chess()
        self.history: list[Chess] = []  # since the last move that cannot be undone

    def play(self, word: str) -> None:
        before = self.game.copy()
        if word == "0000" and before.quiet():
            board, mover, rights, *_ = before.fen().split()
            self.game = Chess.from_fen(f"{board} {'b' if mover == 'w' else 'w'} {rights}")
        else:
            play_numbered(self.game, word, len(self.words) + 1)
        self.history = [*self.history[-CLOCK_LIMIT:], before] if self.game.clock else []
        self.words.append(word)

    def to_search(self) -> Chess:
        """An interface may play on where nobody has claimed the draw."""
        game = self.game.copy()
        game.clock = min(game.clock, CLOCK_LIMIT - 1)
        return game


def position(words: list[str], last: Board | None) -> Board:
    at = words.index("moves") if "moves" in words else len(words)
    setup, moves = (*words[:at],), words[at + 1 :]
    if not (last and last.setup == setup and moves[: len(last.words)] == last.words):
        last = Board(setup)
    for word in moves[len(last.words) :]:
        last.play(word)
    return last


class GoLimits(NamedTuple):
    share: float = math.inf  # the seconds that a move should take on average
    most: float = math.inf  # and at most
    depth: int | None = None
    nodes: int | None = None
    moves: tuple[str, ...] = ()  # the only ones to search
    waits: bool = False  # for `stop`, before it gives its move
    ponders: bool = False  # the time counts only from `ponderhit`
    prunes: bool = True


def go_limits(words: list[str], player: int, overhead: float) -> GoLimits:
    """`overhead` is the seconds that a move may lose on its way to the interface."""
    given: dict[str, list[str]] = {}
    values = list[str]()
    for word in words:
        if word in _KEYWORDS:
            values = given[word] = []
        else:
            values.append(word)
    numbers = {name: _number(name, given[name]) for name in _NUMBERS if name in given}
    share = math.inf
    most = math.inf
    side = "wb"[player]
    if f"{side}time" in numbers:
        left, more = numbers[f"{side}time"] / 1000 - overhead, numbers.get(f"{side}inc", 0) / 1000
        to_go = min(max(numbers.get("movestogo", 0), 0) or MOVES_TO_GO, MOVES_TO_GO)
        share = max(left / to_go + 0.8 * more - overhead, left / to_go / 4)
        most = min(OVERTIME * share, MOST_OF_CLOCK * left)
    if "movetime" in numbers:
        seconds = numbers["movetime"] / 1000
        most = min(most, seconds - min(overhead, seconds / 25))
    depth, nodes = (max(numbers[n], 1) if n in numbers else None for n in ("depth", "nodes"))
    prunes = numbers.get("mate", math.inf) > PROVEN_MATE
    if not prunes:
        plies = max(2 * numbers["mate"] - 1, 1)
        depth = min(depth or plies, plies)
    is_open = most == math.inf and not (depth or nodes or "mate" in numbers)
    moves, waits = (*given.get("searchmoves", ()),), "infinite" in given or is_open
    return GoLimits(share, most, depth, nodes, moves, waits, "ponder" in given, prunes)


def _number(name: str, values: list[str]) -> int:
    if not (values and re.fullmatch(r"[-+]?[0-9]{1,18}(\.[0-9]*)?", values[0])):
        raise NotationError(f"{name} needs a number, not {quoted(' '.join(values))}")
    return int(values[0].partition(".")[0])


# One `go`: a search on a thread of its own, which tells what it finds.


NO_MOVE = "0000"
# No depth is begun after this much of a move's share of the clock; the second, if the last depth
# has changed the move.
SETTLED, WAVERING = 0.6, 1.2
CERTAIN = 1000  # in hundredths of a pawn, for a model that is sure of a win


class Thought:
    def __init__(
        self, state: EngineState, model: Any, board: Board, limits: GoLimits, lines: int
    ) -> None:
        self._state, self._model, self._limits, self._lines = state, model, limits, lines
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
                ask(self._state, self._model, game, self._history, self._think)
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
        self._state.stop()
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
        if (call := self._state.call) and not self._limits.ponders:
            call.deadline, call.node_limit = (
                self._counted_from + self._limits.most,
                self._limits.nodes,
            )

    def _think(self, call: Call) -> None:
        call.stopped |= self._is_stopped
        self._set_limits()
        places, call.rng = call.search_places(PVS), random.Random(0)
        named = dict(zip(map(self._game.format_move, call.moves), call.moves, strict=True))
        wanted = [named[word] for word in self._limits.moves if word in named] or call.moves
        excluded = [p for p, move in zip(places, call.moves, strict=True) if move not in wanted]
        count, self._best = min(self._lines, len(places) - len(excluded)), wanted[:1]
        ranks = [Aspiration(call, self._limits.depth, self._limits.prunes) for _ in range(count)]
        is_timed, leeway = self._limits.share < math.inf, WAVERING
        while not all(rank.is_done() for rank in ranks):
            pv_move = ranks[0].best
            for number, rank in enumerate(ranks):
                if not rank.deepen([*excluded, *(one.best for one in ranks[:number])]):
                    # The other lines may name the move that this one has just turned to.
                    return self._tell(call, [] if number else ranks[:1], ranks[1:])
            ranks.sort(key=lambda rank: -rank.raw)
            self._tell(call, ranks, [])
            leeway = WAVERING if ranks[0].best != pv_move else max(leeway * 0.8, SETTLED)
            is_late = perf_counter() - self._counted_from > leeway * self._limits.share
            if is_timed and not self._limits.ponders and (is_late or len(places) == 1):
                return

    def _tell(self, call: Call, ranks: list[Aspiration], rest: list[Aspiration]) -> None:
        if not ranks or ranks[0].best < 0:
            return
        seconds, nodes = perf_counter() - self._started, call.nodes
        effort = f"nodes {nodes} nps {int(nodes / seconds)} time {int(1000 * seconds)}"
        ranks = [*ranks, *(rank for rank in rest if 0 <= rank.best != ranks[0].best)]
        for number, rank in enumerate(ranks, 1):
            answer = rank.answer()
            line, depth = [call.moves[answer.place], *answer.sequel], answer.depth or 1
            self._best = line if number == 1 else self._best
            if rank.raw != UNSETTLED:
                self._say(
                    f"info depth {depth} seldepth {call.deepest} multipv {number} "
                    f"score {_score(rank.raw, call.root.is_real)} {effort} "
                    f"pv {' '.join(line_as_text(self._game, line))}"
                )


def _score(raw: int, is_real: bool) -> str:
    if abs(raw) > threshold_for(is_real):
        return f"mate {(plies_of(raw) + 1) // 2 * (1 if raw > 0 else -1)}"
    return f"cp {round(CERTAIN * float_of_code(raw)) if is_real else raw}"


def ask(
    state: EngineState,
    model: Any,
    game: Chess,
    history: list[Any],
    think: Callable[[Call], None],
) -> None:
    moves, evaluator = contract.listed(game), evaluator_for(model, game)
    state.ask(game, moves, think, PVS, proving=False, history=history, evaluator=evaluator)


# The commands that an interface sends, and their answers.


class Option(NamedTuple):
    name: str
    usual: int
    least: int
    most: int


HASH, THREADS = Option("Hash", 64, 1, 1 << 20), Option("Threads", 1, 1, 256)
LINES, OVERHEAD = Option("MultiPV", 1, 1, 256), Option("Move Overhead", 15, 0, 5000)
OPTIONS = {option.name.lower(): option for option in (HASH, THREADS, LINES, OVERHEAD)}


class Dialogue:
    def __init__(self, write: Callable[[str], object], model: Any) -> None:
        evaluator_for(model, Chess())  # a model of another game is refused at once
        self._write = write
        self._model = model
        self._pen = threading.Lock()
        self._values = {option: option.usual for option in OPTIONS.values()}
        self._board: Board | None = Board()
        self._state: EngineState | None = None
        self._thinking: tuple[Thought, threading.Thread] | None = None

    def say(self, line: str) -> None:
        with self._pen:
            self._write(line)

    def hold(self, lines: Iterable[str]) -> None:
        """Until `quit`. If the input just ends, as a script's does, a search may first finish."""
        try:
            for line in lines:
                words = line.replace("\ufeff", "").split()
                # The protocol has unknown words before a command passed over.
                at = next((n for n, word in enumerate(words) if word in _COMMANDS), None)
                if at is None and words:
                    self.say(f"info string unknown command {quoted(words[0])}")
                elif at is not None and words[at] == "quit":
                    return
                elif at is not None:
                    self._obey(words[at], words[at + 1 :])
            self._finish()
        finally:
            self._stop([])

    def _obey(self, command: str, words: list[str]) -> None:
        try:
            _COMMANDS[command](self, words)
        except OutplayError as error:
            self.say(f"info string {command}: {' '.join(str(error).split())}")
            if answer := {"go": f"bestmove {NO_MOVE}", "isready": "readyok"}.get(command):
                self.say(answer)

    def _ready(self) -> EngineState:
        if self._state is None:
            state = EngineState(checked_settings(self._values[HASH], self._values[THREADS], None))
            self._prepare(state)
            self._state = state
        return self._state

    def _prepare(self, state: EngineState) -> None:
        ask(state, self._model, Chess(), [], lambda call: None)
        state.table.region.claim()

    def _finish(self) -> None:
        """For commands that an interface should not send during a search."""
        if self._thinking and self._thinking[0].ends_unasked():
            self._thinking[1].join()
        self._stop([])

    # The commands

    def _uci(self, words: list[str]) -> None:
        self.say(f"id name outplay {outplay.__version__}\nid author the outplay developers")
        for name, usual, least, most in OPTIONS.values():
            self.say(f"option name {name} type spin default {usual} min {least} max {most}")
        self.say("option name Ponder type check default false\nuciok")

    def _isready(self, words: list[str]) -> None:
        if not (self._thinking and self._thinking[1].is_alive() and self._state):
            self._ready()
        self.say("readyok")

    def _setoption(self, words: list[str]) -> None:
        name, _, value = " ".join(words).lower().removeprefix("name ").partition(" value ")
        if name == "ponder":
            return
        if not (option := OPTIONS.get(name)):
            raise NotationError(f"there is no option {quoted(name)}")
        if not (re.fullmatch("[0-9]{1,9}", value) and option.least <= int(value) <= option.most):
            raise NotationError(
                f"{option.name} is from {option.least} to {option.most}, not {quoted(value)}"
            )
        values = self._values | {option: int(value)}
        checked_settings(values[HASH], values[THREADS], None)
        if option in (HASH, THREADS) and values != self._values:
            self._finish()
            self._state = None
        self._values = values

    def _ucinewgame(self, words: list[str]) -> None:
        self._finish()
        if self._state:
            self._state.clear()
            self._prepare(self._state)

    def _position(self, words: list[str]) -> None:
        last, self._board = self._board, None  # a search must not answer for some other position
        self._board = position(words, last)

    def _go(self, words: list[str]) -> None:
        self._finish()
        if (board := self._board) is None:
            raise NotationError("the last position was refused")
        limits = go_limits(words, board.game.player, self._values[OVERHEAD] / 1000)
        if not limits.prunes:  # what a pruned search has left in the table may hide a mate
            self._ucinewgame([])
        thought = Thought(self._ready(), self._model, board, limits, self._values[LINES])
        self._thinking = thought, threading.Thread(target=thought.run, args=[self.say])
        self._thinking[1].start()

    def _stop(self, words: list[str]) -> None:
        if self._thinking:
            self._thinking[0].stop()
            self._thinking[1].join()
            self._thinking = None

    def _ponderhit(self, words: list[str]) -> None:
        if self._thinking:
            self._thinking[0].hit()

    def _ignore(self, words: list[str]) -> None:
        """It needs no answer here."""


_COMMANDS: dict[str, Callable[[Dialogue, list[str]], None]] = {
    name: getattr(Dialogue, f"_{name}")
    for name in ("uci", "isready", "setoption", "ucinewgame", "position", "go", "stop", "ponderhit")
} | dict.fromkeys(("debug", "register", "quit"), Dialogue._ignore)
