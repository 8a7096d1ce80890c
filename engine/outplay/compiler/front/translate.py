"""Translates each question of `kernel.contract` for one game."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from outplay.compiler import ir
from outplay.compiler.front import memory, sequences
from outplay.compiler.front.bytecode import routine
from outplay.compiler.front.facts import Facts, Restart, Retry, World
from outplay.compiler.front.interpreter import Interpreter
from outplay.compiler.front.machine import UNROLLING, Machine, TooLarge
from outplay.compiler.front.values import GAME, NONE, Buffered, Value, is_number, number
from outplay.compiler.ir import Block, Int, Refusal, Var, Where
from outplay.kernel import contract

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
    world: World
    functions: dict[str, list[Block]]


def translate(game: Any, facts: Facts, maxn: bool) -> Translation:
    skipped = {"estimate", "result"} if maxn else {"all_values"}
    for question, method in QUESTIONS.items():
        if method in contract.HOOKS.values() and (maxn or not contract.has_hook(game, method)):
            skipped.add(question)
    questions = [question for question in QUESTIONS if question not in skipped]
    facts.changing |= _assigned_in(type(game).perform) & vars(game).keys()
    while True:
        world = World(game, facts)
        try:
            _note_settings(world)
            return Translation(world, {name: _translate(world, name) for name in questions})
        except Restart:
            continue
        except Refusal as refusal:
            refusal.steps = world.lookups.steps
            raise


def _assigned_in(function: Any) -> set[str]:
    """A first guess at the state, which saves a restart for each attribute."""
    ops = routine(function.__code__).ops if hasattr(function, "__code__") else []
    return {op.arg for op in ops if op.name == "STORE_ATTR"}


def _note_settings(world: World) -> None:
    kind = type(world.game)
    for name in (*contract.SETTINGS, *contract.HOOKS.values()):
        world.lookups.take("own", kind, name)
        world.lookups.take("class", kind, name)


def _definition(game: Any, method: str) -> Where:
    function = getattr(type(game), method, None)
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return Where(code.co_filename, code.co_firstlineno) if code else Where(type(game).__name__, 0)


def _translate(world: World, question: str) -> list[Block]:
    method, unrolled = QUESTIONS[question], world.facts.unrolling
    where = _definition(world.game, method)
    while True:
        unrolling = unrolled.get(method, max(UNROLLING))
        try:
            return _attempt(world, question, where, unrolling)
        except Retry:
            continue
        except TooLarge:
            if unrolling == min(UNROLLING):
                reason = "this is too large to compile, or builds a tuple of varying length"
                raise Refusal(reason, where) from None
            unrolled[method] = max(less for less in UNROLLING if less < unrolling)


def _attempt(world: World, question: str, where: Where, unrolling: int) -> list[Block]:
    last = Block()
    m = Interpreter(world, where, unrolling, _returning(last, question))
    args: list[Value] = [GAME]
    moves = memory.buffer_at(m, ir.MOVE, ir.MOVE)
    if question in ("moves", "candidates", "all_values"):
        out = memory.buffer_at(m, ir.VALUES, ir.VALUES) if question == "all_values" else moves
        args.append(m.allocate(Buffered((out, "list"), 0)))
    elif question in ("perform", "priority", "move_code"):
        args.append(0 if moves.template is None else memory.read(m, moves, 0))
    elif question == "bounds":
        args.append(m.emit("ply"))
    m.translate(getattr(contract, question), args)
    blocks = ir.simplify(m.entry)
    for block in blocks:
        if block.end == "refuse":
            raise block.detail
    return blocks


def _returning(last: Block, question: str) -> Callable[[Machine, Value], None]:
    """Every return goes through one block, so that a key is packed the same way from each."""

    def finish(m: Machine, result: Value) -> None:
        numbers = [] if result is NONE and question != "key" else _numbers(m, result)
        if not last.end:
            last.params = [Var("param", [], m.where) for _ in numbers]
            last.close("return", list(last.params))
        if len(numbers) != len(last.params):
            raise Refusal("table_key() must always return an int, or always a tuple of one length")
        m.block.close("jump", numbers, [last])

    return finish


def _numbers(m: Machine, value: Value) -> list[Int]:
    if is_number(value):
        return [number(value)]
    return [leaf for item in sequences.items_of(m, value) for leaf in _numbers(m, item)]
