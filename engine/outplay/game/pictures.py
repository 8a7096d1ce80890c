"""A board as a game describes it, and that board as text and as SVG."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from outplay.errors import GameError
from outplay.game.chance import CHANCE
from outplay.game.notation import COLOUR_CODE

_CELL, _MARGIN = 40, 24
_COLUMNS, _GUTTER = 80, 4  # of a terminal, in which panels stand side by side
_FONT = 'font-family="sans-serif" font-size="14"'
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})
# What XML or UTF-8 cannot hold, or would move a terminal's cursor.
_UNSHOWN = re.compile(f"(?!{COLOUR_CODE.pattern})[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Picture(NamedTuple):
    """What `Game.outplay_picture` returns. Only `rows` is needed."""

    rows: Sequence[Sequence[str]]  # the top row first; "." is empty, and " " is never used
    column_labels: Sequence[str] = ()
    row_labels: Sequence[str] = ()
    marks: Sequence[Sequence[str]] = ()  # each player's pieces; the first stands for the player
    names: Sequence[str] = ()  # of the players
    note: str = ""  # follows "X to move"
    slanted: bool = False  # each row lies half a cell to the right of the one above, as in Hex
    board_colours: Sequence[str] = ("#e3c283",)  # in SVG; two make a chequered board
    disc_colours: Mapping[str, str] | None = None  # in SVG, by mark; other marks are written
    terminal_rows: Sequence[Sequence[str]] = ()  # for the command, in place of rows and labels
    figures: Mapping[str, str] | None = None  # in SVG, by mark: a character that fills the cell
    panels: Mapping[str, Picture] | None = None  # by title: hands, players' boards and the like


_INHERITED = "marks", "board_colours", "disc_colours", "figures"  # by a panel that gives none


def picture_of(game: Any) -> Picture | None:
    picture, method = game.outplay_picture(), f"{type(game).__name__}.outplay_picture()"
    return None if picture is None else checked(picture, method)


def checked(picture: Any, method: str) -> Picture:
    """With every cell and label as text, and with panels that need nothing from their parent."""
    if not isinstance(picture, Picture):
        raise GameError(f"{method} must return an outplay.Picture, not {type(picture).__name__}")
    panels = {} if picture.panels is None else picture.panels
    if not isinstance(panels, Mapping) or not all(
        isinstance(panel, Picture) and not panel.panels for panel in panels.values()
    ):
        raise GameError(f"{method} must give its panels as a dict of pictures that have no panels")
    try:
        return picture._replace(
            rows=[_texts(row) for row in picture.rows],
            column_labels=_texts(picture.column_labels),
            row_labels=_texts(picture.row_labels),
            marks=[_texts(own) for own in picture.marks],
            names=_texts(picture.names),
            note=_shown(picture.note) if picture.note else "",
            terminal_rows=[_texts(row) for row in picture.terminal_rows],
            panels={
                _shown(title): checked(_inheriting(panel, picture), method)
                for title, panel in panels.items()
            },
        )
    except TypeError:
        raise GameError(f"{method} must give its rows, labels and marks as sequences") from None


def _inheriting(panel: Picture, parent: Picture) -> Picture:
    unset = (name for name in _INHERITED if getattr(panel, name) is Picture._field_defaults[name])
    return panel._replace(**{name: getattr(parent, name) for name in unset})


def is_strip(panel: Picture) -> bool:
    """Whether it is one bare row, as a hand of cards is."""
    return len(panel.rows) <= 1 and not (panel.column_labels or panel.row_labels)


def _texts(items: Sequence[object]) -> list[str]:
    return [*map(_shown, items)]


def _shown(item: object) -> str:
    return _UNSHOWN.sub(lambda found: ascii(found[0])[1:-1], str(item))


def _uncoloured_width(cell: str) -> int:
    return len(COLOUR_CODE.sub("", cell))


def _xml(item: object) -> str:
    return _shown(COLOUR_CODE.sub("", str(item))).translate(_ESCAPES)


def player_name(picture: Picture, player: int, symbols: Sequence[str] = ()) -> str:
    """`symbols` stand in for the players' own marks."""
    if player == CHANCE:
        return "chance"
    symbols = symbols or [own[0] if own else "" for own in picture.marks]
    name = picture.names[player] if player in range(len(picture.names)) else None
    symbol = symbols[player] if player in range(len(symbols)) else None
    if name and symbol:
        return f"{name} ({symbol})"
    return name or symbol or f"player {player + 1}"


def caption(game: Any, picture: Picture, symbols: Sequence[str] = ()) -> str:
    over = game.is_over()
    state = "game over" if over else f"{player_name(picture, game.turn(), symbols)} to move"
    return f"{state}, {picture.note}" if picture.note else state


def as_text(picture: Picture, caption: str, width: Callable[[str], int] = _uncoloured_width) -> str:
    lines = _lines(picture, width)
    for strips, run in itertools.groupby((picture.panels or {}).items(), lambda p: is_strip(p[1])):
        if strips:
            for title, panel in run:
                cells = " ".join(cell for row in panel.rows for cell in row) or "none"
                lines.append(f"{title}: {cells}" + (f" ({panel.note})" if panel.note else ""))
        else:
            blocks = [[title, *_lines(one, width), *filter(None, [one.note])] for title, one in run]
            lines += [""] * bool(lines) + _side_by_side(blocks, width)
    return "\n".join([*lines, caption] if caption else lines)


def _lines(picture: Picture, width: Callable[[str], int]) -> list[str]:
    rows = [*picture.rows, picture.column_labels] if picture.column_labels else picture.rows
    size = max((width(cell) for row in rows for cell in row), default=0)
    slant = (size + 1) // 2 if picture.slanted else 0
    margin = max(map(len, picture.row_labels), default=-1) + 1
    labels = [f"{label} " for label in picture.row_labels] + [""] * len(rows)
    lines = [
        " " * (slant * number)
        + labels[number].rjust(margin)
        + " ".join(" " * (size - width(cell)) + cell for cell in row)
        for number, row in enumerate(rows)
    ]
    return [*map(str.rstrip, lines)]


def _side_by_side(blocks: list[list[str]], width: Callable[[str], int]) -> list[str]:
    size = max(width(line) for block in blocks for line in block) + _GUTTER
    across, lines = max((_COLUMNS + _GUTTER) // size, 1), []
    for first in range(0, len(blocks), across):
        for parts in itertools.zip_longest(*blocks[first : first + across], fillvalue=""):
            lines.append("".join(part + " " * (size - width(part)) for part in parts).rstrip())
        lines.append("")
    return lines


def as_thumbnail(picture: Picture) -> str:
    """SVG of the board alone, to be drawn at any size."""
    if not picture.rows and picture.panels:
        picture = next(iter(picture.panels.values()))
    discs = picture.disc_colours or {}
    marks = {mark for row in picture.rows for mark in row if len(mark) == 1} - {".", " "}
    written = {mark: mark for mark in marks if mark not in discs and mark.lower() not in discs}
    shapes, width, height = _board(picture._replace(figures=written | {**(picture.figures or {})}))
    return f'<svg viewBox="{_MARGIN} 0 {width} {height}" {_FONT}>{"".join(shapes)}</svg>'


def _slant(picture: Picture) -> int:
    return _CELL // 2 if picture.slanted else 0


def _board(picture: Picture) -> tuple[list[str], int, int]:
    """Its shapes, its width and its height."""
    slant, rows, colours, shapes = _slant(picture), len(picture.rows), picture.board_colours, []
    for row, cells in enumerate(picture.rows):
        for column, mark in enumerate(cells):
            x, y = _MARGIN + _CELL * column + slant * row, _CELL * row
            figure, colour = (
                (picture.figures or {}).get(mark),
                colours[(row + column) % len(colours)],
            )
            shapes += _cell(x, y, "." if figure else mark, colour, picture.disc_colours or {})
            if figure:
                text = _text(x + _CELL / 2, y + _CELL / 2, figure, "#111")
                shapes.append(f'<g font-size="{(_CELL - 6) // min(len(figure), 2)}">{text}</g>')
    return shapes, _CELL * max(map(len, picture.rows), default=6) + slant * rows, _CELL * rows


def as_svg(picture: Picture, caption: str) -> str:
    """The panels lie one below another."""
    parts, right, bottom = [], 0, 0
    boards = [("", picture)] * bool(picture.rows or not picture.panels)
    for title, board in [*boards, *(picture.panels or {}).items()]:
        shapes, width, height = _labelled(board)
        if title:
            heading = f"{title} ({board.note})" if board.note else title
            parts.append(_text(_MARGIN, bottom + _MARGIN / 2, heading, anchor="start"))
            bottom += _MARGIN
        parts += [f'<g transform="translate(0 {bottom})">', *shapes, "</g>"] if bottom else shapes
        right, bottom = max(right, width), bottom + height + _MARGIN
    parts.append(_text(_MARGIN + right / 2, bottom + 10, caption))
    size = f'width="{right + 2 * _MARGIN}" height="{bottom + _MARGIN}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {_FONT}>{"".join(parts)}</svg>'


def _labelled(picture: Picture) -> tuple[list[str], int, int]:
    (shapes, width, height), slant, rows = _board(picture), _slant(picture), len(picture.rows)
    for row, label in enumerate(picture.row_labels):
        shapes.append(_text(_MARGIN / 2 + slant * row, _CELL * (row + 0.5), label))
    for column, label in enumerate(picture.column_labels):
        shapes.append(_text(_MARGIN + _CELL * (column + 0.5) + slant * rows, height + 12, label))
    return shapes, width, height


def _cell(x: int, y: int, mark: str, board: str, discs: Mapping[str, str]) -> list[str]:
    """The capital of a disc's letter is that disc with a crown."""
    fill = "#f0e4cc" if mark == " " else _xml(board)
    shapes = [
        f'<rect x="{x}" y="{y}" width="{_CELL}" height="{_CELL}" fill="{fill}" stroke="#0003"/>'
    ]
    x, y = x + _CELL // 2, y + _CELL // 2
    colour = discs.get(mark) or discs.get(mark.lower())
    if colour:
        colour = _xml(colour)
        shapes.append(f'<circle cx="{x}" cy="{y}" r="16" fill="{colour}" stroke="#0006"/>')
    if mark not in discs and mark not in ". ":
        shapes.append(_text(x, y, "K" if colour else mark, "#c90" if colour else "#222"))
    return shapes


def _text(x: float, y: float, words: str, colour: str = "#777", anchor: str = "middle") -> str:
    place = f'x="{x:g}" y="{y:g}" text-anchor="{anchor}" dominant-baseline="central"'
    return f'<text {place} fill="{colour}">{_xml(words)}</text>'
