"""Sections and charts as HTML that needs no other file. All text is escaped here."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape

from outplay.model.notation import printable
from outplay.profiling.layout import Section

# Every rule is scoped, because a notebook shows the fragment inside its own page.
_STYLE = """
.outplay { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
  max-width: 60rem; margin: auto; padding: 1rem 1.5rem; overflow-wrap: anywhere }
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
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def _text(text: str) -> str:
    return escape(printable(text))


def _table(section: Section) -> str:
    sides = [' class="left"' if heading.startswith("<") else "" for heading in section.headings]

    def row(tag: str, cells: list[str]) -> str:
        pairs = zip(sides, cells, strict=True)
        return f"<tr>{''.join(f'<{tag}{side}>{_text(cell)}</{tag}>' for side, cell in pairs)}</tr>"

    head = row("th", [heading.removeprefix("<") for heading in section.headings])
    body = "\n".join(row("td", list(cells)) for cells in section.rows)
    return f'<div class="wide"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'


def fragment(headline: str, sections: Mapping[str, Section], charts: Mapping[str, str]) -> str:
    """`charts` holds SVG, under the names of the sections that it belongs to."""
    parts = [f'<div class="outplay"><style>{_STYLE}</style><h1>{_text(headline)}</h1>']
    for name, section in sections.items():
        parts += [f'<section class="{name}"><h2>{_text(section.title)}</h2>', charts.get(name, "")]
        if section.rows:
            parts.append(_table(section))
        if section.rows or name in charts:
            parts += [f"<p>{_text(note)}</p>" for note in section.notes]
        else:
            parts += ["<ul>", *(f"<li>{_text(note)}</li>" for note in section.notes), "</ul>"]
        parts.append("</section>")
    return "\n".join([*parts, "</div>"])


def document(title: str, body: str) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_text(title)}</title></head>\n<body>{body}</body></html>\n"
    )
