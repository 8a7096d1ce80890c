"""All that a browser is told of a table.

In a game with secrets, that is made from one seat's views, its own moves, and the final values.
"""

from __future__ import annotations

import contextlib
import itertools
from typing import Any

from outplay.game import contract
from outplay.game.base import CHANCE, Game
from outplay.game.notation import COLOUR_CODE
from outplay.game.outlines import Outline, state_shown, view_shown
from outplay.game.pictures import Picture, is_strip
from outplay.game.states import child_of
from outplay.play.playthrough import summed_up
from outplay.web import buttons, clicks
from outplay.web.clicks import Cell
from outplay.web.faults import fault
from outplay.web.setup import PERSON
from outplay.web.table import Table

MOST_PREVIEWS = 2000  # moves that are tried, to see which cells they touch

Json = dict[str, Any]


def snapshot(table: Table, visitor: str, at: int | None, seat: int | None) -> Json:
    """`at` is the position to show, and `seat` the one of the visitor's to see it from."""
    setup, held = table.setup, table.held_by(visitor)
    at = table.now if at is None else min(at, table.now)
    found: Json = {
        "title": type(setup.start).__name__,
        "version": table.version,
        "serial": table.serial,
        "seats": [
            {
                "name": COLOUR_CODE.sub("", setup.name(number)),
                "kind": kind,
                "isOwn": number in held,
                "isFree": table.has_secrets and kind == PERSON and number not in table.holders,
            }
            for number, kind in enumerate(table.seats)
        ],
        "kinds": [PERSON, *setup.kinds],
        "hasSecrets": table.has_secrets,
        "at": at,
        "now": table.now,
        "ending": table.ending and COLOUR_CODE.sub("", table.ending),
        "fault": table.fault,
        "log": [],
        "stops": [],
        "moves": [],
    }
    try:
        if table.has_secrets:
            _add_view(found, table, held if table.people else [0], seat)
        else:
            _add_position(found, table, at)
    except Exception as error:
        found["fault"] = table.fault or fault(error, table.has_secrets)
    return found


def _add_position(found: Json, table: Table, at: int) -> None:
    game, notes = table.played.plies[at].game, table.notes.setdefault(at, {})
    log = _log(table)
    found |= {"log": log, "stops": [0, *(entry["at"] for entry in log)], "doing": table.doing}
    found |= {"canUndo": table.played.last_choice(table.people) is not None}
    found |= {"studied": table.studied, "isReviewed": table.verdicts is not None}
    found["study"] = None if table.studied is None else notes.get("study")
    mover = None if game.is_over() else contract.mover(game)
    found["turn"] = None if mover == CHANCE else mover
    found["canMove"] = at == table.now and mover in table.people and not table.ending
    found["hint"] = table.hint if found["canMove"] else None
    found |= _shown(shown := state_shown(game))
    if isinstance(shown, Picture):
        found["marked"] = _last_changes(table, at)
    if found["turn"] is not None and (found["canMove"] or table.studied is not None):
        if "offer" not in notes:
            for other in table.notes.values():
                other.pop("offer", None)
            notes["offer"] = _offer(table, game, shown)
        found |= notes["offer"]


def _add_view(found: Json, table: Table, held: list[int], seat: int | None) -> None:
    plies, mover = table.played.plies, contract.mover(table.played.game)
    found["turn"] = mover if mover in held and mover in table.people and not table.ending else None
    if table.played.game.is_over():
        found["values"] = [f"{value:g}" for value in table.played.game.value()]
    if not held:
        return
    found["seat"] = seat = seat if seat is not None and seat in held else held[0]
    own = [at for at, ply in enumerate(plies) if ply.mover == seat]
    found["log"] = [{"at": at, "seat": seat, "label": _label(table, at)} for at in own]
    found["stops"] = [*range(own[0] - 1 if own else table.now, table.now + 1)]
    game = plies[found["at"]].game
    found |= _shown(shown := view_shown(game, seat))
    found["canMove"] = found["turn"] == seat and found["at"] == table.now
    if found["canMove"]:
        found |= _offer(table, game, shown) | {"hint": table.hint}


def _label(table: Table, at: int) -> str:
    """Of the move that led to this position."""
    notes, plies = table.notes.setdefault(at, {}), table.played.plies
    if "label" not in notes:
        notes["label"] = buttons.label(plies[at - 1].game, plies[at].move)
    return str(notes["label"])


def _log(table: Table) -> list[Json]:
    """A run of chance's outcomes is one entry."""
    log, plies = list[Json](), table.played.plies
    runs = itertools.groupby(range(1, len(plies)), lambda at: plies[at].mover == CHANCE)
    for is_chance, run in runs:
        if is_chance:
            labels = {at: _label(table, at) for at in run}
            log.append({"at": max(labels), "seat": None, "label": summed_up([*labels.values()])})
        else:
            for at in run:
                entry = {"at": at, "seat": plies[at].mover, "label": _label(table, at)}
                is_marked = table.studied is not None and table.verdicts
                log.append(entry | {"verdict": (is_marked or {}).get(at)})
    return log


def _key(cell: Cell) -> str:
    return ".".join(map(str, cell))


def _last_changes(table: Table, at: int) -> list[str]:
    """The cells that the last player's move touched. In a hand, they have moved since."""
    plies = table.played.plies
    while at and plies[at].mover == CHANCE:
        at -= 1
    before, after = (state_shown(plies[one].game) for one in (max(at - 1, 0), at))
    if not (isinstance(before, Picture) and isinstance(after, Picture)):
        return []
    hands = {n for n, board in enumerate(clicks.boards_of(before)) if n and is_strip(board)}
    return [_key(cell) for cell in clicks.changes(before, after) if cell[0] not in hands]


def _offer(table: Table, game: Game, shown: Picture | Outline) -> Json:
    moves = table.offered(game)
    labels = [buttons.label(game, move) for move in moves]
    routes, drops = [list[clicks.Route]() for _ in moves], {}
    if isinstance(shown, Picture):
        if table.has_secrets or len(moves) > MOST_PREVIEWS:
            routes = clicks.routes_by_name(shown, labels)
        else:
            afters = [_picture_after(game, move) for move in moves]
            routes = clicks.routes(shown, afters, contract.turn(game))
        drops = clicks.drops(shown, routes)
    return {
        "moves": [
            {
                "label": label,
                "parts": buttons.parts(game, move),
                "routes": [
                    {"ordered": [*map(_key, way.ordered)], "then": [*map(_key, sorted(way.then))]}
                    for way in ways
                ],
            }
            for move, label, ways in zip(moves, labels, routes, strict=True)
        ],
        "drops": {_key(cell): _key(foot) for cell, foot in drops.items()},
    }


def _picture_after(game: Game, move: Any) -> Picture | None:
    with contextlib.suppress(Exception):  # which is shown if the move is played
        if isinstance(shown := state_shown(child_of(game, move)), Picture):
            return shown
    return None


def _shown(shown: Picture | Outline) -> Json:
    if not isinstance(shown, Picture):
        return {"outline": _plain(shown)}
    titles = ["", *(shown.panels or {})]
    boards = [*map(_board, titles, clicks.boards_of(shown))]
    return {"boards": boards, "note": _plain(shown.note)}


def _board(title: str, board: Picture) -> Json:
    return {
        "title": _plain(title),
        "note": _plain(board.note) if title else "",
        "rows": _plain(board.rows),
        "columnLabels": _plain(board.column_labels),
        "rowLabels": _plain(board.row_labels),
        "marks": _plain(board.marks),
        "isStrip": bool(title) and is_strip(board),
        "isSlanted": bool(board.slanted),
        "colours": _plain([*board.board_colours]),
        "discs": _plain([*(board.disc_colours or {}).items()]),
        "figures": _plain([*(board.figures or {}).items()]),
    }


def _plain(value: Any) -> Any:
    """Text, or nested lists of it, without the terminal's colour codes."""
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    return COLOUR_CODE.sub("", str(value))
