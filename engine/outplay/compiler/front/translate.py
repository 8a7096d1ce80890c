"""Translates each of `searches.rule_calls` for one game, until nothing more is learnt about it."""

from __future__ import annotations

import functools
import importlib
import pkgutil
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from outplay.compiler import graph, ir
from outplay.compiler.front import (
    escape_analysis,
    guesses,
    in_place,
    kinds,
    memory,
    prelude,
    rounding,
    unread,
)
from outplay.compiler.front import shortcuts as shortcuts
from outplay.compiler.front.calls import translate_unit
from outplay.compiler.front.facts import (
    Context,
    Layouts,
    Modes,
    OverBudget,
    Restart,
    Unplanned,
    WasRead,
)
from outplay.compiler.front.interpreter.dispatch import Interpreter
from outplay.compiler.front.kinds.floats import Float, real
from outplay.compiler.front.kinds.lists import Output
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number, as_number, boolean
from outplay.compiler.front.kinds.objects import Game, Inline
from outplay.compiler.front.kinds.sequences import Sequence, Tuple
from outplay.compiler.front.kinds.texts import Member, Text
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.order import guards, state_dicts
from outplay.compiler.front.pools import Fact, Pool, Unit
from outplay.compiler.front.prelude import primitives
from outplay.compiler.front.templates import leaves_of
from outplay.compiler.front.values import NULL, Call, Value
from outplay.compiler.ir import Block, End, Fault, Functions, Int, Op, Refusal, Site, Var, Where
from outplay.compiler.lookups import How
from outplay.game import contract
from outplay.game.dependencies import dependencies
from outplay.game.states import MISSING
from outplay.searches.rule_calls import (
    HOOKS,
    KEY,
    LISTING,
    MOVE,
    OPTION,
    PLAY,
    RULE_CALLS,
    VALUES,
)

for _package in (kinds, prelude):  # to import a module registers its stand-ins
    for _module in pkgutil.iter_modules(_package.__path__):
        importlib.import_module(f"{_package.__name__}.{_module.name}")

LONGEST_KEY = 4096
MOST_ROUNDS = 60


class Translation(NamedTuple):
    context: Context
    functions: Functions
    refusals: list[Site]  # the lines that would send the game to Python, if a search reached them
    doubts: set[Where]  # the lines at which a set's order is checked not to matter


def translate(game: Any, loose: frozenset[str], tables: bool, modes: Modes) -> Translation:
    """With no container dense. `tables` is whether sets keep those that CPython's would."""
    writes = dependencies(game).writes  # a first guess at the state, which saves rounds
    managed = {name for name in vars(game) if writes.alters(game, name)}
    return _settled(game, loose, tables, modes, Layouts(), managed)


def translate_again(first: Translation, layouts: Layouts) -> Translation:
    """Raises Unplanned if the layouts do not suit the rules, or make them any less sure to run."""
    context = first.context
    managed = context.root.fields.keys() - context.given.keys()
    try:
        again = _settled(context.game, context.loose, False, context.modes, layouts, managed)
    except Refusal:
        raise Unplanned from None
    if not again.doubts <= first.doubts or not {*again.refusals} <= {*first.refusals}:
        raise Unplanned
    escape_analysis.require_one_layout(again.context)
    return again


def _settled(
    game: Any,
    loose: frozenset[str],
    tables: bool,
    modes: Modes,
    layouts: Layouts,
    managed: set[str],
) -> Translation:
    costs: dict[Hashable, int] = {}
    while True:
        context = Context(game, loose, modes, layouts)
        context.costs = costs
        context.order.is_exact = tables
        for name in sorted(managed | context.redealt):
            context.manage(name)
        try:
            translation = _translate(context)
            if not context.lookups.is_tainted:
                return translation
        except WasRead as read:
            for key in read.args:
                modes.read.add(key)
                modes.unread.pop(key, None)
        except Restart:
            pass
        except Refusal as refusal:
            refusal.steps = context.lookups.steps
            raise
        managed = context.root.fields.keys() - context.given.keys()


def definition(game: Any, method: str) -> Where:
    function = getattr(type(game), method, None)
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return Where(code.co_filename, code.co_firstlineno) if code else Where(type(game).__name__, 0)


def _needed(rule_calls: list[Unit]) -> list[Unit]:
    units = list(rule_calls)
    for unit in units:
        units += [callee for callee in dict.fromkeys(unit.callees) if callee not in units]
    return units


def _writes_state(context: Context, rule_call: Unit) -> bool:
    pools = [*escape_analysis.reached_from([context.root])]
    fields = (field for pool in pools for field in pool.fields.values())
    cells = {cell for field in fields for cell in field.cells}.union(*(one.header for one in pools))
    blocks = (block for unit in _needed([rule_call]) for block in unit.blocks)
    return any(var.op in ir.STORES and var.cell in cells for block in blocks for var in block.ops)


def _translate(context: Context) -> Translation:
    game = context.game
    for name in (*contract.SETTINGS, *HOOKS.values(), "HIDDEN"):
        context.lookups.take(How.OWN, type(game), name)
        context.lookups.take(How.CLASS, type(game), name)
    rule_calls = [
        Unit(name, functools.partial(_start, name), where=definition(game, one.method or "moves"))
        for name, one in RULE_CALLS.items()
        if one.ask and one.is_for(context.spec)
    ]
    context.listed_at = definition(game, "moves")
    for unit in rule_calls:
        unit.lists_moves = RULE_CALLS[unit.name].form is LISTING or unit.name == "over"
        unit.gives_values = RULE_CALLS[unit.name].method == "value"
    try:
        # Most is learnt from these two, so the others wait until they have settled.
        for units in (rule_calls[:2], rule_calls):
            analysis = _settle_order(context, units)
    except OverBudget:
        reason = f"the rules take over {ir.BUDGET_SECONDS} s to compile, and this line the longest"
        advice = "keep each variable to one kind of value, or split long functions"
        raise Refusal(f"{reason}; {advice}", context.busy.most_common(1)[0][0]) from None
    if context.modes.asks_of_dicts:
        return Translation(context, {}, [], set())
    unread.verify(context)
    in_place.verify(context, _needed(rule_calls))
    may_abandon = context.drops_iterators and not context.modes.drains_moves
    if may_abandon and _writes_state(context, rule_calls[0]):
        context.modes.drains_moves = True
        raise Restart
    if analysis and (analysis.doubts_a_dict() or analysis.may_refill_a_loop()):
        raise Unplanned
    doubts = {var.where for var in (analysis.doubts if analysis else ())}
    if analysis:
        guards.Guards(Interpreter(context, rule_calls[0].where), analysis).write()
    for unit in _needed(rule_calls):
        guards.strip_notes(unit.blocks[0])
    functions = _functions(rule_calls)
    rounding.finish(context, rule_calls, functions)
    refusals = _refusals(functions, _needed(rule_calls))
    for unit in rule_calls:  # one that cannot get round its refused lines is refused now
        returns = any(block.end is End.RETURN for block in functions[unit.name])
        if not returns and (own := _refusals(functions, _needed([unit]))):
            refusal = Refusal(own[0].reason, own[0].where)
            refusal.others = refusals
            raise refusal
    return Translation(context, functions, refusals, doubts)


def _refusals(functions: Functions, units: list[Unit]) -> list[Site]:
    blocks = (block for unit in units for block in functions[unit.name])
    return [*dict.fromkeys(b.site for b in blocks if b.end is End.REFUSE and b.site)]


def _functions(rule_calls: list[Unit]) -> Functions:
    return {unit.name: graph.simplified(unit.blocks[0]) for unit in _needed(rule_calls)}


def _settle_order(context: Context, rule_calls: list[Unit]) -> guards.OrderAnalysis | None:
    """Settles the rest too. None if the rules never go through a set."""
    while True:
        _settle(context, rule_calls)
        dicts = state_dicts.columns_by_attribute(context) if context.modes.asks_of_dicts else {}
        if not (context.order.is_read or dicts):
            return None
        functions = _functions(rule_calls)
        analysis = guards.analyse(context, functions, set[Pool]().union(*dicts.values()))
        if not analysis.teach():
            shown = (n for n, own in dicts.items() if state_dicts.is_shown(context, functions, own))
            context.order.shown = sorted(shown)
            return analysis


def _settle(context: Context, rule_calls: list[Unit]) -> None:
    idle = Interpreter(context, rule_calls[0].where)
    for _ in range(MOST_ROUNDS):
        managed = len(context.root.fields)
        for unit in _needed(rule_calls):
            if unit.is_outdated:
                translate_unit(context, unit, Interpreter, unit.where)
                guesses.sample_moves(context)
        if managed == len(context.root.fields):  # so no code has taken any of them as constant
            _require_anchors(context, rule_calls)
        escape_analysis.settle(idle)
        if not any(unit.is_outdated for unit in _needed(rule_calls)):
            return _require_anchors(context, rule_calls)
    raise Refusal("the kinds of value in these rules do not settle", rule_calls[0].where)


def _require_anchors(context: Context, rule_calls: list[Unit]) -> None:
    """What has joined the state has no place among the constants, so no code may refer to one."""
    for unit in _needed(rule_calls):
        if any(context.was_owned(one.value) for one in unit.anchors):
            raise Restart  # the attribute will be part of the state from the start


def _start(rule_call: str, m: Machine) -> tuple[Call, Callable[[Machine, Value], None]]:
    context, form = m.context, RULE_CALLS[rule_call].form
    args: list[Value] = [Game(context.game)]
    if form in (LISTING, VALUES):
        field = context.values if form is VALUES else context.moves
        args.append(Output(m.allocate(Number(0)), field))
    elif form in (PLAY, MOVE, OPTION):
        args.append(memory.load(m, context.moves, [0]))
        if rule_call == "perform" and context.modes.shapes and args[-1] is not NONE:
            m.moves.append(args[-1])
    elif form.more is int:
        args.append(Number(m.emit(Op.PLY)))
    if (ask := RULE_CALLS[rule_call].ask) in contract.IN_TURN and contract.may_pass(m.context.game):
        ask = contract.IN_TURN[ask]
    return Call(m.wrap(ask), (*args,)), _returning(Block(), form is KEY)


def _returning(last: Block, is_key: bool) -> Callable[[Machine, Value], None]:
    """Every return goes through one block, so that a key is packed the same way from each."""

    def finish(m: Machine, result: Value) -> None:
        numbers = [] if result is NONE and not is_key else _numbers(m, result)
        if not last.end:
            last.params = [Var(Op.PARAM, [], m.where) for _ in numbers]
            last.close(End.RETURN, list(last.params))
        if len(numbers) != len(last.params):
            raise Refusal("table_key() must always return an int, or always a tuple of one length")
        m.block.close(End.JUMP, numbers, last)

    return finish


def _numbers(m: Machine, value: Value) -> list[Int]:
    value = value.settled(m)
    if isinstance(value, Text):
        is_short = m.emit(Op.GE, value.code.raw, 0)
        m.require(is_short, Fault.NEEDS_PYTHON, "table_key() has a long str")
    if isinstance(value, Text | Float | Member):
        return [leaf.raw for leaf in leaves_of(value)]
    items = value.known_items(m, LONGEST_KEY) if isinstance(value, Sequence) else None
    if items is None:
        return [as_number(value).raw]
    return [number for item in items for number in _numbers(m, item)]


@native(contract.whole)
def _whole(m: Machine, value: Value, source: Value) -> Value:
    return Number(value.raw) if isinstance(value, Number) else m.fail()


@native(contract.as_code)
def _as_code(m: Machine, value: Value) -> Value:
    if isinstance(value, Text):
        return Number(m.emit(Op.TEXT_HASH, value.code.raw))
    return Number(leaves_of(value)[0].raw if isinstance(value, Number | Member) else 0)


@native(contract.fields_of)
def _fields_of(m: Machine, value: Value) -> Value:
    if isinstance(value, Inline) and value.types != {frozenset}:
        return Tuple((*(part for part in value.values if part is not NULL),))
    return Tuple(())


@native(contract.is_sequence)
def _is_sequence(m: Machine, value: Value) -> Value:
    return boolean(int(isinstance(value, Sequence)))


@native(contract.takes_floats)
def _takes_floats(m: Machine) -> Value:
    m.context.use(m.context.once("floats", Fact))
    return boolean(int(m.context.modes.float_values))


@native(contract.judged)
def _judged(m: Machine, game: Value) -> Value:
    m.context.modes.asks_python = True
    m.context.need_exact_types()
    bits = (m.emit(Op.JUDGED, player) for player in range(m.context.spec.players))
    return Tuple((*(real(one, frozenset({float})) for one in bits),))


@native(contract.is_claimed)
def _is_claimed(m: Machine, game: Value, name: Value) -> Value:
    return boolean(int(contract.is_claimed(m.context.game, name.known(m))))


@native(contract.require_same_turn)
def _require_same_turn(m: Machine, before: Value, after: Value) -> Value:
    m.require(m.emit(Op.EQ, before.as_index(m), after.as_index(m)), reason=contract.PASSED)
    return NONE


@native(contract.must_drain)
def _must_drain(m: Machine, found: Value) -> Value:
    if isinstance(found, Sequence):
        return boolean(0)
    m.context.drops_iterators = True
    return boolean(int(m.context.modes.drains_moves))


@native(contract.float_met)
def _float_met(m: Machine) -> Value:
    m.context.modes.float_values = True
    m.context.once("floats", Fact).change()
    return m.fail()


@native(primitives.may_round)
def _may_round(m: Machine) -> Value:
    if not m.context.modes.checks_rounding:
        m.context.modes.checks_rounding = True
        raise Restart
    return boolean(int(m.unit.gives_values))


@native(primitives.refuse)
def _refuse(m: Machine, reason: Value) -> Value:
    raise Refusal(reason.known(m))


@native(primitives.is_known)
def _is_known(m: Machine, value: Value) -> Value:
    return boolean(int(value.known(m) is not MISSING))
