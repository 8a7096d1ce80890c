"""The games that are open on one server."""

from __future__ import annotations

import secrets
import threading
from time import monotonic

from outplay.web.setup import PERSON, Setup
from outplay.web.table import Refusal, Table
from outplay.web.worker import Worker

MOST_GAMES = 16
UNPLAYED_SECONDS, ABANDONED_SECONDS = 60, 24 * 3600  # unvisited, before a game may give way


class Lobby:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._lock = setup, threading.Lock()
        self._open: dict[str, tuple[Table, Worker]] = {}

    @property
    def tables(self) -> list[Table]:
        return [table for table, _ in [*self._open.values()]]

    def enter(self, visitor: str, wanted: str | None) -> str:
        """The name of the game that is wanted, if that is open. Otherwise a visitor gets a new one,
        unless the server seats several people, who have come to play each other."""
        with self._lock:
            if wanted not in self._open:
                is_shared = self._open and [*self._setup.seats].count(PERSON) > 1
                wanted = next(iter(self._open)) if is_shared else self._new()
            assert wanted
            table, worker = self._open[wanted]
        with table.lock:
            table.seat_newcomer(visitor)
            worker.wake()
        return wanted

    def find(self, name: str) -> tuple[Table, Worker]:
        if not (found := self._open.get(name)):
            raise Refusal("This game is no longer open.", 404)
        found[0].visited = monotonic()
        return found

    def close(self) -> None:
        workers = [worker for _, worker in [*self._open.values()]]
        for worker in workers:
            worker.close()
        for thread in filter(None, [worker.thread for worker in workers]):
            thread.join(1)

    def _new(self) -> str:
        if len(self._open) >= MOST_GAMES:
            spare = [name for name, (table, _) in self._open.items() if _is_spare(table)]
            if not spare:
                raise Refusal(f"This server has {MOST_GAMES} games open, which is its limit.", 503)
            self._open.pop(min(spare, key=lambda name: self._open[name][0].visited))[1].close()
        table, name = Table(self._setup), secrets.token_urlsafe(9)
        self._open[name] = table, Worker(table)
        return name


def _is_spare(table: Table) -> bool:
    moved = {ply.mover for ply in table.played.plies[1 + len(table.setup.opening) :]}
    seconds = UNPLAYED_SECONDS if moved.isdisjoint(table.people) else ABANDONED_SECONDS
    return monotonic() > table.visited + seconds
