"""`outplay play`."""

from __future__ import annotations

import contextlib
import math
import random
import shlex
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

import outplay
from outplay import Result
from outplay.cli import options
from outplay.cli.boards import Players
from outplay.cli.failures import closest, suggestion
from outplay.cli.loaders import engine_settings, load_game, load_model, load_position
from outplay.cli.output import complain, one_line, paint, say
from outplay.cli.progress import Progress
from outplay.errors import ArgumentError, IllegalMoveError, NotationError
from outplay.game import contract, notation
from outplay.game.base import DRAWING_OCCURRENCES, Game, drawn, split_position
from outplay.game.chance import CHANCE
from outplay.game.notation import play_written
from outplay.game.spec import spec_of
from outplay.game.states import attributes, child_of, clone, differences
from outplay.play.options import LEVELS

if TYPE_CHECKING:
    from outplay import Player


PLAY_EXAMPLES = [
    "outplay play connect4 --level easy",
    "outplay play tictactoe --players computer,human --symbols A,B",
    "outplay play othello f5d6 --players hard,full --time 0.5",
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
) -> None:
    """Play a game, between any mix of people and computers.

    Type a move, or: moves, hint, undo, help, quit. If you leave early, the command that resumes the
    game is printed.
    """
    if not 0 < time < math.inf:
        raise ArgumentError(f"--time must be a positive number of seconds, not {time:g}")
    if depth is not None and depth < 1:
        raise ArgumentError(f"--depth must be at least 1, not {depth}")
    if level.lower() not in LEVELS:
        raise ArgumentError(f"no level is called {level!r}; {suggestion(level, LEVELS, 'levels')}")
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

    seats = [None if kind == "human" else computer(kind) for kind in _seats(players, start.PLAYERS)]
    match = Sitting(start, seats, Players(start, symbols), computer("full"), luck)
    for move in notation.replay(start, written)[1]:
        match.push(move)
    setup = (position or "").strip().removesuffix(written).partition(";")[0].strip()
    board = "" if start is first else setup
    finished = False
    try:
        with contextlib.suppress(Left):
            match.run()
            finished = True
    except KeyboardInterrupt:
        say()
        raise
    finally:  # even after an error in the game's own code, the moves are worth keeping
        if board:
            say(f"From: {one_line(board)}")
        say(f"Moves: {notation.shown(start, match.moves) or 'none'}")
        if not finished:
            try:
                text = "; ".join(filter(None, (board, notation.written(start, match.moves))))
                _require_same(load_position(load_game(game, settings), text), match.game)
                say(f"Resume with: {_command(context, game, text)}")
            except (IllegalMoveError, NotationError) as error:
                complain(f"this game cannot be resumed: {error}")


def _require_same(again: Game, played: Game) -> None:
    """A game may shuffle as it is made. Its own generator, and the time of day, may differ."""
    own = attributes(played)
    for name in differences(again, played):
        if not isinstance(own.get(name), random.Random | float):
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


# A game in progress between people and computers.


HELP = "Type a move, or: moves, hint, undo, help, quit."


class Left(Exception):
    """A person left before the game's end."""


class Sitting:
    """A seat with no `Player` is a person's. The `adviser` gives hints."""

    def __init__(
        self,
        start: Game,
        seats: Sequence[Player | None],
        players: Players,
        adviser: Player,
        dice: random.Random,
    ) -> None:
        self._seats, self._players, self._adviser, self._dice = seats, players, adviser, dice
        self._prepared: set[Player] = set()
        # Each position with the move that led to it, in one list so that Ctrl-C cannot part them.
        self._history: list[tuple[Game, Any]] = [(start, None)]

    @property
    def game(self) -> Game:
        return self._history[-1][0]

    @property
    def moves(self) -> list[Any]:
        return [move for _, move in self._history[1:]]

    def push(self, move: Any) -> None:
        self._history.append((child_of(self.game, move), move))

    def run(self) -> None:
        """Plays to the end, or raises `Left`."""
        if None in self._seats:
            say(HELP)
        while True:
            say("\n" + self._players.draw(self.game))
            if ending := self._ending():
                say(paint(ending, bold=True))
                return
            if self.game.turn() == CHANCE:
                Game.roll(clone(self.game), random.Random(0))  # raises if chance never ends
                self._announce(drawn(self.game, list(self.game.moves()), self._dice))
            elif _must_pass(self.game):
                self._announce(next(iter(self.game.moves())))
            elif (seat := self._seats[self.game.turn()]) is None:
                self._ask()
            else:
                self._announce(self._think(seat).move)

    def _think(self, player: Player) -> Result:
        *before, game = (position for position, _ in self._history)
        with Progress("thinking") as progress:
            if player not in self._prepared:
                self._prepared.add(player)
                player.prepare([*before, game][0])
            return player.choose(game, history=before, progress=progress.on_result)

    def _announce(self, move: Any) -> None:
        name, word = self._players.name(self.game.turn()), _name(self.game, move)
        verb = "gives" if self.game.turn() == CHANCE else "plays"
        self.push(move)
        say(f"{name} passes" if word == "pass" else f"{name} {verb} {paint(word, bold=True)}")

    def _ask(self) -> None:
        """Asks until the position changes. A legal move wins over a command that is spelt alike."""
        game = self.game
        while game is self.game:
            typed = _read(f"{self._players.name(game.turn())}> ")
            if not typed:
                continue
            try:
                moves = play_written(game.copy(), typed)
            except (IllegalMoveError, NotationError) as error:
                self._obey(typed.lower(), error)
            else:
                self.push(moves[0])

    def _obey(self, command: str, error: Exception) -> None:
        game = self.game
        match command:
            case "quit" | "q" | "exit":
                raise Left
            case "undo" | "u":
                self._undo()
            case "hint" | "h":
                result = self._think(self._adviser)
                say(f"Hint: {_name(game, result.move)} ({result.score})")
            case "moves" | "m":
                say(f"Legal moves: {' '.join(_name(game, m) for m in list(game.moves()))}")
            case "help" | "?":
                say(HELP)
            case _:
                close = closest(command, ("moves", "hint", "undo", "help", "quit"))
                say(f"Try again: {f'did you mean {close}?' if close else one_line(str(error))}")

    def _undo(self) -> None:
        """Goes back to the last choice that a person made."""
        for index in reversed(range(len(self._history) - 1)):
            game = self._history[index][0]
            if game.turn() != CHANCE and self._seats[game.turn()] is None and not _must_pass(game):
                del self._history[index + 1 :]
                return
        say("There is no move to undo.")

    def _ending(self) -> str | None:
        game = self.game
        if not game.is_over():
            is_drawn = spec_of(game).draws_repetitions and self._is_repeated()
            return "Draw by repetition." if is_drawn else None
        values = list(game.value())
        if game.PLAYERS == 1:
            return f"Finished, with a score of {values[0]}."
        leaders = [self._players.name(n) for n, value in enumerate(values) if value == max(values)]
        if len(leaders) == game.PLAYERS:
            return "Draw."
        if len(leaders) > 1:
            return f"{' and '.join(leaders)} share the win."
        by_margin = game.PLAYERS == 2 and game.ZERO_SUM and not game.QUICKEST_WIN
        return f"{leaders[0]} wins by {max(values)}." if by_margin else f"{leaders[0]} wins."

    def _is_repeated(self) -> bool:
        now = contract.identity(self.game)
        return (
            sum(contract.identity(game) == now for game, _ in self._history) >= DRAWING_OCCURRENCES
        )


def _name(game: Game, move: Any) -> str:
    return one_line(str(game.format_move(move)))


def _must_pass(game: Game) -> bool:
    moves = list(game.moves())
    return len(moves) == 1 and game.format_move(moves[0]) == "pass"


def _read(prompt: str) -> str:
    say(prompt, end="")
    line = sys.stdin.readline()
    if not (sys.stdin.isatty() and line.endswith("\n")):  # nothing has echoed the line's end
        say("" if sys.stdin.isatty() else one_line(line))
    if not line:
        raise Left
    return line.strip()
