"""The moves that a game with hidden information has been through.

They are kept beside its position, and all its copies share them. What a player knows is worked out
from them, by playing them again.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from outplay.game.codecs.base import RECORD, registered
from outplay.game.codecs.objects import Bystander
from outplay.game.views import move_hash


@dataclass(frozen=True, eq=False)
class Record:
    start: Any  # a game, which nothing changes
    moves: tuple[int, ...] = ()  # their hashes, as a move may be a piece that is changed later

    def after(self, move: Any) -> Record:
        return Record(self.start, (*self.moves, move_hash(move)))

    def __repr__(self) -> str:
        return f"<{len(self.moves)} moves>"


Record.__module__ = "outplay.pickles"


def record_of(game: Any) -> Record | None:
    record: Record | None = vars(game).get(RECORD)
    return record


@registered
class _Kept(Bystander):
    @staticmethod
    def suits(kind: type) -> bool:
        return kind is Record
