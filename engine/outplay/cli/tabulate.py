"""`outplay tabulate`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import outplay
from outplay.cli import options
from outplay.cli.answers import painted, score_fields
from outplay.cli.boards import Players
from outplay.cli.keeping import clear_of, keep
from outplay.cli.loading import load_game, load_position
from outplay.cli.output import one_line, say, say_json
from outplay.cli.progress import Progress
from outplay.model import contract, paths

EXAMPLES = [
    "outplay tabulate tictactoe",
    "outplay tabulate pig pig.table --merge",
    "outplay tabulate connect4 small.table --set width=5 --set height=4 --threads 2",
]


def tabulate(
    game: options.GameName,
    path: Annotated[
        Path | None, typer.Argument(metavar="PATH", help="Save the tablebase here, for --book.")
    ] = None,
    position: options.Root = None,
    settings: options.Settings = None,
    merge: Annotated[
        bool, typer.Option("--merge", help="Keep one position for each table_key().")
    ] = False,
    memory_mb: Annotated[
        float | None,
        typer.Option("--memory-mb", metavar="MIB", help="The most to use. Half of what is free."),
    ] = None,
    threads: options.Threads = 1,
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Solve every position that can be reached, working back from the ends."""
    root = load_position(load_game(game, settings), position)
    file = path and paths.destination(path, paths.TABLEBASE, force)
    with Progress("tabulating") as progress:
        table = outplay.tabulate(
            root, merge=merge, memory_mb=memory_mb, threads=threads, progress=progress.update
        )

    def show() -> None:
        score, has_move = table.score(root), root.turn() != outplay.CHANCE and not root.is_over()
        move = root.format_move(table.best_move(root)) if has_move else None
        if json:
            whole = {"positions": len(table), "counts": table.counts, "longest": table.longest}
            answer = {"position": position or "", "move": move} | score_fields(score)
            say_json(answer | whole | {"path": path and str(path)})
            return
        say(f"positions  {len(table):,}")
        if counts := table.counts:
            won, drawn, lost = (counts[outcome] for outcome in ("win", "draw", "loss"))
            say(f"results    {won:,} won, {drawn:,} drawn, {lost:,} lost")
            say(f"longest    {table.longest} plies")
        say(f"score      {painted(score)} for {Players(root).name(contract.side(root))}")
        if move is not None:
            say(f"move       {one_line(str(move))}")

    with clear_of(file):
        if keep(file, force, table.save, show) and not json:
            say(one_line(f"saved in {file}"))
