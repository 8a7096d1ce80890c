"""Moves as text, in UCI's form and in algebraic notation, and the board as a picture."""

from __future__ import annotations

import re
from typing import Any

from outplay.errors import IllegalMoveError, NotationError
from outplay.game.notation import play_numbered
from outplay.game.pictures import Picture
from outplay.games.chess.board import KING, PAWN, parts_of
from outplay.games.chess.fen import (
    LETTERS,
    SIDES,
    SQUARES,
    letters_of,
    require_no_chess960,
    split_off,
)

FIGURES = "♙♘♗♖♕♔♟♞♝♜♛♚"

_PLAIN = str.maketrans(FIGURES + "\u2013\u2014\u2011\u00d7", 2 * LETTERS + "---x", "\ufe0e\ufe0f")
_MOVE = re.compile("([PNBRQK])?([a-h])?([1-8])?[-x:]?([a-h][1-8])(?:[=/(]?([NBRQnbrq])\\)?)?")
_CASTLING = re.compile("[O0o]-?[O0o](-?[O0o])?")
_NULL_MOVE = re.compile("--|[Zz]0|0000|@@@@")
# What annotators put after a move: checks, judgements, the Informator's signs, and N for a novelty.
_SIGNS = (
    "-+#!?=/~\u2020\u2021\u00b1\u2213\u2a71\u2a72\u221e\u2212\u203c\u2047-\u2049"
    "\u2191\u2192\u21c6\u25a1\u2a00\u27f3\u2206\u2313"
)
_REMARKS = re.compile(rf"(?:\s?e\.?p\.?|(?<=[2-7])N)?[{_SIGNS}]{{0,8}}$")
_NO_MOVES = re.compile(
    r"(?<!\S)(1-0|0-1|1/2-1/2|½-½|\*|e\.?p\.?[+#!?]*|\$\d+|T?N|mate"
    rf"|(?!--?[!?]*+(?!\S))[{_SIGNS}]++)(?!\S)"
    r"|(?<![\w-])\d++\s?\.+|\.\.\.|…"
)


def split(text: str) -> list[str]:
    """Move numbers, comments in braces, annotators' marks and the result are passed over."""
    text = re.sub(r"\{[^{}]*\}", " ", text.translate(_PLAIN))
    words = re.findall(r"[^\s,;]+", _NO_MOVES.sub(" ", text))
    # A move's number may lack its full stop, but one that no move follows may be a score.
    return [
        word
        for word, following in zip(words, [*words[1:], ""], strict=False)
        if not (re.fullmatch("[1-9][0-9]{0,2}", word) and re.match("[A-Za-z]|0-0|--", following))
    ]


def read_board(game: Any, text: str) -> Any:
    """A FEN in a file or on the command line, where composers and editors bend the rules."""
    board = game.from_fen(text, strict=False)
    require_no_chess960(text, board.barred)
    return board


def read_position(game: Any, text: str) -> tuple[Any, str] | None:
    """The board that a text sets, by a FEN or a null move, and the moves that follow."""
    if found := split_off(text):
        game, text = read_board(game, found[0]), found[1]
    words = split(text) if _NULL_MOVE.search(text.translate(_PLAIN)) else []
    last = max((place for place, word in enumerate(words, 1) if is_null_move(word)), default=0)
    if not last:
        return (game, text) if found else None
    game = game.copy()
    for place, word in enumerate(words[:last], 1):
        if is_null_move(word):
            game = after_null_move(game, place)
        else:
            play_numbered(game, word, place)
    return game, " ".join(words[last:])


def is_null_move(word: str) -> bool:
    return bool(_NULL_MOVE.fullmatch(word.rstrip("!?")))


def after_null_move(game: Any, place: int) -> Any:
    """The rules have no such move, so the other side has the turn in a new game."""
    if not game.quiet():
        raise IllegalMoveError(f"move {place} is a null move, but {SIDES[game.player]} is in check")
    board, _, rights, *_ = game.fen().split()
    counters = f"{game.clock + 1} {(game.ply + 1) // 2 + 1}"
    return game.from_fen(f"{board} {'bw'[game.player]} {rights} - {counters}", strict=False)


def _mover(game: Any, move: int) -> int:
    start, _, kind = parts_of(move)
    return PAWN if game.pieces[PAWN] >> start & 1 else kind


def _promotion(game: Any, move: int) -> str:
    kind = parts_of(move)[2]
    return LETTERS[kind] if kind != _mover(game, move) else ""


def _castling(move: int) -> str:
    start, end, kind = parts_of(move)
    return {2: "O-O", -2: "O-O-O"}.get(end - start, "") if kind == KING else ""


def write_uci(game: Any, move: int) -> str:
    start, end, _ = parts_of(move)
    return SQUARES[start] + SQUARES[end] + _promotion(game, move).lower()


def write_san(game: Any, move: int) -> str:
    legal = [*game.outplay_possible_moves()]
    if move not in legal:
        raise IllegalMoveError(f"{move!r} is not legal here")
    (after := game.copy()).perform(move)
    check = "" if after.quiet() else "+" if any(after.outplay_possible_moves()) else "#"
    if castling := _castling(move):
        return castling + check
    (start, end, _), kind = parts_of(move), _mover(game, move)
    origin = SQUARES[start]
    file, rank = origin[0], origin[1]
    if kind == PAWN:
        capture = f"{file}x" if start % 8 != end % 8 else ""
        piece = _promotion(game, move)
        promotion = f"={piece}" if piece else ""
        return f"{capture}{SQUARES[end]}{promotion}{check}"
    alike = (one for one in legal if one != move and one >> 6 == move >> 6)
    rivals = [SQUARES[parts_of(one)[0]] for one in alike if _mover(game, one) == kind]
    mark = next(m for m in ("", file, rank, origin) if not any(m in rival for rival in rivals))
    return f"{LETTERS[kind]}{mark}{'x' * (game.other >> end & 1)}{SQUARES[end]}{check}"


def read_move(game: Any, text: str) -> int:
    text, legal = _REMARKS.sub("", text.translate(_PLAIN).strip()), [*game.outplay_possible_moves()]
    if found := _CASTLING.fullmatch(text):
        fitting = [move for move in legal if _castling(move) == ("O-O-O" if found[1] else "O-O")]
    else:
        # As it stands first, because bxc3 and Bxc3 differ; then as it may have been typed.
        readings = [*filter(None, map(_MOVE.fullmatch, (text, text.capitalize(), text.lower())))]
        if not readings:
            raise NotationError("a move is written like e4, Nf3, O-O or e2e4")
        choices = ([move for move in legal if _fits(game, move, one)] for one in readings)
        fitting = next(filter(None, choices), [])
    if len(fitting) > 1:
        raise IllegalMoveError(f"it could be {' or '.join(write_san(game, m) for m in fitting)}")
    if not fitting:
        why = "" if game.quiet() else ", in check"
        raise IllegalMoveError(f"this move is not legal here{why}")
    return int(fitting[0])


def _fits(game: Any, move: int, written: re.Match[str]) -> bool:
    letter, file, rank, target, promotion = written.groups("")
    start, end, _ = parts_of(move)
    if _castling(move) and target[0] in "ah" and file and rank:  # onto the rook, as on Lichess
        end = start | 7 if end > start else start & 56
    if SQUARES[end] != target or file not in SQUARES[start] or rank not in SQUARES[start]:
        return False
    if not (letter or file) and start % 8 != end % 8:  # a pawn's capture names its file
        return False
    is_mover = LETTERS[_mover(game, move)] == (letter or "P") or bool(file and rank and not letter)
    return is_mover and promotion.upper() in _promotion(game, move)


def picture(game: Any) -> Picture:
    return Picture(
        letters_of(game.pieces, game.other if game.player else game.own),
        column_labels="abcdefgh",
        row_labels="87654321",
        marks=(LETTERS[::-1], LETTERS[::-1].lower()),
        names=SIDES,
        note="" if game.quiet() or game.is_over() else "in check",
        board_colours=("#efdcb9", "#b58a62"),
        figures=dict(zip(LETTERS + LETTERS.lower(), FIGURES, strict=True)),
    )
