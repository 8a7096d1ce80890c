"""Kalah. Each side's pits are the fields of one int, wide enough for every seed in the game.

other:  5 4 3 2 1 0
own:    0 1 2 3 4 5  own store      Seeds go anticlockwise, and skip the opponent's store.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from outplay.errors import ArgumentError, IllegalMoveError
from outplay.game.base import Game
from outplay.game.pictures import Picture
from outplay.games import notation
from outplay.games.notation import numbers


class Weights(NamedTuple):
    """Of the estimate, in eighths of a seed. `bench.fit` fits them to deep searches of Kalah(6, 4).
    In a pair, the first is for the player who waits and the second for the one who moves."""

    banked: int = 8
    moving: int = -4
    near: tuple[int, int] = 7, -5  # a pit whose seeds give the opponent nothing
    near_seed: tuple[int, int] = 5, 7
    near_distance: tuple[int, int] = 0, 3
    again: tuple[int, int] = -9, 4
    far: tuple[int, int] = -20, -26
    far_distance: tuple[int, int] = 2, 6
    returning: tuple[int, int] = 10, 11
    capture: tuple[int, int] = 2, 6
    few_choices: tuple[int, int] = 10, 22
    few_seeds: int = 11


WEIGHTS = Weights()


class Board(NamedTuple):
    pits: int
    empty_capture: bool
    bits: int  # in each pit
    pit: int  # the mask of pit 0
    side: int
    ones: int  # one seed in every pit of a side
    lap: int
    sowings: tuple[tuple[int, ...], ...]  # by pit and seeds: for own, store and other; the last pit
    worths: tuple[tuple[int, ...], ...]  # by pit and seeds: to the player who waits, and who moves


@functools.cache
def _board(pits: int, total: int, empty_capture: bool) -> Board:
    bits, lap = max(total.bit_length(), 1), 2 * pits + 1
    if pits * bits > 256:
        raise ArgumentError(
            f"{pits} pits with {total} seeds in all need {pits * bits} bits; 256 fit"
        )

    def sowing(start: int, seeds: int) -> tuple[int, ...]:
        places = [(start + n) % lap for n in range(1, seeds + 1)]
        own = sum(1 << bits * place for place in places if place < pits)
        other = sum(1 << bits * (place - pits - 1) for place in places if place > pits)
        return own, int(pits in places), other, (start + seeds) % lap

    sowings = tuple(sowing(start, seeds) for start in range(pits) for seeds in range(lap))
    ones = sum(1 << bits * pit for pit in range(pits))
    worths = tuple(_one_pit(pits, pits - pit, n) for pit in range(pits) for n in range(lap + pits))
    masks = (1 << bits) - 1, (1 << pits * bits) - 1
    return Board(pits, empty_capture, bits, *masks, ones, lap, sowings, worths)


def _one_pit(pits: int, to_store: int, seeds: int) -> tuple[int, ...]:
    w, returning = WEIGHTS, min(max(seeds - to_store - pits + 1, 0), pits + 1)
    terms = [(w.far, 1), (w.far_distance, to_store), (w.returning, returning)]
    if seeds <= to_store:
        terms = [(w.near, 1), (w.near_seed, seeds), (w.near_distance, to_store)]
        terms.append((w.again, seeds == to_store))
    return (*(sum(pair[side] * n for pair, n in terms if seeds) for side in (0, 1)),)


class Kalah(Game):
    """Sow a pit's seeds round the board. A finished game is worth its margin.

    A last seed in the store earns another turn. One in an empty pit of the mover's captures itself
    and the pit opposite, which must hold seeds unless `empty_capture` is set.
    """

    DEPTH = 14
    QUICKEST_WIN = False
    SPECIALISE = True

    def __init__(self, pits: int = 6, seeds: int = 4, empty_capture: bool = False) -> None:
        notation.check_size("pits", pits, 1, 32)
        notation.check_size("seeds", seeds, 1, 1000)
        if empty_capture not in (False, True):
            raise ArgumentError(f"empty_capture must be True or False, not {empty_capture!r}")
        self.board = _board(pits, 2 * pits * seeds, bool(empty_capture))
        self.own = self.other = self.board.ones * seeds  # `own` belongs to the player to move
        self.own_store = self.other_store = 0
        self.player = 0
        self.again = False  # whether the last move earned this turn

    def turn(self) -> int:
        return self.player

    def moves(self) -> Iterator[int]:
        if self.other:
            for pit in range(self.board.pits):
                if self._seeds(self.own, pit):
                    yield pit

    def perform(self, move: int) -> None:
        board = self.board
        laps, rest = divmod(self._seeds(self.own, move), board.lap)
        to_own, to_store, to_other, last = board.sowings[move * board.lap + rest]
        own = self._emptied(self.own, move) + to_own + laps * board.ones & board.side
        other = self.other + to_other + laps * board.ones & board.side
        store = self.own_store + to_store + laps
        if last < board.pits and self._seeds(own, last) == 1:
            opposite = board.pits - 1 - last
            captured = self._seeds(other, opposite)
            if captured or board.empty_capture:
                own, other = self._emptied(own, last), self._emptied(other, opposite)
                store += captured + 1
        self.again = last == board.pits
        if self.again:
            self.own, self.other, self.own_store = own, other, store & board.pit
        else:
            self.own, self.other = other, own
            self.own_store, self.other_store = self.other_store, store & board.pit
            self.player ^= 1

    def value(self) -> tuple[int, int]:
        if self.own and self.other:
            lead = WEIGHTS.banked * self.banked_value() + WEIGHTS.moving
            lead += self._worth(self.own, self.other, True)
            lead -= self._worth(self.other, self.own, False)
        else:
            lead = self.banked_value() + self._total(self.own) - self._total(self.other)
        return (-lead, lead) if self.player else (lead, -lead)

    def _seeds(self, side: int, pit: int) -> int:
        return side >> self.board.bits * pit & self.board.pit

    def _emptied(self, side: int, pit: int) -> int:
        return side & ~(self.board.pit << self.board.bits * pit)

    def _total(self, side: int) -> int:
        """Multiplying by `ones` adds every pit into the last."""
        board = self.board
        return (side * board.ones & board.side) >> board.bits * (board.pits - 1)

    def _pits_worth(self, side: int, to_move: bool) -> int:
        board, worth = self.board, 0
        most = board.lap + board.pits
        for pit in range(board.pits):
            worth += board.worths[pit * most + min(self._seeds(side, pit), most - 1)][to_move]
        return worth

    def _worth(self, side: int, facing: int, to_move: bool) -> int:
        board, worth, capture, choices = self.board, self._pits_worth(side, to_move), 0, 0
        for pit in range(board.pits):
            seeds = self._seeds(side, pit)
            last = pit + seeds - (board.lap if pit + seeds >= board.lap else 0)
            choices += seeds > 0
            if seeds and last < board.pits and (last == pit or not self._seeds(side, last)):
                capture = max(capture, self._seeds(facing, board.pits - 1 - last))
        # A side that runs out leaves the opponent every seed on the other.
        hunger = WEIGHTS.few_choices[to_move] * max(3 - choices, 0)
        hunger += WEIGHTS.few_seeds * max(4 - self._total(side), 0)
        return worth + WEIGHTS.capture[to_move] * capture - (hunger * self._total(facing) >> 4)

    # Speed hooks

    def banked_value(self) -> int:
        return self.own_store - self.other_store

    def table_key(self) -> tuple[int, int]:
        return self.own, self.other

    def score_bounds(self) -> tuple[int, int]:
        lead, own, other = self.banked_value(), self._total(self.own), self._total(self.other)
        if not own or not other:
            return lead + own - other, lead + own - other
        return lead - own - other, lead + own + other

    def move_priority(self, move: int) -> int:
        """Extra turns, seeds won, good pits left behind, and the pits nearest the store."""
        lead = self._pits_worth(self.own, True) - self._pits_worth(self.other, False)
        lead += 12 * self.banked_value()
        return (lead + 60 if self.again else -lead) + 6 * move

    def plies_left(self) -> int:
        return self._total(self.own + self.other) + 2

    def outplay_proof_in_reach(self, seconds: float) -> bool:
        return self.plies_left() <= 40 + 2 * math.log2(seconds)

    # Notation and drawing

    @classmethod
    def from_pits(
        cls,
        own: Sequence[int],
        other: Sequence[int],
        stores: tuple[int, int] = (0, 0),
        empty_capture: bool = False,
    ) -> Self:
        """The first player to move. Each side's pits are listed towards its store."""
        if len(own) != len(other):
            raise ArgumentError("the two sides must have the same number of pits")
        for seeds in (*own, *other, *stores):
            notation.check_size("the seeds in a pit", seeds, 0, 100_000)
        game = cls(len(own), 1, empty_capture)
        game.board = _board(len(own), sum((*own, *other, *stores)), bool(empty_capture))
        game.own, game.other = (
            sum(seeds << game.board.bits * pit for pit, seeds in enumerate(side))
            for side in (own, other)
        )
        game.own_store, game.other_store = stores
        return game

    def outplay_read_file(self, source: Any) -> Iterable[Any]:
        from outplay.files.lists import read_list

        return read_list(source, tidy=True)

    def split_moves(self, text: str) -> list[str]:
        return notation.split_numbers(text, self.board.pits)

    def parse_move(self, text: str) -> int:
        pit = notation.parse_number(text, "pit", self.board.pits)
        if not self._seeds(self.own, pit):
            raise IllegalMoveError(f"pit {pit + 1} is empty")
        return pit

    def format_move(self, move: int) -> str:
        return str(move + 1)

    def outplay_picture(self) -> Picture:
        pits = range(self.board.pits)
        sides = [
            [*(str(self._seeds(side, pit)) for pit in pits), f"[{store}]"]
            for side, store in ((self.own, self.own_store), (self.other, self.other_store))
        ]
        south, north = sides[::-1] if self.player else sides
        labels = numbers(len(pits))[:: -1 if self.player else 1]
        return Picture(
            [[*north[::-1], " "], [" ", *south]],
            column_labels=["", *labels],
            row_labels="NS",
            names=("South", "North"),
            board_colours=["#d9b277"],
        )
