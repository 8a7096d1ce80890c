"""What becomes of a task that ended early."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from outplay.compiler import catalog
from outplay.compiler.ir import Fault, Site
from outplay.compiler.layout import HEAP_FULL
from outplay.compiler.program import Caution, Program
from outplay.engine.native import NativeRunner, Workspace
from outplay.engine.runner import Root, Runner
from outplay.errors import CompileError, GameError, OutplayError
from outplay.game import contract
from outplay.searches.answers import LimitReached
from outplay.searches.memory import OutOfMemoryError
from outplay.searches.worker import (
    FIRST_GAME_FAULT,
    LANE_FAULT,
    NO_STABLE_HASH,
    NO_WEIGHT,
    OUT_OF_STACK,
    TOO_DEEP,
    TOO_WIDE,
    UNDEFINED,
)
from outplay.threads import stack_extent

if TYPE_CHECKING:
    from outplay.engine.state import EngineState

_OUTGROWN = Fault.COUNTER_OVERFLOW, Fault.BOARD_OVERFLOW, Fault.NO_ROOM


class StartAgain(Exception):
    """The game has been compiled anew, or must now run as Python."""


class Enlarged(StartAgain):
    """Its workers have been given more memory. That takes no time, so the clock runs on."""


def raise_halt(state: EngineState, runner: Runner, root: Root, halted: int) -> NoReturn:
    game, s = root.game, runner.s
    if halted == TOO_DEEP:
        raise contract.too_deep(game, getattr(s, "depth", -1) < 0, root.spec.has_chance)
    if halted in (NO_WEIGHT, UNDEFINED):
        raise GameError(contract.NO_WEIGHT if halted == NO_WEIGHT else contract.UNDEFINED)
    if halted == NO_STABLE_HASH:
        from outplay.game.stable_hash import Unhashable

        raise Unhashable
    if halted == TOO_WIDE:
        if isinstance(runner, NativeRunner):
            wanted = runner.workspace.with_more_slots(runner.program.sizes)
            _start_again_with(wanted, state, runner, root)
            state.drop_workers(runner.program)
        raise GameError(f"one line of play offered more than {s.capacity:,} moves in all")
    if halted == OUT_OF_STACK:
        raise OutplayError(
            f"this thread's stack of {stack_extent()[1] >> 10:,} KiB ran out at ply {s.deepest}; "
            "search on a thread with a larger one (see threading.stack_size)"
        )
    if halted < LANE_FAULT:
        raise LimitReached
    assert isinstance(runner, NativeRunner)
    if halted == LANE_FAULT:
        runner.program.lanes = 0
        raise StartAgain
    site = runner.program.site(halted - FIRST_GAME_FAULT)
    if site.fault is Fault.ENDLESS:
        raise GameError(f"{site.where.file}, line {site.where.line}: this loop never ends")
    if site.reason == contract.PASSED:  # its state has changed, so Python could not repeat it
        raise GameError(contract.PASSED)
    if site.reason == HEAP_FULL:
        _start_again_with(runner.workspace.with_more_heap(), state, runner, root)
    program = runner.program
    if site.fault is Fault.RAISES and not program.packer.is_lossy:
        runner.repeat_fault(game)
    if site.fault in _OUTGROWN or _may_be_the_layouts(program, site):
        try:
            catalog.widen(game, program, site)
        except CompileError as error:
            state.give_up(game, program, error)
        else:
            state.outgrow(program)
    else:
        reason = site.reason or "compiled code cannot follow this line"
        message = catalog.explain(game, reason, site.where, runner.program.refusals())
        state.give_up(game, runner.program, CompileError(message))
    raise StartAgain


def _may_be_the_layouts(program: Program, site: Site) -> bool:
    """Whether a plainer program might get past a site, or show what Python raises there."""
    if site.fault is Fault.RAISES and program.packer.is_lossy:
        return True
    is_its_own = site.reason == HEAP_FULL or site in program.refusals()
    return program.blueprint.plainness < Caution.NO_GUESSES and not is_its_own


def _start_again_with(
    wanted: Workspace, state: EngineState, runner: NativeRunner, root: Root
) -> None:
    """Returns only if the runner is at the limit already."""
    if wanted == runner.workspace:
        return
    try:
        state.enlarge(root, runner, wanted)
    except OutOfMemoryError:
        if state.settings.compiled:
            raise
    else:
        raise Enlarged
    # A slot is as large as the largest position so far, so Python may need far less.
    message = catalog.explain(root.game, "the system has no memory for its search", None, [])
    state.give_up(root.game, runner.program, CompileError(message))
    raise StartAgain
