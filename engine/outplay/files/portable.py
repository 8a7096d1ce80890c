"""The layout that PGN and PDN share: tags, then moves among comments and variations."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field

from outplay.errors import NotationError
from outplay.files.records import Record, Source, plain, uncommented
from outplay.files.text import Line
from outplay.game import Game
from outplay.written import quoted

_QUOTE = "\"'\u201c\u201d\u201e"
_VALUE = r"(?:\\.|[^\\\[]|\[(?!\w++\s)){0,1000}?"  # bounded, so that a failed match stays cheap
_TAG = re.compile(rf"\[\s*+(\w++)\s*+[{_QUOTE}]({_VALUE})[{_QUOTE}]\s*+\]\s*")
_LOOSE_TAG = re.compile(r"\[\s*+(\w++)\s([^\[\]]*+)\]\s*")
_TOKEN = re.compile(r"[{}()\[;]|[^\s{}()\[;]+")
_MOVE_NUMBER = re.compile(r"([0-9]{1,4})\s?\.")
_ANNOTATION = re.compile(r"\$[0-9]+|[!?]+")
_ONLY_MOVES = re.compile(r"(?i)(?:[a-hx][0-9]|[-0-9\s.,;*/!?])*+$")
_TAG_NAMES = {"fen": "FEN", "gametype": "GameType"}


@dataclass
class _Draft:
    """A game whose end has not been read yet."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)
    tag_lines: dict[str, int] = field(default_factory=dict)
    words: dict[int, list[str]] = field(default_factory=dict)  # by line
    numbered: bool = False
    fault: tuple[int, str] | None = None


class PortableReader(ABC):
    """Reads games line by line. One with neither tags nor move numbers ends with its line."""

    RESULT: re.Pattern[str]
    POSITION: re.Pattern[str]  # how a line that holds a bare position begins

    def __init__(self, source: Source) -> None:
        self.source = source
        self._draft: _Draft | None = None
        self._comment: int | None = None  # the line on which an open comment began
        self._variations: list[int] = []  # likewise
        self._after_gap = False

    @abstractmethod
    def set_up(self, text: str) -> Game:
        """The position in a FEN tag."""

    @abstractmethod
    def fill_position(self, record: Record) -> None:
        """Completes the record of a bare position."""

    def tag_fault(self, name: str, value: str) -> str | None:
        return None

    def read(self, lines: Iterator[Line]) -> Iterator[Record]:
        for number, text in lines:
            if text:
                yield from self._read_line(number, text)
            self._after_gap = not text
        yield from self._finish()

    def _read_line(self, number: int, text: str) -> Iterator[Record]:
        if (self._comment or self._variations) and _TAG.match(text):
            yield from self._finish()  # a bracket left open must not swallow the next game
        if not self._comment and not self._variations:
            bare = plain(uncommented(text)).strip('",; \t')
            if not bare:
                return
            if self.POSITION.match(bare):
                yield from self._finish()
                yield self._position(number, bare)
                return
            if self._begins_game(bare):
                yield from self._finish()
        yield from self._read_tokens(number, text)
        draft = self._draft
        if draft and not (draft.tags or draft.numbered or self._comment or self._variations):
            yield from self._finish()

    def _begins_game(self, text: str) -> bool:
        """Whether this line cannot belong to a game that has stopped without a result."""
        if not self._draft or not self._draft.words:
            return False
        if found := _MOVE_NUMBER.match(text):
            return found[1] == "1" and not text.startswith("..", found.end())
        return self._after_gap and not self._draft.tags

    def _read_tokens(self, number: int, text: str) -> Iterator[Record]:
        at, separators = 0, False
        while True:
            if self._comment:
                at = text.find("}", at) + 1
                if not at:
                    return
                self._comment = None
            token = _TOKEN.search(text, at)
            if not token or token[0].startswith(("#", "%", "//")):
                return
            word, at = token[0], token.end()
            if word == "{":
                self._comment = number
            elif word == ";":  # a remark, unless it only stands between moves
                separators = separators or bool(_ONLY_MOVES.match(plain(text[at:])))
                if not separators:
                    return
            elif word == "(":
                self._variations.append(number)
            elif self._variations:
                if word == ")":
                    self._variations.pop()
            elif word == "[":
                tag = _TAG.match(text, token.start()) or _LOOSE_TAG.match(text, token.start())
                if not tag:
                    yield from self._broken_tag(number, text[token.start() :])
                    return
                yield from self._read_tag(number, tag[1], tag[2])
                at = tag.end()
            else:
                yield from self._read_word(number, plain(word).strip('"'))

    def _read_tag(self, number: int, name: str, value: str) -> Iterator[Record]:
        name = _TAG_NAMES.get(name.lower(), name.title() if name.isupper() else name)
        name = name[0].upper() + name[1:]
        if last := self._draft:
            repeated = name in last.tags and (self._after_gap or "FEN" in last.tags)
            if last.words or repeated:
                yield from self._finish()
        draft = self._open(number)
        draft.tags[name], draft.tag_lines[name] = re.sub(r'\\(["\\])', r"\1", value), number
        if reason := self.tag_fault(name, value):
            draft.fault = draft.fault or (number, reason)

    def _broken_tag(self, number: int, text: str) -> Iterator[Record]:
        if self._draft and self._draft.words:
            yield from self._finish()
        draft = self._open(number)
        draft.numbered = True  # so that its moves, on the lines below, stay with it
        draft.fault = draft.fault or (number, f'{quoted(text)} is not a tag like [Event "name"]')

    def _read_word(self, number: int, word: str) -> Iterator[Record]:
        if self.RESULT.fullmatch(word.rstrip(".,")):
            if self._draft:
                self._draft.tags.setdefault("Result", word.rstrip(".,"))
            yield from self._finish()
        elif word := _ANNOTATION.sub("", word):
            draft = self._open(number)
            draft.numbered |= bool(_MOVE_NUMBER.match(word))
            draft.words.setdefault(number, []).append(word)

    def _open(self, number: int) -> _Draft:
        self._draft = self._draft or _Draft(number)
        return self._draft

    def _finish(self) -> Iterator[Record]:
        if opened := self._comment or next(iter(self._variations), None):
            unclosed = self._open(opened)
            bracket = "{" if self._comment else "("
            unclosed.fault = unclosed.fault or (opened, f'this "{bracket}" is never closed')
        draft, self._draft, self._comment, self._variations = self._draft, None, None, []
        if draft:
            yield self._record(draft)

    def _record(self, draft: _Draft) -> Record:
        written = [(number, " ".join(words)) for number, words in draft.words.items()]
        fen = plain(draft.tags.get("FEN", "")).strip()
        parts = [fen, *(text for _, text in written)]
        record = self.source.record(draft.line, " ".join(parts).strip())
        record.tags = draft.tags
        if draft.fault:
            return self.source.refuse(record, draft.fault[0], NotationError(draft.fault[1]))
        if fen:
            try:
                record.start = self.set_up(fen)
            except NotationError as fault:
                return self.source.refuse(record, draft.tag_lines["FEN"], fault)
        return self.source.replay(record, written)

    def _position(self, number: int, text: str) -> Record:
        record = self.source.record(number, text)
        try:
            self.fill_position(record)
        except NotationError as fault:
            self.source.refuse(record, number, fault)
        return record
