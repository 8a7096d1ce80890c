"""Sections, charts and the tree as HTML that needs no other file, and the tree as text.

All text in the HTML is escaped here.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

from outplay.game.base import Game
from outplay.game.notation import printable
from outplay.game.pictures import as_thumbnail, picture_of
from outplay.profiling.summary import Section
from outplay.profiling.tree import Path, Row

# Every rule is scoped, because a notebook shows the fragment inside its own page.
_STYLE = """
.outplay { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
  max-width: 72rem; margin: auto; padding: 1rem 1.5rem; overflow-wrap: anywhere }
.outplay h1 { font-size: 1.3rem }
.outplay h2 { font-size: 1.1rem; margin-top: 2rem; border-bottom: 1px solid #d5dae1 }
.outplay .wide { overflow-x: auto }
.outplay table { border-collapse: collapse; font-variant-numeric: tabular-nums }
.outplay th, .outplay td { padding: .1rem .7rem; text-align: right; white-space: nowrap;
  vertical-align: top }
.outplay .left { text-align: left; white-space: normal; overflow-wrap: break-word }
.outplay tbody tr:nth-child(odd) { background: #f3f5f8 }
.outplay p { color: #4b5565 }
.outplay svg { max-width: 100%; height: auto }
.outplay .bars { width: 100%; margin-bottom: 1rem }
.outplay .bars :is(th, td) { vertical-align: middle }
.outplay .bars :is(th, td):first-child { text-align: left; white-space: normal; min-width: 4.5rem;
  overflow-wrap: break-word }
.outplay .bars td:last-child { width: 45%; min-width: 5rem }
.outplay .bars svg { display: block; width: 100%; height: 1.4rem }
.outplay .bars path { vector-effect: non-scaling-stroke; stroke-width: 1.5 }
@media (max-width: 40rem) { .outplay { padding: .5rem; font-size: 13px }
  .outplay .bars :is(th, td) { padding: .1rem .3rem; white-space: normal; overflow-wrap: normal } }
.outplay .nodes, .outplay .nodes ul { list-style: none; margin: 0; padding: 0; flex: none }
.outplay .nodes li { display: flex; align-items: flex-start; position: relative; margin: 0 }
.outplay .nodes ul > li { padding-left: 2rem }
.outplay .nodes ul > li::before, .outplay .nodes ul > li::after { content: ""; position: absolute;
  left: 1rem; top: 0; border: 0 solid #9aa3af }
.outplay .nodes ul > li::before { width: 1rem; height: 1rem; border-bottom-width: 1px }
.outplay .nodes ul > li::after { height: 100%; border-left-width: 1px }
.outplay .nodes ul > li:last-child::after { height: 1rem }
.outplay .nodes ul > li:first-child::before { left: 0; width: 2rem }
.outplay .nodes ul > li:first-child::after { top: 1rem; height: calc(100% - 1rem) }
.outplay .nodes ul > li:only-child::after { display: none }
.outplay .card { display: flex; gap: .4rem; flex: none; margin-bottom: .3rem; padding: .2rem .4rem;
  font-size: 12px; line-height: 1.35; border: 1px solid #2f6db5; border-radius: 4px }
.outplay .card span { display: block; max-width: 11rem }
.outplay .card svg { height: 4rem; flex: none }
.outplay .card pre { margin: 0; font-size: 10px; line-height: 1.1 }
.outplay .best > .card { border-color: #d9730d; box-shadow: 0 0 0 1px #d9730d }
.outplay .pruned > .card { border: 1px dashed #9aa3af; color: #5b6470; background: #f3f5f8 }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def text(words: str) -> str:
    return escape(printable(words))


def _table(section: Section) -> str:
    sides = [' class="left"' if heading.startswith("<") else "" for heading in section.headings]

    def row(tag: str, cells: list[str]) -> str:
        pairs = zip(sides, cells, strict=True)
        return f"<tr>{''.join(f'<{tag}{side}>{text(cell)}</{tag}>' for side, cell in pairs)}</tr>"

    head = row("th", [heading.removeprefix("<") for heading in section.headings])
    body = "\n".join(row("td", list(cells)) for cells in section.rows)
    return f'<div class="wide"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'


def fragment(headline: str, sections: Mapping[str, Section], charts: Mapping[str, str]) -> str:
    """`charts` holds SVG or HTML, under the names of the sections that it belongs to."""
    parts = [f'<div class="outplay"><style>{_STYLE}</style><h1>{text(headline)}</h1>']
    for name, section in sections.items():
        parts += [f'<section class="{name}"><h2>{text(section.title)}</h2>', charts.get(name, "")]
        if section.rows:
            parts.append(_table(section))
        if section.rows or name in charts:
            parts += [f"<p>{text(note)}</p>" for note in section.notes]
        else:
            parts += ["<ul>", *(f"<li>{text(note)}</li>" for note in section.notes), "</ul>"]
        parts.append("</section>")
    return "\n".join([*parts, "</div>"])


def document(title: str, body: str) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{text(title)}</title></head>\n<body>{body}</body></html>\n"
    )


# The top of the tree as text, and as HTML with the game's own pictures.


MOST_PICTURES = 400
_SIGNS = {"exact": "=", "lower": ">=", "upper": "<="}


def facts(row: Row) -> list[str]:
    """A searched move's value, its window, and what it took."""
    nodes = f"{row['nodes']:,} node{'' if row['nodes'] == 1 else 's'}"
    value = f"{_SIGNS[row['bound']]} {row['value']}" if row["value"] else ""
    window = "[{}, {}]".format(*row["window"]) if row["window"] else ""
    return [value, window, row["why"] or nodes]


def grouped(rows: list[Row]) -> Iterator[tuple[int, Row]]:
    """Each row with its place. Moves that were pruned for one reason share a row."""
    for why, group in itertools.groupby(
        enumerate(rows), lambda at: at[1]["why"] if at[1]["pruned"] else None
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
        return card("best" if row["best"] else "", path, row["move"], notes, row["children"])

    root = card("best", (), "start", [data["result"]["score"]], data["tree"])
    return f'<div class="wide"><ul class="nodes">{root}</ul></div>'
