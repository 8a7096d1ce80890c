"""Chess in PGN, EPD and FEN."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from outplay.errors import NotationError
from outplay.files.lists import SCORE, read_list
from outplay.files.pgn import PgnReader
from outplay.files.records import Record, Source, keep, plain, play_word
from outplay.files.rows import HEADINGS, first_line, is_headings, unheaded
from outplay.game.notation import quoted
from outplay.games.chess import fen, notation

_STRING = r'"(?:\\.|[^"\\]){0,255}+"|"[^"]*+"'  # EPD's limit keeps a failed match cheap
_TO_REMARK = re.compile(rf"(?:{_STRING}|\s#[-+]?[0-9]|(?!\s(?:#|%|//)).)*+")
_CLAUSE = re.compile(rf"(?:{_STRING}|[^;])++")
_OPERATION = re.compile(r"([A-Za-z]\w*+)(?:\s*+[=:]\s*+|\s++|$)(.*)")
# After a FEN, only its name tells some operations from a move: c1 is also a square.
_OPCODE = re.compile(
    r'(?:[abdps]m|ac[dns]|c[09e]|c[1-8](?=\s+")|v[0-9]|id|pv|eco|hmvc|fmvn|D[0-9]+|noop)\s'
)
# It is loose, so that a mistyped move is an error and not a remark.
_MOVES = re.compile(
    r"[0-9]++\s?\.(?![0-9]++(?!-0))|\.\.|\{|(?:[0-9]++ )?"
    r"(?:[O0o]-?[O0o](?![a-z])|--(?!:)|[^\s\d=;\[+#-][^\s\d=;]{0,3}[0-9](?![a-z]{3}))"
)
_RESULT = re.compile(r"(?<![^\s,;])(?:1-0|0-1|1/2-1/2)(?![^\s,;])")
_BOARD = re.compile(r"(?i)[1-8PNBRQK]{1,8}(?:/[1-8PNBRQK]{1,8}){7} [wb]\b")


def read_chess(source: Source) -> Iterator[Record]:
    """A file is a table if it has headings before any game or position, or if its first row has
    a FEN after other cells."""
    top = re.split(r"[/\[{]|1\.", source.stream.opening)[0]
    names = {name.strip(' "').lower() for name in re.split("[\t\r\n,;|]", top)[:-1]}
    is_headed = names & {*HEADINGS} or any(map(is_headings, top.splitlines()))
    first = first_line(source)
    is_game = _ChessReader.POSITION.match(first) or re.search(r"[\[{]", first)
    table = None if is_game else unheaded(plain(first), _BOARD.match)
    if table or is_headed:
        return map(_with_result, read_list(source, tidy=True, table=table))
    return _ChessReader(source).read()


class _ChessReader(PgnReader):
    """Games, and lines that hold a position with EPD's operations or with moves."""

    VARIANTS = "chess|classical"
    RESULT = re.compile(r"\*|1[-:]0|0[-:]1|1/2(?:[-:]1/2)?|0\.5-0\.5")
    POSITION = re.compile(
        r'(?i)(?:position\s+)?(?:startpos\b|(?:FEN[\s:"]*+)?[0-9A-Z]*+(?:/[0-9A-Z]*+){3})'
    )
    ONLY_MOVES = re.compile(r"\s*+$")
    LIKE_A_MOVE = re.compile(r"(?!)")  # a `;` in a game always begins a remark

    def set_up(self, text: str) -> Any:
        return notation.read_board(self.source.start, text)

    def replay(self, record: Record, written: list[tuple[int, str]]) -> Record:
        return self.source.replay(record, written, _play_word)

    def bare(self, text: str) -> str:
        """EPD's operands in quotes may hold any mark."""
        if self.POSITION.match(text) and (found := _TO_REMARK.match(plain(text))):
            return found[0].rstrip(",; \t")
        return super().bare(text)

    def scored_position(self, number: int, text: str) -> Record | None:
        board, rest = fen.split_off(text) or ("", "")
        fields = len(board.split())
        if fields == 5 or (fields == 6 and re.search(r" \S+\t+\S+\s+\S+$", board)):
            return self.source.bad_record(
                number,
                "a number after this FEN may be a counter or a score; write both counters, "
                'or name the columns in a first line such as "fen,score"',
            )
        rest = rest.lstrip(" \t,|;")
        if not rest or _RESULT.fullmatch(rest) or (_MOVES.match(rest) and not _OPCODE.match(rest)):
            return _with_result(self.source.position(number, text))
        try:
            tags = _operations(rest)
        except NotationError as fault:
            return self.source.refuse(self.source.record(number, board), number, fault)
        if len(board.split()) == 4 and tags.keys() & {"hmvc", "fmvn"}:
            board += f" {tags.get('hmvc', 0)} {tags.get('fmvn', 1)}"
        record = self.source.record(number, board)
        record.tags = tags
        try:
            record.start = self.set_up(board)
        except NotationError as fault:
            return self.source.refuse(record, number, fault)
        record.game = record.start.copy()
        record.score = (
            int(tags["ce"]) if re.fullmatch("[-+]?[0-9]{1,9}", tags.get("ce", "")) else None
        )
        return record


def _play_word(record: Record, word: str, place: int) -> None:
    """The rules have no null move, so the record starts again after one."""
    if notation.is_null_move(word):
        record.start, record.moves = notation.after_null_move(record.game, place), []
        record.game = record.start.copy()
    else:
        play_word(record, word, place)


def _with_result(record: Record) -> Record:
    for result in _RESULT.findall(record.text):
        keep(record.tags, "Result", result)
    return record


def _operations(text: str) -> dict[str, str]:
    """What is no operation, such as a solver's time, is kept as a comment."""
    tags = dict[str, str]()
    for clause in filter(None, (part.strip(" \t,|") for part in _CLAUSE.findall(text))):
        found = _OPERATION.fullmatch(clause)
        if "ce" in tags and re.fullmatch(SCORE, clause):
            raise NotationError(f'{quoted(clause)} is not an operation like "bm Kg6;"')
        name, value = found.groups() if found else ("Comment", clause)
        if value.count('"') == 1 or re.fullmatch(_STRING, value):
            value = re.sub(r'\\(["\\])', r"\1", value.removeprefix('"').removesuffix('"'))
        keep(tags, name, value)
    for name in ("ce", "hmvc", "fmvn"):
        if f"{name} 2" in tags:
            raise NotationError(f"{name} has two values")
    return tags
