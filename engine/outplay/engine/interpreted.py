"""A search as plain Python, on real game objects."""

from __future__ import annotations

import functools
import hashlib
import itertools
import marshal
from collections.abc import Callable, Container
from time import perf_counter
from typing import Any

from outplay.engine.runner import MOST_SLOTS, Root, Runner
from outplay.game import contract, views
from outplay.game.moves import in_order, paired
from outplay.game.referee import Referee
from outplay.game.scores import MAX_MOVES, MAX_PLY, bits_of, float_of
from outplay.game.states import clone, deep, exact_position, freeze
from outplay.searches import counters
from outplay.searches.memory import Region, Table
from outplay.searches.rule_calls import (
    AT_PLY,
    FOR_PLAYER,
    KEY,
    LISTING,
    MOVE,
    OPTION,
    POSITION,
    REAL,
    RULE_CALLS,
    Signature,
    Slot,
)
from outplay.searches.search import Search
from outplay.searches.simd import COMPARED, HIDDEN
from outplay.searches.worker import BROKEN_INVARIANT, STOPPED, Halt
from outplay.threads import deep_recursion

POLL_SECONDS = 0.001
_FRAMES_PER_PLY = 6
_PLAIN_MOVES = frozenset({int, str, tuple})
_MOSTLY_KNOWN = ("turn", "move_code", "change")  # these seldom call the game, and so need no clock
_tickets = itertools.count()


class _Slot(Slot):
    game: Any = None
    move: Any
    ply = 0
    turn: int | None = None  # once it has been asked

    def __init__(self, index: int) -> None:
        self.index = index


@deep
def _hashed(picture: object) -> tuple[int, int]:
    try:
        text = marshal.dumps(picture, 2)  # type: ignore[arg-type]  # this version writes only contents
    except ValueError:  # a loose picture may hold a class or an Enum
        text = repr(picture).encode()
    found = hashlib.blake2b(text, digest_size=12).digest()
    return int.from_bytes(found[:4]), int.from_bytes(found[4:], signed=True)


def _in_order_of(known: list[Any], moves: list[Any]) -> list[Any]:
    pairs = zip(known, paired(known, moves), strict=True)
    return [move if place is None else moves[place] for move, place in pairs]


class _Interpreted:
    """The primitives, and the rule calls that need more than their function in the table."""

    on_poll: Callable[[], bool]
    due: float  # when to poll next
    referee: Referee
    root_moves: list[Any]
    slots: list[_Slot]
    counting: bool
    logged_plies: int
    values: Any
    codes: dict[Any, int]
    hash_scheme: Any
    identify: Callable[[Any], object]
    unread: Container[str]  # the attributes that no rule or hook reads
    start: Any  # the game, if positions are being listed from it
    kept: dict[int, Any]  # by ticket
    forms: dict[int, int]  # a hash of all that a listed position holds, by its stable one
    has_merged = False  # whether one stable hash has stood for two of those

    def fill(self, node: _Slot, first: _Slot, moves: list[Any]) -> int:
        if node.ply == 0:  # a place must mean the same move in every pass, whatever their order
            moves = _in_order_of(self.root_moves, moves)
        elif self.counting and node.ply < self.logged_plies and self.referee.shuffles:
            moves = in_order(moves)  # and so must those in a profile's log
        for index, move in enumerate(moves, first.index):
            self.slot(index).move = move
        return len(moves)

    def moves(self, node: _Slot, first: _Slot) -> int:
        return self.fill(node, first, self.referee.moves(node.game))

    def perform(self, child: _Slot, parent: _Slot) -> None:
        child.game, child.ply = self.referee.child(parent.game, child.move), parent.ply + 1
        child.turn = None

    def null(self, child: _Slot, parent: _Slot) -> None:
        child.game, child.ply, child.turn = clone(parent.game), parent.ply + 1, None
        contract.null(child.game, None)

    def reset(self, child: _Slot, parent: _Slot) -> None:
        child.game, child.ply, child.turn = contract.rewound(parent.game), parent.ply, None

    def turn(self, node: _Slot) -> int:
        if node.turn is None:
            if perf_counter() >= self.due and not self.poll():
                raise Halt(STOPPED)
            node.turn = contract.turn(node.game)
        return node.turn

    def move_code(self, node: _Slot) -> int:
        """Only the order of moves rests on it, so moves that are merely equal may share one."""
        if type(move := node.move) not in _PLAIN_MOVES:
            return contract.move_code(node.game, move)
        try:
            return self.codes[move]
        except KeyError:
            if len(self.codes) > MAX_MOVES:
                self.codes.clear()
            return self.codes.setdefault(move, contract.move_code(node.game, move))
        except TypeError:  # a tuple of lists
            return contract.move_code(node.game, move)

    def change(self, child: _Slot, parent: _Slot) -> int:
        return 0  # to find it would cost more than it saves

    placement = change

    def over(self, node: _Slot) -> int:
        return self.referee.over(node.game)

    def result(self, node: _Slot) -> int:
        return self.referee.final(node.game, contract.result)

    def all_values(self, node: _Slot) -> None:
        for player, value in enumerate(self.referee.values(node.game)):
            self.values[player] = contract.scored(value, "value()")

    def features(self, node: _Slot) -> None:
        contract.features(node.game, found := list[int]())
        for place, reading in enumerate(found):
            self.values[place] = reading

    def worth(self, node: _Slot) -> float:
        return self.referee.judged(node.game, contract.worth)

    def worths(self, node: _Slot) -> None:
        for player, value in enumerate(self.referee.values(node.game)):
            self.values[player] = bits_of(float(value))

    def fingerprint(self, node: _Slot) -> tuple[int, int]:
        return _hashed(exact_position(node.game, self.unread))

    def identity(self, node: _Slot) -> tuple[int, int]:
        return _hashed(self.identify(node.game))

    def slot(self, index: int) -> Any:
        if index < 0:
            return _Slot(index)
        while index >= len(self.slots):
            self.slots.append(_Slot(len(self.slots)))
        return self.slots[index]

    def prefetch(self, array: Any, index: int) -> None:
        """Python has no use for it."""

    def stable_hash(self, node: _Slot) -> tuple[int, int]:
        if self.start is not None:
            self.hash_scheme.require_rest_as_in(self.start, node.game)
        elif self.hash_scheme.differences(node.game):
            return 0, 0
        found: tuple[int, int] = self.hash_scheme.stable_hash(node.game)
        if self.start is not None and not (self.has_merged or self.hash_scheme.keys):
            form = _hashed(exact_position(node.game))[1]
            self.has_merged = self.forms.setdefault(found[0], form) != form
        return found

    key_hash = stable_hash

    def keep(self, node: _Slot, array: Any, at: int) -> None:
        array[at], array[at + 1] = 1, (ticket := next(_tickets))
        self.kept[ticket] = node.game

    def restore(self, node: _Slot, array: Any, at: int) -> None:
        node.game, node.ply, node.turn = self.kept[array[at + 1]], 1, None

    def discard(self, array: Any, at: int) -> None:
        del self.kept[array[at + 1]]

    def bit_length(self, number: int) -> int:
        return number.bit_length()

    def mixed(self, code: int, word: int) -> int:
        return views.mixed(code, word)

    def bits_of(self, number: float) -> int:
        return bits_of(number)

    def float_of(self, bits: int) -> float:
        return float_of(bits)

    def copy_row(self, to: Any, at: int, source: Any, row: int) -> None:
        _row(to, at)[:] = _row(source, row)

    def add_row(self, to: Any, at: int, source: Any, row: int, factor: float) -> None:
        _row(to, at)[:] += factor * _row(source, row)

    def relu_dot(self, sums: Any, at: int, weights: Any, row: int) -> float:
        return float(_row(sums, at).clip(0) @ _row(weights, row))

    def changes(self, one: Any, at: int, other: Any, start: int) -> int:
        return sum((one[at + n] != other[start + n]) << n for n in range(COMPARED))

    def stack_left(self) -> int:
        return 0  # Python keeps its frames on the heap

    def poll(self) -> int:
        going_on = self.on_poll()
        self.due = perf_counter() + POLL_SECONDS
        return going_on

    def halt(self, reason: int) -> None:
        if reason == BROKEN_INVARIANT:
            raise AssertionError("the search has broken one of its own invariants")
        raise Halt(reason)


# How a rule call of each form is put to a slot's game.
_ASKING: dict[Signature[Any], Callable[[Any], Callable[..., Any]]] = {
    POSITION: lambda ask: lambda s, node: ask(node.game),
    REAL: lambda ask: lambda s, node: ask(node.game),
    OPTION: lambda ask: lambda s, node, child: ask(node.game, child.move),
    MOVE: lambda ask: lambda s, node: ask(node.game, node.move),
    AT_PLY: lambda ask: lambda s, node, ply: ask(node.game, ply),
    FOR_PLAYER: lambda ask: lambda s, node, player: ask(node.game, player),
    LISTING: lambda ask: lambda s, node, to: s.fill(node, to, contract.listed(node.game, ask)),
    KEY: lambda ask: lambda s, node: _hashed(freeze(ask(node.game))),
}


def _timed(rule: Callable[..., Any]) -> Callable[..., Any]:
    """Any one of the game's methods may be slow, so the clock is read before each."""

    def timed(s: _Interpreted, node: _Slot, more: Any = None) -> Any:
        if perf_counter() >= s.due and not s.poll():
            raise Halt(STOPPED)
        return rule(s, node) if more is None else rule(s, node, more)

    return timed


def _marked(rule: Callable[..., Any], phase: int) -> Callable[..., Any]:
    def marked(s: counters.Counted, *args: Any) -> Any:
        s.phase = phase
        answer = rule(s, *args)
        s.phase = counters.IN_SEARCH
        return answer

    return marked


@functools.cache
def _worker_class(search: Search, counting: bool) -> type:
    members = {}
    for phase, (name, rule_call) in enumerate(RULE_CALLS.items(), counters.FIRST_RULE):
        rule = vars(_Interpreted).get(name) or _ASKING[rule_call.form](rule_call.ask)
        rule = rule if name in _MOSTLY_KNOWN else _timed(rule)
        members[name] = _marked(rule, phase) if counting else rule
    return type(search.name, (_Interpreted, search.worker), members)


class InterpretedRunner(Runner):
    compiled = False

    def __init__(self, search: Search, traits: dict[str, int], table: Table) -> None:
        super().__init__(search, traits, table, 0, MOST_SLOTS)
        self.blank["widest"] = MAX_MOVES
        self.s = _worker_class(search, bool(traits["counting"]))()
        arrays = {name: self._array(name, region) for name, region in self.arrays.items()}
        vars(self.s).update(self.blank | search.constants(traits) | arrays, kept={}, forms={})

    def _reset(self, root: Root) -> None:
        s = self.s
        vars(s).update(self.blank)
        s.slots, s.referee, s.root_moves = [_Slot(0), _Slot(1)], root.referee, root.moves
        s.codes, s.hash_scheme = {}, root.hash_scheme
        assert root.referee is not None
        s.identify, s.unread = contract.identifier(root.game), root.referee.dependencies.logs
        s.start = None if root.known else root.game
        s.slots[0].game = clone(root.game)

    def _array(self, name: str, region: Region) -> Any:
        return region.bytes.cast(self.items[name])  # type: ignore[call-overload]

    def listing(self, root: Root) -> list[Any]:
        """A move may be one of its game's own pieces, so each comes with the copy that gave it."""
        assert root.referee is not None
        moves = root.referee.moves(game := clone(root.game))
        return [(game, move) for move in _in_order_of(root.moves, moves)]

    def _place_move(self, move: Any) -> None:
        self.s.slots[0].game, self.s.slots[1].move = move

    def root_move(self, place: int) -> Any:
        return self.s.root_moves[place]

    def move_between(self, parent: int, child: int) -> Any:
        return self.s.slots[child].move

    def discard_all(self) -> None:
        self.s.kept.clear()

    def line(self) -> list[Any]:
        return self._line

    def run(self, poll: Callable[[], bool]) -> int:
        s = self.s
        s.on_poll, s.due, s.phase = poll, perf_counter() + POLL_SECONDS, counters.IN_SEARCH
        try:
            with (
                deep_recursion(_FRAMES_PER_PLY * MAX_PLY),
                contract.scoring(bool(self.traits["is_real"])),
            ):
                self.task(s)
            self._line = [s.slots[s.trace[ply]].move for ply in range(s.traced)]
        except Halt as halt:
            return int(halt.args[0])
        except contract.TooLarge:  # a float may be yet to come, and its code holds larger ints
            raise contract.FloatMet from None
        finally:
            s.on_poll, s.referee, s.slots, s.phase = None, None, [], counters.IDLE
        return 0


def _row(words: Any, number: int) -> Any:
    import numpy

    return numpy.frombuffer(words, numpy.float32, HIDDEN, 4 * HIDDEN * number)
