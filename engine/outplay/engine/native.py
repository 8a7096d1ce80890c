"""A search as machine code."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Generator
from itertools import pairwise
from typing import Any, NamedTuple

from outplay.compiler.ir import HEAP_BYTES
from outplay.compiler.layout import OVERREAD, SLOT_HEADER, SMALL_SLOT, Sizes, record_of, register_at
from outplay.compiler.packing import read_move
from outplay.compiler.program import Program
from outplay.engine.runner import MOST_SLOTS, Root, Runner
from outplay.errors import GameError
from outplay.game import contract
from outplay.game.scores import MAX_MOVES
from outplay.game.states import clone
from outplay.searches.memory import Region, Table
from outplay.searches.nodes import list_moves
from outplay.searches.rule_calls import (
    AT_PLY,
    FOR_PLAYER,
    LISTING,
    MOVE,
    OPTION,
    PLAY,
    RULE_CALLS,
    VALUES,
)
from outplay.searches.search import Search
from outplay.searches.simd import LANES
from outplay.threads import stack_extent


class _Doorbell:
    """The kernel's way back into Python, which is also when Ctrl-C is noticed."""

    def __init__(self, s: Any) -> None:
        self.mailbox: list[Any] = [None] * 3  # the poll; what it raised; what judges a slot
        # A generator resumes inside its `try`. A function could be interrupted before reaching one.
        self._rings = self._answer(s, self.mailbox)
        next(self._rings)
        self.callback = ctypes.CFUNCTYPE(None)(self._rings.__next__)

    @staticmethod
    def _answer(s: Any, mailbox: list[Any]) -> Generator[None, None, None]:
        while True:
            try:
                while True:
                    yield
                    if slot := s.asked:
                        s.asked = 0
                        mailbox[2](slot)
                        s.halted = 0
                    else:
                        s.halted = not mailbox[0]()
            except GeneratorExit:
                return
            except BaseException as error:
                mailbox[1], s.halted = error, 1


def _judge_for(program: Program, game: Any, slots: Region, values: Region) -> Callable[[int], None]:
    """It asks a game's evaluation about a slot's position, and leaves the answer in `values`."""
    from outplay.compiler.quick_unpacking import Unpacker

    sizes, source = program.sizes, Unpacker(program.packer, clone(game))
    state, unpacked, evaluation = source.state, source.unpacked, game.evaluation
    memory, start = slots.bytes, sizes.state_at - slots.address
    size, words = sizes.flat_size + 8 * bool(sizes.room), slots.words
    write, answer = struct.Struct(f"{game.PLAYERS}d").pack_into, values.bytes

    def judge(slot: int) -> None:
        at = start + slot
        used = size + words[(at + size >> 3) - 1] if sizes.room else size
        state[:used] = memory[at : at + used]
        found = evaluation(unpacked().game)
        try:
            write(answer, 0, *(found if type(found) is tuple else found[:]))
        except (struct.error, TypeError, LookupError):
            raise GameError(
                f"the evaluation must give one number for each player, not {found!r}"
            ) from None

    return judge


class NativeRunner(Runner):
    compiled = True

    def __init__(
        self,
        search: Search,
        traits: dict[str, int],
        table: Table,
        thread: int,
        root: Root,
        vectorise: bool,
        workspace: Workspace,
    ) -> None:
        assert root.entry is not None
        program = root.entry.program
        sizes = program.sizes
        self._stride, (capacity, heap_bytes) = sizes.slot_size, workspace
        super().__init__(search, traits, table, thread, capacity)
        self.program, self.workspace = program, workspace
        self.blank["widest"] = workspace.widest
        self._moves: dict[bytes, Any] = {}  # of those that are no more than their cells
        self.kernel = program.kernel(search, traits, vectorise, root.hash_scheme)
        self._numbers = {task: number for number, task in enumerate(search.entries)}
        record = record_of(search.worker)
        heap = len(sizes.shared) + 3 * heap_bytes + OVERREAD
        self._memory = Region(record.size + sizes.heap_at + heap)
        self._memory.bytes[record.size + sizes.heap_at :][: len(sizes.shared)] = sizes.shared
        self._rules_words = self._memory.words[record.size // 8 :]
        rooms = {"heap_bytes": heap_bytes, "widest": workspace.widest}
        for name, size in (rooms | {"room": sizes.room, "stride": self._stride}).items():
            self._rules_words[register_at(name) // 8] = size
        self._slots = Region((capacity + LANES) * self._stride + OVERREAD)
        self._root = self._slots.bytes[sizes.state_at : self._stride]
        self._held: dict[Any, Any] = {}  # buffers that the kernel has the addresses of
        self.s = record.struct.from_buffer(self._memory.bytes)
        addresses = {name: region.address for name, region in self.arrays.items()}
        for name, value in (self.blank | addresses | {"slots": self._slots.address}).items():
            setattr(self.s, name, value)
        self._registers = self._memory.bytes[: record.registers_size]
        self._blank_bytes = self._registers.tobytes()
        self._judge: Callable[[int], None] | None = None
        self._game = None
        self._install_doorbell()

    def _install_doorbell(self) -> None:
        self._doorbell = _Doorbell(self.s)
        # `ctypes.cast` would make a cycle, which would keep this runner's memory mapped.
        self.s.callback = ctypes.c_void_p.from_buffer(self._doorbell.callback).value

    def _lend(self, name: Any, content: bytes) -> int:
        self._held[name] = ctypes.create_string_buffer(content, len(content) + OVERREAD)
        return ctypes.addressof(self._held[name])

    def _reset(self, root: Root) -> None:
        if self.program.blueprint.asks_python and root.game is not self._game:
            self._judge = _judge_for(self.program, root.game, self._slots, self.arrays["values"])
        self._registers[:], self._game = self._blank_bytes, root.game
        self._root[: len(root.state)] = root.state
        self.s.task = self._numbers[self.task]
        for offset, content in root.parameters.items():
            self._rules_words[offset // 8] = self._lend(offset, content)

    def _array(self, name: str, region: Region) -> int:
        return region.address

    def listing(self, root: Root) -> list[Any]:
        starts = range(self._stride, (1 + self.s.score) * self._stride, self._stride)
        end = self.program.sizes.state_at
        return [self._slots.bytes[at + SLOT_HEADER : at + end].tobytes() for at in starts]

    def _place_move(self, move: Any) -> None:
        self._slots.bytes[self._stride + SLOT_HEADER :][: len(move)] = move

    def root_move(self, place: int) -> Any:
        slot = (1 + place) * self._stride
        if self.program.has_word_moves:
            return self._slots.words[(slot + SLOT_HEADER) >> 3]
        return self._move_at(slot, self._root.tobytes())

    def move_between(self, parent: int, child: int) -> Any:
        start, stride = parent * self._stride, self._stride
        state = self._slots.bytes[start + self.program.sizes.state_at : start + stride]
        return self._move_at(child * stride, state.tobytes())

    def line(self) -> list[Any]:
        slots = [0, *self.arrays["trace"].words[: self.s.traced]]
        return [self.move_between(parent, child) for parent, child in pairwise(slots)]

    def moves_chosen(self, states: list[bytes], places: list[int]) -> list[Any]:
        """The move at each place, in the positions of the last batch. None where there is none."""
        moves, self.s.task = [], self._numbers[list_moves]
        for state, place in zip(states, places, strict=True):
            self._root[: len(state)] = state
            self.run(lambda: True)  # it has listed them before, so it cannot fail
            moves.append(self.root_move(place) if place >= 0 else None)
        self.s.task = self._numbers[self.task]
        return moves

    def _move_at(self, slot: int, state: bytes) -> Any:
        program = self.program
        content = self._slots.bytes[slot : slot + program.sizes.state_at].tobytes()
        if not program.has_plain_moves:
            return read_move(program.packer, program.move, self._game, state, content)
        return self.plain_move(content[SLOT_HEADER:])

    def plain_move(self, cells: bytes) -> Any:
        if cells not in self._moves:
            program, content = self.program, bytes(SLOT_HEADER) + cells
            self._moves = {} if len(self._moves) > MAX_MOVES else self._moves
            self._moves[cells] = read_move(program.packer, program.move, None, b"", content)
        return self._moves[cells]

    def set_batch(self, states: list[bytes]) -> None:
        size = self.program.sizes.state_size
        padded = (
            [state.ljust(size, b"\0") for state in states] if self.program.sizes.room else states
        )
        self.s.batch, self.s.batch_size = self._lend("batch", b"".join(padded)), len(states)

    def run(self, poll: Callable[[], bool]) -> int:
        mailbox = self._doorbell.mailbox
        mailbox[0], mailbox[2], self.s.stack_floor = poll, self._judge, stack_extent()[0]
        try:
            halted = self.kernel.run(self._memory.address)
        finally:
            error, mailbox[:] = mailbox[1], (None, None, None)
            if error is not None:  # a second Ctrl-C could have ended the generator
                self._install_doorbell()
        if error is not None:
            try:
                raise error
            finally:
                del error  # its traceback leads back to this frame
        return halted

    def repeat_fault(self, template: Any) -> None:
        """Asks the rule call that failed again, in Python, so that it raises the real exception."""
        plan = self.program.blueprint
        number, slot, other = self._rules_words[:3]
        rule_call = RULE_CALLS[plan.rule_calls[number]]

        def content(address: int) -> bytes:
            return bytes(self._slots.bytes[address - self._slots.address :][: self._stride])

        state = content(other if rule_call.form is PLAY else slot)[self.program.sizes.state_at :]
        try:
            args: list[Any] = [self.program.packer.unpack(template, state)]
            holder = {PLAY: slot, MOVE: slot, OPTION: other}.get(rule_call.form)
            move = holder and self._move_at(holder - self._slots.address, state)
        except (LookupError, ValueError, TypeError, StopIteration):  # it was in mid-change
            return
        if rule_call.form in (LISTING, VALUES):
            args.append([])
        elif holder:
            args.append(move)
        assert rule_call.ask is not None
        numbers = {AT_PLY: range(1), FOR_PLAYER: range(template.PLAYERS)}.get(rule_call.form)
        with contract.scoring(plan.is_real):
            for more in zip(numbers) if numbers else [()]:
                rule_call.ask(*args, *more)


# How much memory a compiled worker has. One that runs out starts again with more.


LISTS = 4  # of the greatest length, for which the slots have room
FEWEST_SLOTS, USUAL_SLOTS = 16, LISTS * MAX_MOVES
FIRST_SLOTS_BYTES, MOST_SLOTS_BYTES = USUAL_SLOTS * SMALL_SLOT, 1 << 30
FIRST_HEAP_BYTES = 2 << 20  # for what a call makes


class Workspace(NamedTuple):
    slots: int
    heap_bytes: int

    @classmethod
    def first(cls, sizes: Sizes) -> Workspace:
        slots = max(min(FIRST_SLOTS_BYTES // sizes.slot_size, USUAL_SLOTS), FEWEST_SLOTS)
        heap_bytes = min(
            sizes.image_at + sizes.room + sizes.move_room + FIRST_HEAP_BYTES, HEAP_BYTES
        )
        return cls(slots, heap_bytes if sizes.has_heap else 0)

    @property
    def widest(self) -> int:
        """The most moves in one list."""
        return min(self.slots // LISTS, MAX_MOVES)

    def with_more_slots(self, sizes: Sizes) -> Workspace:
        """The same one, if it is at the limit."""
        most = min(max(MOST_SLOTS_BYTES // sizes.slot_size, USUAL_SLOTS), MOST_SLOTS)
        return self._replace(slots=min(4 * self.slots, most))

    def with_more_heap(self) -> Workspace:
        """The same one, if it is at the limit."""
        return self._replace(heap_bytes=min(8 * self.heap_bytes, HEAP_BYTES))
