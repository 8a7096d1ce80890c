"""A search as machine code."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Generator
from typing import Any

from outplay.compiler.layout import SLOT_HEADER, read_cell
from outplay.compiler.program import Program
from outplay.compiler.records import record_of
from outplay.compiler.schemas import Schema
from outplay.kernel.nodes import list_moves
from outplay.kernel.questions import AT_PLY, LISTING, MOVE, PLAY, QUESTIONS, VALUES
from outplay.kernel.search import Search
from outplay.model.scores import MAX_MOVES, MAX_PLY
from outplay.runtime.memory import Region, Table
from outplay.runtime.runner import Binding, Runner
from outplay.threads import stacks

SLOTS_BYTES = 256 << 20  # of address space


class _Doorbell:
    """The kernel's way back into Python, which is also when Ctrl-C is noticed."""

    def __init__(self, s: Any) -> None:
        self.mailbox: list[Any] = [None, None]  # the function to call; what it raised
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
                    s.halted = not mailbox[0]()
            except GeneratorExit:
                return
            except BaseException as error:
                mailbox[1], s.halted = error, 1


def _move_from(schema: Schema, content: bytes) -> Any:
    """The move that a slot holds, as a value that is `==` to the game's own."""
    slot = bytes(SLOT_HEADER) + content
    return schema.gather(lambda cell, _: read_cell(cell, 0, slot))


class NativeRunner(Runner):
    compiled = True

    def __init__(
        self,
        search: Search,
        traits: dict[str, int],
        table: Table,
        thread: int,
        program: Program,
        vectorise: bool,
    ) -> None:
        plan = program.blueprint
        self._stride = plan.state_at + plan.state_size
        capacity = min((MAX_PLY + 2) * MAX_MOVES, max(SLOTS_BYTES // self._stride, 8 * MAX_MOVES))
        super().__init__(search, traits, table, thread, capacity)
        self.program = program
        self._read_move = functools.lru_cache(MAX_MOVES)(
            functools.partial(_move_from, program.move)
        )
        self._move_size = plan.state_at - SLOT_HEADER
        self.kernel = program.kernel(search, traits, vectorise)
        self._numbers = {task: number for number, task in enumerate(search.entries)}
        record = record_of(search.worker)
        self._memory = Region(record.size + plan.memory_size)
        self._rules_words = self._memory.words[record.size // 8 :]
        self._slots = Region(capacity * self._stride)
        self._root = self._slots.bytes[plan.state_at : self._stride]
        self._held: dict[Any, Any] = {}  # buffers that the kernel has the addresses of
        self.s = record.struct.from_buffer(self._memory.bytes)
        addresses = {name: region.address for name, region in self.arrays.items()}
        for name, value in (self.blank | addresses | {"slots": self._slots.address}).items():
            setattr(self.s, name, value)
        self._registers = self._memory.bytes[: record.registers_size]
        self._blank_bytes = self._registers.tobytes()
        self._install_doorbell()

    def _install_doorbell(self) -> None:
        self._doorbell = _Doorbell(self.s)
        self.s.callback = ctypes.cast(self._doorbell.callback, ctypes.c_void_p).value

    def _lend(self, name: Any, content: bytes) -> int:
        self._held[name] = ctypes.create_string_buffer(content)
        return ctypes.addressof(self._held[name])

    def _reset(self, binding: Binding) -> None:
        self._registers[:], self._root[:] = self._blank_bytes, binding.state
        self.s.task = self._numbers[self.task]
        for offset, content in binding.parameters.items():
            self._rules_words[offset // 8] = self._lend(offset, content)

    def root_move(self, place: int) -> Any:
        slot = (1 + place) * self._stride
        if self.program.has_word_moves:
            return self._slots.words[(slot + SLOT_HEADER) >> 3]
        return self._move_at(slot)

    def moves_chosen(self, states: list[bytes], places: list[int]) -> list[Any]:
        """The move at each place, in the positions of the last batch. None where there is none."""
        moves, self.s.task = [], self._numbers[list_moves]
        for state, place in zip(states, places, strict=True):
            self._root[:] = state
            self.run(lambda: True)  # it has listed them before, so it cannot fail
            moves.append(self.root_move(place) if place >= 0 else None)
        self.s.task = self._numbers[self.task]
        return moves

    def _move_at(self, slot: int) -> Any:
        start = slot + SLOT_HEADER
        return self._read_move(self._slots.bytes[start : start + self._move_size].tobytes())

    def set_batch(self, states: list[bytes]) -> None:
        self.s.batch = self._lend("batch", b"".join(states))

    def run(self, poll: Callable[[], bool]) -> int:
        mailbox = self._doorbell.mailbox
        mailbox[0], self.s.stack_floor = poll, stacks.extent()[0]
        try:
            halted = self.kernel.run(self._memory.address)
        finally:
            error, mailbox[:] = mailbox[1], (None, None)
            if error is not None:  # a second Ctrl-C could have ended the generator
                self._install_doorbell()
        if error is not None:
            raise error
        return halted

    def repeat_fault(self, template: Any) -> None:
        """Asks the question that failed again, in Python, so that it raises the real exception."""
        plan = self.program.blueprint
        number, slot, other = self._rules_words[:3]
        question = QUESTIONS[plan.questions[number]]

        def content(address: int) -> bytes:
            return bytes(self._slots.bytes[address - self._slots.address :][: self._stride])

        state = content(other if question.form is PLAY else slot)[plan.state_at :]
        args: list[Any] = [self.program.packer.unpack(template, state)]
        if question.form in (LISTING, VALUES):
            args.append([])
        elif question.form in (PLAY, MOVE):
            args.append(self._move_at(slot - self._slots.address))
        elif question.form is AT_PLY:
            args.append(0)
        assert question.ask is not None
        question.ask(*args)
