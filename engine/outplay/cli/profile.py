"""The verbs that measure a search: `profile` and `bench`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import outplay
from outplay.cli import options
from outplay.cli.loaders import load_game, load_position, make_player
from outplay.cli.output import complain, say, say_json
from outplay.cli.progress import Progress
from outplay.cli.signals import keep
from outplay.errors import ArgumentError

PROFILE_EXAMPLES = [
    "outplay profile connect4 --depth 12",
    "outplay profile connect4 44444 --output report.html",
    "outplay profile hex --solve --time 5",
    "outplay profile tictactoe 5193 --textbook --output tree.html",
    "outplay profile hex --player mcts --time 0.5",
    "outplay profile nim.py:Nim --time 2 --json",
]


def profile(
    game: options.GameName,
    position: options.Position = None,
    *,
    depth: options.Depth = None,
    time: options.Time = None,
    nodes: options.Nodes = None,
    solve: Annotated[
        bool, typer.Option("--solve", help="Profile the solver, up to --time or --nodes.")
    ] = False,
    weak: options.Weak = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "--html",
            "-o",
            metavar="PATH",
            help="Save the report, or a .png of the tree.",
        ),
    ] = None,
    player: Annotated[
        str | None,
        typer.Option("--player", metavar="KIND", help="Profile a player's move: auto, mcts, ..."),
    ] = None,
    tree_depth: Annotated[
        int | None,
        typer.Option("--tree-depth", metavar="PLIES", help="Show the tree in full, this far down."),
    ] = None,
    textbook: Annotated[
        bool, typer.Option("--textbook", help="Trace plain alpha-beta: no table, no ordering.")
    ] = False,
    table_mb: options.TableMb = 64,
    plain: options.Plain = False,
    perf_map: Annotated[
        bool, typer.Option("--perf-map", help="Name the compiled functions for Linux's perf.")
    ] = False,
    settings: options.Settings = None,
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Show where a search's nodes and time go. With no limit, the search is a solve."""
    from outplay.profiling import outputs

    board = load_position(load_game(game, settings), position)
    file = outputs.destination(output, force) if output else None
    compiled = False if plain else None
    who = None if player is None else make_player(player, time, table_mb=table_mb)
    with Progress("profiling"):
        found = outplay.profile(
            board,
            depth,
            time,
            table_mb=table_mb,
            compiled=compiled,
            perf_map=perf_map,
            player=who,
            tree_depth=tree_depth,
            textbook=textbook,
            solve=solve,
            weak=weak,
            nodes=nodes,
        )

    def show() -> None:
        if json:
            data = found.to_dict()
            # Here `plies` is the profile's list; the distance to the end is under `result`.
            answer = {key: data["result"][key] for key in ("move", "outcome", "value")}
            say_json({"position": position or ""} | answer | data)
        else:
            say(str(found))

    keep(file, force, found.save, show)
    if file and file.suffix.lower() != ".json" and not outputs.can_plot():
        complain(f"warning: the report has no charts; {outputs.NEEDS_PLOT}")


BENCH_EXAMPLES = [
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
    file = comparison.destination(output, force) if output else None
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
