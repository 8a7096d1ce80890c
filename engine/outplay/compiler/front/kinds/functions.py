"""Functions and methods. A body is translated in place, unless it is recursive or large."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from types import CodeType, FunctionType, MethodType
from typing import Any

from outplay.compiler.front.bytecode import routine
from outplay.compiler.front.facts import NotConstant
from outplay.compiler.front.kinds.dicts import keywords_of, of_known_keys
from outplay.compiler.front.kinds.objects import Known
from outplay.compiler.front.kinds.sequences import Tuple, is_fleeting
from outplay.compiler.front.library import SHORTCUTS, StandIn, is_trusted, stand_in
from outplay.compiler.front.machine import Frame, Machine
from outplay.compiler.front.prelude import sequences, set_tables, special
from outplay.compiler.front.values import NULL, Answer, Call, Part, Parts, Value, kind
from outplay.compiler.ir import Int, Refusal
from outplay.compiler.lookups import How
from outplay.game.states import MISSING

DEEPEST_PRELUDE = 6  # as when lists of lists are compared
LARGE = 2500  # work. A function that has taken more is not inlined again.

_FOLDED = {*map(id, (str, int, float, repr, format, ord, round, bin, oct, hex))}
_NEVER_INLINED: frozenset[object] = frozenset(
    {special.step, sequences.merge_sort, *set_tables.SHARED}
)


@functools.cache
def _takes(function: Callable[..., Any], count: int, *names: str) -> bool:
    try:
        inspect.signature(function).bind(*range(count), **dict.fromkeys(names))
    except TypeError:
        return False
    return True


@kind
class Outer(Value):
    """A variable of a function that had finished before the search began."""

    function: FunctionType
    place: int


@kind
class Function(Known):
    def call(self, m: Machine, args: list[Value], named: dict[str, Value]) -> Answer:
        function = self.constant
        package = str(function.__module__).partition(".")[0]
        if stand_in(function) or package in ("numpy", "random", "re"):
            return super().call(m, args, named)

        def default(key: str) -> Value | None:
            if not is_trusted(function):
                found = m.context.lookups.take(How.DEFAULT, function, key)
            elif key.startswith("-"):
                from_the_end = dict(enumerate(reversed(function.__defaults__ or ())))
                found = from_the_end.get(~int(key), MISSING)
            else:
                found = (function.__kwdefaults__ or {}).get(key, MISSING)
            return None if found is MISSING else m.wrap(found)

        code = function.__code__
        cells = [Outer(function, place) for place in range(len(code.co_freevars))]
        return _started(m, code, function, cells, _bound(m, code, args, named, default))


@kind
class Closure(Value):
    """A function that the code itself defines."""

    code: CodeType
    owner: Any  # the function whose globals it sees
    defaults: Parts[Value] = ()
    keyword_defaults: Part[Value] = NULL
    cells: Parts[Value] = ()
    types = frozenset({FunctionType})

    def key(self) -> object:
        return id(self.code), super().key()  # code from different lines can be equal

    def truth(self, m: Machine) -> Int:
        return 1

    def call(self, m: Machine, args: list[Value], named: dict[str, Value]) -> Answer:
        def default(key: str) -> Value | None:
            if key.startswith("-"):
                return self.defaults[int(key)] if -int(key) <= len(self.defaults) else None
            given = self.keyword_defaults
            return None if given is NULL else keywords_of(m, given).get(key)

        variables = _bound(m, self.code, args, named, default)
        return _started(m, self.code, self.owner, [*self.cells], variables)


@kind
class Method(Value):
    function: Part[Value]
    receiver: Part[Value]
    types = frozenset({MethodType})
    has_true_type = False

    def truth(self, m: Machine) -> Int:
        return 1

    def call(self, m: Machine, args: list[Value], named: dict[str, Value]) -> Answer:
        return Call(self.function, (self.receiver, *args), named)


@kind
class Replacement(Value):
    """The stand-in for a built-in."""

    stand_in: StandIn
    original: Any

    def key(self) -> object:
        return Replacement, id(self.original)

    def _folded(self, m: Machine, args: list[Value], named: dict[str, Value]) -> Answer | None:
        """What works on strings and numbers that are known now is simply run."""
        owner = getattr(self.original, "__objclass__", self.original)
        if named or id(owner) not in _FOLDED:
            return None
        given = [arg.known(m) for arg in args]
        if any(one is MISSING for one in given):
            return None
        try:
            found = self.original(*given)
        except Exception as error:
            m.throw(type(error))
        return Call(list, (m.wrap((*found,)),)) if type(found) is list else m.wrap(found)

    def _plainest(
        self, m: Machine, args: list[Value], named: dict[str, Value]
    ) -> tuple[list[Value], dict[str, Value]]:
        """The same call, by place where it can be, and without keywords that give the default."""
        try:
            signature = inspect.signature(self.original)
            bound = signature.bind(*args, **named)
        except (TypeError, ValueError):
            return args, named
        for name in named.keys() & signature.parameters.keys():
            default, given = signature.parameters[name].default, named[name].known(m)
            if type(default) is type(given) and default == given:
                del bound.arguments[name]
        return [*bound.args], {**bound.kwargs}

    def call(self, m: Machine, args: list[Value], named: dict[str, Value]) -> Answer:
        function, is_native, settles = self.stand_in
        if folded := self._folded(m, args, named):
            return folded
        quick = None if named else SHORTCUTS.get(id(self.original))
        if quick and (found := quick(m, args)):
            return found  # type: ignore[no-any-return]
        if not _takes(function, is_native + len(args), *named):
            args, named = self._plainest(m, args, named)
            if not _takes(function, is_native + len(args), *named):
                raise Refusal(f"{self.original.__name__} is not compiled with these arguments")
        if not is_native:
            return Function(function).call(m, args, named)
        # One that takes its arguments as they come still knows the kind of the first.
        args = [arg.settled(m) if settles or not place else arg for place, arg in enumerate(args)]
        answer: Answer = function(m, *args, **named)
        return answer


def callable_for(m: Machine, function: Callable[..., Any], args: tuple[Value, ...]) -> Value:
    """What to call for a built-in, or for a function of the prelude."""
    replacement = stand_in(function)
    if replacement is None:
        return Function(function)
    if inspect.ismethoddescriptor(function) and hasattr(function, "__objclass__"):
        receiver = args[0].settled(m).types if args else ()
        m.expect(
            bool(receiver) and all(issubclass(t, function.__objclass__) for t in receiver),
            TypeError,
        )
    return Replacement(replacement, function)


def is_large(m: Machine, frame: Frame) -> bool:
    """Whether this is a user's function that has cost too much to be inlined again."""
    is_named = not frame.routine.code.co_name.startswith("<")
    return frame.is_users and is_named and m.context.costs.get(frame.routine, 0) > LARGE


def _started(
    m: Machine, code: CodeType, owner: FunctionType, cells: list[Any], variables: list[Value]
) -> Value:
    """A call's answer. That is a frame which has yet to run, if the function is inlined."""
    body = routine(code)
    if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise Refusal(f"{code.co_name} is asynchronous; make it a plain function")
    variables += [NULL] * (body.first_free - len(variables)) + cells + [NULL]
    frame = Frame(body, owner, 0, variables, [])
    if code.co_flags & inspect.CO_GENERATOR:
        return frame.pause()
    if (constant := m.folded(frame)) is not None:
        return constant
    depth = sum(other.routine is body for other in m.frames)
    is_outlined = is_large(m, frame) and not (m.is_folding or any(map(is_fleeting, variables)))
    deepest = DEEPEST_PRELUDE if is_trusted(owner) else 0
    if is_outlined or owner in _NEVER_INLINED or depth > deepest:
        if m.is_folding:
            raise NotConstant
        return m.call_outlined(frame)
    return frame.pause()


def _bound(
    m: Machine,
    code: CodeType,
    args: list[Value],
    named: dict[str, Value],
    default: Callable[[str], Value | None],
) -> list[Value]:
    """The parameters. A default is asked for by its negative place, or by its keyword."""
    count, named = code.co_argcount, dict(named)
    variables = args[:count]
    for place in range(len(variables), count + code.co_kwonlyargcount):
        name = code.co_varnames[place]
        given = named.pop(name, None) if place >= code.co_posonlyargcount else None
        default_key = str(place - count) if place < count else name
        variables.append(given or default(default_key) or m.throw(TypeError))
    if code.co_flags & inspect.CO_VARARGS:
        variables.append(Tuple(tuple(args[count:])))
    else:
        m.expect(len(args) <= count, TypeError)
    if code.co_flags & inspect.CO_VARKEYWORDS:
        m.require(named.keys().isdisjoint(code.co_varnames[code.co_posonlyargcount : count]))
        variables.append(of_known_keys(m, [(m.wrap(name), one) for name, one in named.items()]))
    else:
        m.expect(not named, TypeError)
    return variables
