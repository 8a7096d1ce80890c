"""Reading the files in which people keep positions and games."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator

from outplay.errors import ArgumentError, OutplayError
from outplay.files import wthor
from outplay.files.foreign import Sieve, file_fault
from outplay.files.formats import CheckersReader, OthelloReader
from outplay.files.lists import read_connect_four, read_list
from outplay.files.records import Record, Source
from outplay.files.text import Input, read_lines
from outplay.games import Checkers, ConnectFour, Othello
from outplay.model import arguments
from outplay.model.game import Game

__all__ = ["Record", "read_records"]


def read_records(source: str | os.PathLike[str], start: Game) -> Iterator[Record]:
    """Streams the records of a file, or of standard input if `source` is "-".

    `start` is the position that games begin from, and its class selects the formats. A bad record
    comes with its `error`, and the rest follow. Only a file that cannot be read raises one.
    """
    arguments.check_game(start)
    if not isinstance(source, str | os.PathLike):
        raise ArgumentError(f'source must be a path or "-", not {type(source).__name__}')
    path = None if source == "-" else os.fspath(source)
    origin = Source("standard input" if path is None else path, start.copy())
    records = _read(path, origin)
    if path is None:
        return records
    first = list(itertools.islice(records, 1))  # so that a missing file is reported by this call
    return itertools.chain(first, records)


def length(path: str) -> int:
    """The most that a record's `line` can be in this file."""
    stream = Input(path, path)
    if wthor.SIGNATURE.match(stream.head):
        return os.path.getsize(path) // wthor.GAME.size
    return sum(1 for _ in read_lines(stream))


def _read(path: str | None, source: Source) -> Iterator[Record]:
    stream, start = Input(path, source.name), source.start
    if isinstance(start, Othello) and wthor.SIGNATURE.match(stream.head):
        yield from wthor.read_games(stream, source)
    elif fault := file_fault(stream):
        raise OutplayError(f"cannot read {source.name}: {fault}")
    elif isinstance(start, Othello | Checkers):
        reader = OthelloReader(source) if isinstance(start, Othello) else CheckersReader(source)
        yield from reader.read(Sieve(source, reader.in_comment).sift(read_lines(stream)))
    elif isinstance(start, ConnectFour):
        lines = Sieve(source).sift(read_lines(stream))
        yield from read_connect_four(lines, source, start.grid.width, start.grid.height)
    else:
        yield from read_list(Sieve(source).sift(read_lines(stream)), source)
