"""Translates each question of `kernel.contract` for one game."""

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
from outplay.model import contract

# The method that each question mainly calls, which is where an error is shown by default.
QUESTIONS = {
    "moves": "moves",
    "candidates": "candidate_moves",
    "perform": "perform",
    "turn": "turn",
    "over": "moves",
    "quiet": "quiet",
    "estimate": "value",
    "result": "value",
    "all_values": "value",
    "bounds": "score_bounds",
    "priority": "move_priority",
    "plies_left": "plies_left",
    "banked": "banked_value",
    "key": "table_key",
    "move_code": "moves",
}


class Translation(NamedTuple):
    context: Context
    functions: Functions


def translate(game: Any, facts: Facts, lookups: Lookups) -> Translation:
    """`lookups` may already know the classes that the facts name."""
    maxn = contract.is_maxn(game)
    skipped = {"estimate", "result"} if maxn else {"all_values"}
    for question, method in QUESTIONS.items():
        if method in contract.HOOKS.values() and (maxn or not contract.has_hook(game, method)):
            skipped.add(question)
    questions = [question for question in QUESTIONS if question not in skipped]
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
    for name in (*contract.SETTINGS, *contract.HOOKS.values()):
        context.lookups.take(How.OWN, kind, name)
        context.lookups.take(How.CLASS, kind, name)


def _definition(game: Any, method: str) -> Where:
    function = getattr(type(game), method, None)
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return Where(code.co_filename, code.co_firstlineno) if code else Where(type(game).__name__, 0)


def _translate(context: Context, question: str) -> list[Block]:
    method, unrolled = QUESTIONS[question], context.facts.unrolling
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
    m = Interpreter(context, where, unrolling, _returning(Block(), question))
    args: list[Value] = [Game(context.game, context.inherits(type(context.game), "__eq__"))]
    moves = context.buffer(Home.MOVE, Home.MOVE)
    if question in ("moves", "candidates", "all_values"):
        out = context.buffer(Home.VALUES, Home.VALUES) if question == "all_values" else moves
        args.append(lists.List(m.allocate(lists.Buffered(out, Number(0)))))
    elif question in ("perform", "priority", "move_code"):
        args.append(Number(0) if moves.template is None else lists.read(m, moves, 0))
    elif question == "bounds":
        args.append(Number(m.emit(Op.PLY)))
    m.translate(getattr(contract, question), args)
    return graph.simplified(m.entry)


def _returning(last: Block, question: str) -> Callable[[Machine, Value], None]:
    """Every return goes through one block, so that a key is packed the same way from each."""

    def finish(m: Machine, result: Value) -> None:
        numbers = [] if result is NONE and question != "key" else _numbers(m, result)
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


@native(contract.is_sequence)
def _is_sequence(m: Machine, value: Value) -> Value:
    return boolean(int(isinstance(value, Sequence)))
