"""What every game on one server starts from."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from outplay.api import Engine
from outplay.game.base import Game
from outplay.play.match_game import Entrant
from outplay.play.saved_matches import Scribe

PERSON = "person"


class Setup(NamedTuple):
    start: Game
    opening: Sequence[Any]  # moves that are played at once
    seats: Sequence[str]  # each is PERSON, or a key of `kinds`
    kinds: Mapping[str, Entrant]  # of computer player, which "full" is among
    name: Callable[[int], str]  # of the player in a seat
    engine: Engine  # for study; each table takes a copy, as it does of the players
    scribe: Callable[[], Scribe]
    luck: random.Random
