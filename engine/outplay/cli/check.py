"""`outplay check`."""

from __future__ import annotations

import warnings

import outplay
from outplay.cli import options
from outplay.cli.loading import load_game, load_position
from outplay.cli.output import one_line, say, say_json, with_source_inline
from outplay.cli.progress import Progress

EXAMPLES = ["outplay check nim.py:Nim", "outplay check connect4 --set width=9"]


def check(
    game: options.GameName,
    position: options.Position = None,
    settings: options.Settings = None,
    json: options.Json = False,
) -> None:
    """Test a game's rules and speed hooks, and say whether it compiles.

    A fault is reported with the moves that show it, and exit status 2.
    """
    board = load_position(load_game(game, settings), position)
    obstacle = None
    with Progress("checking"), warnings.catch_warnings():
        warnings.simplefilter("ignore", outplay.SlowGameWarning)  # reported below instead
        outplay.check(board)
        try:
            outplay.Engine(table_mb=1, compiled=True).prepare(board)
        except outplay.CompileError as error:
            obstacle = one_line(with_source_inline(str(error)))
    name = type(board).__name__
    if json:
        say_json({"game": name, "ok": True, "compiled": obstacle is None, "obstacle": obstacle})
    elif obstacle is None:
        say(f"{name}: no fault found, and it compiles")
    else:
        say(f"{name}: no fault found, but it runs as plain Python: {obstacle}")
