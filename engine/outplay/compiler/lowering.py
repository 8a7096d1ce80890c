"""The steps from a game object to its blueprint."""

from __future__ import annotations

from typing import Any

from outplay.compiler import ir, ranges, schemas
from outplay.compiler.back import machine_code
from outplay.compiler.back.emit import RulesModule
from outplay.compiler.front.facts import Buffer, Facts
from outplay.compiler.front.translate import Translation, translate
from outplay.compiler.front.values import Tup, Value
from outplay.compiler.ir import Cell, bits_for, whole_words
from outplay.compiler.layout import Layout
from outplay.compiler.program import Blueprint, Program
from outplay.compiler.ranges import COUNTER_BITS, Caps
from outplay.compiler.schemas import Leaf, Record, Schema
from outplay.kernel.contract import is_maxn
from outplay.kernel.scores import MAX_VALUE

WIDEST_BOARD = 320  # room for a sign and for shifts on a board of 256 bits


def lower(game: Any, parameters: set[str], earlier: Program | None, caps: Caps | None) -> Blueprint:
    """`earlier` is a program for the same rules that this game's values or search outgrew."""
    old = [leaf for s in (earlier.fields.values() if earlier else ()) for leaf in schemas.leaves(s)]
    facts = Facts(parameters, optional={leaf.cell.name for leaf in old if leaf.optional})
    translation = translate(game, facts, is_maxn(game))
    world, functions = translation
    _seed(world.cells, {leaf.cell.name: leaf.cell for leaf in old} if caps is None else {})
    board = min(max(_inferred_width(translation), whole_words(game.BOARD_BITS or 1)), WIDEST_BOARD)
    wanted = caps or Caps(*(earlier.blueprint.caps if earlier else (64, COUNTER_BITS)))
    caps = Caps(max(board, wanted.board), wanted.counter)
    ranges.settle(functions, caps)
    for cell in world.cells:
        if cell.data and not cell.low <= min(cell.data) <= max(cell.data) <= cell.high:
            raise ir.Refusal(f"self.{cell.origin} is wider than 256 bits")
    layout = Layout(world.cells)
    module = RulesModule(functions, world.cells, layout, caps)
    machine_code.verify(module.text)
    moves = world.buffers[ir.MOVE]
    return Blueprint(
        steps=list(world.lookups.steps),
        fields={name: schemas.to_json(schema) for name, schema in world.fields.items()},
        move=None if moves.template is None else schemas.to_json(_move_schema(moves)),
        questions=list(functions),
        sites=list(module.sites),
        caps=list(caps),
        best_result=_best_result(translation),
        state_at=layout.state_at,
        state_size=layout.state_size,
        memory_size=layout.memory_size,
        assembly=module.text,
    )


def _seed(cells: list[Cell], outgrown: dict[str, Cell]) -> None:
    """A value that has outgrown its range once gets plenty of room, so that it will not again."""
    for cell in cells:
        if not cell.data and cell.home != ir.PARAMETER:
            continue
        low, high = min(cell.data, default=0), max(cell.data, default=0)
        old = outgrown.get(cell.name)
        if cell.home == ir.PARAMETER or (old and not old.low <= low <= high <= old.high):
            low, high = min(low, old.low if old else 0), max(high, old.high if old else 0)
            bits = bits_for(low, high)
            bits = COUNTER_BITS - 1 if bits < COUNTER_BITS else whole_words(bits) - (low < 0)
            low, high = -(1 << bits) if low < 0 else 0, (1 << bits) - 1
        elif old:
            low, high = old.low, old.high
        elif cell.home == ir.STATE:
            low, high = min(low, 0), ranges.rounded(low, high)[1]
        ranges.seed(cell, low, high)


def _inferred_width(translation: Translation) -> int:
    numbers = [number for cell in translation.world.cells for number in cell.data]
    for name, blocks in translation.functions.items():
        if name != "key":
            args = (arg for block in blocks for var in block.ops for arg in var.args)
            numbers += [arg for arg in args if isinstance(arg, int)]
    return whole_words(max((max(n, ~n).bit_length() for n in numbers), default=1) or 1)


def _best_result(translation: Translation) -> int:
    """The most that `value()` can return, if the code shows it."""
    for block in translation.functions.get("result", ()):
        if block.end == "return":
            best = max(map(abs, ranges.span(block.args[0])))
            return best if best <= MAX_VALUE else 0
    return 0


def _move_schema(moves: Buffer) -> Schema:
    cells = iter(moves.cells)

    def schema(part: Value | None) -> Schema:
        if isinstance(part, Tup):
            return Record([schema(item) for item in part.parts], part.tag[1])
        return Leaf(next(cells))

    return schema(moves.template)
