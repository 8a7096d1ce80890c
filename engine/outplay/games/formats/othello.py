"""Othello's files: OBF, transcripts, PGN, GGF and WTHOR."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from typing import Any, cast

from outplay.errors import IllegalMoveError, NotationError, OutplayError
from outplay.files.pgn import PgnReader
from outplay.files.records import Record, Source, keep, plain
from outplay.files.trees import Property, Tree
from outplay.game.base import Game
from outplay.game.notation import play_numbered, quoted

_SCORED_MOVE = re.compile(r"(?i)([a-z][0-9]|pass|pa|ps)\s*+:\s*+([^\s,;|\"]*)")
_LONE_SCORE = re.compile(
    r'([^;]*+);[\s"]*+([+-][0-9][.0-9]*+|[0-9]{1,2}+(?:\.[0-9]++)?+)[ "]*+(?:[\t;|](.*))?'
)
_RANKS = re.compile(r"((?:[1-8pP]{1,8}/){7}[1-8pP]{1,8})\s++([bw])(?:\s++-){0,2}(?:\s++\d++){0,2}")


def read_othello(source: Source) -> Iterator[Record]:
    if WTHOR_SIGNATURE.match(source.head):
        return read_wthor(source)
    return _TextReader(source).read()


class _TextReader(PgnReader):
    """One file may mix all the text formats."""

    VARIANTS = "Othello|Reversi"
    RESULT = re.compile(r"\*|[0-9]{1,2}[-:][0-9]{1,2}|1/2-1/2|[+-][0-9]{1,2}")
    POSITION = re.compile(r"(?i)(?:[-XO*BW0._]\s*+){6}|(?:[1-8P]{1,8}/){7}")

    def set_up(self, text: str) -> Any:
        if found := _RANKS.fullmatch(text):  # Edax's FEN: from row 8 up, with p for Black
            rows = "".join(reversed(found[1].split("/")))
            squares = re.sub("[1-8]", lambda run: "-" * int(run[0]), rows)
            text = f"{squares.replace('p', 'X').replace('P', 'O')} {found[2]}"
        if re.search(r"(?i);\s*+[a-h][1-8](?!\s*+:)", text):
            raise NotationError("a FEN tag holds only a position; write the moves after the tag")
        return cast(Any, self.source.start).from_obf(re.sub(r'[,|/"]', " ", text))

    def ggf_record(self, tree: Tree) -> Record | None:
        return read_ggf(tree, self.source)

    def scored_position(self, number: int, text: str) -> Record | None:
        text = re.sub(r"\{[^{}]*+\}", " ", text)
        first, lone = _SCORED_MOVE.search(text), _LONE_SCORE.fullmatch(text)
        lone = None if first else lone
        if not first and not lone:
            return None
        board = text[: first.start() if first else None].partition(";")[0]
        record = self.source.record(number, board.rstrip(' \t,|"'))
        try:
            record.start = game = self.set_up(record.text)
            record.scores = {} if lone else _scores(game, text[len(board) :])
            record.score = _margin(game, lone[2]) if lone else max(record.scores.values())
            record.game = game.copy()
            rest = lone[3] or "" if lone else _SCORED_MOVE.sub("", text[len(board) :])
            if rest := rest.strip(' \t,;|"'):
                record.tags["Comment"] = rest
        except NotationError as fault:
            self.source.refuse(record, number, fault)
        return record


def _scores(game: Any, text: str) -> dict[int, int]:
    scores: dict[int, int] = {}
    for found in _SCORED_MOVE.finditer(text):
        try:
            move, margin = _legal_move(game, found[1]), _margin(game, found[2])
        except (IllegalMoveError, NotationError) as error:
            raise NotationError(f"the score {quoted(found[0])}: {error}") from None
        if scores.setdefault(move, margin) != margin:
            raise NotationError(f"{found[1]} has two scores")
    for part in _SCORED_MOVE.sub(";", text).split(";"):  # words are a remark
        if re.match(r'(?i)[\s,|"]*+(?:[a-h][0-9]|[-+:][0-9]|[0-9]{1,2}[\s,|"]*+$)', part):
            raise NotationError(f"{quoted(part.strip())} is not a score like D6:+2")
    return scores


def _legal_move(game: Any, text: str) -> int:
    move: int = game.parse_move(text)
    if move not in game.moves():
        raise IllegalMoveError("this move is not legal here")
    return move


def _margin(game: Any, text: str) -> int:
    squares = game.grid.squares
    if not re.fullmatch(r"[+-]?[0-9]{1,2}(\.0+)?", text) or abs(float(text)) > squares:
        raise NotationError(f"a margin is a whole number from -{squares} to +{squares}")
    return int(float(text))


# Othello games in the Generic Game Format of GGS, NBoard and Edax.


_COLOURS = ("B", "W")


def read_ggf(tree: Tree, source: Source) -> Record | None:
    """None if it is a record of some other game."""
    if tree.is_sgf() or (tree.get("GM") or "othello").lower() not in ("othello", "reversi"):
        return None
    if tree.depth:
        tree.fault = tree.line, 'this GGF game stops before its ";)"'
    moves = [
        found._replace(value=plain(found.value).partition("/")[0].strip())  # move/estimate/time
        for found in tree.properties
        if found.name in _COLOURS
    ]
    record = source.record(tree.line, " ".join(move.value for move in moves))
    record.tags = _tags(tree)
    line = tree.line
    try:
        if tree.fault:
            line = tree.fault[0]
            raise NotationError(tree.fault[1])
        _set_up(record, tree)
        record.game = game = record.start.copy()
        for place, move in enumerate(moves, 1):
            line = move.line
            record.moves += _play(game, move, place)
    except (IllegalMoveError, NotationError) as fault:
        source.refuse(record, line, fault)
    return record


def _tags(tree: Tree) -> dict[str, str]:
    tags, notes = dict[str, str](), []
    for _, name, value in tree.properties:
        if name in _COLOURS:
            notes.append([*value.split("/", 2), "", ""])
        else:
            keep(tags, name, value)
    for at, name in enumerate(("Estimates", "Times"), 1):
        if any(note[at].strip() for note in notes):
            tags[name] = " ".join(note[at].strip() or "-" for note in notes)
    return tags


def _set_up(record: Record, tree: Tree) -> None:
    start, kind = cast(Any, record.start), record.tags.get("TY", "")
    if "a" in kind.lower():
        raise NotationError(f"type {quoted(kind)} is anti-Othello, which has other rules")
    names = [found.name for found in tree.properties if found.name in ("BO", *_COLOURS)]
    if "BO" in names[1:]:
        raise NotationError("a game has one board, BO, and it comes before the moves")
    board = plain(record.tags.get("BO", ""))
    written = re.match("[0-9]+", board) or re.search("(?<![rR0-9])[0-9]+", kind)
    size = written[0] if written else str(start.grid.size)
    if size not in ("4", "6", "8"):
        raise NotationError(f"the board's size is {quoted(size)}; Othello's is 4, 6 or 8")
    if board:
        squares = "".join(board.removeprefix(size).split()).replace("*", "X")
        record.start = start.from_obf(squares)
        if str(record.start) != str(start):
            record.text = f"{squares[:-1]} {squares[-1]}; {record.text}".rstrip("; ")
    if written and cast(Any, record.start).grid.size != int(size):
        raise NotationError(f"this game needs a board, BO, of {size} by {size} squares")


def _play(game: Game, move: Property, place: int) -> list[int]:
    if move.value.lower() in ("pa", "pass") and game.is_over():  # some programs end a game so
        return []
    played = play_numbered(game, move.value, place)
    if _COLOURS[1 - game.turn()] != move.name:
        mover = "White" if move.name == "B" else "Black"
        raise IllegalMoveError(
            f"move {place} ({quoted(move.value)}) is marked {move.name}, but {mover} is to move"
        )
    return played


# The French Othello Federation's binary files of games. Numbers are little-endian.
#
#         Bytes
# Header    4    the century, year, month and day on which it was written
#           4    how many games
#           2    how many names
#           2    the year of the games
#           1    the board's size, or 0 for 8
#           1    whether it holds puzzles
#           1    depth
#           1    spare
# Game      2    each: the numbers of the tournament, Black and White in the files of names
#           1    Black's discs at the end
#           1    the same, with perfect play from `depth` empty squares
#          60    the moves as 10 * row + column, both from 1, without passes and padded with zeros


WTHOR_SIGNATURE = re.compile(rb"(?s)[\x13\x14].[\0-\x0c][\x01-\x1f]")  # a date
HEADER = struct.Struct("<4xIHHBBBx")
GAME = struct.Struct("<3H2B60s")
_START = f"{'-' * 27}OX------XO{'-' * 27} X"


def read_wthor(source: Source) -> Iterator[Record]:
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
