"""Finding the loops that may run for long. Those look up now and then, so that limits hold."""

from __future__ import annotations

from math import inf

from outplay.compiler.ir import Block, End, Int, Op, Var

BRIEF = 1 << 14  # operations, which take some microseconds


def loops_of(blocks: list[Block]) -> tuple[set[Block], set[Block]]:
    """The first blocks of the loops that are shown to be brief, and of the others.

    The blocks must be in order.
    """
    place = {block: number for number, block in enumerate(blocks)}
    sources: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for target in block.targets:
            sources[target].append(block)
    cost: dict[Block, float] = {block: len(block.ops) + 1 for block in blocks}
    brief, found = set(), set()
    for head in reversed(blocks):  # the inner loops first
        if ends := [source for source in sources[head] if place[source] >= place[head]]:
            body, trips = _body(head, ends, sources), _trips(head, ends)
            if trips * sum(cost[block] for block in body) > BRIEF:
                found.add(head)
            else:
                cost.update({block: trips * cost[block] for block in body})
                brief.add(head)
    return brief, found


def _body(head: Block, ends: list[Block], sources: dict[Block, list[Block]]) -> set[Block]:
    body, waiting = {head}, list(ends)
    while waiting:
        if (block := waiting.pop()) not in body:
            body.add(block)
            waiting += sources[block]
    return body


def _trips(head: Block, ends: list[Block]) -> float:
    """At most how often a loop goes round, if it has a counter that always moves the same way."""
    if any(end.end is not End.JUMP for end in ends):
        return inf
    most = inf
    for place, counter in enumerate(head.params):
        steps = [_step(counter, end.args[place]) for end in ends]
        if min(steps) > 0 or max(steps) < 0:
            most = min(most, min((counter.high - counter.low) // min(map(abs, steps)) + 1, BRIEF))
        if counter.low >= 0 and all(_loses_a_bit(counter, end.args[place]) for end in ends):
            most = min(most, counter.high.bit_length())
    return most + 1


def _bare(value: Int) -> Int:
    while isinstance(value, Var) and value.op is Op.NONZERO:
        value = value.args[0]
    return value


def _loses_a_bit(counter: Var, value: Int) -> bool:
    """Whether it is the counter without its lowest bit, and is known not to be 0."""

    def operands(one: Int, op: Op) -> list[Int]:
        return [*map(_bare, one.args)] if isinstance(one, Var) and one.op is op else []

    def beside_counter(one: Int, op: Op) -> Int:
        found = operands(one, op)
        return found[found[0] is counter] if counter in found else 0

    if not (isinstance(value, Var) and value.op is Op.NONZERO):
        return False
    value = _bare(value)
    lowest = beside_counter(beside_counter(value, Op.XOR), Op.AND)
    less = operands(beside_counter(value, Op.AND), Op.SUB)
    return less == [counter, 1] or operands(lowest, Op.SUB) == [0, counter]


def _step(counter: Var, value: Int) -> int:
    """By how much the value exceeds the counter, or 0 if that is not a constant."""
    step = 0
    while isinstance(value, Var) and value is not counter:
        if value.op in (Op.ADD, Op.SUB) and isinstance(amount := value.args[1], int):
            step += amount if value.op is Op.ADD else -amount
        elif value.op not in (Op.BELOW, Op.NONZERO, Op.FIT):
            return 0
        value = value.args[0]
    return step if value is counter else 0
