"""A search as machine code."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Generator
from itertools import pairwise
from typing import Any

from outplay.compiler.layout import OVERREAD, SLOT_HEADER, register_at
from outplay.compiler.packing import read_move
from outplay.compiler.records import record_of
from outplay.kernel.lanes import LANES
from outplay.kernel.nodes import list_moves
from outplay.kernel.questions import AT_PLY, LISTING, MOVE, OPTION, PLAY, QUESTIONS, VALUES
from outplay.kernel.search import Search
from outplay.model import contract
from outplay.model.scores import MAX_MOVES
from outplay.runtime.memory import Region, Table
from outplay.runtime.runner import Binding, Runner
from outplay.runtime.workspace import Workspace
from outplay.threads import stacks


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


class NativeRunner(Runner):
    compiled = True

    def __init__(
        self,
        search: Search,
        traits: dict[str, int],
        table: Table,
        thread: int,
        binding: Binding,
        vectorise: bool,
        workspace: Workspace,
    ) -> None:
        assert binding.entry is not None
        program = binding.entry.program
        sizes = program.sizes
        self._stride, (capacity, heap_bytes) = sizes.slot_size, workspace
        super().__init__(search, traits, table, thread, capacity)
        self.program, self.workspace = program, workspace
        self.blank["widest"] = workspace.widest
        self._moves: dict[bytes, Any] = {}  # of those that are no more than their cells
        self.kernel = program.kernel(search, traits, vectorise, binding.labelling)
        self._numbers = {task: number for number, task in enumerate(search.entries)}
        record = record_of(search.worker)
        heap = len(sizes.shared) + 3 * heap_bytes + OVERREAD
        self._memory = Region(record.size + sizes.heap_at + heap)
        self._memory.bytes[record.size + sizes.heap_at :][: len(sizes.shared)] = sizes.shared
        self._rules_words = self._memory.words[record.size // 8 :]
        self._rules_words[register_at("heap_bytes") // 8] = heap_bytes
        self._rules_words[register_at("widest") // 8] = workspace.widest
        self._slots = Region((capacity + LANES) * self._stride + OVERREAD)
        self._root = self._slots.bytes[sizes.state_at : self._stride]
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
        # `ctypes.cast` would make a cycle, which would keep this runner's memory mapped.
        self.s.callback = ctypes.c_void_p.from_buffer(self._doorbell.callback).value

    def _lend(self, name: Any, content: bytes) -> int:
        self._held[name] = ctypes.create_string_buffer(content, len(content) + OVERREAD)
        return ctypes.addressof(self._held[name])

    def _reset(self, binding: Binding) -> None:
        self._registers[:], self._game = self._blank_bytes, binding.game
        self._root[: len(binding.state)] = binding.state
        self.s.task = self._numbers[self.task]
        for offset, content in binding.parameters.items():
            self._rules_words[offset // 8] = self._lend(offset, content)

    def _array(self, name: str, region: Region) -> int:
        return region.address

    def root_move(self, place: int) -> Any:
        slot = (1 + place) * self._stride
        if self.program.has_word_moves:
            return self._slots.words[(slot + SLOT_HEADER) >> 3]
        return self._move_at(slot, self._root.tobytes())

    def line(self) -> list[Any]:
        starts = [0, *(at * self._stride for at in self.arrays["trace"].words[: self.s.traced])]
        state_at, slots = self.program.sizes.state_at, self._slots.bytes
        return [
            self._move_at(child, slots[parent + state_at : parent + self._stride].tobytes())
            for parent, child in pairwise(starts)
        ]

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
        mailbox[0], self.s.stack_floor = poll, stacks.extent()[0]
        try:
            halted = self.kernel.run(self._memory.address)
        finally:
            error, mailbox[:] = mailbox[1], (None, None)
            if error is not None:  # a second Ctrl-C could have ended the generator
                self._install_doorbell()
        if error is not None:
            try:
                raise error
            finally:
                del error  # its traceback leads back to this frame
        return halted

    def repeat_fault(self, template: Any) -> None:
        """Asks the question that failed again, in Python, so that it raises the real exception."""
        plan = self.program.blueprint
        number, slot, other = self._rules_words[:3]
        question = QUESTIONS[plan.questions[number]]

        def content(address: int) -> bytes:
            return bytes(self._slots.bytes[address - self._slots.address :][: self._stride])

        state = content(other if question.form is PLAY else slot)[self.program.sizes.state_at :]
        try:
            args: list[Any] = [self.program.packer.unpack(template, state)]
            holder = {PLAY: slot, MOVE: slot, OPTION: other}.get(question.form)
            move = holder and self._move_at(holder - self._slots.address, state)
        except (
            LookupError,
            ValueError,
            TypeError,
            StopIteration,
        ):  # it was halfway through a change
            return
        if question.form in (LISTING, VALUES):
            args.append([])
        elif holder:
            args.append(move)
        elif question.form is AT_PLY:
            args.append(0)
        assert question.ask is not None
        with contract.scoring(plan.is_real):
            question.ask(*args)
