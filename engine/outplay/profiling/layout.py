"""Sections of figures, and how they are set as plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from outplay.model.notation import printable

WIDTH = 96


class Section(NamedTuple):
    """A table and its notes. A heading that starts with `<` has its column set to the left."""

    title: str
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def decimal(number: float | None) -> str:
    return "-" if number is None else f"{number:.2f}"


def duration(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{1000 * seconds:.2f} ms"


def as_text(headline: str, sections: Sequence[Section]) -> str:
    return "\n\n".join([printable(headline), *map(_section_text, sections)])


def _section_text(section: Section) -> str:
    lines = [section.title]
    if section.rows:
        rows = [[heading.removeprefix("<") for heading in section.headings]]
        rows += [[printable(cell, 60) for cell in row] for row in section.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            cells = (
                cell.ljust(width) if heading.startswith("<") else cell.rjust(width)
                for cell, width, heading in zip(row, widths, section.headings, strict=True)
            )
            lines.append(f"  {'  '.join(cells)}".rstrip())
    for note in section.notes:
        first, later = ("  ", "  ") if section.rows else ("  - ", "    ")
        lines += textwrap.wrap(
            printable(note),
            WIDTH,
            initial_indent=first,
            subsequent_indent=later,
            break_on_hyphens=False,
        )
    return "\n".join(lines)
