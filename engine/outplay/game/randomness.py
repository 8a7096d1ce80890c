"""Finding where rules that run as Python make use of a random number or of the clock."""

from __future__ import annotations

import dis
import functools
import gc
import random
import sys
from collections.abc import Callable, Collection
from types import CodeType, FrameType
from typing import Any, NamedTuple, TypeVar

from outplay.game.dependencies import Dependencies

# Noticing where a call draws random numbers or reads the clock, without touching a generator.


T = TypeVar("T")

_GLOBAL = random.random.__self__  # type: ignore[attr-defined]
_CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time")
_SOURCES = frozenset(
    {"random", "getrandbits", "seed", "urandom", "getrandom", "now", "utcnow", "today"}
    | {*_CLOCKS, *(f"{clock}_ns" for clock in _CLOCKS)}
)


class Site(NamedTuple):
    """The user's line that drew. NumPy's generators do not show theirs."""

    file: str = ""
    line: int = 0
    shuffles: bool = False
    private: bool = False  # from a generator that is copied with the game


UNTRACED = Site(line=-2)  # a profiler is running, which could not be put back


def traced(generators: list[Any], call: Callable[..., T], *args: Any) -> tuple[T, set[Site]]:
    """What the call gives, and where it drew. `generators` are those that all copies share."""
    sites, before = set[Site](), numpy_states(generators)
    if sys.getprofile() is not None:
        answer, sites = call(*args), {UNTRACED}
    else:
        try:
            sys.setprofile(listener(generators, lambda site, _: sites.add(site)))
            answer = call(*args)
        finally:
            sys.setprofile(None)
    if before != numpy_states(generators):
        sites.add(Site())
    return answer, sites


def listener(generators: list[Any], drawn: Callable[[Site, FrameType], object]) -> Any:
    """A function for `sys.setprofile`, which reports each draw."""
    sorting = 0

    def listen(frame: FrameType, event: str, function: Any) -> None:
        nonlocal sorting
        if event[1] != "_":
            return
        if (name := function.__name__) in ("sort", "sorted"):
            sorting += 1 if event == "c_call" else -1
        elif event == "c_call" and name in _SOURCES and not _is_aside(frame):
            source = function.__self__
            shared = source is _GLOBAL or source in generators
            private = isinstance(source, random.Random) and not shared
            drawn(_site(frame, private and name != "seed", bool(sorting)), frame)

    return listen


def _is_aside(frame: FrameType | None) -> bool:
    """A log's records are stamped with the time. So is the garbage collector timed, by callbacks
    that may run in the midst of a rule."""
    callbacks = [getattr(callback, "__code__", None) for callback in gc.callbacks]
    while frame and frame.f_globals.get("__name__") not in (__name__, "outplay.game.referee"):
        if frame.f_code in callbacks or frame.f_globals.get("__name__") == "logging":
            return True
        frame = frame.f_back
    return False


def _site(frame: FrameType, private: bool, shuffles: bool) -> Site:
    while frame.f_back and frame.f_globals.get("__name__") in ("random", "secrets", "uuid"):
        shuffles |= frame.f_code.co_name in ("shuffle", "sample")
        frame = frame.f_back
    return Site(frame.f_code.co_filename, frame.f_lineno, shuffles, private)


def numpy_states(generators: list[Any]) -> list[bytes]:
    import pickle  # few games need it, and it is slow to load

    return [
        pickle.dumps(one.get_state(False) if hasattr(one, "get_state") else one.bit_generator.state)
        for one in generators
        if hasattr(one, "get_state") or hasattr(one, "bit_generator")
    ]


# Following a random number, or a reading of the clock, to see whether the rules make use of it.
#
# Noise that only an estimate would have, or a time that is only logged, comes to nothing. The code
# is traced an instruction at a time, and any doubt counts as a use.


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
    def __init__(self, around: Dependencies, harmless: Collection[Site]) -> None:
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
    around: Dependencies, harmless: Collection[Site], call: Callable[..., object], *args: Any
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
