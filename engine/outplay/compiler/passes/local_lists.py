"""Keeps the length, the room and the address of a function's own list in registers.

Only the items then lie on the heap. If none is read, as when `moves()` is asked only whether the
game is over, `liveness` takes those out too.
"""

from __future__ import annotations

from collections.abc import Iterator

from outplay.compiler import graph
from outplay.compiler.front.memory import HEADER
from outplay.compiler.ir import HEAP_BYTES, STORES, Block, Cell, End, Int, Op, Var

LENGTH, ROOM, ITEMS = range(3)
Web = frozenset[Var]  # the addresses of headers that meet in parameters


def _operands(block: Block) -> Iterator[tuple[Var | None, int, Int]]:
    for var in block.ops:
        yield from ((var, place, arg) for place, arg in enumerate(var.args))
    if block.end is not End.JUMP:
        yield from ((None, place, arg) for place, arg in enumerate(block.args))


def _webs(blocks: list[Block], parts: dict[Cell, int]) -> dict[Int, Web]:
    """Those that are used only to reach the header."""
    met: dict[Int, list[Int]] = {}
    for block in blocks:
        for param, arg in block.passed():
            met.setdefault(param, []).append(arg)
            met.setdefault(arg, []).append(param)
    escaping = {
        arg
        for block in blocks
        for user, place, arg in _operands(block)
        if not (user and user.op is Op.RESERVE and place == 0)
        and not (user and user.cell in parts and place == len(user.args) - 1)
    }
    webs: dict[Int, Web] = {}
    seen: set[Int] = set()
    for made in (var for block in blocks for var in block.ops if var.about is HEADER):
        web: list[Int] = [] if made in seen else [made]
        seen.add(made)
        for one in web:
            web += (new := {*met.get(one, ())} - seen if isinstance(one, Var) else set())
            seen |= {one for one in new if isinstance(one, Var)}
        own = frozenset(
            v for v in web if isinstance(v, Var) and (v.op is Op.PARAM or v.about is HEADER)
        )
        if len(own) == len(web) and escaping.isdisjoint(own):
            webs |= dict.fromkeys(own, own)
    return webs


def _live_in(blocks: list[Block], webs: dict[Int, Web]) -> dict[Block, set[Int]]:
    """For each block, the addresses that it needs, its own parameters among them. A web of which
    two are ever needed at once is taken out, as they may be two lists."""
    live: dict[Block, set[Int]] = {block: set() for block in blocks}
    crowded, before = set[Web](), None
    while before != (before := sum(map(len, live.values()))):
        for block in reversed(blocks):
            needed = {one for target in block.targets for one in live[target] - {*target.params}}
            needed |= webs.keys() & block.args
            for var in reversed(block.ops):
                needed.discard(var)
                if var in webs and not needed.isdisjoint(webs[var]):
                    crowded.add(webs[var])
                needed |= webs.keys() & var.args
            live[block] = needed | (webs.keys() & block.params)
    for needed in live.values():
        crowded |= {webs[one] for one in needed if len(needed & webs[one]) > 1}
    for web in crowded:
        for one in web:
            del webs[one]
    return live


def keep_in_registers(blocks: list[Block], parts: dict[Cell, int]) -> list[Block]:
    """`parts` says which of a header's words each cell is."""
    if not (webs := _webs(blocks, parts)):
        return blocks
    live = _live_in(blocks, webs)
    jumped_to = {block.targets[0] for block in blocks if block.end is End.JUMP}
    branched_to = [t for block in blocks if block.end is End.BRANCH for t in block.targets]
    if len({*branched_to} - jumped_to) < len(branched_to):  # so it could not take parameters
        return blocks
    headers: dict[Block, dict[Web, list[Int]]] = {blocks[0]: {}}
    for block in (block for block in blocks if block in jumped_to):
        found = {webs[one]: one for one in live[block] if one in webs}
        ordered = sorted(found, key=[*webs.values()].index)
        headers[block] = {
            web: [Var(Op.PARAM, [], found[web].where) for _ in range(3)]  # type: ignore[union-attr]
            for web in ordered
        }
    own_params = {block: [*block.params] for block in blocks}
    for block in jumped_to:
        added = (word for header in headers[block].values() for word in header)
        block.params = [one for one in (*block.params, *added) if one not in webs]  # type: ignore[misc]
    words: dict[Int, Int] = {}
    for block in blocks:
        now = {web: [*header] for web, header in headers[block].items()}
        block.ops = [*_rewritten(block.ops, webs, parts, now, words)]
        if block.end is End.JUMP:
            pairs = zip(own_params[target := block.targets[0]], block.args, strict=True)
            block.args = [arg for param, arg in pairs if param not in webs]
            block.args += [word for web in headers[target] for word in now[web]]
        else:
            headers |= dict.fromkeys(block.targets, now)
        block.args = [words.get(arg, arg) for arg in block.args]
    return graph.simplified(blocks[0])


def _rewritten(
    ops: list[Var],
    webs: dict[Int, Web],
    parts: dict[Cell, int],
    headers: dict[Web, list[Int]],
    words: dict[Int, Int],
) -> Iterator[Var]:
    """`words` gains what each load from a header would have given."""
    for var in ops:
        var.args = [words.get(arg, arg) for arg in var.args]
        address = var.args[0 if var.op is Op.RESERVE else -1] if var.args else 0
        if var in webs:
            headers[webs[var]] = [0, 0, 0]
        elif address not in webs:
            yield var
        elif var.op is Op.RESERVE:
            yield from _grown(var, headers[webs[address]])
        elif var.cell and var.op in STORES:
            headers[webs[address]][parts[var.cell]] = var.args[1]
        elif var.cell:
            words[var] = headers[webs[address]][parts[var.cell]]


def _grown(reserve: Var, header: list[Int]) -> Iterator[Var]:
    def made(op: Op, *args: Int) -> Var:
        ops.append(Var(op, [*args], reserve.where, about=reserve.about))
        return ops[-1]

    ops: list[Var] = []
    wanted = reserve.args[1]
    is_short = made(Op.GT, wanted, header[ROOM])
    room = made(Op.SELECT, is_short, made(Op.ADD, wanted, wanted), header[ROOM])
    items = made(Op.GROW, is_short, header[ITEMS], header[LENGTH], wanted)
    header[ROOM], header[ITEMS] = made(Op.BELOW, room, HEAP_BYTES), items
    return iter(ops)
