"""The interpreter's main loop. It follows each path until that ends or may meet another."""

from __future__ import annotations

from time import process_time
from typing import Any

from outplay.compiler.front import calls, constants, folding, in_place, spilling, unread
from outplay.compiler.front.bytecode import Instr
from outplay.compiler.front.facts import OverBudget
from outplay.compiler.front.interpreter.control_flow import ControlFlow
from outplay.compiler.front.interpreter.expressions import Expressions
from outplay.compiler.front.joins import is_at_loop
from outplay.compiler.front.machine import EndOfPath, Frame, Path, Thrown
from outplay.compiler.front.order import notes
from outplay.compiler.front.values import Value
from outplay.compiler.ir import End, Fault, Int, Refusal, Site, Where


class Interpreter(Expressions, ControlFlow):
    def wrap(self, constant: object) -> Value:
        return constants.wrap(self, constant)

    def spill(self, value: Value, like: Value | None = None) -> Value:
        return spilling.spill(self, value, like)

    def set_aside(self, path: Path) -> None:
        self._joins.add(path)

    def call_outlined(self, frame: Frame) -> Value:
        return calls.call_outlined(self, frame)

    def overwrite(self, holder: Any, key: str, index: Int, value: Value) -> bool:
        return in_place.overwrite(self, holder, key, index, value)

    def folded(self, frame: Frame) -> Value | None:
        return folding.folded(self, frame)

    def role(self) -> Any:
        return notes.role_of(self)

    def run(self) -> None:
        """Translates the unit. Its first frame may already turn out to lead nowhere."""
        try:
            first, self._finish = self.unit.start(self)
            self._answer(first)
        except EndOfPath:
            return
        self._follow(self.path())
        while self._joins.waiting:
            self.context.busy[self.where] += 1
            if process_time() > self.context.due:
                raise OverBudget
            for path in self._joins.next_paths():
                self._follow(path)

    def _follow(self, path: Path) -> None:
        self.enter(path)
        self._meeting = False
        try:
            self._step()
            while True:
                frame = self.frames[-1]
                if (self._meeting or frame.pc in frame.routine.joins) and not self.is_folding:
                    self._meeting = False
                    if is_at_loop(frame, self.heap) or not self._joins.may_pass(self.frames):
                        return self.set_aside(self.path())
                self._step()
        except EndOfPath:
            pass
        except Refusal as refusal:  # the game runs as Python only if a search comes this way
            site = Site(Fault.NEEDS_PYTHON, refusal.where or self.where, refusal.reason)
            self.block.close(End.REFUSE, [], site=site)

    def _step(self) -> None:
        frame = self.frames[-1]
        instr = frame.routine.ops[frame.pc]
        if frame.is_users:
            self.where = Where(frame.routine.code.co_filename, instr.line)
        self.begin_operation()
        frame.pc += 1
        if frame.routine.doomed[frame.pc - 1] and not self.is_catching():
            self.fail()
        try:
            if not self.context.modes.unread:
                getattr(self, instr.name, self._unknown)(instr)
            elif not unread.ran(self, instr):
                with unread.watched(self, instr):
                    getattr(self, instr.name, self._unknown)(instr)
        except Thrown as thrown:
            self._unwind(thrown.args[0])

    def _unknown(self, instr: Instr) -> None:
        raise Refusal(f"this syntax ({instr.name}) is not compiled; write it more plainly")
