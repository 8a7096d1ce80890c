"""The steps from a game object to its blueprint."""

from __future__ import annotations

from typing import Any

from outplay.compiler import ranges, schemas, widths
from outplay.compiler.back import machine_code
from outplay.compiler.back.emit import RulesModule
from outplay.compiler.dump import dump
from outplay.compiler.front.facts import Buffer, Facts
from outplay.compiler.front.kinds.sequences import Tuple
from outplay.compiler.front.translate import Translation, translate
from outplay.compiler.front.values import Value
from outplay.compiler.ir import Cell, End, Home, Refusal, bits_for, whole_words
from outplay.compiler.layout import Layout
from outplay.compiler.lookups import Lookups
from outplay.compiler.program import Blueprint, Program
from outplay.compiler.ranges import COUNTER_BITS, Caps
from outplay.compiler.schemas import Leaf, Record, Schema
from outplay.kernel.questions import KEY, QUESTIONS
from outplay.model.scores import MAX_VALUE

WIDEST_BOARD = 320  # room for a sign and for shifts on a board of 256 bits


def analysed(game: Any) -> Translation:
    """The game's rules in the intermediate form, with the range of every integer."""
    return _analysed(game, set(), None, None)[0]


def listing(game: Any) -> str:
    return dump(analysed(game).functions)


def lower(game: Any, parameters: set[str], earlier: Program | None, caps: Caps | None) -> Blueprint:
    """`earlier` is a program for the same rules that this game's values or search outgrew."""
    translation, caps = _analysed(game, parameters, earlier, caps)
    context, functions = translation
    for name, blocks in functions.items():
        widths.find_demands(blocks, ranges.WIDEST if QUESTIONS[name].form is KEY else 64)
    layout = Layout(context.cells())
    module = RulesModule(functions, context.cells(), layout)
    machine_code.verify(module.text)
    written = {n: schemas.to_json(s, context.lookups.place_of) for n, s in context.fields.items()}
    move = _move_schema(context.buffers[Home.MOVE])
    return Blueprint(
        steps=list(context.lookups.steps),
        state={name: written[name] for name in written if name in context.facts.changing},
        parameters={name: written[name] for name in written if name not in context.facts.changing},
        move=schemas.to_json(move, context.lookups.place_of),
        questions=list(module.functions),
        sites=list(module.sites),
        caps=list(caps),
        best_result=_best_result(translation),
        state_at=layout.state_at,
        state_size=layout.state_size,
        memory_size=layout.memory_size,
        assembly=module.text,
    )


def _analysed(
    game: Any, parameters: set[str], earlier: Program | None, caps: Caps | None
) -> tuple[Translation, Caps]:
    lookups, old = Lookups(game), list[Schema]()
    if earlier:
        lookups.replay(earlier.steps)
        old = [*earlier.packer.state.values(), *earlier.packer.parameters.values()]
    types = {part.path: part.types for schema in old for part in schema.parts()}
    translation = translate(game, Facts(parameters, types), lookups)
    cells = translation.context.cells()
    _seed(cells, {} if caps else {cell.name: cell for schema in old for cell in schema.cells()})
    for cell in cells:
        if cell.home is Home.STATE and bits_for(cell.low, cell.high) > WIDEST_BOARD:
            raise Refusal(f"self.{cell.origin} is wider than 256 bits")
    board = min(max(_inferred_width(translation), whole_words(game.BOARD_BITS or 1)), WIDEST_BOARD)
    wanted = caps or Caps(*(earlier.blueprint.caps if earlier else (64, COUNTER_BITS)))
    caps = Caps(max(board, wanted.board), wanted.counter)
    ranges.settle(translation.functions, cells, caps)
    return translation, caps


def _seed(cells: list[Cell], outgrown: dict[str, Cell]) -> None:
    """A value that has outgrown its range once gets plenty of room, so that it will not again."""
    for cell in cells:
        if not cell.data and cell.home is not Home.PARAMETER:
            continue
        low, high = min(cell.data, default=0), max(cell.data, default=0)
        old = outgrown.get(cell.name)
        if cell.home is Home.PARAMETER or (old and not old.low <= low <= high <= old.high):
            low, high = min(low, old.low if old else 0), max(high, old.high if old else 0)
            bits = bits_for(low, high)
            bits = COUNTER_BITS - 1 if bits < COUNTER_BITS else whole_words(bits) - (low < 0)
            low, high = -(1 << bits) if low < 0 else 0, (1 << bits) - 1
        elif old:
            low, high = old.low, old.high
        elif cell.home is Home.STATE:
            low, high = min(low, 0), ranges.rounded(low, high)[1]
        ranges.seed(cell, low, high)


def _inferred_width(translation: Translation) -> int:
    numbers = [number for cell in translation.context.cells() for number in cell.data]
    for name, blocks in translation.functions.items():
        if QUESTIONS[name].form is not KEY:
            args = (arg for block in blocks for var in block.ops for arg in var.args)
            numbers += [arg for arg in args if isinstance(arg, int)]
    return whole_words(max((max(n, ~n).bit_length() for n in numbers), default=1) or 1)


def _best_result(translation: Translation) -> int:
    """The most that `value()` can return, if the code shows it."""
    for block in translation.functions.get("result", ()):
        if block.end is End.RETURN:
            best = max(map(abs, ranges.span(block.args[0])))
            return best if best <= MAX_VALUE else 0
    return 0


def _move_schema(moves: Buffer) -> Schema | None:
    cells = iter(moves.cells)

    def schema(part: Value) -> Schema:
        if isinstance(part, Tuple):
            return Record("move", part.types, [*map(schema, part.items)])
        return Leaf("move", part.types, next(cells))

    return None if moves.template is None else schema(moves.template)
