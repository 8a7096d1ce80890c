"""What Othello's files and checkers' files each add to the shared layout."""

from __future__ import annotations

import re
from typing import cast

from outplay.errors import IllegalMoveError, NotationError
from outplay.files.portable import PortableReader
from outplay.files.records import Record
from outplay.games import Checkers, Othello
from outplay.written import quoted

_ENGLISH_CHECKERS = "21"  # PDN's number for it
_SCORED_MOVE = re.compile(r"(?i)([a-z][0-9]|pass|pa|ps)\s*+:\s*+([^\s,;|\"]*)")


class CheckersReader(PortableReader):
    """PDN games and problems, and bare FEN lines."""

    RESULT = re.compile(r"\*|[012]-0|0-[12]|1-1|1/2(?:-1/2)?|0\.5-0\.5")
    POSITION = re.compile(r'(?i)(?:FEN[\s:"]*+)?[BWR]\s*+:')

    def set_up(self, text: str) -> Checkers:
        return cast(Checkers, self.source.start).from_fen(text)

    def fill_position(self, record: Record) -> None:
        record.start = self.set_up(record.text.partition(";")[0].partition("{")[0])
        record.game = record.start.copy()

    def tag_fault(self, name: str, value: str) -> str | None:
        if name == "GameType" and value.split(",")[0].strip() not in (_ENGLISH_CHECKERS, ""):
            return f"GameType {quoted(value)} is not English checkers, which is {_ENGLISH_CHECKERS}"
        return None


class OthelloReader(PortableReader):
    """OBF positions, transcripts and PGN games."""

    RESULT = re.compile(r"\*|[0-9]{1,2}[-:][0-9]{1,2}|1/2-1/2|[+-][0-9]{1,2}")
    POSITION = re.compile(r"(?i)(?:[-XO*BW0._]\s*+){6}")

    def set_up(self, text: str) -> Othello:
        return cast(Othello, self.source.start).from_obf(re.sub(r'[,|/"]', " ", text))

    def fill_position(self, record: Record) -> None:
        scored = list(_SCORED_MOVE.finditer(record.text))
        board = record.text[: scored[0].start()] if scored else record.text
        record.text = board.partition(";")[0].rstrip(' \t,|"')
        record.start = game = self.set_up(record.text)
        for found in scored:
            try:
                record.scores[_legal_move(game, found[1])] = _margin(game, found[2])
            except (IllegalMoveError, NotationError) as error:
                raise NotationError(f"the score {quoted(found[0])}: {error}") from None
        record.game, record.score = game.copy(), max(record.scores.values(), default=None)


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
