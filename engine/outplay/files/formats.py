"""What Othello's files and checkers' files each add to the shared layout."""

from __future__ import annotations

import re
from typing import cast

from outplay.errors import IllegalMoveError, NotationError
from outplay.files.portable import PortableReader
from outplay.files.records import Record
from outplay.games import Checkers, Othello
from outplay.model.notation import quoted

_ENGLISH_CHECKERS = "21"  # PDN's number for it
# After its number, a GameType may give who starts, the width, the height, the corner of the first
# square as that player sees it, and whether the board is inverted.
_LAYOUT = re.compile(r"(?i)21(?:,[BW](?:,8,8(?:,(?:N[12]?|[AS][03]?)(?:,0)?)?)?)?,?")
_BLACK_AT_A1 = re.compile(r"(?i)21,(?:B,8,8,[AS]0|W,8,8,[AS]3)")
_TURNED = str.maketrans("abcdefgh12345678", "hgfedcba87654321")
_SCORED_MOVE = re.compile(r"(?i)([a-z][0-9]|pass|pa|ps)\s*+:\s*+([^\s,;|\"]*)")
_LONE_SCORE = re.compile(r'([^;]*+);[\s"]*+([+-][0-9]++|[0-9]{1,2}+)[\s";,]*+')
_RANKS = re.compile(r"((?:[1-8pP]{1,8}/){7}[1-8pP]{1,8})\s++([bw])(?:\s++-){0,2}(?:\s++\d++){0,2}")


class CheckersReader(PortableReader):
    """PDN games and problems, and bare FEN lines."""

    RESULT = re.compile(r"\*|[012]-0|0-[12]|1-1|1/2(?:-1/2)?|0\.5-0\.5")
    POSITION = re.compile(r'(?i)(?:FEN[\s:"]*+)?[BWR?]\s*+:')

    def set_up(self, text: str) -> Checkers:
        return cast(Checkers, self.source.start).from_fen(text)

    def upright(self, text: str, tags: dict[str, str]) -> str:
        if not _BLACK_AT_A1.match(tags.get("GameType", "").replace(" ", "")):
            return text
        no_colour = "(?<!:)" if self.POSITION.match(text) else ""  # in a FEN, ":B1" is Black's 1
        square = rf"(?i){no_colour}[a-h][1-8](?![0-9])"
        return re.sub(square, lambda found: found[0].lower().translate(_TURNED), text)

    def tag_fault(self, name: str, value: str) -> str | None:
        kind = "".join(value.split())
        if name != "GameType" or not kind or _LAYOUT.fullmatch(kind):
            return None
        if kind.split(",")[0] == _ENGLISH_CHECKERS:
            return f"GameType {quoted(value)} lays the board out unlike the usual 21,B,8,8,N1,0"
        return f"GameType {quoted(value)} is not English checkers, which is {_ENGLISH_CHECKERS}"


class OthelloReader(PortableReader):
    """OBF positions, transcripts and PGN games."""

    RESULT = re.compile(r"\*|[0-9]{1,2}[-:][0-9]{1,2}|1/2-1/2|[+-][0-9]{1,2}")
    POSITION = re.compile(r"(?i)(?:[-XO*BW0._]\s*+){6}|(?:[1-8P]{1,8}/){7}")

    def set_up(self, text: str) -> Othello:
        if found := _RANKS.fullmatch(text):  # Edax's FEN: from row 8 up, with p for Black
            rows = "".join(reversed(found[1].split("/")))
            squares = re.sub("[1-8]", lambda run: "-" * int(run[0]), rows)
            text = f"{squares.replace('p', 'X').replace('P', 'O')} {found[2]}"
        if re.search(r"(?i);\s*+[a-h][1-8](?!\s*+:)", text):
            raise NotationError("a FEN tag holds only a position; write the moves after the tag")
        return cast(Othello, self.source.start).from_obf(re.sub(r'[,|/"]', " ", text))

    def scored_position(self, number: int, text: str) -> Record | None:
        text = re.sub(r"\{[^{}]*+\}", " ", text)
        first, lone = _SCORED_MOVE.search(text), _LONE_SCORE.fullmatch(text)
        if not first and not lone:
            return None
        board = text[: first.start() if first else None].partition(";")[0]
        record = self.source.record(number, board.rstrip(' \t,|"'))
        try:
            record.start = game = self.set_up(record.text)
            record.scores = {} if lone else _scores(game, text[len(board) :])
            record.score = _margin(game, lone[2]) if lone else max(record.scores.values())
            record.game = game.copy()
        except NotationError as fault:
            self.source.refuse(record, number, fault)
        return record


def _scores(game: Othello, text: str) -> dict[int, int]:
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


def _legal_move(game: Othello, text: str) -> int:
    move = game.parse_move(text)
    if move not in game.moves():
        raise IllegalMoveError("this move is not legal here")
    return move


def _margin(game: Othello, text: str) -> int:
    squares = game.grid.squares
    if not re.fullmatch(r"[+-]?[0-9]{1,2}", text) or abs(int(text)) > squares:
        raise NotationError(f"a margin is a whole number from -{squares} to +{squares}")
    return int(text)
