"""The French Othello Federation's binary files of games. Numbers are little-endian.

header  4 bytes: the century, year, month and day on which it was written
        4: how many games    2: how many names    2: the year of the games
        1: the board's size, or 0 for 8    1: whether it holds puzzles    1: depth    1: spare
game    2 each: the numbers of the tournament, Black and White in the files of names
        1: Black's discs at the end    1: the same, with perfect play from `depth` empty squares
        60: the moves as 10 * row + column, both from 1, without passes and padded with zeros
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any, cast

from outplay.errors import NotationError, OutplayError
from outplay.files.foreign import WTHOR_SIGNATURE
from outplay.files.records import Record, Source

HEADER = struct.Struct("<4xIHHBBBx")
GAME = struct.Struct("<3H2B60s")
_START = f"{'-' * 27}OX------XO{'-' * 27} X"


def read_games(source: Source) -> Iterator[Record]:
    """Files may be joined end to end. A record's `line` is its game's number."""
    source.start = cast(Any, source.start).from_obf(_START)
    file, read = source.binary(GAME.size), 0
    while header := file.read(HEADER.size):
        if fault := _header_fault(header):
            if not read:
                raise OutplayError(f"cannot read {source.name}: {fault}")
            yield source.bad_record(read + 1, fault)
            return
        count, _, year, *_ = HEADER.unpack(header)
        for done in range(count):
            content, read = file.read(GAME.size), read + 1
            if len(content) < GAME.size:
                yield source.bad_record(read, f"the file ends after {done} of its {count} games")
                return
            yield _game(source, read, content, year)


def _header_fault(header: bytes) -> str | None:
    if not WTHOR_SIGNATURE.match(header):
        return "the file goes on past the games that its WTHOR header counts"
    if len(header) < HEADER.size:
        return "it is not text, and is too short for a WTHOR header"
    games, names, _, size, puzzles, _ = HEADER.unpack(header)
    if puzzles or size not in (0, 8):
        kind = "puzzles" if puzzles else f"{size}x{size} games"
    elif names and not games:
        kind = "names"
    else:
        return None
    return f"it is a WTHOR file of {kind}, not text or the 8x8 games of a .wtb file"


def _game(source: Source, number: int, content: bytes, year: int) -> Record:
    event, black, white, discs, best, codes = GAME.unpack(content)
    record = source.record(number, "")
    record.tags = {
        "Date": str(year),
        "EventNumber": str(event),
        "BlackNumber": str(black),
        "WhiteNumber": str(white),
        "Result": f"{discs}-{64 - discs}",
        "TheoreticalResult": f"{best}-{64 - best}",
    }
    for place, code in enumerate(codes.rstrip(b"\0"), 1):
        row, column = divmod(code, 10)
        if not (1 <= row <= 8 and 1 <= column <= 8):
            fault = NotationError(f"move {place} is stored as {code}, which is no square")
            return source.refuse(record, number, fault)
        record.text += f"{'abcdefgh'[column - 1]}{row}"
    return source.replay(record, [(number, record.text)])
