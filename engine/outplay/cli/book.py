"""`outplay book`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import outplay
from outplay.cli import options
from outplay.cli.answers import move_text, score_fields
from outplay.cli.loading import connected, load_game, load_position, make_engine
from outplay.cli.output import one_line, say, say_json
from outplay.cli.progress import Progress

EXAMPLES = [
    "outplay book connect4 small.book --set width=5 --set height=4 --plies 6",
    "outplay book connect4 centre.book --from 4444433 --plies 2 --scheduler tcp://HOST:8786",
]


def book(
    game: options.GameName,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The book's file.")],
    *,
    plies: Annotated[
        int, typer.Option("--plies", metavar="N", help="Hold every position this near the root.")
    ],
    position: options.Root = None,
    settings: options.Settings = None,
    scheduler: options.Scheduler = None,
    threads: options.Threads = 1,
    table_mb: options.TableMb = 64,
    json: options.Json = False,
) -> None:
    """Build a book of solved positions, or resume building one."""
    root = load_position(load_game(game, settings), position)
    engine, made = make_engine(table_mb, threads), outplay.Book(path)
    with connected(scheduler) as executor, Progress("building") as progress:
        made.build(root, plies=plies, executor=executor, engine=engine, progress=progress.update)
    result = outplay.Engine(table_mb=1, book=made).solve(root)
    move = move_text(root, result)
    if json:
        answer = {"position": position or "", "move": move} | score_fields(result.score)
        say_json(answer | {"book": str(path), "positions": len(made)})
    else:
        best = "" if move is None else f", with {move}"
        say(one_line(f"{path}: {len(made):,} positions; the root is a {result.score}{best}"))
