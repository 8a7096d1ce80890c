"""The commands that an interface sends, and their answers.

One thread reads them, and never waits for anything else. Whatever takes time (a compile, a new
table, a search) is a job for a second thread, which does the jobs in the order of their commands.
"""

from __future__ import annotations

import functools
import threading
import traceback
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import outplay
from outplay.adapters.uci import commands
from outplay.adapters.uci.commands import ELO, HASH, LIMIT_STRENGTH, MULTI_PV, OVERHEAD, THREADS
from outplay.adapters.uci.strength import Handicap
from outplay.adapters.uci.thought import NO_MOVE, Thought, ask, note
from outplay.api import checked_settings
from outplay.engine.evaluator import evaluator_for
from outplay.engine.state import EngineState, Settings
from outplay.errors import NotationError, OutplayError
from outplay.game.notation import quoted
from outplay.games.chess import Chess


class Dialogue:
    def __init__(self, write: Callable[[str], object], model: Any) -> None:
        evaluator_for(model, Chess())  # a model of another game is refused at once
        self._write, self._model = write, model
        self._pen = threading.Lock()
        self._values = {option: option.default for option in commands.OPTIONS}
        self._settings = checked_settings(HASH.default, THREADS.default, None)
        self._board: commands.Board | None = commands.Board()
        self._thoughts: list[Thought] = []  # running, or waiting their turn
        self._jobs = ThreadPoolExecutor(1)
        self._state: EngineState | None = None  # only jobs touch it

    def say(self, line: str) -> None:
        with self._pen:
            self._write(line)

    def hold(self, lines: Iterable[str]) -> None:
        """Until `quit`. If the input just ends, as a script's does, searches may first finish."""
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
            self._stop_endless()
            self._jobs.submit(lambda: None).result()
        finally:
            self._stop([])
            self._jobs.shutdown()

    def _obey(self, command: str, words: list[str]) -> None:
        try:
            _COMMANDS[command](self, words)
        except OutplayError as error:
            self.say(note(command, error))
            if command == "go":
                self._later(self.say, f"bestmove {NO_MOVE}")

    def _stop_endless(self) -> None:
        """Before a job that would otherwise wait for a `stop` that may never come."""
        for thought in self._thoughts:
            if not thought.ends_unasked():
                thought.stop()

    # The jobs

    def _later(self, job: Callable[..., object], *given: object) -> None:
        def attempt() -> None:
            try:
                job(*given)
            except OutplayError as error:
                self.say(note("error", error))
            except BrokenPipeError:
                pass  # the interface has gone, and its input is about to end
            except Exception:  # a fault of ours should cost one move, and not the game
                traceback.print_exc()

        self._jobs.submit(attempt)

    def _ready(self, settings: Settings) -> EngineState:
        if self._state is None or self._state.settings != settings:
            self._state = None  # so that there are never two tables
            self._state = self._prepared(EngineState(settings))
        return self._state

    def _prepared(self, state: EngineState) -> EngineState:
        ask(state, self._model, Chess(), [], lambda call: None)
        state.table.region.claim()
        return state

    def _clear(self) -> None:
        if self._state:
            self._state.clear()
            self._prepared(self._state)

    # The commands

    def _uci(self, words: list[str]) -> None:
        names = f"id name outplay {outplay.__version__}", "id author the outplay developers"
        self.say("\n".join([*names, *(one.declaration() for one in commands.OPTIONS), "uciok"]))

    def _isready(self, words: list[str]) -> None:
        if any(thought.is_open() for thought in self._thoughts):
            self.say("readyok")
        else:
            self._later(self._ready, self._settings)
            self._later(self.say, "readyok")

    def _setoption(self, words: list[str]) -> None:
        option, value = commands.setting(words)
        values = self._values | {option: value}
        self._settings = checked_settings(values[HASH], values[THREADS], None)
        self._values = values

    def _ucinewgame(self, words: list[str]) -> None:
        self._stop_endless()
        self._later(self._clear)

    def _position(self, words: list[str]) -> None:
        last, self._board = self._board, None  # a search must not answer for some other position
        self._board = commands.position(words, last)

    def _go(self, words: list[str]) -> None:
        self._stop_endless()
        if (board := self._board) is None:
            raise NotationError("the last position was refused")
        values = self._values
        limits = commands.go_limits(words, board.game.player, values[OVERHEAD] / 1000)
        is_analysis = limits.waits or limits.mate
        handicap = Handicap.at(values[ELO]) if values[LIMIT_STRENGTH] and not is_analysis else None
        thought = Thought(self.say, board, limits, values[MULTI_PV], handicap)
        self._thoughts = [*filter(Thought.is_open, self._thoughts), thought]
        if not limits.prunes:  # what a pruned search has left in the table may hide a mate
            self._later(self._clear)
        self._later(thought.run, functools.partial(self._ready, self._settings), self._model)

    def _stop(self, words: list[str]) -> None:
        for thought in self._thoughts:
            thought.stop()

    def _ponderhit(self, words: list[str]) -> None:
        for thought in self._thoughts:
            thought.hit()

    def _ignore(self, words: list[str]) -> None:
        """It needs no answer here."""


_COMMANDS: dict[str, Callable[[Dialogue, list[str]], None]] = {
    name: getattr(Dialogue, f"_{name}")
    for name in ("uci", "isready", "setoption", "ucinewgame", "position", "go", "stop", "ponderhit")
} | dict.fromkeys(("debug", "register", "quit"), Dialogue._ignore)
