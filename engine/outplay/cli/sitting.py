"""A game in progress between people and computers."""

from __future__ import annotations

import random
import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from outplay import Result
from outplay.cli.boards import Players, width_of
from outplay.cli.failures import closest
from outplay.cli.output import one_line, paint, say
from outplay.cli.progress import Progress
from outplay.errors import IllegalMoveError, NotationError
from outplay.game.base import Game
from outplay.game.chance import CHANCE
from outplay.game.notation import play_written
from outplay.play.playthrough import Playthrough, move_name, must_pass, summed_up

if TYPE_CHECKING:
    from outplay import Player

# Moves that the game does not name are listed unasked, if they are few enough and hard to type.
MOST_OFFERED, EASILY_TYPED = 200, 7


class Left(Exception):
    """A person left before the game's end."""


class Sitting:
    """A seat with no `Player` is a person's. The `adviser` gives hints."""

    COMMANDS: tuple[str, ...] = "moves", "hint", "undo", "help", "quit"

    def __init__(
        self,
        played: Playthrough,
        seats: Sequence[Player | None],
        players: Players,
        adviser: Player,
        dice: random.Random,
    ) -> None:
        self._seats, self._players, self._adviser, self._dice = seats, players, adviser, dice
        self._people = [seat for seat, player in enumerate(seats) if player is None]
        self._prepared: set[Player] = set()
        self._numbered: dict[str, Any] = {}  # the moves that have been offered so, in this position
        self.played = played

    @property
    def game(self) -> Game:
        return self.played.game

    def run(self) -> None:
        """Plays to the end, or raises `Left`."""
        if self._people:
            self._help()
        while True:
            if self.game.turn() == CHANCE and not self.game.is_over():
                self._roll()
            self._show()
            if ending := self.played.ending(self._players.name):
                say(paint(ending, bold=True))
                return
            if self._must_pass(self.game):
                self._announce(next(iter(self.game.moves())))
            elif (seat := self._seats[self.game.turn()]) is None:
                self._ask()
            else:
                self._announce(self._think(seat).move)

    def _help(self) -> None:
        say(f"Type a move, or: {', '.join(self.COMMANDS)}.")

    def _show(self) -> None:
        say("\n" + self._players.draw(self.game))

    def _roll(self) -> None:
        say(f"chance gives {paint(summed_up(self.played.roll(self._dice)), bold=True)}")

    def _think(self, player: Player) -> Result:
        before = self.played.before()
        with Progress("thinking") as progress:
            if player not in self._prepared:
                self._prepared.add(player)
                player.prepare(self.played.plies[0].game)
            return player.choose(self.game, history=before, progress=progress.on_result)

    def _announce(self, move: Any) -> None:
        name, word = self._players.name(self.game.turn()), move_name(self.game, move)
        self.played.push(move)
        say(f"{name} passes" if word == "pass" else f"{name} plays {paint(word, bold=True)}")

    def _ask(self) -> None:
        """Asks until the position changes. A move's name wins over a command or a number."""
        game, self._numbered = self.game, {}
        moves = [*game.moves()]
        is_unnamed = type(game).format_move is Game.format_move and len(moves) <= MOST_OFFERED
        if is_unnamed and any(len(move_name(game, move)) > EASILY_TYPED for move in moves):
            self._list_moves()
        while game is self.game:
            typed = read(f"{self._players.name(game.turn())}> ")
            if not typed:
                continue
            try:
                moves = play_written(game.copy(), typed)
            except (IllegalMoveError, NotationError) as error:
                self._obey(typed.lower(), error)
            else:
                self.played.push(moves[0])

    def _obey(self, command: str, error: Exception) -> None:
        match command:
            case _ if command in self._numbered:
                self.played.push(self._numbered[command])
            case "quit" | "q" | "exit":
                raise Left
            case "undo" | "u":
                self._undo()
            case "hint" | "h":
                result = self._think(self._adviser)
                say(f"Hint: {move_name(self.game, result.move)} ({result.score})")
            case "moves" | "m":
                self._list_moves()
            case "help" | "?":
                self._help()
            case _:
                close = closest(command, self.COMMANDS)
                say(f"Try again: {f'did you mean {close}?' if close else one_line(str(error))}")

    def _list_moves(self) -> None:
        """With numbers, unless one of those could be taken for a move's own name."""
        game, moves = self.game, self._offered()
        names = [move_name(game, move) for move in moves]
        if any(name.strip("()-").isdecimal() for name in names):
            say(f"Legal moves: {' '.join(names)}")
            return
        self._numbered = {str(number): move for number, move in enumerate(moves, 1)}
        digits, size = len(str(len(moves))), max(map(width_of, names)) + 2
        across = max(shutil.get_terminal_size().columns // (digits + 2 + size), 1)
        cells = [
            f"{number:{digits}}) {name}{' ' * (size - width_of(name))}"
            for number, name in enumerate(names, 1)
        ]
        say("Legal moves, which you may type by number:")
        for first in range(0, len(cells), across):
            say("".join(cells[first : first + across]).rstrip())

    def _offered(self) -> list[Any]:
        return [*self.game.moves()]

    def _must_pass(self, game: Game) -> bool:
        return must_pass(game)

    def _undo(self) -> None:
        if (at := self.played.last_choice(self._people)) is None:
            say("There is no move to undo.")
        else:
            del self.played.plies[at + 1 :]


def read(prompt: str) -> str:
    say(prompt, end="")
    line = sys.stdin.readline()
    if not (sys.stdin.isatty() and line.endswith("\n")):  # nothing has echoed the line's end
        say("" if sys.stdin.isatty() else one_line(line))
    if not line:
        raise Left
    return line.strip()
