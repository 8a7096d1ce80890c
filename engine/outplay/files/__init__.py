"""Reading the files in which people keep positions and games."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator

from outplay import arguments
from outplay.errors import ArgumentError
from outplay.files.formats import CheckersReader, OthelloReader
from outplay.files.lists import read_connect_four, read_list
from outplay.files.records import Record, Source
from outplay.files.text import read_lines
from outplay.game import Game
from outplay.games import Checkers, ConnectFour, Othello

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
    lines = read_lines(path, origin.name)
    if path is not None:  # so that a missing file is reported by this call
        lines = itertools.chain(list(itertools.islice(lines, 1)), lines)
    if isinstance(start, ConnectFour):
        return read_connect_four(lines, origin, start.grid.width, start.grid.height)
    if isinstance(start, Othello):
        return OthelloReader(origin).read(lines)
    if isinstance(start, Checkers):
        return CheckersReader(origin).read(lines)
    return read_list(lines, origin)
