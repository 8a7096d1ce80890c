"""Sections and charts as HTML that needs no other file. All text is escaped here."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape

from outplay.model.notation import printable
from outplay.profiling.layout import Section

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
