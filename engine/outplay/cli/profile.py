"""`outplay profile`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import outplay
from outplay.cli import options
from outplay.cli.keeping import keep
from outplay.cli.loading import load_game, load_position, make_player
from outplay.cli.output import complain, say, say_json
from outplay.cli.progress import Progress

EXAMPLES = [
    "outplay profile connect4 --depth 12",
    "outplay profile connect4 44444 --output report.html",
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
    from outplay.profiling import plotting, saving

    board = load_position(load_game(game, settings), position)
    file = output and saving.destination(output, force)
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
    if file and file.suffix.lower() != ".json" and not plotting.can_plot():
        complain(f"warning: the report has no charts; {plotting.NEEDS_PLOT}")
