"""The top of the tree as text, and as HTML with the game's own pictures."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from outplay.model.game import Game
from outplay.model.notation import printable
from outplay.model.pictures import as_thumbnail, picture_of
from outplay.profiling.page import text
from outplay.profiling.tree import Path, Row

MOST_PICTURES = 400
_SIGNS = {"exact": "=", "lower": "≥", "upper": "≤"}


def facts(row: Row) -> list[str]:
    """A searched move's value, its window, and what it took."""
    nodes = f"{row['nodes']:,} node{'s' * (row['nodes'] != 1)}"
    value = row["value"] and f"{_SIGNS[row['bound']]} {row['value']}"
    window = row["window"] and "[{}, {}]".format(*row["window"])
    return [value or "", window or "", row["why"] or nodes]


def grouped(rows: list[Row]) -> Iterator[tuple[int, Row]]:
    """Each row with its place. Moves that were pruned for one reason share a row."""
    for why, group in itertools.groupby(
        enumerate(rows), lambda at: at[1]["pruned"] and at[1]["why"]
    ):
        alike = [*group]
        if why:
            place, first = alike[0]
            names = [row["move"] for _, row in alike]
            more = f" and {len(names) - 8} more" * (len(names) > 8)
            alike = [(place, first | {"move": ", ".join(names[:8]) + more})]
        yield from alike


def label(row: Row) -> str:
    if row["pruned"]:
        return printable(f"{row['move']} pruned: {row['why']}", 120)
    words = [row["move"], row["role"], *facts(row)]
    return printable("  ".join(filter(None, words)), 120)


def as_lines(rows: list[Row], indent: str = "  ") -> Iterator[str]:
    for _, row in grouped(rows):
        yield f"{indent}{'*' if row['best'] else ' '} {label(row)}"
        yield from as_lines(row["children"], indent + "    ")


def pictures_of(games: dict[Path, Game]) -> dict[Path, str]:
    """As HTML, for the positions nearest the root: the game's picture, or else its own text."""
    return {path: _picture(games[path]) for path in sorted(games, key=len)[:MOST_PICTURES]}


def _picture(game: Game) -> str:
    if picture := picture_of(game):
        return as_thumbnail(picture)
    lines = [] if type(game).__str__ is Game.__str__ else str(game).splitlines()[:24]
    return "<pre>{}</pre>".format("\n".join(text(line[:80]) for line in lines)) if lines else ""


def as_html(data: dict[str, Any], pictures: dict[Path, str]) -> str:
    def card(kind: str, path: Path, title: str, notes: list[str], rows: list[Row]) -> str:
        words = "".join(f"<span>{text(note)}</span>" for note in notes if note)
        own = (
            f'<div class="card">{pictures.get(path, "")}<div><strong>{text(title)}</strong>{words}'
        )
        below = "".join(branch(row, (*path, place)) for place, row in grouped(rows))
        return f'<li class="{kind}">{own}</div></div>{f"<ul>{below}</ul>" if below else ""}</li>'

    def branch(row: Row, path: Path) -> str:
        if row["pruned"]:
            return card("pruned", path, row["move"], [f"pruned: {row['why']}"], [])
        value, window, effort = facts(row)
        notes = [f"{row['role'] or ''} {value}".strip(), window, effort]
        return card("best" * row["best"], path, row["move"], notes, row["children"])

    root = card("best", (), "start", [data["result"]["score"]], data["tree"])
    return f'<div class="wide"><ul class="nodes">{root}</ul></div>'
