"""`outplay match`."""

from __future__ import annotations

import re
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import outplay
from outplay.cli import options, signals
from outplay.cli.loaders import connected, load_game, load_model, load_position, make_player
from outplay.cli.modules import load
from outplay.cli.output import one_line, say, say_json
from outplay.cli.progress import Progress
from outplay.cli.signals import keep
from outplay.errors import ArgumentError, NotationError
from outplay.game import arguments
from outplay.game.notation import line_as_text
from outplay.storage import paths

if TYPE_CHECKING:
    from outplay.play.standings import Standings

MATCH_EXAMPLES = [
    "outplay match connect4 --players alphabeta,mcts --time 0.02",
    "outplay match hex --set size=7 --players auto:time=0.04,auto --games 40 --save games.txt",
    "outplay match nim.py:Nim --players hard,bot.py:choose --jobs 4",
    "outplay match connect4 --players mcts:nodes=500,mcts:nodes=500 --games 1000 --report c4.html",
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
        int | None,
        typer.Option(
            "--opening",
            metavar="PLIES",
            help="Random moves before each game: 2, or 0 if anything is hidden.",
        ),
    ] = None,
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
    report: Annotated[
        Path | None, typer.Option("--report", metavar="PATH", help="Write a page, with charts.")
    ] = None,
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Play many games between computer players, and say how sure the result is."""
    from outplay.play.saved_matches import Scribe

    start, file = load_position(load_game(game, settings), position), None
    words = [word.strip() for word in players.split(",")]
    entrants = [_player(word, time, None if n else model) for n, word in enumerate(words)]
    if save:  # a reader will make its own game, which may be dealt otherwise
        scribe = Scribe.at(load_game(game, settings), position or "", start)
        file = scribe.destination(save, force)

    page = None
    if report:
        from outplay.profiling.outputs import REPORT

        page = paths.destination(report, REPORT, force)

    def finish(found: Standings) -> None:
        found.names = [f"{words[0]}:model={model}" if model else words[0], *words[1:]]

        def show() -> None:
            if json:
                say_json({"position": position or ""} | _fields(start, found))
            else:
                say(str(found))

        def write(path: Path, *, force: bool) -> None:
            scribe.save(path, found.names, found.games, force)

        def rescue(path: Path, *, force: bool) -> None:
            try:
                write(path, force=force)
            except NotationError:  # the moves' names will not do, so they go as Python shows them
                games = [one._asdict() | {"moves": [*map(repr, one.moves)]} for one in found.games]
                fields = {"position": position or "", "players": found.names, "games": games}
                paths.write_whole(path, [dumps(fields, default=str).encode()])

        try:
            if keep(file, force, write, show, rescue) and not json:
                say(one_line(f"saved in {file}"))
        finally:
            if keep(page, force, found.report) and not json:
                say(one_line(f"the report is in {page}"))

    pool: Any = connected(scheduler)
    if arguments.needed("--jobs", jobs, 1) > 1 and scheduler is None:
        pool = signals.pool(jobs)
    given: dict[str, Any] = {"games": games, "opening": opening, "seed": seed, "limit": limit}
    found = None
    with pool as executor:
        try:
            with Progress("playing", games) as bar:
                found = outplay.match(
                    start, entrants, executor=executor, progress=bar.update, **given
                )
        except BaseException as error:
            found = found or vars(error).get("standings")
            raise
        finally:
            if found:
                finish(found)


def _fields(start: outplay.Game, found: Standings) -> dict[str, Any]:
    played = [one._asdict() | {"moves": line_as_text(start, one.moves)} for one in found.games]
    shares: dict[str, Any] = {
        "points": found.points,
        "intervals": found.intervals,
        "by_seat": found.by_seat,
    }
    shares |= {
        "seat_intervals": found.seat_intervals,
        "distinct": found.distinct,
        "draws": found.draws,
    }
    return {"players": found.names} | shares | {"cut": found.cut, "games": played}


def _player(text: str, time: float, model: Path | None) -> Any:
    if not (named := re.fullmatch(r"(.+\.py):(.*)", text, re.S)):
        return make_player(text, time, evaluation=load_model(model))
    if model:
        raise ArgumentError(f"--model is for the first player, and {text} cannot take one")
    function = getattr(load(paths.named(named[1], "a player")), named[2], None)
    if function is None:
        raise ArgumentError(f"{named[1]} has no function or Player called {named[2]!r}")
    return function
