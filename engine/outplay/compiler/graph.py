"""Putting a function's blocks in order, and dropping what they do not need."""

from __future__ import annotations

from collections.abc import Callable, Iterator, KeysView
from math import inf
from operator import attrgetter

from outplay.compiler.ir import EFFECTS, Block, End, Int, Op, Var


def simplified(entry: Block) -> list[Block]:
    """The blocks in order, with no value left that nothing depends on."""
    blocks = in_order(entry)
    jumps: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        if block.end is End.JUMP:
            jumps[block.targets[0]].append(block)
    incoming = {
        param: [jump.args[place] for jump in jumps[block]]
        for block in blocks
        for place, param in enumerate(block.params)
    }
    _bypass_copies(blocks, incoming)
    used = _used(blocks, incoming)
    for block in blocks:
        block.params = [param for param in block.params if param in used]
        block.ops = [var for var in block.ops if var in used]
        for place, jump in enumerate(jumps[block]):
            jump.args = [incoming[param][place] for param in block.params]
    return blocks


def in_order(entry: Block) -> list[Block]:
    """The reachable blocks, each before its successors except along a loop's back edge."""
    order, seen, stack = [], {entry}, [(entry, iter(entry.targets[::-1]))]
    while stack:
        block, successors = stack[-1]
        for target in successors:
            if target not in seen:
                seen.add(target)
                stack.append((target, iter(target.targets[::-1])))
                break
        else:
            order.append(block)
            stack.pop()
    return order[::-1]


def reachable(
    entry: Block, targets: Callable[[Block], list[Block]] = attrgetter("targets")
) -> KeysView[Block]:
    """Breadth first."""
    found, seen = [entry], {entry: None}
    for block in found:
        for target in targets(block):
            if target not in seen:
                seen[target] = None
                found.append(target)
    return seen.keys()


def dominated(blocks: list[Block]) -> dict[Block, list[Block]] | None:
    """For each block, those for which it is the last that every path passes, in order. None if
    there is a loop."""
    place = {block: number for number, block in enumerate(blocks)}
    if any(place[target] <= place[block] for block in blocks for target in block.targets):
        return None
    tree: dict[Block, list[Block]] = {block: [] for block in blocks}
    above = dominators(blocks)
    for block in blocks[1:]:
        tree[above[block]].append(block)
    return tree


def dominators(blocks: list[Block]) -> dict[Block, Block]:
    """For each block but the first, the last that every forward path to it passes."""
    place = {block: number for number, block in enumerate(blocks)}
    above: dict[Block, Block] = {}
    for block in blocks:
        for target in (one for one in block.targets if place[one] > place[block]):
            one, other = block, above.get(target, block)
            while one is not other:
                one, other = (
                    (above[one], other) if place[one] > place[other] else (one, above[other])
                )
            above[target] = one
    return above


def _bypass_copies(blocks: list[Block], incoming: dict[Var, list[Int]]) -> None:
    """A parameter that only ever receives one value gives way to that value."""
    same: dict[Int, Int] = {}

    def resolve(value: Int) -> Int:
        while value in same:
            value = same[value]
        return value

    found = -1
    while found != len(same):
        found = len(same)
        for param, args in incoming.items():
            if param not in same and len(sources := set(map(resolve, args)) - {param}) == 1:
                same[param] = sources.pop()
    operands = [var.args for block in blocks for var in block.ops]
    for args in (*incoming.values(), *operands, *(block.args for block in blocks)):
        args[:] = map(resolve, args)


def _used(blocks: list[Block], incoming: dict[Var, list[Int]]) -> set[Var]:
    waiting: list[Int] = [var for block in blocks for var in block.ops if var.op in EFFECTS]
    waiting += [arg for block in blocks if block.end is not End.JUMP for arg in block.args]
    used: set[Var] = set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, Var) and value not in used:
            used.add(value)
            waiting += incoming.get(value, value.args)
    return used


# Finding the loops that may run for long. Those look up now and then, so that limits hold.


BRIEF = 1 << 14  # operations, which take some microseconds


def loops_of(blocks: list[Block]) -> tuple[set[Block], set[Block]]:
    """The first blocks of the loops that are shown to be brief, and of the others.

    The blocks must be in order.
    """
    cost: dict[Block, float] = {block: len(block.ops) + 1 for block in blocks}
    brief, found = set(), set()
    for head, _, ends, body in _loops(blocks):
        if (trips := _trips(head, ends)) * sum(cost[block] for block in body) > BRIEF:
            found.add(head)
        else:
            cost.update({block: trips * cost[block] for block in body})
            brief.add(head)
    return brief, found


def loop_bodies(blocks: list[Block]) -> Iterator[tuple[list[Block], list[Block]]]:
    """The blocks that lead into each loop, and its own in order. The inner loops come first."""
    # The first block is in a body only if that has another way in.
    return ((ways_in, body) for _, ways_in, _, body in _loops(blocks) if body[0] is not blocks[0])


def _loops(blocks: list[Block]) -> Iterator[tuple[Block, list[Block], list[Block], list[Block]]]:
    """Each one's head, the blocks that enter it and that go round, and its body. Inner first."""
    place, sources = {block: number for number, block in enumerate(blocks)}, sources_of(blocks)
    for head in reversed(blocks):
        if ends := [source for source in sources[head] if place[source] >= place[head]]:
            body = _body(head, ends, sources)
            ways_in = [source for source in sources[head] if source not in body]
            yield head, ways_in, ends, sorted(body, key=place.__getitem__)


MOST_UNROLLED_ROUNDS, MOST_UNROLLED = 8, 1600  # the second in operations, for all the rounds


def worth_unrolling(blocks: list[Block]) -> dict[Block, int]:
    """The first blocks of the inner loops over a few constants, such as a board's directions, and
    their rounds. The translator leaves these rolled if its own work on them would be too much."""
    found, heads = {}, set[Block]()
    for _, body in loop_bodies(blocks):
        is_inner = heads.isdisjoint(body)
        heads.add(head := body[0])
        ops = [var for block in body for var in block.ops]
        if not (is_inner and ops and ops[0].op is Op.LT and ops[0].args[0] in head.params):
            continue
        counter, rounds = ops[0].args
        places = [var for var in ops if var.op is Op.BELOW and var.args[0] is counter]
        picks = any(v.op in (Op.EQ, Op.LOAD) and v.args[0] in places for v in ops)
        most = min(MOST_UNROLLED_ROUNDS, MOST_UNROLLED // len(ops))
        if picks and isinstance(rounds, int) and 1 < rounds <= most:
            found[head] = rounds
    return found


def sources_of(blocks: list[Block]) -> dict[Block, list[Block]]:
    sources: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for target in block.targets:
            sources[target].append(block)
    return sources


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
