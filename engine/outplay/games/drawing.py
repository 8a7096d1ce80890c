"""Boards as text and as SVG."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

MARKS = "XOYZWVUT"
_CELL, _MARGIN = 40, 24


class Picture(NamedTuple):
    rows: Sequence[Sequence[str]]  # the top row first; "." is empty, and " " is never used
    columns: Sequence[str]  # labels
    sides: Sequence[str]
    caption: str


def letters(count: int) -> list[str]:
    return [chr(ord("a") + column) for column in range(count)]


def numbers(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def caption(mover: str, over: bool) -> str:
    return "game over" if over else f"{mover} to move"


def picture_of(game: Any) -> Picture | None:
    """A built-in game's picture, unless a subclass draws itself in another way."""
    return game._picture() if type(game).__str__.__module__.startswith("outplay.games.") else None


def as_text(picture: Picture, width: Callable[[str], int] = len) -> str:
    rows = [*picture.rows, picture.columns] if picture.columns else picture.rows
    size = max(width(cell) for row in rows for cell in row)
    margin = max(map(len, picture.sides), default=-1) + 1
    sides = [f"{side:>{margin - 1}} " for side in picture.sides] + [" " * margin] * len(rows)
    lines = [
        (side + " ".join(" " * (size - width(cell)) + cell for cell in row)).rstrip()
        for side, row in zip(sides, rows, strict=False)
    ]
    return "\n".join([*lines, picture.caption])


def as_svg(picture: Picture, board: str, discs: Mapping[str, str]) -> str:
    """`discs` gives a colour to some marks. The others are written on their cells."""

    def text(x: float, y: float, words: str, colour: str = "#777") -> str:
        place = f'x="{x:g}" y="{y:g}" text-anchor="middle" dominant-baseline="central"'
        return f'<text {place} fill="{colour}">{escape(words)}</text>'

    width, height = _CELL * len(picture.rows[0]), _CELL * len(picture.rows)
    shapes = []
    for row, cells in enumerate(picture.rows):
        for column, mark in enumerate(cells):
            x, y = _MARGIN + _CELL * column, _CELL * row
            fill = "#f0e4cc" if mark == " " else board
            shapes.append(
                f'<rect x="{x}" y="{y}" width="{_CELL}" height="{_CELL}" '
                f'fill="{fill}" stroke="#0003"/>'
            )
            x, y = x + _CELL // 2, y + _CELL // 2
            colour = discs.get(mark) or discs.get(mark.lower())
            if colour:
                shapes.append(f'<circle cx="{x}" cy="{y}" r="16" fill="{colour}" stroke="#0006"/>')
            if mark not in discs and mark not in ". ":
                shapes.append(text(x, y, "K" if colour else mark, "#c90" if colour else "#222"))
    shapes += [text(_MARGIN / 2, _CELL * (n + 0.5), side) for n, side in enumerate(picture.sides)]
    shapes += [
        text(_MARGIN + _CELL * (n + 0.5), height + 12, label)
        for n, label in enumerate(picture.columns)
    ]
    shapes.append(text(_MARGIN + width / 2, height + 34, picture.caption))
    size = f'width="{width + 2 * _MARGIN}" height="{height + 2 * _MARGIN}"'
    font = 'font-family="sans-serif" font-size="14"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>{"".join(shapes)}</svg>'
