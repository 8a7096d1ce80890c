"""Callables and weak references that lead back into a state, which `copy` would leave pointing at
the original."""

from __future__ import annotations

import functools
import re
import types
import weakref
from collections.abc import Container, Iterable
from typing import Any

from outplay.game.bytecode import usage
from outplay.game.codecs.base import (
    CACHED,
    CALLABLES,
    MET,
    MISSING,
    REFERENCES,
    STATE,
    Memo,
    copied,
    held,
    is_fixed,
    variables,
    within,
)

_IN_A_METHOD = re.compile(r"\w\.\w+\.<locals>")


def captured(value: Any) -> list[Any]:
    """Those of its variables that could change. Any other kind of value has none."""
    if type(value) not in REFERENCES:
        return []
    if type(value) is types.FunctionType and rebinds(value):
        return variables(value)
    return [one for one in variables(value) if not is_fixed(one)]


def may_be_bound(value: Any) -> bool:
    """A variable that holds a number may be one that another closure assigns to."""
    return bool((type(value) is types.FunctionType and value.__closure__) or captured(value))


def rebound_cells(values: Iterable[Any]) -> set[int]:
    """The ids of the variables of those closures that assign to one. They are part of the state."""
    functions = (one for one in within(values, through=True) if type(one) is types.FunctionType)
    return {id(cell) for one in functions if rebinds(one) for cell in one.__closure__ or ()}


def rebinds(function: Any) -> bool:
    """Whether it assigns to a `nonlocal` variable."""
    code = function.__code__
    return any(("local", name) in usage(code).writes for name in code.co_freevars)


def holds_state(value: Any, game: object) -> bool:
    """Whether it is a game's own function, and writes to variables other than the game."""
    if type(value) is not types.FunctionType or not is_bound(value, ()):
        return False
    cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
    free = {("local", name) for name, cell in cells if held(cell) is not game}
    return any(path[:2] in free for path in usage(value.__code__).writes)


def is_bound(value: Any, state: Container[int]) -> bool:
    """Whether it leads to one of the objects with these ids, or has a state of its own."""
    for part in within([value], through=True):
        if id(part) in state and not is_fixed(part) and type(part) not in REFERENCES:
            return True
        if type(part) is types.FunctionType and part.__closure__:
            is_instances = _IN_A_METHOD.search(part.__code__.co_qualname) and captured(part)
            if is_instances or rebinds(part) or any(id(cell) in state for cell in part.__closure__):
                return True
    return False


def copy_of(value: Any, memo: Memo) -> Any:
    """A first pass only lists it, as the state's parts are not yet known."""
    holds = may_be_bound(value)
    is_own = holds and STATE in memo and is_bound(value, memo[STATE])
    if holds and STATE not in memo:
        memo.setdefault(CALLABLES, []).append(value)
    if type(value) is types.FunctionType:
        memo.setdefault(MET, {})[id(value.__code__ if is_own else value)] = value
    return _rebuilt(value, memo) if is_own else value


def _rebuilt(value: Any, memo: Memo) -> Any:
    """The same callable or reference, over copies of what it holds."""
    kind = type(value)
    if kind is types.FunctionType:
        return _rebuilt_function(value, memo)
    target = copied(variables(value)[0], memo)
    if id(value) in memo:  # the target holds it
        return memo[id(value)]
    if kind is weakref.ReferenceType:
        twin: Any = weakref.ref(target)
    elif kind in weakref.ProxyTypes:
        twin = weakref.proxy(target)
    elif kind is CACHED:
        twin = functools.lru_cache(**value.cache_parameters())(target)
    else:
        twin = getattr(target, value.__name__)
    memo[id(value)] = twin
    return twin


def _rebuilt_function(function: Any, memo: Memo) -> Any:
    """Functions that share a variable go on sharing it."""
    old = function.__closure__ or ()
    new = [cell for cell in old if id(cell) not in memo]
    cells = tuple(memo.setdefault(id(cell), types.CellType()) for cell in old)
    twin = types.FunctionType(function.__code__, function.__globals__, None, None, cells)
    memo[id(function)] = twin
    twin.__name__, twin.__qualname__ = function.__name__, function.__qualname__
    for cell in new:
        if (content := held(cell)) is not MISSING:
            memo[id(cell)].cell_contents = copied(content, memo)
    twin.__defaults__ = copied(function.__defaults__, memo)
    twin.__kwdefaults__ = copied(function.__kwdefaults__, memo)
    vars(twin).update({name: copied(part, memo) for name, part in vars(function).items()})
    return twin
