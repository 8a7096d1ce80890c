"""`outplay play`."""

from __future__ import annotations

import contextlib
import functools
import math
import random
import shlex
from typing import Annotated, Any

import typer

import outplay
from outplay.cli import options
from outplay.cli.boards import Players
from outplay.cli.failures import suggestion
from outplay.cli.hidden_sitting import HiddenSitting
from outplay.cli.loaders import engine_settings, load_game, load_model, load_position, make_engine
from outplay.cli.output import complain, one_line, say
from outplay.cli.sitting import Left, Sitting
from outplay.errors import ArgumentError, IllegalMoveError, NotationError
from outplay.game import notation
from outplay.game.base import Game, split_position
from outplay.game.members import is_hidden
from outplay.game.outlines import value_text
from outplay.game.states import attributes, differences
from outplay.play.options import LEVELS
from outplay.play.playthrough import Playthrough

PLAY_EXAMPLES = [
    "outplay play connect4 --web",
    "outplay play connect4 --level easy",
    "outplay play tictactoe --players computer,human --symbols A,B",
    "outplay play othello f5d6 --players hard,full --time 0.5",
    "outplay play hearts --time 0.3",
]

Seats = Annotated[
    str | None,
    typer.Option(
        "--players",
        "-p",
        metavar="SEAT,SEAT",
        help="Who plays, in turn order: human, computer, or a level. By default you move first.",
    ),
]
LevelName = Annotated[
    str, typer.Option("--level", "-l", metavar="LEVEL", help="easy, medium, hard or full.")
]
Symbols = Annotated[
    str | None, typer.Option("--symbols", metavar="A,B", help="The players' own symbols.")
]
Seconds = Annotated[
    float, typer.Option("--time", "-t", metavar="SECONDS", help="The most that a move may take.")
]
Depth = Annotated[
    int | None,
    typer.Option(
        "--depth", "-d", metavar="PLIES", help="Look this far ahead, in place of a level."
    ),
]

Web = Annotated[bool, typer.Option("--web", help="Play in the browser.")]
Port = Annotated[
    int | None, typer.Option("--port", metavar="N", help="With --web. By default, any free one.")
]
Host = Annotated[
    str | None,
    typer.Option(
        "--host",
        metavar="HOST",
        help="With --web: the address to listen on. By default only this machine can connect.",
    ),
]
NoBrowser = Annotated[
    bool, typer.Option("--no-browser", help="With --web: only print the address.")
]


def play(
    context: typer.Context,
    game: options.GameName,
    position: options.Position = None,
    settings: options.Settings = None,
    players: Seats = None,
    level: LevelName = "full",
    symbols: Symbols = None,
    time: Seconds = 1,
    depth: Depth = None,
    seed: options.Seed = None,
    threads: options.Threads = 1,
    table_mb: options.TableMb = 64,
    book: options.BookPath = None,
    model: options.ModelPath = None,
    plain: options.Plain = False,
    web: Web = False,
    port: Port = None,
    host: Host = None,
    no_browser: NoBrowser = False,
) -> None:
    """Play a game, between any mix of people and computers.

    Type a move, or: moves, hint, undo, help, quit. If you leave early, the command that resumes the
    game is printed. With hidden information you see only your own view, and cannot undo or resume.
    """
    if not 0 < time < math.inf:
        raise ArgumentError(f"--time must be a positive number of seconds, not {time:g}")
    if depth is not None and depth < 1:
        raise ArgumentError(f"--depth must be at least 1, not {depth}")
    if level.lower() not in LEVELS:
        raise ArgumentError(f"no level is called {level!r}; {suggestion(level, LEVELS, 'levels')}")
    if not web and (port is not None or host is not None or no_browser):
        raise ArgumentError("--port, --host and --no-browser need --web")
    first = load_game(game, settings)
    start, written = split_position(first, position or "")
    luck, given = random.Random(seed), engine_settings(table_mb, threads, book, plain)
    given["evaluation"] = load_model(model)

    def computer(kind: str) -> outplay.Player:
        is_deep = kind == "computer" and depth is not None
        reach: Any = (
            {"depth": depth} if is_deep else {"level": kind if kind in LEVELS else level.lower()}
        )
        return outplay.Player(time, seed=luck.getrandbits(32), **reach, **given)

    setup = (position or "").strip().removesuffix(written).partition(";")[0].strip()
    board = "" if start is first else setup
    kinds, names = _seats(players, start.PLAYERS), Players(start, symbols)
    opening = notation.replay(start, written)[1]

    def part(played: Playthrough, is_finished: bool) -> None:
        if board:
            say(f"From: {one_line(board)}")
        say(f"Moves: {notation.shown(start, played.moves) or 'none'}")
        if not is_finished:
            try:
                text = "; ".join(filter(None, (board, notation.written(start, played.moves))))
                _require_same(load_position(load_game(game, settings), text), played.game)
                say(f"Resume with: {_command(context, game, text)}")
            except (IllegalMoveError, NotationError) as error:
                complain(f"this game cannot be resumed: {error}")

    if web:
        from outplay.play.saved_matches import Scribe
        from outplay.web import server
        from outplay.web.setup import PERSON, Setup

        usual = level.lower() if depth is None else f"depth {depth}"
        computers = {kind: computer(kind) for kind in LEVELS} | {usual: computer("computer")}
        chosen = [{"human": PERSON, "computer": usual}.get(kind, kind) for kind in kinds]
        engine = make_engine(table_mb, threads, book if not is_hidden(start) else None, plain)
        scribe = functools.partial(Scribe.at, first, board, start)
        served = Setup(start, opening, chosen, computers, names.name, engine, scribe, luck)
        running = server.Server(served, port or 0, "127.0.0.1" if host is None else host)
        try:
            server.run(running, opens=not no_browser)
        finally:
            for one in server.lobby_of(running).tables:
                if one.now > len(opening) and not one.has_secrets:
                    part(one.played, bool(one.ending))
        return

    seats = [None if kind == "human" else computer(kind) for kind in kinds]
    table = Playthrough(start, opening), seats, names, computer("full"), luck
    if is_hidden(start) and None in seats:  # its moves would tell its secrets
        with contextlib.suppress(Left):
            HiddenSitting(*table, time).run()
        return
    is_finished = False
    try:
        with contextlib.suppress(Left):
            Sitting(*table).run()
            is_finished = True
    except KeyboardInterrupt:
        say()
        raise
    finally:  # even after an error in the game's own code, the moves are worth keeping
        part(table[0], is_finished)


def _require_same(again: Game, played: Game) -> None:
    """A game may shuffle as it is made. Its own generator, and the time of day, may differ.
    Its file has been run again, so its Enums are new classes, and only read alike."""
    own, anew = attributes(played), attributes(again)
    for name in differences(again, played):
        is_alike = value_text(own.get(name)) == value_text(anew.get(name))
        if not (is_alike or isinstance(own.get(name), random.Random | float)):
            raise NotationError(f"a new game, after the same moves, has another self.{name}")


def _seats(text: str | None, count: int) -> list[str]:
    if text is None:
        return ["human", *["computer"] * (count - 1)]
    kinds = "human", "computer", *LEVELS
    words = text.lower().replace(",", " ").split()
    for word in words:
        if word not in kinds:
            raise ArgumentError(f"no player is called {word!r}; {suggestion(word, kinds, 'kinds')}")
    if len(words) != count:
        raise ArgumentError(f"this game seats {count}, but --players names {len(words)}")
    return words


def _command(context: typer.Context, game: str, position: str) -> str:
    """This command again, from another position."""
    words = ["outplay", "play", game, *([position] if position else [])]
    for parameter in context.command.params:
        flag, value = parameter.opts[0], context.params.get(parameter.name or "")
        if not flag.startswith("--") or value is None or value == parameter.default:
            continue
        for item in value if isinstance(value, list | tuple) else [value]:
            words += [flag] if item is True else [flag, str(item)]
    return shlex.join(words)
