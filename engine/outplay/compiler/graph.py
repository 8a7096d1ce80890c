"""Putting a function's blocks in order, and dropping what they do not need."""

from __future__ import annotations

from outplay.compiler.ir import EFFECTS, Block, End, Int, Var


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


def dominated(blocks: list[Block]) -> dict[Block, list[Block]] | None:
    """For each block, those for which it is the last that every path passes, in order. None if
    there is a loop."""
    place = {block: number for number, block in enumerate(blocks)}
    above: dict[Block, Block] = {}
    tree: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        if block in above:
            tree[above[block]].append(block)
        for target in block.targets:
            if place[target] <= place[block]:
                return None
            one, other = block, above.get(target, block)
            while one is not other:
                one, other = (
                    (above[one], other) if place[one] > place[other] else (one, above[other])
                )
            above[target] = one
    return tree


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
