"""A game with hidden information, of which a person is shown only their own views."""

from __future__ import annotations

import itertools
import random
import re
import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from outplay.cli.boards import Players
from outplay.cli.output import say
from outplay.cli.progress import Progress
from outplay.cli.sitting import Sitting, read
from outplay.game.base import Game
from outplay.game.moves import in_order
from outplay.game.results import Result
from outplay.play.playthrough import Playthrough

if TYPE_CHECKING:
    from outplay import Player

CLEAR = "\x1b[2J\x1b[3J\x1b[H"  # the screen, and what has scrolled off it


class HiddenSitting(Sitting):
    """No move is named, nor who made it. A computer takes `seconds` over each, in a terminal, as a
    quick move would show that it had no choice."""

    COMMANDS = "moves", "hint", "help", "quit"

    def __init__(
        self,
        played: Playthrough,
        seats: Sequence[Player | None],
        players: Players,
        adviser: Player,
        dice: random.Random,
        seconds: float,
    ) -> None:
        super().__init__(played, seats, players, adviser, dice)
        self._seconds = seconds if sys.stdout.isatty() else 0
        self._watching = self._people[0] if len(self._people) == 1 else None
        self._seen = dict.fromkeys(self._people, 0)  # how many positions each has been told of

    def _show(self) -> None:
        game = self.game
        if game.is_over():
            self._hand_over(None if len(self._people) > 1 else self._watching)
            say(f"\nValues: {' '.join(f'{value:g}' for value in game.value())}")
        elif game.turn() in self._people:
            self._hand_over(game.turn())
        elif len(self._people) == 1:
            self._catch_up(self._people[0], is_whole=False)

    def _hand_over(self, seat: int | None) -> None:
        if seat != self._watching:
            if sys.stdout.isatty():
                print(CLEAR, end="", flush=True)
            self._watching = seat
            if seat is not None:
                read(f"\nPass to {self._players.name(seat)}, who then presses Enter: ")
        if seat is not None:
            self._catch_up(seat, is_whole=True)

    def _catch_up(self, seat: int, is_whole: bool) -> None:
        """Shows the lines that have changed, but for those that the next view only adds to."""
        first, self._seen[seat] = self._seen[seat], len(self.played.plies)
        games = [ply.game for ply in self.played.plies[max(first - 1, 0) :]]
        texts = [self._players.draw_view(game, seat).splitlines() for game in games]
        shown = texts[0] if first else []
        for place, lines in enumerate(texts[1:], 1):
            if place + 1 < len(texts) and _adds_to(lines, texts[place + 1]):
                continue
            if not (is_whole and place + 1 == len(texts)):
                for line in lines:
                    if line not in shown:
                        say(line)
            shown = lines
        if is_whole:
            say("\n".join(["", *texts[-1]]))

    def _think(self, player: Player) -> Result:
        due = time.monotonic() + self._seconds * (player is not self._adviser)
        with Progress("thinking"):
            result = player.choose(self.game)
            time.sleep(max(due - time.monotonic(), 0))
        return result

    def _announce(self, move: Any) -> None:
        self.played.push(move)

    def _roll(self) -> None:
        self.played.roll(self._dice)

    def _offered(self) -> list[Any]:
        return in_order(super()._offered())

    def _must_pass(self, game: Game) -> bool:
        return game.turn() in self._people and super()._must_pass(game)

    def _undo(self) -> None:
        say("There is no undo: you would remember what you have seen since.")


def _adds_to(lines: list[str], later: list[str]) -> bool:
    def words(line: str) -> set[str]:
        return {*re.findall(r"\w+", line.lower())} - {"none"}

    pairs = itertools.zip_longest(lines, later, fillvalue="")
    return all(old == new or words(old) < words(new) for old, new in pairs)
