"""`outplay perft`."""

from __future__ import annotations

from collections import Counter
from typing import Annotated

import typer

import outplay
from outplay.cli import options
from outplay.cli.loading import load_game, load_position
from outplay.cli.output import one_line, say, say_json
from outplay.cli.progress import Progress
from outplay.model import contract
from outplay.model.states import child_of

EXAMPLES = ["outplay perft othello --depth 8", "outplay perft checkers 11-15 --depth 6 --divide"]


def perft(
    game: options.GameName,
    position: options.Position = None,
    *,
    depth: Annotated[
        int, typer.Option("--depth", "-d", metavar="PLIES", help="The length of the sequences.")
    ],
    divide: Annotated[
        bool, typer.Option("--divide", help="Also give the count under each first move.")
    ] = False,
    settings: options.Settings = None,
    json: options.Json = False,
) -> None:
    """Count the move sequences of one length, to test a game's rules."""
    board = load_position(load_game(game, settings), position)
    counts = Counter[str]()  # two moves may be written alike
    with Progress("counting"):
        if divide and depth > 0:
            for move in contract.possible_moves(board):
                counts[str(board.format_move(move))] += outplay.perft(
                    child_of(board, move), depth - 1
                )
        total = sum(counts.values()) if counts else outplay.perft(board, depth)
    if json:
        fields = {"position": position or "", "depth": depth, "count": total}
        say_json(fields | {"moves": counts} if divide else fields)
    else:
        say(
            "\n".join(
                [*(f"{one_line(move)}: {count}" for move, count in counts.items()), str(total)]
            )
        )
