"""Formats that are recognised and not read. Each is named once, not refused line by line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from outplay.errors import IllegalMoveError, NotationError, OutplayError
from outplay.files.records import Record, Source
from outplay.files.text import Input, Line, read_lines
from outplay.files.trees import OPENING, Tree
from outplay.game.base import split_position
from outplay.game.notation import quoted

WTHOR_SIGNATURE = re.compile(rb"(?s)[\x13\x14].[\0-\x0c][\x01-\x1f]")

_BINARY = {
    rb"PK\x03\x04": "a zip archive or a spreadsheet, not text; unpack it, or save it as CSV",
    rb"\xd0\xcf\x11\xe0": "an Office document, not text; save it as text or CSV",
    rb"\x1f\x8b": "a gzip archive, not text; unpack it",
    rb"BZh[1-9]1AY": "a bzip2 archive, not text; unpack it",
    rb"\xfd7zXZ": "an xz archive, not text; unpack it",
    rb"7z\xbc\xaf": "a 7-Zip archive, not text; unpack it",
    rb"%PDF-": "a PDF document, not text; save it as text",
    rb"SQLite format 3\0": "an SQLite database, not text; give a book with --book",
    WTHOR_SIGNATURE.pattern: "a WTHOR file of Othello games, not text",
}
_TEXTUAL = {
    r"[^\n]*[\0-\x08]": "not text; unpack it, or save it as text",
    r'\s*+(?:\[\s*+)?\{\s*+"\w+"\s*+:\s*+[-"\[{0-9]': "JSON; write one position to a line",
    r"(?i)\s*+<(?:\?xml|!doctype|html)": "XML or HTML; save it as plain text",
    r"\{\\rtf": "rich text (RTF); save it as plain text",
}
_BOARDS = {  # how a line begins
    "an Othello position in OBF": re.compile(r"[-XO*]{64}\s++[XO*]"),
    "a checkers position in FEN": re.compile(r"[BW]:[BW][-K0-9,]*+:[BW]"),
}
_PGN, _TAG = "PGN or PDN", re.compile(r'\[[A-Z]\w*+\s++"')
_FENCE = re.compile(r"```\w*")  # round text that was copied from Markdown
_MOVETEXT = re.compile(r"\{|[0-9]{1,3}\.(?!0)")
_RESULT = re.compile(r"(?:^|\s)(?:\*|[012]-[012]|1/2-1/2)$")


def _file_fault(stream: Input) -> str | None:
    """What the file is, if its first bytes show that none of it can be read."""
    text = stream.head.decode(stream.encoding, "ignore")
    kinds = [kind for mark, kind in _BINARY.items() if re.match(mark, stream.head)]
    kinds += [kind for mark, kind in _TEXTUAL.items() if re.match(mark, text)]
    return f"it is {kinds[0]}" if kinds else None


class ForeignFilter:
    """Takes out the lines that a game's own reader would misread, and gives records for them.

    A reader of PGN passes `in_pgn_comment`. One of GGF passes `read_ggf`, which gives None for
    another game's.
    """

    def __init__(
        self,
        source: Source,
        in_pgn_comment: Callable[[], bool] | None = None,
        read_ggf: Callable[[Tree], Record | None] | None = None,
    ) -> None:
        self._source, self._in_pgn_comment, self._read_ggf = source, in_pgn_comment, read_ggf
        self._named: set[str] = set()
        self._tree: Tree | None = None
        self._in_movetext = False

    def lines(self) -> Iterator[Line | Record]:
        if fault := _file_fault(self._source.stream):
            raise OutplayError(f"cannot read {self._source.name}: {fault}")
        for number, text in read_lines(self._source.stream):
            if self._tree and (text is None or not self._tree.goes_on_in(text)):
                yield from self._end_tree()
            if text is None or (self._in_pgn_comment and self._in_pgn_comment()):
                yield number, text
            elif _FENCE.fullmatch(text):
                yield number, ""
            elif self._tree or OPENING.match(text):
                yield from self._read_trees(number, text)
            elif kind := self._foreign(text):
                yield from self._name(number, kind, f"for {type(self._source.start).__name__}")
            else:
                yield number, text
        yield from self._end_tree()

    def _foreign(self, text: str) -> str | None:
        if _PGN in self._named and (self._in_movetext or _MOVETEXT.match(text)):
            self._in_movetext = bool(text) and not _RESULT.search(text)
            return _PGN
        if _TAG.match(text) and not self._in_pgn_comment:
            return _PGN
        for kind, opening in _BOARDS.items():
            if opening.match(text) and not self._is_own_board(text):
                return kind
        return None

    def _is_own_board(self, text: str) -> bool:
        try:
            return split_position(self._source.start, text)[0] is not self._source.start
        except (IllegalMoveError, NotationError):  # which the game's reader will report
            return True

    def _read_trees(self, number: int, text: str) -> Iterator[Line | Record]:
        at = 0
        while at < len(text):
            if not self._tree:
                if not (opening := OPENING.match(text, at)):
                    yield number, text[at:].lstrip(' \t",;')
                    return
                self._tree, at = Tree(number), opening.end()
            at = self._tree.read(number, text, at)
            if not self._tree.depth:
                yield from self._end_tree()

    def _end_tree(self) -> Iterator[Record]:
        tree, self._tree, start = self._tree, None, self._source.start
        if not tree:
            return
        if tree.is_sgf():
            yield from self._name(tree.line, "SGF", "by outplay")
        elif self._read_ggf and (record := self._read_ggf(tree)):
            yield record
        else:
            game = tree.get("GM")
            kind = f"a GGF game of {quoted(game)}" if game else "a GGF game"
            yield from self._name(tree.line, kind, f"for {type(start).__name__}")

    def _name(self, number: int, kind: str, scope: str) -> Iterator[Record]:
        if kind not in self._named:
            self._named.add(kind)
            reason = f"this is {kind}, which is not read {scope}; any more of it is passed over"
            yield self._source.bad_record(number, reason)
