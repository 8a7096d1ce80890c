"""What a profile says, in the same sections for a terminal and for a page."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from outplay.game.notation import printable
from outplay.profiling.figures import Data

# Sections of figures, and how they are set as plain text.


WIDTH, LONGEST_CELL = 96, 80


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
        rows += [[printable(cell, LONGEST_CELL) for cell in row] for row in section.rows]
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


# The sections of a profile.


LISTED_MOVES = LISTED_LINES = 12
LEAST_LISTED_SHARE = 0.005


def headline(data: Data) -> str:
    result = data["result"]
    if result["move"] is None:
        return f"{data['game']}: the game is over ({result['score']})"
    if data.get("finished", True):  # a pickle of an earlier release lacks this, and the lines
        reach = "solved" if data["kind"] == "solve" else f"depth {result['depth']}"
        found = f"{reach}: move {result['move']}, {result['score']}"
    else:
        proven = f"a {result['outcome']} is proven" if result["outcome"] else "the result is open"
        found = f"solve did not finish: {proven}"
    how = "compiled" if result["compiled"] else "as Python"
    effort = f"{result['nodes']:,} nodes in {duration(result['seconds'])}"
    return f"{data['game']}, {found}; {effort}, {how}"


def sections(data: Data) -> dict[str, Section]:
    if not data["plies"]:
        return {}
    advice = [item["text"] for item in data["advice"]]
    if data["searches"] == ["textbook"]:
        return {"plies": _plies(data)}
    found = {
        "advice": Section("Advice", notes=advice or ["Nothing in these figures stands out."]),
        "time": _time(data["time"]),
        "lines": _lines(data) if data.get("lines") else None,
        "left_out": _left_out(data["left_out"]) if data.get("left_out") else None,
        "plies": _plies(data),
        "iterations": _iterations(data) if data.get("finished", True) else None,
        "root_moves": _root_moves(data),
        "table": _table(data["table"]) if "ismcts" not in data["searches"] else None,
    }
    return {name: section for name, section in found.items() if section}


def costliest_moves(data: Data) -> list[Data]:
    """The root moves worth listing. The best is always among them."""
    moves = sorted(data["root_moves"], key=lambda row: (not row["best"], -row["nodes"]))
    return sorted(moves[:LISTED_MOVES], key=lambda row: -row["nodes"])


def _time(time: Data) -> Section:
    rows = [[row["part"], percent(row["share"]), duration(row["seconds"])] for row in time["parts"]]
    apart = (
        f"Before the search: compiling {duration(time['compile_seconds'])}, "
        f"loading {duration(time['load_seconds'])}."
    )
    return Section("Time", ["<part", "share", "time"], rows, [apart, time["method"]])


def _lines(data: Data) -> Section:
    first, *others = data["lines"][:LISTED_LINES]
    rows = [
        [
            percent(row["share"]),
            f"{os.path.basename(row['file'])}:{row['line']}",
            row["function"],
            row["source"],
        ]
        for row in (first, *(row for row in others if row["share"] >= LEAST_LISTED_SHARE))
    ]
    total = sum(row["share"] for row in data["lines"])
    how = (
        "They were sampled in a further run, which marks each line."
        if data["result"]["compiled"]
        else "Python can be sampled only at a loop or a call, so a line's time may show nearby."
    )
    note = (
        f"All the game's lines together take {percent(total)} of the time. The rest is the search, "
        f"the table, and copying the state. {how}"
    )
    return Section("Lines", ["share", "<line", "<function", "<source"], rows, [note])


def _left_out(lines: list[Data]) -> Section:
    rows = [
        [f"{os.path.basename(row['file'])}:{row['line']}", row["function"], row["source"]]
        for row in lines[:LISTED_LINES]
    ]
    note = (
        "These take no time in compiled code: no rule reads what they work out, so it skips them."
    )
    return Section("Lines left out", ["<line", "<function", "<source"], rows, [note])


def _plies(data: Data) -> Section:
    rows = [
        [
            str(row.get("ply", "all")),
            f"{row['nodes']:,}",
            f"{row['cutoffs']:,}",
            percent(row["first_move_rate"]),
            *(decimal(row[key]) for key in ("moves", "branching", "best_branching")),
            f"{row['extended']:,}",
        ]
        for row in (*data["plies"], data["totals"])
    ]
    headings = ["ply", "nodes", "cut-offs", "by first move", "moves", "tried", "at best"]
    note = (
        "Moves, tried (the branching factor) and at best are means over the nodes that tried "
        "any. At best, every cut-off comes from the first move."
    )
    return Section("Plies", [*headings, "past depth"], rows, [note])


def _iterations(data: Data) -> Section:
    rows = [
        [
            str(row["depth"]),
            row["score"],
            f"{row['nodes']:,}",
            duration(row["seconds"]),
            " ".join(row["line"]),
        ]
        for row in data["iterations"]
    ]
    rest = data["nodes_after_iterations"]
    notes = [f"{rest:,} more nodes went to an unfinished iteration or to breaking a tie."]
    headings = ["depth", "score", "nodes", "time", "<line"]
    return Section("Iterations", headings, rows, notes if rest else [])


def _root_moves(data: Data) -> Section:
    listed, notes = costliest_moves(data), []
    rows = [
        [row["move"], f"{row['nodes']:,}", percent(row["share"]), "best" if row["best"] else ""]
        for row in listed
    ]
    if others := len(data["root_moves"]) - len(listed):
        nodes = sum(row["nodes"] for row in data["root_moves"]) - sum(r["nodes"] for r in listed)
        rows.append([f"{others} more", f"{nodes:,}", percent(nodes / data["totals"]["nodes"]), ""])
    if rest := data["nodes_outside_root_moves"]:
        notes.append(f"The root itself, and moves whose search was broken off, took {rest:,}.")
    return Section("Root moves", ["<move", "nodes", "share", "<"], rows, notes)


def _table(table: Data) -> Section:
    row = [f"{table[key]:,}" for key in ("probes", "hits", "cutoffs", "stores", "overwrites")]
    row += [percent(table["fill"]), f"{table['megabytes']:g} MiB"]
    headings = ["probes", "hits", "cut-offs", "stores", "overwrites", "fill", "size"]
    return Section("Table", headings, [row])
