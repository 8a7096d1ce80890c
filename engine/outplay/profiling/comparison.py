"""The outcome of `compare`, as a table, JSON or a chart."""

from __future__ import annotations

import copy
import json
import os
from pathlib import Path
from typing import Any

from outplay.errors import ArgumentError
from outplay.profiling import outputs, report, summary
from outplay.storage import paths

_FORMATS = (*outputs.PICTURES, ".html", ".json")


def destination(path: str | os.PathLike[str], force: bool) -> Path:
    """The path, if a comparison can be saved there."""
    file = paths.named(path, "saving")
    if file.suffix.lower() not in _FORMATS:
        raise ArgumentError(f"cannot write {file}: its name must end in {', '.join(_FORMATS)}")
    return outputs.destination(file, force)


class Comparison:
    """The rungs of the ladder. Print it, show it in a notebook, or save it."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def to_dict(self) -> dict[str, Any]:
        """Every figure, in types that JSON can hold."""
        return copy.deepcopy(self._data)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes a chart (.png, .svg, .pdf), a page (.html) or the figures (.json)."""
        file = destination(path, force)
        suffix = file.suffix.lower()
        if outputs.is_picture(file):
            from outplay.profiling import charts

            content = charts.ladder_picture(self._data, suffix[1:])
        elif suffix == ".html":
            content = report.document(self._headline(), self._repr_html_()).encode()
        else:
            content = f"{json.dumps(self._data, indent=2)}\n".encode()
        paths.write_whole(file, [content])

    def __str__(self) -> str:
        return summary.as_text(self._headline(), [self._section()])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        pictures = {}
        if outputs.can_plot():
            from outplay.profiling import charts

            pictures = charts.of_ladder(self._data)
        return report.fragment(self._headline(), {"ladder": self._section()}, pictures)

    def _headline(self) -> str:
        depth = self._data["depth"]
        return f"{self._data['game']}, {'to the end' if depth is None else f'depth {depth}'}"

    def _section(self) -> summary.Section:
        data, rungs = self._data, self._data["rungs"]
        notes = [
            "The searches that finished agree on the score."
            if data["agree"]
            else "Too few searches finished with a score that can be checked against another."
        ]
        if any(rung["speedup_at_least"] for rung in rungs):
            notes.append("Minimax was stopped, so each speed-up is only a lower bound.")
        if any(rung["name"] == "compiled" and rung["score"] for rung in rungs):
            notes.append(
                "The compiled rung makes the table rung's search. An Engine, like the threads "
                "rung, adds techniques that pay only in machine code."
            )
        if data["maxn"]:
            notes.append("This game is searched by max-n, in which alpha-beta prunes nothing.")
        notes += [f"Skipped {r['name']}: {r['reason']}." for r in rungs if r["reason"]]
        notes.append(f"Compiling or loading took {summary.duration(data['prepare_seconds'])} more.")
        headings = ["<search", "score", "nodes", "time", "speed-up"]
        return summary.Section("Ladder", headings, [self._row(rung) for rung in rungs], notes)

    def _row(self, rung: dict[str, Any]) -> list[str]:
        name = rung["name"]
        nodes = rung["nodes"]
        seconds = rung["seconds"]
        ratio = rung["speedup"] or rung["speedup_at_least"]
        more = "> " if rung["status"] == "stopped" else ""
        return [
            f"threads ({self._data['threads']})" if name == "threads" else name,
            rung["score"] or rung["status"],
            "-" if nodes is None else f"{more}{nodes:,}",
            "-" if seconds is None else more + summary.duration(seconds),
            f"{'' if rung['speedup'] else '> '}{ratio:,.1f}x" if ratio else "-",
        ]
