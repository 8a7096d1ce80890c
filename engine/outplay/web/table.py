"""One open game: who sits where, and what a visitor may do to it."""

from __future__ import annotations

import random
import threading
from collections.abc import Sequence
from time import monotonic
from typing import Any

from outplay.game import contract
from outplay.game.base import Game
from outplay.game.members import is_hidden
from outplay.game.moves import in_order
from outplay.game.redeals import dealt_afresh, is_freshly_shuffled
from outplay.game.states import clone
from outplay.play.match_game import Played
from outplay.play.playthrough import Playthrough
from outplay.web.faults import fault
from outplay.web.setup import PERSON, Setup

MOST_PLIES = 10_000


class Refusal(Exception):
    """A request that cannot be granted. It changes nothing."""

    def __init__(self, reason: str, status: int = 409) -> None:
        super().__init__(reason)
        self.status = status


class Table:
    """Hold `lock` to read or change it.

    Where nothing is hidden, every visitor may move for every person. Otherwise each person's seat
    belongs to the visitor who took it.
    """

    def __init__(self, setup: Setup) -> None:
        self.setup, self.seats = setup, [*setup.seats]
        self.lock = threading.RLock()
        self.luck = random.Random(setup.luck.getrandbits(64))
        self.has_secrets = is_hidden(setup.start)
        self.holders: dict[int, str] = {}  # by seat
        self.version = 0  # counts whatever a browser could notice
        self.serial = 0  # counts the changes to the game and its seats
        self.visited = monotonic()
        self.doing = ""  # what the worker is busy with
        self.studied: int | None = None  # the position whose moves are to be scored
        self.notes: dict[int, dict[str, Any]] = {}  # by position: what has been found out about it
        self._begin(setup.start)

    def _begin(self, start: Game) -> None:
        self.played = Playthrough(clone(start), self.setup.opening)
        self.notes.clear()
        self.changed()

    @property
    def people(self) -> list[int]:
        return [seat for seat, kind in enumerate(self.seats) if kind == PERSON]

    @property
    def now(self) -> int:
        return len(self.played.plies) - 1

    def changed(self) -> None:
        self.serial += 1
        self.version += 1
        self.hint: str | None = None  # the label of a move, or "" while it is sought
        self.verdicts: dict[int, dict[str, str]] | None = None  # by ply, once the game is reviewed
        self.fault: dict[str, str] | None = None
        self.ending = None
        if self.studied is not None:
            self.studied = self.now
        try:
            self.ending = self.played.ending(self.setup.name)
        except Exception as error:
            self.fail(error)
        if self.now >= MOST_PLIES and not self.ending:
            self.ending = f"Stopped at the limit of {MOST_PLIES:,} plies."

    def fail(self, error: BaseException) -> None:
        self.fault = fault(error, self.has_secrets)
        self.version += 1

    def held_by(self, visitor: str) -> list[int]:
        if not self.has_secrets:
            return self.people
        return [seat for seat in self.people if self.holders.get(seat) == visitor]

    def offered(self, game: Game) -> list[Any]:
        """In a game with secrets, even the order of the moves might tell one."""
        moves = contract.listed(game)
        return in_order(moves) if self.has_secrets else moves

    # What a visitor may do

    def sit(self, visitor: str, seat: int) -> None:
        if not self.has_secrets or seat not in self.people or seat in self.holders:
            raise Refusal("That seat is not free.")
        self.holders[seat] = visitor
        self.version += 1

    def move(self, visitor: str, serial: int, place: int) -> None:
        self._require_turn(visitor, serial)
        if place >= len(moves := self.offered(self.played.game)):
            raise Refusal("There is no such move.", 400)
        self.played.push(moves[place])
        self.changed()

    def ask_hint(self, visitor: str, serial: int) -> None:
        self._require_turn(visitor, serial)
        self.hint = self.hint or ""
        self.fault = None
        self.version += 1

    def undo(self, serial: int, to: int | None) -> None:
        """By default, to the last choice that a person made."""
        self._require_open("undo")
        self._require_current(serial)
        at = self.played.last_choice(self.people) if to is None else to
        if at is None or at >= self.now:
            raise Refusal("There is no move to undo.")
        del self.played.plies[at + 1 :]
        self.notes = {ply: notes for ply, notes in self.notes.items() if ply <= at}
        self.changed()

    def restart(self, visitor: str, seats: Sequence[str]) -> None:
        self._require_seats(visitor, seats)
        start = self.setup.start
        if is_freshly_shuffled(start) and not self.setup.opening:
            start = dealt_afresh(start, self.luck)
        self.seats = [*seats]
        self.holders = {seat: who for seat, who in self.holders.items() if seat in self.people}
        self._begin(start)
        self.seat_newcomer(visitor)

    def reseat(self, visitor: str, seats: Sequence[str]) -> None:
        self._require_open("change of seats within a game")
        self._require_seats(visitor, seats)
        self.seats = [*seats]
        self.changed()

    def study(self, at: int | None) -> None:
        self._require_open("study")
        self.studied = None if at is None else min(at, self.now)
        self.version += 1

    def retry(self) -> None:
        self.changed()

    def seat_newcomer(self, visitor: str) -> None:
        free = [seat for seat in self.people if seat not in self.holders]
        if self.has_secrets and free and not self.held_by(visitor):
            self.sit(visitor, free[0])

    def saved(self) -> str:
        """As a match saves its games."""
        self._require_open("saving")
        game = self.played.game
        values = contract.checked_values(game) if game.is_over() else (0,) * game.PLAYERS
        played = Played((*range(game.PLAYERS),), self.played.moves, values)
        return self.setup.scribe().entry(self.seats, played)

    def _require_open(self, what: str) -> None:
        if self.has_secrets:
            raise Refusal(f"A game with secrets has no {what}, as that would show them.", 403)

    def _require_current(self, serial: int) -> None:
        if serial != self.serial:
            raise Refusal("The game has moved on.")

    def _require_turn(self, visitor: str, serial: int) -> None:
        self._require_current(serial)
        if self.ending or contract.mover(self.played.game) not in self.held_by(visitor):
            raise Refusal("It is not your turn.")

    def _require_seats(self, visitor: str, seats: Sequence[str]) -> None:
        if len(seats) != len(self.seats) or not {*seats} <= {PERSON, *self.setup.kinds}:
            raise Refusal("There are no such players.", 400)
        if self.holders and not self.held_by(visitor):
            raise Refusal("Only a player may start again.", 403)
