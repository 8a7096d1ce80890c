"""From samples to the user's costliest lines, with their functions and their source."""

from __future__ import annotations

import linecache
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from outplay.compiler.ir import Where
from outplay.engine.runner import Root
from outplay.game.base import Game
from outplay.game.dependencies import dependencies
from outplay.profiling.sampler import Sample, by_part

UNKNOWN = "?"
_PACKAGE = Path(__file__).parent.parent


def costliest_lines(
    game: Game, samples: Counter[Sample], line_samples: Counter[Sample]
) -> list[dict[str, Any]]:
    """Marking the lines slows some parts more than others. So the `samples` of the unmarked search
    give each part its share, and `line_samples` only divide that among the part's lines."""
    parts, marked = by_part(samples), by_part(line_samples)
    shares: dict[Where, dict[str, float]] = defaultdict(dict)
    for (part, where), count in line_samples.items():
        if where and _is_the_games(where) and parts[part]:
            shares[where][part] = parts[part] / parts.total() * count / marked[part]
    functions = _functions(game) if shares else {}
    for file in {where.file for where in shares}:
        linecache.checkcache(file)
    rows: list[dict[str, Any]] = [
        {
            "file": where.file,
            "line": where.line,
            "function": functions.get(where, UNKNOWN),
            "share": sum(within.values()),
            "source": linecache.getline(*where).strip(),
            "parts": within,
        }
        for where, within in sorted(shares.items())
    ]
    # Code that a library generates has neither.
    written = (row for row in rows if row["source"] or row["function"] != UNKNOWN)
    return sorted(written, key=lambda row: -row["share"])


def lines_left_out(game: Game, root: Root | None) -> list[dict[str, Any]]:
    """Those that compiled code does without, as they only serve what no rule reads."""
    places = root.entry.program.blueprint.left_out if root and root.entry else []
    lines = [*filter(_is_the_games, map(Where._make, places))]
    functions = _functions(game) if lines else {}
    return [
        {
            **where._asdict(),
            "function": functions[where],
            "source": linecache.getline(*where).strip(),
        }
        for where in lines
        if where in functions
    ]


def _is_the_games(where: Where) -> bool:
    """A method that the game leaves out is marked with a line of ours, or with none."""
    folders = Path(where.file).parents
    return where.line > 0 and (_PACKAGE not in folders or _PACKAGE / "games" in folders)


def _functions(game: Game) -> dict[Where, str]:
    """From the code and not from the source, which a class that was typed at a prompt lacks."""
    reached = (found.value for found in dependencies(game).reached.values())
    codes = [one.__code__ for one in reached if isinstance(one, FunctionType)]
    return dict(pair for code in codes for pair in _lines_in(code))


def _lines_in(code: CodeType) -> Iterator[tuple[Where, str]]:
    """A comprehension or a lambda goes by the name of the function around it."""
    names = [name for name in code.co_qualname.split(".") if not name.startswith("<")]
    name = names[-1] if names and "<locals>" in code.co_qualname else code.co_name
    for _, _, line in code.co_lines():
        if line:
            yield Where(code.co_filename, line), name
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _lines_in(constant)
