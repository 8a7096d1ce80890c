"""Othello's files: OBF, transcripts and PGN here, with GGF and WTHOR beside it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, cast

from outplay.errors import IllegalMoveError, NotationError
from outplay.files.foreign import WTHOR_SIGNATURE
from outplay.files.pgn import PgnReader
from outplay.files.records import Record, Source
from outplay.files.trees import Tree
from outplay.games.formats import ggf, wthor
from outplay.model.notation import quoted

_SCORED_MOVE = re.compile(r"(?i)([a-z][0-9]|pass|pa|ps)\s*+:\s*+([^\s,;|\"]*)")
_LONE_SCORE = re.compile(
    r'([^;]*+);[\s"]*+([+-][0-9][.0-9]*+|[0-9]{1,2}+(?:\.[0-9]++)?+)[ "]*+(?:[\t;|](.*))?'
)
_RANKS = re.compile(r"((?:[1-8pP]{1,8}/){7}[1-8pP]{1,8})\s++([bw])(?:\s++-){0,2}(?:\s++\d++){0,2}")


def read_othello(source: Source) -> Iterator[Record]:
    if WTHOR_SIGNATURE.match(source.head):
        return wthor.read_games(source)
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
        return ggf.read_game(tree, self.source)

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
