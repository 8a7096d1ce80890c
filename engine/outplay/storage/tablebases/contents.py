"""What a tablebase holds, and finding a position's result in it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from outplay.game import contract
from outplay.game.chance import CHANCE
from outplay.game.questions import may_cache
from outplay.game.results import Score, ending, expectation
from outplay.game.scores import float_of, weighted_mean
from outplay.game.stable_hash import HashScheme
from outplay.game.states import child_of
from outplay.searches.memory import Region
from outplay.searches.retrograde.value_iteration import FAR, NEAR
from outplay.searches.tablebase_index import ABSENT, number_in

MOST_OUTCOMES = 50  # in a row, where a merged table has no row for chance's position


class About(NamedTuple):
    """A file's header holds these, as JSON."""

    game: str
    parameters: dict[str, Any]
    players: int
    is_maxn: bool
    has_chance: bool
    is_whole: bool  # its values are ints
    is_banked: bool
    positions: int
    row_count: int
    homes: int
    wins: int
    losses: int
    longest: int
    hash_scheme: HashScheme

    @property
    def row_words(self) -> int:
        return 1 + (self.players if self.is_maxn else 1 + self.is_banked)


class Section(Sequence[int]):
    """Words in memory. A file's are read into it as they are needed."""

    def __init__(self, region: Region, length: int) -> None:
        self.region, self._length = region, length

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, at: Any) -> Any:
        return self.region.words[at] if at < self._length else 0

    def whole(self) -> Region:
        return self.region


class Found(NamedTuple):
    values: tuple[float, ...]  # every player's
    plies: int


class Contents(NamedTuple):
    about: About
    index_words: Section
    rows: Section

    def find(self, game: Any, outcomes: int = 0) -> Found | None:
        about, game = self.about, contract.rewound(game)
        number = number_in(self.index_words, about.homes, about.hash_scheme.stable_hash(game))
        if number == ABSENT:
            if about.hash_scheme.keys and contract.mover(game) == CHANCE:
                return self.implied(game, outcomes + 1)
            return None
        plies, *words = (self.rows[number * about.row_words + at] for at in range(about.row_words))
        values: Sequence[float] = [*map(float_of, words)]
        if about.is_banked:
            values = [values[0] - values[1] + game.banked_value()]
        if not about.is_maxn:
            values = contract.opposed_values(game, contract.side(game), values[0])
        return Found((*(int(one) if about.is_whole else one + 0.0 for one in values),), plies)

    def find_asked(self, game: Any) -> Found | None:
        """For a user's game. Positions are listed before any question has filled their caches,
        but their children are made after."""
        found = self.find(game)
        return found or (self.implied(contract.rewound(game)) if may_cache(game) else None)

    def after(self, game: Any, moves: list[Any], outcomes: int = 0) -> list[Found] | None:
        """What each move leads to, with the plies counted from before it."""
        found = []
        for move in moves:
            if (one := self.find(child_of(game, move), outcomes)) is None:
                return None
            found.append(one._replace(plies=one.plies + 1))
        return found

    def implied(self, game: Any, outcomes: int = 0) -> Found | None:
        """A position's result by its own value, or by its children's rows."""
        if not (moves := contract.listed(game)):
            return Found(contract.checked_values(game), 0)
        if contract.mover(game) != CHANCE:
            found = self.after(game, moves)
            return found[self.best(game, found)[0]] if found else None
        weights = contract.weights(game, moves)
        moves = [move for move, weight in zip(moves, weights, strict=True) if weight]
        if outcomes > MOST_OUTCOMES or not (found := self.after(game, moves, outcomes)):
            return None
        columns = zip(*(one.values for one in found), strict=True)
        means = (weighted_mean([*filter(None, weights)], column) for column in columns)
        return Found((*means,), min(one.plies for one in found))

    def best(self, game: Any, found: list[Found]) -> list[int]:
        """The places of the best moves. Any choice among them, time after time, keeps the score."""
        about, player = self.about, contract.turn(game)
        top = max(one.values[player] for one in found)
        is_rounded = about.has_chance and not about.is_maxn and math.isfinite(top)
        least = top - NEAR * max(abs(top), 1) if is_rounded else top
        places = [place for place, one in enumerate(found) if one.values[player] >= least]
        if about.is_banked or (about.is_maxn and (about.has_chance or not game.QUICKEST_WIN)):
            return places
        hurry = (top > 0) - (top < 0)
        soonest = min(hurry * min(found[place].plies, FAR) for place in places)
        return [place for place in places if hurry * min(found[place].plies, FAR) == soonest]

    def beats_the_clock(self, game: Any, found: Found) -> bool:
        """Whether a result stands, although the positions were listed without their clocks."""
        if not (contract.has_clocks(game) and contract.has_hook(game, "outplay_plies_to_draw")):
            return True
        if self.about.is_maxn or self.about.has_chance:
            return False
        if not any(found.values) or not found.plies:
            return True
        # A loser who can lose by more may hold out for longer.
        is_worst = abs(found.values[0]) == contract.best_result(game)
        return (found.plies if is_worst else self.about.longest + 2) < contract.to_draw(game)

    def score(self, game: Any, found: Found, has_chance: bool = False) -> Score:
        value = found.values[contract.side(game)]
        if self.about.has_chance or has_chance:
            return expectation(value)
        return ending(value, found.plies, bool(game.QUICKEST_WIN))
