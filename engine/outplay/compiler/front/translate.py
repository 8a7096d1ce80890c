"""Translates each of `kernel.questions` for one game."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from outplay.compiler import graph
from outplay.compiler.front.bytecode import routine
from outplay.compiler.front.facts import MOST_STATE, Context, Facts, Restart, Retry
from outplay.compiler.front.interpreter import Interpreter
from outplay.compiler.front.kinds import lists
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import Number, as_number, boolean
from outplay.compiler.front.kinds.objects import Game
from outplay.compiler.front.kinds.sequences import Sequence
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import UNROLLING, Machine, TooLarge
from outplay.compiler.front.values import Value
from outplay.compiler.ir import Block, End, Functions, Home, Int, Op, Refusal, Var, Where
from outplay.compiler.lookups import How, Lookups
from outplay.kernel.questions import AT_PLY, HOOKS, KEY, LISTING, MOVE, PLAY, QUESTIONS, VALUES
from outplay.model import contract


class Translation(NamedTuple):
    context: Context
    functions: Functions


def translate(game: Any, facts: Facts, lookups: Lookups) -> Translation:
    """`lookups` may already know the classes that the facts name."""
    questions = [name for name, one in QUESTIONS.items() if one.ask and one.is_for(game)]
    facts.changing |= _assigned_in(type(game).perform) & vars(game).keys()
    while True:
        lookups = lookups.without(facts.changing | facts.parameters)
        context = Context(game, facts, lookups)
        try:
            _note_settings(context)
            return Translation(context, {name: _translate(context, name) for name in questions})
        except Restart:
            continue
        except Refusal as refusal:
            refusal.steps = context.lookups.steps
            raise


def _assigned_in(function: Any) -> set[str]:
    """A first guess at the state, which saves a restart for each attribute."""
    ops = routine(function.__code__).ops if hasattr(function, "__code__") else []
    return {op.arg for op in ops if op.name == "STORE_ATTR"}


def _note_settings(context: Context) -> None:
    kind = type(context.game)
    for name in (*contract.SETTINGS, *HOOKS.values()):
        context.lookups.take(How.OWN, kind, name)
        context.lookups.take(How.CLASS, kind, name)


def _definition(game: Any, method: str) -> Where:
    function = getattr(type(game), method, None)
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return Where(code.co_filename, code.co_firstlineno) if code else Where(type(game).__name__, 0)


def _translate(context: Context, question: str) -> list[Block]:
    method, unrolled = QUESTIONS[question].method or "moves", context.facts.unrolling
    where = _definition(context.game, method)
    while True:
        unrolling = unrolled.get(method, max(UNROLLING))
        try:
            blocks = _attempt(context, question, where, unrolling)
            break
        except Retry:
            continue
        except TooLarge:
            if unrolling == min(UNROLLING):
                reason = "this is too large to compile, or builds a tuple of varying length"
                raise Refusal(reason, where) from None
            unrolled[method] = max(less for less in UNROLLING if less < unrolling)
    if context.is_outdated:
        raise Restart
    for block in blocks:
        if block.site and block.end is End.REFUSE:
            raise Refusal(block.site.reason, block.site.where)
    return blocks


def _attempt(context: Context, question: str, where: Where, unrolling: int) -> list[Block]:
    form = QUESTIONS[question].form
    m = Interpreter(context, where, unrolling, _returning(Block(), form is KEY))
    args: list[Value] = [Game(context.game, context.inherits(type(context.game), "__eq__"))]
    moves = context.buffer(Home.MOVE, Home.MOVE)
    if form in (LISTING, VALUES):
        out = context.buffer(Home.VALUES, Home.VALUES) if form is VALUES else moves
        args.append(lists.List(m.allocate(lists.Buffered(out, Number(0)))))
    elif form in (PLAY, MOVE):
        args.append(Number(0) if moves.template is None else lists.read(m, moves, 0))
    elif form is AT_PLY:
        args.append(Number(m.emit(Op.PLY)))
    m.translate(QUESTIONS[question].ask, args)
    return graph.simplified(m.entry)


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
    items = value.known_items(m, MOST_STATE) if isinstance(value, Sequence) else None
    if items is None:
        return [as_number(value).raw]
    return [number for item in items for number in _numbers(m, item)]


@native(contract.whole)
def _whole(m: Machine, value: Value, source: Value) -> Value:
    return Number(value.raw) if isinstance(value, Number) else m.fail()


@native(contract.as_code)
def _as_code(m: Machine, value: Value) -> Value:
    return Number(value.raw if isinstance(value, Number) else 0)


@native(contract.is_sequence)
def _is_sequence(m: Machine, value: Value) -> Value:
    return boolean(int(isinstance(value, Sequence)))
