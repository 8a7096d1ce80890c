"""Solving many positions with no Python between them."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from itertools import repeat
from time import perf_counter
from typing import Any

from outplay.kernel.drivers import ANSWER_FIELDS
from outplay.kernel.worker import SOLVE_BATCH, STOPPED
from outplay.runtime.native import NativeRunner
from outplay.runtime.runner import BATCH, Binding, Runner
from outplay.runtime.tasks import Session, join_all

# The score, the move's place or -1 if the game is over, nodes, depth, the move, seconds for a node.
Solved = tuple[int, int, int, int, Any, float]


def solve_states(
    session: Session, binding: Binding, states: list[bytes], weak: bool
) -> list[Solved]:
    """Solves positions of one program. Each thread takes a chunk at a time.

    The clock is read once for each chunk, and its time is shared out by nodes. The kernel's answer
    has room for one word of a move, so a wider move is read after listing the position's again.
    """
    threads = min(session.resources.threads, len(states))
    size = BATCH if threads == 1 else max(min(len(states) // (32 * threads), BATCH), 1)
    starts: Iterator[int] = iter(range(0, len(states), size))
    solved: list[Solved] = [(0, 0, 0, 0, 0, 0.0)] * len(states)
    halts: list[tuple[Runner, int]] = []

    def work(runner: Runner, leads: bool) -> None:
        assert isinstance(runner, NativeRunner)
        for start in starts:
            chunk, began, before = states[start : start + size], perf_counter(), runner.s.nodes
            runner.set_batch(chunk)
            if halted := session.work(runner, leads=leads):
                halts.append((runner, halted))
                session.finish()
                return
            each = (perf_counter() - began) / max(runner.s.nodes - before, 1)
            words = runner.arrays["answers"].words[: ANSWER_FIELDS * len(chunk)].tolist()
            if not runner.program.has_word_moves:
                words[4::ANSWER_FIELDS] = runner.moves_chosen(chunk, words[1::ANSWER_FIELDS])
            fields = [iter(words)] * ANSWER_FIELDS
            solved[start : start + size] = zip(*fields, repeat(each))

    first, *helpers = [session.resources.runner(binding, True, n) for n in range(threads)]
    for runner in (first, *helpers):
        session.prime(runner, binding, SOLVE_BATCH, {"weak": weak})
    crew = [threading.Thread(target=work, args=(h, False), daemon=True) for h in helpers]
    try:
        for thread in crew:
            thread.start()
        work(first, True)
        for thread in crew:
            while thread.is_alive():
                thread.join(0.05)  # an endless wait could not be interrupted on Windows
    finally:
        session.finish()
        join_all(crew)
        session.settle_accounts(binding)
    if halts:
        runner, halted = max(halts, key=lambda halt: halt[1] != STOPPED)
        session.raise_halt(runner, binding, halted)
    return solved
