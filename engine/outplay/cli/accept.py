"""`outplay accept`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import outplay
from outplay.cli import options
from outplay.cli.loading import load_game, load_position
from outplay.cli.output import say

EXAMPLES = ["outplay accept nim.py:Nim nim.book"]


def accept(
    game: options.GameName,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A book, a tablebase or a model.")],
    position: Annotated[
        str | None, typer.Option("--from", metavar="POSITION", help="The file's root.")
    ] = None,
    settings: options.Settings = None,
) -> None:
    """Go on using a file after an edit to the rules that changes no result.

    It is still refused if the game is seen to play otherwise.
    """
    board = load_position(load_game(game, settings), position)
    outplay.accept(board, path)
    say(f"{path} is now for this {type(board).__name__}")
