"""Following a random number, or a reading of the clock, to see whether the rules make use of it.

Noise that only an estimate would have, or a time that is only logged, comes to nothing. The code is
traced an instruction at a time, and any doubt counts as a use.
"""

from __future__ import annotations

import dis
import functools
import sys
from collections.abc import Callable, Collection
from types import CodeType, FrameType
from typing import Any

from outplay.guards.draws import Site, listener, numpy_states
from outplay.model.surroundings import Surroundings

_ENDS = "POP_TOP", "STORE_", "DELETE_"  # of a statement
_DECIDES = "POP_JUMP", "JUMP_IF", "FOR_ITER", "RAISE", "LIST_APPEND", "SET_ADD", "MAP_ADD"


@functools.lru_cache(maxsize=256)
def _steps(code: CodeType) -> dict[int, dis.Instruction]:
    found: dict[int, dis.Instruction] = {}
    last = None
    for step in reversed([*dis.get_instructions(code)]):
        found[step.offset] = last = last if last and step.opname == "EXTENDED_ARG" else step
    return found


class _Frame:
    def __init__(self) -> None:
        self.is_hot = False  # the statement in hand has met a draw
        self.has_stored = False  # so that it ends, unless another store follows
        self.variables: set[str] = set()  # that hold one
        self.names: set[object] = set()  # that the statement has looked up


class _Taint:
    def __init__(self, around: Surroundings, harmless: Collection[Site]) -> None:
        self._around, self._harmless = around, harmless
        self._sinks = {"print", *around.writes.scratch_names}
        self._frames: dict[FrameType, _Frame] = {}
        self._states = numpy_states(around.generators)
        self.is_used = False

    def drawn(self, site: Site, frame: FrameType | None) -> None:
        if site not in self._harmless:
            self._reach(frame)

    def _reach(self, frame: FrameType | None) -> None:
        while frame and frame not in self._frames:
            frame = frame.f_back
        if frame:
            self._frames[frame].is_hot, self._frames[frame].has_stored = True, False
        else:
            self.is_used = True

    def trace(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "call":
            if not self._around.is_followed(frame.f_globals.get("__name__")):
                return None
            frame.f_trace_opcodes = True
            self._frames.setdefault(frame, _Frame())
        elif event == "opcode":
            self._step(frame, self._frames[frame], _steps(frame.f_code)[frame.f_lasti])
        elif event == "return" and self._frames[frame].is_hot:
            self._reach(frame.f_back)
        return self.trace

    def _step(self, frame: FrameType, own: _Frame, step: dis.Instruction) -> None:
        name = step.opname
        if self._states and self._states != (now := numpy_states(self._around.generators)):
            self._states = now
            self.drawn(Site(), frame)
        operands = [*step.argval] if type(step.argval) is tuple else [step.argval]
        if name.startswith("STORE_FAST"):
            stored = [operands.pop(0) for _ in range(name.count("STORE_FAST"))]
            own.variables = own.variables | {*stored} if own.is_hot else own.variables - {*stored}
            own.has_stored, name = True, "LOAD_FAST" if operands else ""
        if name and own.has_stored and not name.startswith("STORE_"):
            own.is_hot, own.has_stored, own.names = False, False, set()
        if name.startswith(("LOAD_", "STORE_")) and "CONST" not in name:
            own.names.update(one for one in operands if type(one) is str)
            own.is_hot |= name.startswith("LOAD_FAST") and not own.variables.isdisjoint(operands)
        if name.startswith(_ENDS):
            is_unread = name == "STORE_ATTR" and not self._around.reads(step.argval)
            self.is_used |= own.is_hot and not is_unread and own.names.isdisjoint(self._sinks)
            own.has_stored = True
        elif name.startswith(_DECIDES):
            self.is_used |= own.is_hot


def uses_a_draw(
    around: Surroundings, harmless: Collection[Site], call: Callable[..., object], *args: Any
) -> bool:
    """Whether the call's answer or its effect may rest on a draw, at any but the harmless sites."""
    taint, (tracer, profiler) = _Taint(around, harmless), (sys.gettrace(), sys.getprofile())
    sys._getframe().f_trace_opcodes = True  # or Python 3.12 reports none in any frame
    try:
        sys.settrace(taint.trace)
        if profiler is None:
            sys.setprofile(listener(around.generators, taint.drawn))
        call(*args)
    finally:
        sys.settrace(tracer)
        if profiler is None:
            sys.setprofile(None)
    return taint.is_used or profiler is not None
