"""The search as plain Python, on real game objects."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Any

from outplay.guards.referee import Referee
from outplay.kernel import counters, drivers
from outplay.kernel.worker import RULES, Registers, Slot, Worker
from outplay.model import contract
from outplay.model.moves import exact_position, in_order, paired
from outplay.model.scores import MAX_MOVES, MAX_PLY
from outplay.model.states import clone, deep_recursion, freeze, position
from outplay.runtime.memory import Table
from outplay.runtime.runner import Binding, Runner

CAPACITY = (MAX_PLY + 2) * MAX_MOVES
_FRAMES_PER_PLY = 5


class _Halt(Exception):
    pass


class _Slot(Slot):
    game: Any
    move: Any
    ply = 0

    def __init__(self, index: int) -> None:
        self.index = index


def _hashed(picture: object) -> tuple[int, int]:
    found = hashlib.blake2b(repr(picture).encode(), digest_size=12).digest()
    return int.from_bytes(found[:4]), int.from_bytes(found[4:], signed=True)


class _PlainWorker(Worker):
    on_poll: Callable[[], bool]
    referee: Referee
    root_moves: list[Any]

    def __init__(self) -> None:
        self.slots = [_Slot(0)]

    def _fill(self, node: Any, first: Any, moves: list[Any]) -> int:
        if node.ply == 0:  # a place must mean the same move in every pass, whatever their order
            pairs = zip(self.root_moves, paired(self.root_moves, moves), strict=True)
            moves = [known if place is None else moves[place] for known, place in pairs]
        elif self.counting and node.ply < counters.LOGGED_PLIES and self.referee.shuffles:
            moves = in_order(moves)  # and so must those in a profile's log
        self.slots += map(_Slot, range(len(self.slots), first.index + len(moves) + 1))
        for index, move in enumerate(moves, first.index):
            self.slots[index].move = move
        return len(moves)

    def slot(self, index: int) -> Slot:
        if index == len(self.slots):
            self.slots.append(_Slot(index))
        return self.slots[index]

    def moves(self, node: Any, first: Slot) -> int:
        return self._fill(node, first, self.referee.moves(node.game))

    def candidates(self, node: Any, first: Slot) -> int:
        return self._fill(node, first, contract.listed(node.game, contract.candidates))

    def perform(self, child: Any, parent: Any) -> None:
        child.game, child.ply = self.referee.child(parent.game, child.move), parent.ply + 1

    def turn(self, node: Any) -> int:
        return contract.turn(node.game)

    def over(self, node: Any) -> int:
        return self.referee.over(node.game)

    def quiet(self, node: Any) -> int:
        return contract.quiet(node.game)

    def estimate(self, node: Any) -> int:
        return contract.estimate(node.game)

    def result(self, node: Any) -> int:
        return self.referee.final(node.game, contract.result)

    def all_values(self, node: Any) -> None:
        for player, value in enumerate(self.referee.values(node.game)):
            self.values[player] = value

    def bounds(self, node: Any, ply: int) -> tuple[int, int]:
        return contract.bounds(node.game, ply)

    def priority(self, node: Any) -> int:
        return contract.priority(node.game, node.move)

    def plies_left(self, node: Any) -> int:
        return contract.plies_left(node.game)

    def banked(self, node: Any) -> int:
        return contract.banked(node.game)

    def move_code(self, node: Any) -> int:
        return contract.move_code(None, node.move)

    def key(self, node: Any) -> tuple[int, int]:
        if self.solving and self.has_key:
            return _hashed(freeze(contract.key(node.game)))
        return _hashed(exact_position(node.game))

    def identity(self, node: Any) -> tuple[int, int]:
        return _hashed(position(node.game))

    def prefetch(self, index: int) -> None:
        """Python has no use for it."""

    def bit_length(self, number: int) -> int:
        return number.bit_length()

    def poll(self) -> int:
        return self.on_poll()

    def halt(self, reason: int) -> None:
        raise _Halt(reason)

    def attempt(self, beta: int) -> int:
        try:
            drivers.narrow(self, beta)
        except _Halt as halt:
            return int(halt.args[0])
        return 0


def _marking(worker: Worker, phase: int, rule: Callable[..., Any]) -> Callable[..., Any]:
    def marked(*args: Any) -> Any:
        worker.phase = phase
        answer = rule(*args)
        worker.phase = counters.IN_SEARCH
        return answer

    return marked


class PlainRunner(Runner):
    compiled = False

    def __init__(self, traits: dict[str, int], table: Table) -> None:
        super().__init__(traits, table, CAPACITY)
        self.s = _PlainWorker()
        arrays = {name: region.words for name, region in self.arrays.items()}
        for name, value in (dict.fromkeys(Registers.__annotations__, 0) | traits | arrays).items():
            setattr(self.s, name, value)
        self.s.capacity = CAPACITY
        for phase, name in enumerate(RULES if traits["counting"] else (), counters.FIRST_RULE):
            setattr(self.s, name, _marking(self.s, phase, getattr(self.s, name)))

    def set_root(self, binding: Binding) -> None:
        self.s.slots[0].game = clone(binding.game)
        self.s.referee, self.s.root_moves = binding.referee, binding.moves

    def root_move(self, place: int) -> Any:
        return self.s.root_moves[place]

    def run(self, poll: Callable[[], bool]) -> int:
        self.s.on_poll = poll
        try:
            with deep_recursion(_FRAMES_PER_PLY * MAX_PLY):
                drivers.run(self.s)
        except _Halt as halt:
            return int(halt.args[0])
        finally:
            del self.s.on_poll, self.s.slots[1:]
        return 0
