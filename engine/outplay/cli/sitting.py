"""A game in progress between people and computers."""

from __future__ import annotations

import random
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from outplay import Result
from outplay.cli.boards import Players
from outplay.cli.failures import closest
from outplay.cli.output import one_line, paint, say
from outplay.cli.progress import Progress
from outplay.errors import IllegalMoveError, NotationError
from outplay.game import contract
from outplay.game.base import DRAWING_OCCURRENCES, Game, drawn
from outplay.game.chance import CHANCE
from outplay.game.notation import play_written
from outplay.game.spec import spec_of
from outplay.game.states import clone, performed, with_move

if TYPE_CHECKING:
    from outplay import Player


class Left(Exception):
    """A person left before the game's end."""


class Sitting:
    """A seat with no `Player` is a person's. The `adviser` gives hints."""

    COMMANDS: tuple[str, ...] = "moves", "hint", "undo", "help", "quit"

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
        self._history.append((performed(*with_move(self.game, move)), move))

    def run(self) -> None:
        """Plays to the end, or raises `Left`."""
        if None in self._seats:
            self._help()
        while True:
            self._show()
            if ending := self._ending():
                say(paint(ending, bold=True))
                return
            if self.game.turn() == CHANCE:
                Game.roll(clone(self.game), random.Random(0))  # raises if chance never ends
                self._announce(drawn(self.game, list(self.game.moves()), self._dice))
            elif self._must_pass(self.game):
                self._announce(next(iter(self.game.moves())))
            elif (seat := self._seats[self.game.turn()]) is None:
                self._ask()
            else:
                self._announce(self._think(seat).move)

    def _help(self) -> None:
        say(f"Type a move, or: {', '.join(self.COMMANDS)}.")

    def _show(self) -> None:
        say("\n" + self._players.draw(self.game))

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
            typed = read(f"{self._players.name(game.turn())}> ")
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
                self._help()
            case _:
                close = closest(command, self.COMMANDS)
                say(f"Try again: {f'did you mean {close}?' if close else one_line(str(error))}")

    def _must_pass(self, game: Game) -> bool:
        moves = list(game.moves())
        return len(moves) == 1 and game.format_move(moves[0]) == "pass"

    def _undo(self) -> None:
        """Goes back to the last choice that a person made."""
        for index in reversed(range(len(self._history) - 1)):
            game = self._history[index][0]
            is_persons = game.turn() != CHANCE and self._seats[game.turn()] is None
            if is_persons and not self._must_pass(game):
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


def read(prompt: str) -> str:
    say(prompt, end="")
    line = sys.stdin.readline()
    if not (sys.stdin.isatty() and line.endswith("\n")):  # nothing has echoed the line's end
        say("" if sys.stdin.isatty() else one_line(line))
    if not line:
        raise Left
    return line.strip()
