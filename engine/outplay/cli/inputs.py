"""The positions that a verb works on: POSITION, or the records of `--file`."""

from __future__ import annotations

import select
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import typer

from outplay.cli.failures import BAD_INPUT
from outplay.cli.output import complain
from outplay.cli.progress import Progress
from outplay.errors import ArgumentError
from outplay.game.base import Game, split_position
from outplay.game.notation import replay, written
from outplay.game.states import differences


class Entry(NamedTuple):
    text: str
    game: Game
    start: Game
    moves: list[Any]
    line: int
    has_tags: bool = False  # which may say how its text is meant


class Inputs:
    """Streams the good entries. A bad record is reported, and fails the run only at its end."""

    def __init__(self, start: Game, position: str | None, file: str | None) -> None:
        if position is not None and file is not None:
            raise ArgumentError("give either POSITION or --file, not both")
        self._start = start
        self._position = position or ""
        self._file = file
        self._failed = False
        self.many = file is not None
        # Reading ahead of the answers would leave a person, or a program, waiting for them.
        self.may_wait = file is not None and (file == "-" or not Path(file).is_file())

    def __iter__(self) -> Iterator[Entry]:
        if self._file is None:
            board, text = split_position(self._start, self._position)
            game, moves = replay(board, text)
            yield Entry(self._position.strip(), game, board, moves, 1)
            return
        from outplay.files import read_records

        record = None
        for record in read_records(self._file, self._start):
            if record.game is None:
                complain(str(record.error))
                self._failed = True
            else:
                moves, has_tags = list(record.moves), bool(record.tags)
                yield Entry(record.text, record.game, record.start, moves, record.line, has_tags)
        if record is None and not self.may_wait:
            complain(f"warning: {self._file} holds no positions")

    def exactly_written(self) -> Iterator[Entry]:
        """The entries, each with a text that gives its position even without its tags."""
        from outplay.play.saved_matches import text_of

        for entry in self:
            if not entry.has_tags or self._reads_back(entry):
                yield entry
            elif (before := text_of(entry.start, self._start)) is not None:
                yield entry._replace(text=f"{before} {written(entry.start, entry.moves)}".strip())
            else:
                complain(f"{self._file}, line {entry.line}: its board cannot be written as text")
                self._failed = True

    def _reads_back(self, entry: Entry) -> bool:
        try:
            return not differences(replay(*split_position(self._start, entry.text))[0], entry.game)
        except ValueError:
            return False

    def bursts(self) -> Iterator[Iterator[Entry]]:
        """The entries, in runs that end wherever standard input has nothing more just now."""
        entries = iter(self)

        def burst(first: Entry) -> Iterator[Entry]:
            yield first
            while (self._file != "-" or _input_is_ready()) and (entry := next(entries, None)):
                yield entry

        return map(burst, entries)

    def progress(self, label: str) -> Progress:
        """A display whose bar, if it has one, counts the file's lines, or a binary file's games."""
        progress = Progress(label, shown=not (self._file == "-" and sys.stdin.isatty()))
        if progress.shown and self._file is not None and not self.may_wait:
            from outplay.files import length

            progress.total = length(self._file, self._start)
        return progress

    def finish(self) -> None:
        if self._failed:
            raise typer.Exit(BAD_INPUT)


def _input_is_ready() -> bool:
    try:
        return bool(select.select([sys.stdin], [], [], 0)[0])
    except (OSError, ValueError):  # Windows can ask this only of a socket
        return not sys.stdin.isatty()
