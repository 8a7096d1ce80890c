"""`outplay match`."""

from __future__ import annotations

import re
from concurrent import futures
from pathlib import Path
from typing import Annotated, Any

import typer

import outplay
from outplay.cli import modules, options
from outplay.cli.loading import connected, load_game, load_model, load_position, make_player
from outplay.cli.output import one_line, say, say_json
from outplay.cli.progress import Progress
from outplay.errors import ArgumentError
from outplay.model import arguments, paths
from outplay.model.notation import line_as_text
from outplay.model.position_text import split_position

EXAMPLES = [
    "outplay match connect4 --players alphabeta,mcts --time 0.02",
    "outplay match hex --set size=7 --players auto:time=0.04,auto --games 40 --save games.txt",
    "outplay match nim.py:Nim --players hard,bot.py:choose --jobs 4",
]


def match(
    game: options.GameName,
    position: options.Position = None,
    *,
    settings: options.Settings = None,
    players: Annotated[
        str,
        typer.Option(
            "--players",
            "-p",
            metavar="A,B",
            help="Each is a method, a level or file.py:function. Add :time=0.1 or :depth=6.",
        ),
    ],
    games: Annotated[int, typer.Option("--games", "-n", metavar="N", help="How many.")] = 100,
    opening: Annotated[
        int, typer.Option("--opening", metavar="PLIES", help="Random moves before each game.")
    ] = 2,
    time: Annotated[
        float,
        typer.Option("--time", "-t", metavar="SECONDS", help="A move, for those with no limit."),
    ] = 0.05,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="For openings and dice.")] = 0,
    limit: Annotated[
        int, typer.Option("--limit", metavar="PLIES", help="A game this long is a draw.")
    ] = 2000,
    jobs: Annotated[int, typer.Option("--jobs", "-j", metavar="N", help="Games at once.")] = 1,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="PATH", help="The first player's evaluation.")
    ] = None,
    scheduler: options.Scheduler = None,
    save: Annotated[
        Path | None, typer.Option("--save", metavar="PATH", help="Keep the games, for --file.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Play many games between computer players, and say how sure the result is."""
    from outplay.matches.standings import as_lines

    first = load_game(game, settings)
    start, file = load_position(first, position), save and paths.destination(save)
    words = [word.strip() for word in players.split(",")]
    entrants = [_player(word, time, None if n else model) for n, word in enumerate(words)]
    pool: Any = connected(scheduler)
    if arguments.needed("--jobs", jobs, 1) > 1 and scheduler is None:
        pool = futures.ThreadPoolExecutor(jobs)
    with pool as executor, Progress("playing", games) as progress:
        given = {"games": games, "opening": opening, "seed": seed, "limit": limit}
        found = outplay.match(start, entrants, executor=executor, progress=progress.update, **given)
    found.names = [words[0] + f":model={model}" * bool(model), *words[1:]]
    if file:
        is_bare = (
            ";" not in (position or "") and split_position(first, position or "")[0] is not first
        )
        paths.write(file, as_lines(found, (position or "") + ";" * is_bare).encode())
    if json:
        played = [one._asdict() | {"moves": line_as_text(start, one.moves)} for one in found.games]
        shares = {"points": found.points, "intervals": found.intervals, "by_seat": found.by_seat}
        say_json({"players": found.names} | shares | {"cut": found.cut, "games": played})
    else:
        say(str(found) + (f"\n{one_line(f'saved in {file}')}" if file else ""))


def _player(text: str, time: float, model: Path | None) -> Any:
    if not (named := re.fullmatch(r"(.+\.py):(.*)", text, re.S)):
        return make_player(text, time, evaluation=load_model(model))
    if model:
        raise ArgumentError(f"--model is for the first player, and {text} cannot take one")
    function = getattr(modules.load(paths.named(named[1], "a player")), named[2], None)
    if function is None:
        raise ArgumentError(f"{named[1]} has no function or Player called {named[2]!r}")
    return function
