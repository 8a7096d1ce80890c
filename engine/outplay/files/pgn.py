"""The layout that PGN and PDN share: tags, then moves among comments and variations."""

from __future__ import annotations

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field

from outplay.errors import NotationError
from outplay.files.records import Record, Source, keep, plain, uncommented
from outplay.files.text import TOO_LONG, Line
from outplay.files.trees import Tree, with_trees
from outplay.game.base import Game
from outplay.game.notation import quoted

SETUP = re.compile(r"/\s*+FEN([^/]{1,1000}+)/", re.I)
_TOKEN = re.compile(rf"{SETUP.pattern}|[{{}}()\[;]|(?:(?!/\s*+FEN)[^\s{{}}()\[;])+|/", re.I)
_MOVE_NUMBER = re.compile(r"([0-9]{1,4})\s?\.")
_ANNOTATION = re.compile(r"\$[0-9]+|[!?]+")
_ONLY_MOVES = re.compile(r"(?i)(?:[a-hx][0-9]|[-0-9\s.,;*/!?])*+$")
_LIKE_A_MOVE = re.compile(
    r'(?i)[\s;".]*+(?:[0-9]++\s?\.[\s.]*+)?'
    r"(?:[a-h][0-9]|[a-z][0-9](?![^;]*[a-z]{2})|pass\b(?! [a-z]{2})|[0-9]{1,2} ?[-x:] ?[0-9])"
)
_PROSE = re.compile(r"(?i)[^;{(#%]*?\b(?!pass\b)[^\W\d]{2}")
_UNKNOWN_MOVES = re.compile(r"(?:\.\.\. \.\.\.|[0-9]\. ?\.\.\. [0-9]+\.)[ .]*+(?=[^ .])")
_MORE_WORDS = re.compile(r"[\s,;]*+(?!1\.)[-+\w]")
_TAG_NAMES = {"fen": "FEN", "gametype": "GameType"}
_LINES_AHEAD = 200  # in which a comment that quotes a tag must close


@dataclass
class _Draft:
    """A game whose end has not been read yet."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)
    tag_lines: dict[str, int] = field(default_factory=dict)
    words: dict[int, list[str]] = field(default_factory=dict)  # by line
    numbered: bool = False
    fault: tuple[int, str] | None = None
    board: tuple[int, str] | None = None  # the line and text of a bare position or a setup
    bare: bool = False  # whether it began as a bare position
    remark: str = ""

    def runs_on(self) -> bool:
        """Whether it may go on past the end of a line."""
        return not self.bare and bool(self.tags or self.numbered or self.board)


class PgnReader(ABC):
    """Reads games line by line. One with neither tags nor move numbers ends with its line."""

    RESULT: re.Pattern[str]
    VARIANTS: str  # the game's own names in a Variant tag, as a pattern with the usual one first
    POSITION: re.Pattern[str]  # how a line that holds a bare position begins
    ONLY_MOVES, LIKE_A_MOVE = _ONLY_MOVES, _LIKE_A_MOVE  # after a `;`, which is then no remark's

    def __init__(self, source: Source) -> None:
        self.source = source
        (self._lines,) = itertools.tee(source.plain_lines(), 1)  # which can be looked ahead in
        self._draft: _Draft | None = None
        self._comment: int | None = None  # the line on which an open comment began
        self._variations: list[int] = []  # likewise
        self._after_gap = False
        self._result = ""  # the last that was read

    @abstractmethod
    def set_up(self, text: str) -> Game:
        """The position in a FEN tag, or on a line of its own."""

    def bare(self, text: str) -> str:
        """A line without its remark, and the marks that a spreadsheet puts round it."""
        return plain(uncommented(text)).strip('",; \t')

    def scored_position(self, number: int, text: str) -> Record | None:
        """The record of a line that has a bare position and its scores."""
        return None

    def upright(self, text: str, tags: dict[str, str]) -> str:
        """A board or moves, as they would be written with the board the usual way up."""
        return text

    def replay(self, record: Record, written: list[tuple[int, str]]) -> Record:
        """Plays the moves of each numbered line."""
        return self.source.replay(record, written)

    def tag_fault(self, name: str, value: str) -> str | None:
        usual = rf"(?i)(standard|normal|from ?position|\?|{self.VARIANTS})?"
        if name == "Variant" and not re.fullmatch(usual, value.strip()):
            return f"Variant {quoted(value)} is not standard {self.VARIANTS.split('|')[0]}"
        return None

    def ggf_record(self, tree: Tree) -> Record | None:
        """The record of a GGF game in the same file, or None if it is not this game's."""
        return None

    def in_comment(self) -> bool:
        return bool(self._comment or self._variations)

    def read(self) -> Iterator[Record]:
        for item in rejoined(with_trees(self._lines, self.in_comment)):
            if isinstance(item, Tree):
                yield from self._finish()
                yield self.ggf_record(item) or self.source.other_format(item.line)
                continue
            number, text = item
            if text is None:
                yield from self._lose_line(number)
            elif text:
                yield from self._read_line(number, text)
            self._after_gap = text == ""
        yield from self._finish()

    def _lose_line(self, number: int) -> Iterator[Record]:
        if draft := self._draft:  # whose other lines must not pass for a whole game
            draft.fault = draft.fault or (number, TOO_LONG)
            draft.words[number] = []
        else:
            yield self.source.bad_record(number, TOO_LONG)

    def _read_line(self, number: int, text: str) -> Iterator[Record]:
        if self.in_comment() and match_tag(text, 0, loose=False) and not self._is_quoted(text):
            yield from self._finish()  # a bracket left open must not swallow the next game
        if not self.in_comment():
            bare = self.bare(text)
            if not bare:
                return
            if self.POSITION.match(bare):
                yield from self._finish()
                if record := self.scored_position(number, bare):
                    yield record
                    return
                board = re.split("[;{]", bare, maxsplit=1)[0]
                self._draft = _Draft(number, board=(number, board.rstrip(' \t,|"')), bare=True)
                text = plain(text).partition(board)[2].lstrip(' \t,|"')
            elif self._begins_game(bare):
                yield from self._finish()
        yield from self._read_tokens(number, text)
        if self._draft and not self._draft.runs_on() and not self.in_comment():
            yield from self._finish()

    def _is_quoted(self, text: str) -> bool:
        """Whether this line stands in a comment that closes before another opens."""
        if not self._comment:
            return False
        ahead = itertools.islice(itertools.tee(self._lines)[1], _LINES_AHEAD)
        for line in itertools.chain([text], (line or "" for _, line in ahead)):
            if brace := re.search("[{}]", line):
                return brace[0] == "}"
        return False

    def _begins_game(self, text: str) -> bool:
        """Whether this line cannot belong to a game that has stopped without a result."""
        if not self._draft or not self._draft.words:
            return False
        if found := _MOVE_NUMBER.match(text):
            return int(found[1]) == 1 and not text[found.end() :].lstrip().startswith("..")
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
            elif word == ";":
                separators = separators or self._moves_follow(plain(text[at:]))
                if not separators:
                    self._keep_remark(text[at:])
                    return
            elif word == "(":
                self._variations.append(number)
            elif self._variations:
                if word == ")":
                    self._variations.pop()
            elif word == "[":
                if not (tag := match_tag(text, token.start())):
                    yield from self._broken_tag(number, text[token.start() :])
                    return
                yield from self._read_tag(number, tag[1], tag[2])
                at = tag.end()
            elif setup := SETUP.fullmatch(word):
                yield from self._read_setup(number, plain(setup[1]).strip('" \t'))
            else:
                word, remark, _ = word.partition("%")
                word = plain(word).strip('"')
                is_margin = word.startswith(("+", "-")) and self.RESULT.fullmatch(word.rstrip(","))
                if is_margin and _MORE_WORDS.match(text, at) and self._draft:
                    reason = f"{quoted(word)} stands among the moves; only a result may follow them"
                    self._draft.fault = self._draft.fault or (number, reason)
                else:
                    yield from self._read_word(number, word)
                if remark:
                    return

    def _keep_remark(self, text: str) -> None:
        """Outside a game with tags or move numbers, it may well be a column of scores."""
        draft, text = self._draft, self.bare(text)
        if draft and text and not draft.runs_on() and not self._variations:
            draft.remark = text

    def _moves_follow(self, text: str) -> bool:
        """Whether the `;` before this text stands between moves, and begins no remark."""
        draft = self._draft
        if self.ONLY_MOVES.match(text):
            return not (draft and draft.bare) or bool(self.LIKE_A_MOVE.match(text) or draft.words)
        in_game = self._variations or (draft and draft.runs_on())
        return bool(self.LIKE_A_MOVE.match(text)) and not (in_game and _PROSE.match(text))

    def _read_setup(self, number: int, board: str) -> Iterator[Record]:
        """No move leads to the new position, so it begins a record of its own."""
        last = self._draft
        if last and not last.fault and (last.words or last.board or "FEN" in last.tags):
            tags = {name: value for name, value in last.tags.items() if name != "FEN"}
            yield from self._finish()
            self._open(number).tags = tags
        self._open(number).board = number, board

    def _read_tag(self, number: int, name: str, value: str) -> Iterator[Record]:
        name = _TAG_NAMES.get(name.lower(), name.title() if name.isupper() else name)
        name = name[0].upper() + name[1:]
        if last := self._draft:
            repeated = name in last.tags and (self._after_gap or "FEN" in last.tags)
            if last.words or last.board or repeated:
                yield from self._finish()
        draft = self._open(number)
        keep(draft.tags, name, re.sub(r'\\(["\\])', r"\1", value))
        draft.tag_lines.setdefault(name, number)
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
            result = word.rstrip(".,")
            if self._draft and (result != "*" or "Result" not in self._draft.tags):
                keep(self._draft.tags, "Result", result)
            elif not self._draft and result not in ("*", self._result):
                yield self.source.bad_record(number, f"{quoted(result)} is the result of no game")
            self._result = result
            yield from self._finish()
        elif word := _ANNOTATION.sub(" ", word).strip():
            last = self._last_word()
            if last.endswith("*") and re.match(r"1\.(?!\.)", word):  # else it marks a forced move
                yield from self._finish()
            draft = self._open(number)
            draft.numbered |= bool(_MOVE_NUMBER.match(word))
            # A move that is broken across lines stays on the first.
            broken = re.search("[0-9] ?[-x:]$", last) or re.match("[-x:][a-h]?[0-9]", word)
            line = next(reversed(draft.words)) if broken and draft.words else number
            draft.words.setdefault(line, []).append(word)

    def _last_word(self) -> str:
        words = next(reversed(self._draft.words.values()), []) if self._draft else []
        return " ".join(words[-2:])

    def _open(self, number: int) -> _Draft:
        self._draft = self._draft or _Draft(number)
        return self._draft

    def _finish(self) -> Iterator[Record]:
        if opened := self._comment or next(iter(self._variations), None):
            unclosed = self._open(opened)
            bracket = "{" if self._comment else "("
            unclosed.fault = unclosed.fault or (opened, f'this "{bracket}" is never closed')
        draft = self._draft
        self._draft = self._comment = None
        self._variations = []
        if draft:
            yield self._record(draft)

    def _record(self, draft: _Draft) -> Record:
        written = [(number, " ".join(words)) for number, words in draft.words.items()]
        line, fen = draft.board or (draft.tag_lines.get("FEN", 0), draft.tags.get("FEN", ""))
        fen, moves = plain(fen).strip(), " ".join(text for _, text in written)
        record = self.source.record(
            draft.line, ("; " if draft.bare else " ").join(filter(None, [fen, moves]))
        )
        record.tags = draft.tags | ({"Comment": draft.remark} if draft.remark else {})
        if draft.fault:
            return self.source.refuse(record, draft.fault[0], NotationError(draft.fault[1]))
        if fen:
            try:
                record.start = self.set_up(self.upright(fen, draft.tags))
            except NotationError as fault:
                return self.source.refuse(record, line, fault)
        gap = _UNKNOWN_MOVES.search(moves)
        if gap and record.start.split_moves(moves[gap.end() :]):
            unknown = NotationError('"..." stands for moves that are not given')
            return self.source.refuse(record, written[0][0], unknown)
        written = [(number, self.upright(text, draft.tags)) for number, text in written]
        return self.replay(record, written)


# The tags of PGN and PDN, and PDN's setups.


_QUOTE = "\"'\u201c\u201d\u201e"
_VALUE = r"(?:\\.|[^\\\[]|\[(?!\w++\s)){0,1000}?"  # bounded, so that a failed match stays cheap
_STRICT = re.compile(r'\[\s*+(\w++)\s*+"((?:\\.|[^"\\])*+)"\s*+\]\s*')
_TYPED = re.compile(rf"\[\s*+(\w++)\s*+[{_QUOTE}]({_VALUE})[{_QUOTE}]\s*+\]\s*")
_LOOSE = re.compile(r"\[\s*+(\w++)\s([^\[\]]*+)\]\s*")
_UNFINISHED = re.compile(
    r'(?:^|\]\s*+)\[\s*+(?:\w++\s*+(?:"(?:\\.|[^"\\\]])*+"?\s*+)?)?$|/\s*+FEN[^/]*+(?<!/)$'
)
_ENDS_GAME = re.compile(r"(?:^|\s)(?:\*|[0-9/]++-[0-9/]++)$")
_MOST_LINES = 20


def match_tag(text: str, at: int, loose: bool = True) -> re.Match[str] | None:
    """The name and the value. People leave quotes unescaped, curl them or, loosely, omit them."""
    found = _STRICT.match(text, at) or _TYPED.match(text, at)
    return found or (_LOOSE.match(text, at) if loose else None)


def rejoined(lines: Iterator[Line | Tree]) -> Iterator[Line | Tree]:
    """Puts a tag or a setup that was wrapped back on its first line."""
    held: list[tuple[int, str]] = []
    for item in lines:
        if isinstance(item, Tree) or item[1] is None:
            yield from [*held, item]
            held = []
            continue
        number, text = item[0], item[1]
        if held and re.match(r'[^\[\]]*?"\s*+[\]/]|[\]/]', text):
            number, text = held[0][0], " ".join([*(part for _, part in held), text])
            held = []
        elif held and "[" not in text and len(held) < _MOST_LINES and not _ENDS_GAME.search(text):
            held.append((number, text))
            continue
        yield from held
        held = [(number, text)] if _UNFINISHED.search(text) else []
        if not held:
            yield number, text
    yield from held
