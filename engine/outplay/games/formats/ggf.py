"""Othello games in the Generic Game Format of GGS, NBoard and Edax."""

from __future__ import annotations

import re
from typing import Any, cast

from outplay.errors import IllegalMoveError, NotationError
from outplay.files.records import Record, Source, keep, plain
from outplay.files.trees import Property, Tree
from outplay.model.game import Game
from outplay.model.notation import play_numbered, quoted

_COLOURS = ("B", "W")


def read_game(tree: Tree, source: Source) -> Record | None:
    """None if it is a record of some other game."""
    if (tree.get("GM") or "othello").lower() not in ("othello", "reversi"):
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
