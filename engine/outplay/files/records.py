"""One entry of a file, and how its moves are replayed."""

from __future__ import annotations

import bisect
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from outplay.errors import IllegalMoveError, NotationError, OutplayError
from outplay.files.text import TOO_LONG, ChunkStream, Input, Line, read_lines
from outplay.game.base import Game, split_position
from outplay.game.notation import play_numbered, read_line

Fault = IllegalMoveError | NotationError

# Control codes, or the opening of PDF, RTF, XML or JSON, parts of which could pass for positions.
# NULs may end a line.
_NOT_PLAIN = re.compile(
    r"[^\n]*[\x01-\x08\x10-\x19]|[^\r\n\0]*+\0++[^\r\n]|\0"
    r"|%PDF-|\{\\rtf|\s*+<(?i:\?xml|!doctype|html)"
    r'|[\s\[]*+\{\s*+"\w+"\s*+:\s*+[-"\[{0-9]'
)
_FENCE = re.compile(r"```\w*")  # round text that was copied from Markdown
_TYPOGRAPHY = str.maketrans(
    "\u2010\u2011\u2012\u2013\u2014\u2212\u00d7\u2044\u201c\u201d\u201e\u2018\u2019",
    '------x/"""\'\'',
)


@dataclass
class Record:
    """A position or a game from a file. It has either a `game` or an `error`."""

    line: int  # where it begins; in a binary file, its number
    text: str  # the position as written, without tags, comments or scores
    start: Game  # the position before `moves`
    game: Game | None = None  # the position after them
    moves: list[Any] = field(default_factory=list)  # with passes; up to the fault, if there is one
    error: Fault | None = None
    score: int | None = None  # on the file's own scale, for the player to move
    scores: dict[Any, int] = field(default_factory=dict)  # by move
    tags: dict[str, str] = field(default_factory=dict)


def play_word(record: Record, word: str, place: int) -> None:
    assert record.game is not None
    record.moves += play_numbered(record.game, word, place)


class Source:
    """An open file, and the position that its games begin from.

    A game's `outplay_read_file` is given one. The manual promises `name`, `head`, `lines`,
    `binary`, `position` and `bad_record`.
    """

    def __init__(self, path: str | None, start: Game) -> None:
        self.name = "standard input" if path is None else path
        self.start = start
        self.stream = Input(path, self.name)
        self.head = self.stream.head
        self.game_size: int | None = None  # in bytes, once the file is being read as binary

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number, from 1, and its text, decoded and stripped."""
        for number, text in read_lines(self.stream):
            if text is None:
                raise OutplayError(f"cannot read {self.name}, line {number}: {TOO_LONG}")
            yield number, text

    def plain_lines(self) -> Iterator[Line]:
        """The lines, for the built-in formats. A file that is not plain text is refused whole."""
        if _NOT_PLAIN.match(self.stream.opening):
            raise OutplayError(
                f"cannot read {self.name}: it is not text in a format that outplay reads; "
                "unpack it, or save it as plain text or CSV"
            )
        for number, text in read_lines(self.stream):
            yield number, "" if text and _FENCE.fullmatch(text) else text

    def other_format(self, line: int, then: str = "") -> Record:
        game = type(self.start).__name__
        return self.bad_record(line, f"this is in a format that is not read for {game}{then}")

    def binary(self, game_size: int) -> BinaryIO:
        """The bytes. Records are then numbered as games, each of about this many bytes."""
        self.game_size = game_size
        return io.BufferedReader(ChunkStream(self.stream.chunks))

    def position(self, line: int, text: str) -> Record:
        """The record of a position that is written as it would be on the command line."""
        record = self.record(line, text)
        try:
            record.start, moves = split_position(record.start, text)
        except (IllegalMoveError, NotationError) as fault:
            return self.refuse(record, line, fault)
        record.game, record.moves, misread = read_line(record.start, moves)
        return self.refuse(record, line, misread) if misread else record

    def record(self, line: int, text: str) -> Record:
        return Record(line, text, self.start.copy())

    def refuse(self, record: Record, line: int, fault: Fault) -> Record:
        unit = "line" if self.game_size is None else "game"
        record.game, record.error = None, type(fault)(f"{self.name}, {unit} {line}: {fault}")
        return record

    def bad_record(self, line: int, reason: str) -> Record:
        """The record of a part of the file in which no position can be found."""
        return self.refuse(self.record(line, ""), line, NotationError(reason))

    def replay(
        self,
        record: Record,
        written: Iterable[tuple[int, str]],
        play: Callable[[Record, str, int], None] = play_word,
    ) -> Record:
        """Plays the written moves from the record's start."""
        record.game = record.start.copy()
        words = ((line, word) for line, text in written for word in record.start.split_moves(text))
        for place, (line, word) in enumerate(words, 1):
            try:
                play(record, word, place)
            except (IllegalMoveError, NotationError) as fault:
                return self.refuse(record, line, fault)
        return record


def keep(tags: dict[str, str], name: str, value: str) -> None:
    """Adds a tag. Another value under a name that is taken becomes `name 2`, and so on."""
    if tags.setdefault(name, value) != value:
        free = bisect.bisect(
            range(len(tags) + 2), False, 2, key=lambda n: f"{name} {n}" not in tags
        )
        tags[f"{name} {free}"] = value


def plain(text: str) -> str:
    """Undoes what word processors do to digits, spaces, dashes and quotes."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)


def uncommented(text: str) -> str:
    """A remark needs a space before it, as a move may end in `#`."""
    return re.split(r"^;|(?<!\S)(?:#|%|//)", text, maxsplit=1)[0].rstrip()
