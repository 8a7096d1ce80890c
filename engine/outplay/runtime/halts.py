"""What becomes of a task that ended early."""

from __future__ import annotations

from typing import NoReturn

from outplay.compiler import catalog
from outplay.compiler.ir import Fault
from outplay.errors import CompileError, GameError, OutplayError
from outplay.kernel.worker import (
    FIRST_GAME_FAULT,
    LANE_FAULT,
    NO_LABEL,
    NO_WEIGHT,
    OUT_OF_STACK,
    TOO_DEEP,
    TOO_WIDE,
    UNDEFINED,
)
from outplay.model import contract
from outplay.runtime.native import NativeRunner
from outplay.runtime.resources import Resources
from outplay.runtime.runner import Binding, Runner
from outplay.threads import stacks


class LimitReached(Exception):
    """The time or the nodes ran out, or `stop` was called."""


class StartAgain(Exception):
    """The game has been compiled anew, or must now run as Python."""


def raise_halt(resources: Resources, runner: Runner, binding: Binding, halted: int) -> NoReturn:
    game, s = binding.game, runner.s
    if halted == TOO_DEEP:
        raise contract.too_deep(game, getattr(s, "depth", -1) < 0, binding.has_chance)
    if halted in (NO_WEIGHT, UNDEFINED):
        raise GameError(contract.NO_WEIGHT if halted == NO_WEIGHT else contract.UNDEFINED)
    if halted == NO_LABEL:
        from outplay.model.labels import Unlabelled

        raise Unlabelled
    if halted == TOO_WIDE:
        raise GameError(f"one line of play offered more than {s.capacity:,} moves in all")
    if halted == OUT_OF_STACK:
        raise OutplayError(
            f"this thread's stack of {stacks.extent()[1] >> 10:,} KiB ran out at ply {s.deepest}; "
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
    if site.fault in (Fault.COUNTER_OVERFLOW, Fault.BOARD_OVERFLOW, Fault.NO_ROOM):
        try:
            catalog.widen(game, runner.program, site)
        except CompileError as error:
            resources.fall_back(game, error)
    else:
        if site.fault is Fault.RAISES:
            runner.repeat_fault(game)
        resources.fall_back(game, catalog.reject(game, runner.program, site))
    raise StartAgain
