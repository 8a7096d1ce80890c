"""`outplay bench`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import outplay
from outplay.cli import options
from outplay.cli.keeping import keep
from outplay.cli.loading import load_game, load_position
from outplay.cli.output import say, say_json
from outplay.cli.progress import Progress
from outplay.errors import ArgumentError

EXAMPLES = [
    "outplay bench tictactoe",
    "outplay bench connect4 --depth 7 --output ladder.png",
    "outplay bench nim.py:Nim --solve --limit 30",
]


def bench(
    game: options.GameName,
    position: options.Position = None,
    *,
    depth: options.Depth = None,
    solve: Annotated[bool, typer.Option("--solve", help="Search to the end of the game.")] = False,
    limit: Annotated[
        float, typer.Option("--limit", metavar="SECONDS", help="Stop a rung after this long.")
    ] = 10,
    threads: Annotated[
        int | None, typer.Option("--threads", metavar="N", help="Threads for the last rung.")
    ] = None,
    table_mb: options.TableMb = 64,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "--chart",
            "-o",
            metavar="PATH",
            help="Also save a chart (.png, .svg, .pdf) or a page (.html).",
        ),
    ] = None,
    settings: options.Settings = None,
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Time one search as minimax, alpha-beta, with a table, compiled, and on threads.

    Without --depth or --solve, a game that has a DEPTH is searched as deep as minimax can go in
    two seconds, and any other game is solved.
    """
    from outplay.profiling import comparison, ladder

    if solve and depth is not None:
        raise ArgumentError("--solve searches to the end, so it cannot go with --depth")
    board = load_position(load_game(game, settings), position)
    file = output and comparison.destination(output, force)
    with Progress("comparing"):
        if depth is None and not solve and board.DEPTH is not None:
            depth = ladder.affordable_depth(board, board.DEPTH)
        found = outplay.compare(board, depth, limit=limit, threads=threads, table_mb=table_mb)

    def show() -> None:
        if json:
            data = found.to_dict()
            last = ([rung for rung in data["rungs"] if rung["score"]] or data["rungs"])[-1]
            answer = {key: last[key] for key in ("move", "outcome", "value", "plies")}
            say_json({"position": position or ""} | answer | data)
        else:
            say(str(found))

    keep(file, force, found.save, show)
