"""The commands that an interface sends, and their answers."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import outplay
from outplay.api.engine import checked_settings
from outplay.errors import NotationError, OutplayError
from outplay.games.chess import Chess
from outplay.model.notation import quoted
from outplay.players.evaluating import as_evaluated
from outplay.session.searcher import Searcher
from outplay.uci import orders
from outplay.uci.thought import NO_MOVE, Thought, ask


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
        as_evaluated(Chess(), [], model)  # a model of another game is refused at once
        self._write, self._model, self._pen = write, model, threading.Lock()
        self._values = {option: option.usual for option in OPTIONS.values()}
        self._board: orders.Board | None = orders.Board()
        self._searcher: Searcher | None = None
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

    def _ready(self) -> Searcher:
        if self._searcher is None:
            searcher = Searcher(checked_settings(self._values[HASH], self._values[THREADS], None))
            self._prepare(searcher)
            self._searcher = searcher
        return self._searcher

    def _prepare(self, searcher: Searcher) -> None:
        ask(searcher, self._model, Chess(), [], lambda session: None)
        searcher.resources.table.region.claim()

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
        if not (self._thinking and self._thinking[1].is_alive() and self._searcher):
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
            self._searcher = None
        self._values = values

    def _ucinewgame(self, words: list[str]) -> None:
        self._finish()
        if self._searcher:
            self._searcher.clear()
            self._prepare(self._searcher)

    def _position(self, words: list[str]) -> None:
        last, self._board = self._board, None  # a search must not answer for some other position
        self._board = orders.position(words, last)

    def _go(self, words: list[str]) -> None:
        self._finish()
        if (board := self._board) is None:
            raise NotationError("the last position was refused")
        limits = orders.limits(words, board.game.player, self._values[OVERHEAD] / 1000)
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
