"""The steps from a game object to its blueprint."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

from outplay.compiler import forms, ranges
from outplay.compiler.back import machine_code
from outplay.compiler.back.module import uses_heap, write_module
from outplay.compiler.contents import HASH_MASK
from outplay.compiler.density import has_containers
from outplay.compiler.descriptions import is_data, parts_of
from outplay.compiler.domains import MISSHAPEN, TOO_LONG
from outplay.compiler.dump import dump
from outplay.compiler.front.facts import Context, Modes
from outplay.compiler.front.translate import Translation, definition, translate
from outplay.compiler.ir import (
    OUTGROWN,
    STORES,
    Cell,
    Functions,
    Home,
    Op,
    Refusal,
    Where,
    bits_for,
    whole_words,
)
from outplay.compiler.layout import LANE_WORDS, OVERREAD, is_moving, lay_out, size_cells
from outplay.compiler.layouts import improved
from outplay.compiler.lookups import How, Lookups
from outplay.compiler.passes.fixed_strings import fix_lengths
from outplay.compiler.passes.hoisting import hoist_masks
from outplay.compiler.passes.liveness import cells_under, drop_unread
from outplay.compiler.passes.local_lists import keep_in_registers
from outplay.compiler.passes.rays import tabulate_rays
from outplay.compiler.passes.whole_floats import narrow_floats
from outplay.compiler.planning import Plan
from outplay.compiler.program import (
    FIRST_ROOM,
    MOST_ROOM,
    WIDEST_BOARD,
    Blueprint,
    Capacity,
    Caution,
    Program,
    room_for,
)
from outplay.compiler.ranges import COUNTER_BITS, Caps, find_demands
from outplay.compiler.result_bounds import Bounds, bounds_of, checks_in
from outplay.game import contract
from outplay.searches.rule_calls import KEY, RULE_CALLS

MOST_STATE = 1 << 16  # integers, outside the heap
_OF_LAYOUTS = OUTGROWN, TOO_LONG, MISSHAPEN
_FIRST_CAPACITY = Capacity(64, COUNTER_BITS, FIRST_ROOM)


def analysed(game: Any) -> Translation:
    """The game's rules in the intermediate form, with the range of every integer."""
    return _analysed(game, frozenset(), _FIRST_CAPACITY, {})[0][0]


def listing(game: Any) -> str:
    return dump(analysed(game).functions)


def attributes_in_order(game: Any, program: Program) -> list[str]:
    """Those that hold a dict whose order the rules may go by."""
    modes = Modes(guesses_kinds=not program.limits.mixing, asks_of_dicts=True)
    loose, tables = frozenset(program.blueprint.loose), bool(program.limits.tables)
    return translate(game, loose, tables, modes).context.order.shown


def lower(
    game: Any, loose: frozenset[str], earlier: Program | None, limits: Capacity | None, plain: bool
) -> Blueprint:
    """`earlier` is a program for the same rules that this game's values or search outgrew."""
    wanted = limits or (earlier.limits if earlier else _FIRST_CAPACITY)
    wanted = wanted._replace(caution=Caution.PLAIN) if plain else wanted
    outgrown = earlier.blueprint.spans if earlier and not limits else {}
    (translation, plan, caps), bounds = _analysed(game, loose, wanted, outgrown)
    context, functions, refusals, _ = translation
    reached = {block.site for blocks in functions.values() for block in ranges.reached(blocks)}
    for name, blocks in functions.items():
        is_key = name in RULE_CALLS and RULE_CALLS[name].form is KEY
        find_demands(blocks, ranges.WIDEST if is_key else 64)
    ops = [var for blocks in functions.values() for block in blocks for var in block.ops]
    size_cells(plan.cells, plan.structs, {var.cell for var in ops if var.op is Op.SCAN})
    for var in (var for var in ops if var.op is Op.LOAD and var.cell):
        if getattr(var.args[0], "op", None) is Op.LANE and (cell := var.cell):
            cell.is_vector = cell.home is Home.STATE and cell.size == 1 and cell.count <= OVERREAD
    has_heap = any(map(uses_heap, ops)) or any(map(is_moving, plan.cells))
    shared, known = plan.shared_area()
    sizes = lay_out(plan.cells, shared, MOST_ROOM, wanted.room, has_heap)
    needed = len(plan.packer(sizes, known).pack(game).state) - sizes.flat_size
    sizes = sizes._replace(room=sizes.room and room_for(needed))
    repeating = _in_a_repetition(context) if game.REPEATS else None
    text, rule_calls, lanes, sites, lines = write_module(
        functions, plan.cells, plan.pools, sizes, repeating, definition(game, "moves")
    )
    machine_code.verify(text)
    lookups, is_real = context.lookups, context.modes.float_values

    def step_of(shared: object) -> int | None:
        return lookups.place_of(shared) if lookups.knows(shared) else None

    return Blueprint(
        steps=list(lookups.steps),
        loose=sorted(loose),
        pools=forms.to_json(plan.pools, step_of),
        move=forms.to_json(plan.move, step_of),
        given=context.given,
        known=[*_ways_to(known, lookups)],
        texts=[context.texts.alphabet, context.texts.constants],
        sizes=[*sizes[:-1], shared.hex()],
        spans={
            c.name: [c.low, c.high] for c in plan.cells if c.data and c.home is not Home.CONSTANT
        },
        rule_calls=rule_calls,
        lanes=lanes,
        sites=sites,
        lines=lines,
        left_out=plan.left_out,
        refusals=[site for site in refusals if site in reached],
        limits=[*caps, wanted.room, int(context.order.is_exact), *wanted[4:]],
        best_result=bounds.result,
        result_tables=[[cell.offset, cell.size, cell.low < 0] for cell in bounds.tables],
        best_worth=0 if is_real else bounds.worth,
        is_real=is_real,
        shuffles=context.shuffles,
        questions_write=_may_write(functions, "moves", "estimate", "all_values", "worth", "worths"),
        asks_python=context.modes.asks_python,
        plainness=wanted.caution
        if context.layouts.has_choices
        else Caution.PLAIN - (not plan.is_plain),
        assembly=text,
    )


def _may_write(functions: Functions, *names: str) -> bool:
    """Whether these, or what they call, store anything where a position may be."""
    reached = [name for name in names if name in functions]
    for var in (var for name in reached for block in functions[name] for var in block.ops):
        if var.op is Op.CALL and var.about not in reached:
            reached.append(var.about)
        elif var.op in STORES and var.cell and (var.cell.home is Home.STATE or var.cell.in_state):
            return True
    return False


def _ways_to(known: list[tuple[int, int, Any]], lookups: Lookups) -> Iterator[list[Any]]:
    """For each constant: its pool, its address, a step, and the way from what that finds."""
    ways: dict[int, list[int]] = {}

    def search(value: Any, way: list[int]) -> None:
        if ways.setdefault(id(value), way) is way and is_data(value) and hasattr(value, "__len__"):
            for place, part in enumerate(
                () if isinstance(value, str | bytes | range) else parts_of(value)
            ):
                if not isinstance(part, int | str):
                    search(part, [*way, place])

    for number, step in enumerate(lookups.steps if known else ()):
        if step.how not in (How.OWN, How.ROOT):
            search(lookups.found[number], [number])
    return (
        [pool, address, *ways[id(value)]] for pool, address, value in known if id(value) in ways
    )


def _analysed(
    game: Any, loose: frozenset[str], wanted: Capacity, outgrown: dict[str, list[int]]
) -> tuple[tuple[Translation, Plan, Caps], Bounds]:
    first = translate(game, loose, bool(wanted.tables), Modes(guesses_kinds=not wanted.mixing))
    ranged = functools.cache(lambda: _ranged(first, wanted, outgrown))
    if has_containers(first.context):  # the ranges of their keys are needed
        ranged()
    with contextlib.suppress(Refusal):
        if better := improved(first, wanted):
            found = _finished(*_ranged(better, wanted, outgrown))
            bounds = bounds_of(better.functions, bool(game.REPEATS))
            if any(site.reason in _OF_LAYOUTS for site, _ in checks_in(better.functions)):
                # A layout's guess may have ruled lines out, which the first translation has.
                sure = bounds_of(ranged()[0].functions, bool(game.REPEATS))
                bounds = sure if not sure.tables else Bounds(worth=sure.worth)
            return found, bounds
    return _finished(*ranged()), bounds_of(first.functions, bool(game.REPEATS))


def _finished(translation: Translation, plan: Plan, caps: Caps) -> tuple[Translation, Plan, Caps]:
    functions = translation.functions
    state = sum(cell.count for cell in plan.cells if cell.home is Home.STATE)
    if "bounds" not in functions or state > LANE_WORDS:  # lanes gain more, and hold no vectors
        ranges.settle(functions, plan.cells, caps, tabulate_rays(functions, plan.cells, caps))
    for blocks in functions.values():
        hoist_masks(blocks)
        for block in blocks:
            ranges.check_caps(block, caps)
    return translation, plan, caps


def _in_a_repetition(context: Context) -> set[Cell]:
    """The cells that tell two positions apart in a game that `REPEATS`, as `contract` has it."""
    if not context.game.REPEATS:
        return set()
    logs, fields = contract.logs_of(context.game), context.root.fields
    return cells_under(field for name, field in fields.items() if name not in logs)


def _ranged(
    translation: Translation, wanted: Capacity, outgrown: dict[str, list[int]]
) -> tuple[Translation, Plan, Caps]:
    try:
        plan = Plan(translation.context)
        context, functions = translation.context, translation.functions
        parts = {cell: place for pool in plan.live for place, cell in enumerate(pool.header)}
        for name, blocks in functions.items():
            functions[name] = keep_in_registers(blocks, parts)
        if wanted.caution < Caution.PLAIN:
            lines = _lines_of(functions)
            plan.drop(drop_unread(context, functions, plan.cells, _in_a_repetition(context)))
            plan.left_out = [] if plan.is_plain else sorted(lines - _lines_of(functions))
        if wanted.caution < Caution.NO_GUESSES and narrow_floats(functions, plan.floats):
            plan.is_plain = False
        if wanted.caution == Caution.NONE and fix_lengths(functions, plan):
            plan.is_plain = False
        _seed(plan, translation.functions, outgrown)
        declared = whole_words(translation.context.game.BOARD_BITS or 1)
        board = min(max(_inferred_width(translation, plan), declared), WIDEST_BOARD)
        caps = Caps(max(board, wanted.board), wanted.counter)
        ranges.settle(translation.functions, plan.cells, caps)
    except Refusal as refusal:
        refusal.steps = translation.context.lookups.steps
        raise
    return translation, plan, caps


def _lines_of(functions: Functions) -> set[Where]:
    return {var.where for blocks in functions.values() for block in blocks for var in block.ops}


def _seed(plan: Plan, functions: Functions, outgrown: dict[str, list[int]]) -> None:
    """A value that has outgrown its range once gets plenty of room, so that it will not again."""
    for cell in plan.cells:
        if cell.low <= cell.high or not (
            cell.data or cell in plan.blanks or cell.home is Home.PARAMETER
        ):
            continue
        data = [*cell.data, 0] if cell in plan.blanks or not cell.data else cell.data
        low, high, old = min(data), max(data), outgrown.get(cell.name)
        if cell.home is Home.CONSTANT:
            pass
        elif cell.home is Home.PARAMETER or (old and not old[0] <= low <= high <= old[1]):
            low, high = _roomy(
                cell, min(low, old[0] if old else 0), max(high, old[1] if old else 0)
            )
        elif old:
            low, high = old
        elif cell not in plan.exact or low < high:
            low, high = min(low, 0), ranges.rounded(low, high)[1]
        if cell.home is not Home.CONSTANT and bits_for(low, high) > WIDEST_BOARD:
            raise Refusal(f"self.{cell.name.split()[0]} is wider than 256 bits")
        ranges.seed(cell, low, high)
    if sum(cell.count for cell in plan.cells if cell.home is Home.STATE) > MOST_STATE:
        raise Refusal(f"the state has more than {MOST_STATE:,} items, and is copied at every move")
    for var in (var for blocks in functions.values() for block in blocks for var in block.ops):
        if var.cell and var.op is Op.SCAN:
            ranges.seed(var.cell, 0, HASH_MASK)


def _roomy(cell: Cell, low: int, high: int) -> tuple[int, int]:
    bits = bits_for(low, high)
    bits = COUNTER_BITS - 1 if bits < COUNTER_BITS else whole_words(bits) - (low < 0)
    if cell.is_word:
        return -1 << 63 if low < 0 or cell.points_to is None else 0, (1 << 63) - 1
    return -(1 << bits) if low < 0 else 0, (1 << bits) - 1


def _inferred_width(translation: Translation, plan: Plan) -> int:
    numbers = [number for cell in plan.cells for number in cell.data]
    for name, blocks in translation.functions.items():
        if name not in RULE_CALLS or RULE_CALLS[name].form is not KEY:
            args = (arg for block in blocks for var in block.ops for arg in var.args)
            numbers += [arg for arg in args if isinstance(arg, int)]
    return whole_words(max((max(n, ~n).bit_length() for n in numbers), default=1) or 1)
