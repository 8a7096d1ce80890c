"""The arguments and options that verbs share. Each verb gives its own defaults."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from outplay.games.registry import BUILT_IN

GameName = Annotated[
    str,
    Argument(
        metavar="GAME",
        help=f"{', '.join(BUILT_IN)}, or path/to/file.py:Class.",
    ),
]
Position = Annotated[
    str | None,
    Argument(
        metavar="POSITION",
        help="The moves so far, or a board such as an OBF line or a FEN. The start if left out.",
    ),
]
Root = Annotated[
    str | None,
    Option("--from", metavar="POSITION", help="The position to begin at. The start if left out."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Pass an argument to the game. May be repeated."),
]
File = Annotated[
    str | None,
    Option("--file", "-f", metavar="PATH", help="Read many positions; - is standard input."),
]
Force = Annotated[bool, Option("--force", help="Replace the file even if it is of another kind.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Depth = Annotated[
    int | None, Option("--depth", "-d", metavar="PLIES", help="Look this many plies ahead.")
]
Time = Annotated[
    float | None, Option("--time", "-t", metavar="SECONDS", help="Stop after this long.")
]
Nodes = Annotated[int | None, Option("--nodes", metavar="N", help="Stop after this many nodes.")]
Weak = Annotated[bool, Option("--weak", help="Find only win, draw or loss, which is quicker.")]
Threads = Annotated[int, Option("--threads", metavar="N", help="Threads to search with.")]
TableMb = Annotated[
    float, Option("--table-mb", metavar="MIB", help="Size of the transposition table.")
]
Seed = Annotated[
    int | None, Option("--seed", metavar="N", help="Pick among equal moves, repeatably.")
]
BookPath = Annotated[
    Path | None,
    Option("--book", metavar="PATH", help="Use a book, a tablebase or a strategy."),
]
ModelPath = Annotated[
    Path | None, Option("--model", metavar="PATH", help="Use a model from `outplay learn`.")
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Send the work to a Dask cluster.")
]
Checkpoint = Annotated[
    Path | None,
    Option("--checkpoint", metavar="PATH", help="Keep the work in this file, and go on from it."),
]
Line = Annotated[
    bool | None,
    Option("--line/--no-line", help="Work out the best line too. Files leave it out by default."),
]
Plain = Annotated[
    bool, Option("--no-compile", help="Run the game as plain Python, which is far slower.")
]
