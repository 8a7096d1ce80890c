"""Solving many positions with no Python between them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat
from time import perf_counter
from typing import Any

from outplay.runtime.call import Call
from outplay.runtime.native import NativeRunner
from outplay.runtime.runner import Binding, Runner
from outplay.searches.exact import EXACT
from outplay.searches.exact.root import solve_batch
from outplay.searches.exact.solver import ANSWER_FIELDS, BATCH

# The score, the move's place or -1 if the game is over, nodes, depth, the move, seconds for a node.
Solved = tuple[int, int, int, int, Any, float]


def solve_states(call: Call, binding: Binding, states: list[bytes], weak: bool) -> list[Solved]:
    """Solves positions of one program. Each thread takes a chunk at a time.

    The clock is read once for each chunk, and its time is shared out by nodes. The solver's answer
    has room for one word of a move, so a wider move is read after listing the position's again.
    """
    resources = call.resources
    threads = min(resources.threads, len(states))
    size = BATCH if threads == 1 else max(min(len(states) // (32 * threads), BATCH), 1)
    starts: Iterator[int] = iter(range(0, len(states), size))
    solved: list[Solved] = [(0, 0, 0, 0, 0, 0.0)] * len(states)

    def work(runner: Runner) -> int:
        assert isinstance(runner, NativeRunner)
        for start in starts:
            chunk, began, before = states[start : start + size], perf_counter(), runner.s.nodes
            runner.set_batch(chunk)
            runner.s.batch_size = len(chunk)
            if halted := call.work(runner):
                return halted
            each = (perf_counter() - began) / max(runner.s.nodes - before, 1)
            words = runner.arrays["answers"].words[: ANSWER_FIELDS * len(chunk)].tolist()
            if not runner.program.has_word_moves:
                words[4::ANSWER_FIELDS] = runner.moves_chosen(chunk, words[1::ANSWER_FIELDS])
            fields = [iter(words)] * ANSWER_FIELDS
            solved[start : start + size] = zip(*fields, repeat(each))
        return 0

    runners = [resources.runner(binding, EXACT, thread) for thread in range(threads)]
    for runner in runners:
        runner.load(binding, solve_batch, {"weak": weak})
    call.run_each(binding, runners, work)
    return solved
