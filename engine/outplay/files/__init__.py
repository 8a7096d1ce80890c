"""Reading the files in which people keep positions and games."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator

from outplay.errors import ArgumentError, GameError
from outplay.files.lists import read_list
from outplay.files.matches import is_match, read_match
from outplay.files.records import Record, Source
from outplay.files.text import Input, read_lines
from outplay.game import arguments
from outplay.game.base import Game

__all__ = ["Record", "read_records"]


def read_records(source: str | os.PathLike[str], start: Game) -> Iterator[Record]:
    """Streams the records of a file, or of standard input if `source` is "-".

    `start` is the position that games begin from, and its game selects the formats. A bad record
    comes with its `error`, and the rest follow. Only a file that cannot be read raises one.
    """
    arguments.check_game(start, may_hide=True)
    if not isinstance(source, str | os.PathLike):
        raise ArgumentError(f'source must be a path or "-", not {type(source).__name__}')
    path = None if source == "-" else os.fspath(source)
    records = _open_and_read(path, start.copy())
    if path is None:
        return records
    first = list(itertools.islice(records, 1))  # so that a missing file is reported by this call
    return itertools.chain(first, records)


def length(path: str, start: Game) -> int:
    """The most that a record's `line` can be in this file."""
    source = Source(path, start.copy())
    next(_read(source), None)  # by which time the game has chosen between text and binary
    if source.game_size:
        return os.path.getsize(path) // source.game_size
    return sum(1 for _ in read_lines(Input(path, path)))


def _open_and_read(path: str | None, start: Game) -> Iterator[Record]:
    """A generator, so that nothing waits for standard input until a record is wanted."""
    yield from _read(Source(path, start))


def _read(source: Source) -> Iterator[Record]:
    records: Iterable[Record] | None
    if is_match(source):
        records = read_match(source)
    else:
        records = source.start.copy().outplay_read_file(source)
    if records is None:
        records = read_list(source)
    for record in records:
        if not isinstance(record, Record):
            raise GameError(
                f"{type(source.start).__name__}.outplay_read_file() must give records, such as "
                f"source.position(line, text), not {type(record).__name__}"
            )
        yield record
