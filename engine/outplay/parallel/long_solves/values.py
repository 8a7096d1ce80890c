"""The top of a tree in which nothing can be pruned: with chance, or in max-n.

A position whose job is cut short is split into all its moves, and is settled once they all are.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from operator import index
from typing import Any

from outplay.engine.call import Call
from outplay.errors import GameError
from outplay.game import contract
from outplay.game.chance import CHANCE
from outplay.game.referee import Referee
from outplay.game.results import Proof, ending, expectation, widest
from outplay.game.scores import MAX_PLY, bits_of, code_of, float_of_code, weighted_mean
from outplay.parallel.long_solves.codes import NAMELESS, name_of
from outplay.parallel.long_solves.jobs import Reply
from outplay.searches.answers import Answer

End = tuple[tuple[float, ...], int]  # every player's value, and the plies until then


@dataclass(eq=False)
class Fork:
    name: str = ""
    played: Any = None
    parent: Fork | None = None
    ply: int = 0
    weight: float = 1.0
    game: Any = None  # while it is needed
    end: End | None = None
    children: list[Fork] | None = None
    is_running: bool = False
    alpha = None

    def share(self) -> float:
        """Of it that is done."""
        if self.end or not self.children:
            return float(self.end is not None)
        return sum(child.share() for child in self.children) / len(self.children)


class ValueTree:
    def __init__(self, call: Call, weak: bool, saved: Any) -> None:
        self.call, self.weak = call, weak
        self._referee = call.root.referee or Referee(call.game)
        self._root = Fork(game=call.game)
        self._asked: tuple[int, int] | None = None
        self._split(self._root, saved["moves"] if saved else {}, call.moves)

    def to_json(self) -> dict[str, Any]:
        return {"moves": _fields(self._root)}

    def _split(self, fork: Fork, saved: Any, moves: list[Any] | None = None) -> None:
        game = self._game_of(fork)
        if fork.ply > MAX_PLY // 10:
            raise contract.too_deep(game, True, self.call.spec.has_chance)
        moves = self._referee.moves(game) if moves is None else moves
        is_chance = contract.mover(game) == CHANCE
        weights = contract.weights(game, moves) if is_chance else [1.0] * len(moves)
        children = [
            Fork(name_of(move, game), move, fork, fork.ply + 1, weight)
            for move, weight in zip(moves, weights, strict=True)
            if weight
        ]
        counts = Counter(child.name for child in children)
        for child in children:
            child.name = child.name if counts[child.name] == 1 else NAMELESS
            if isinstance(known := saved.get(child.name), dict):
                self._split(child, known)
            elif known is not None:
                values, plies = known
                child.end = (*(value + 0 for value in values),), index(plies)
        fork.children = children
        self._conclude(fork)

    def _game_of(self, fork: Fork) -> Any:
        if fork.game is None and fork.parent:
            fork.game = self._referee.child(fork.parent.game, fork.played)
        return fork.game

    def _rank(self, end: End | None, player: int) -> tuple[float, int]:
        assert end is not None
        value = end[0][player]
        if self.call.spec.has_chance:
            return value, 0
        return code_of(bits_of(float(value))), end[1] * ((value < 0) - (value > 0))

    def _conclude(self, fork: Fork) -> None:
        """If all its moves are settled. A tie goes to the first."""
        children = fork.children or []
        if len(ends := [child.end for child in children if child.end]) < len(children):
            return
        if (mover := contract.mover(fork.game)) == CHANCE:
            weights, rows = [child.weight for child in children], (values for values, _ in ends)
            means = [weighted_mean(weights, column) for column in zip(*rows, strict=True)]
            if any(map(math.isnan, means)):
                raise GameError(contract.UNDEFINED)
            fork.end = (*means,), 0
        else:
            values, plies = max(ends, key=lambda end: self._rank(end, mover))
            fork.end = values, (plies + 1) * self.call.spec.quickest_win
        if fork.parent:
            fork.children = fork.game = None

    def _waiting(self, fork: Fork) -> Iterator[Fork]:
        """It settles on the way the positions that need no search."""
        if fork.children is None and not (fork.end or fork.is_running):
            if self._referee.over(game := self._game_of(fork)):
                fork.end = self._final(game), 0
            elif contract.mover(game) == CHANCE:
                self._split(fork, {})
            else:
                yield fork
        if fork.children and not fork.end:
            for child in fork.children:
                yield from self._waiting(child)
            self._conclude(fork)

    def _final(self, game: Any) -> tuple[float, ...]:
        values = self._referee.values(game)
        if self.call.spec.has_chance:
            return (*(value + 0.0 for value in values),)
        if self.call.root.is_real or any(type(value) is not int for value in values):
            return (*(float_of_code(code_of(bits_of(float(value)))) for value in values),)
        return values

    def ask_about(self, raw: int, place: int) -> None:
        self._asked = raw, place

    def is_open(self) -> bool:
        return self._root.end is None

    def next_jobs(self, count: int) -> list[Fork]:
        return [*itertools.islice(self._waiting(self._root), count)]

    def land(self, fork: Fork, reply: Reply) -> None:
        if reply.found is None:
            self._split(fork, {})
        else:
            fork.end, fork.game = reply.found, None

    def answer(self) -> Answer | None:
        """Its raw score is 0. None if the one move that was asked about is worse."""
        assert self._root.end and self._root.children
        player, spec = contract.turn(self.call.game), self.call.spec
        ranks = [self._rank(child.end, player) for child in self._root.children]
        place = self._asked[1] if self._asked else ranks.index(max(ranks))
        if ranks[place] != max(ranks):
            return None
        values, plies = (self._root.children[place].end or self._root.end)[0], self._root.end[1]
        if spec.has_chance:
            return Answer(place, 0, expectation(values[player]), True, None, values)
        score = ending(values[player], plies, spec.quickest_win)
        return Answer(place, 0, score, True, None, values).weak_if(self.weak)

    def so_far(self, nodes: int) -> Answer:
        children, guess = self._root.children or [], self.call.unproven()
        settled = sum(child.end is not None for child in children), len(children)
        proof = Proof(*widest(self.call.spec.has_chance), min(self._root.share(), 0.99), settled)
        return guess._replace(proof=proof)


def _fields(fork: Fork) -> dict[str, Any]:
    return {
        child.name: child.end or _fields(child)
        for child in fork.children or ()
        if child.name != NAMELESS and (child.end or child.children)
    }
