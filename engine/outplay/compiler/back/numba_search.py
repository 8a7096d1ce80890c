"""Compiles `outplay.kernel` with Numba, into LLVM bitcode that suits every game.

Each function is compiled alone. Its calls, its traits and its questions to the game are left as
references, which `glue` resolves for a particular game. So Numba runs once for an installation,
and the search holds no Python object, allocation or reference count.
"""

from __future__ import annotations

import importlib
import inspect
import operator
import pkgutil
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir as ll
from numba.core import cgutils, compiler, registry, types, typing
from numba.core.types.containers import UniTuple
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

import outplay.kernel
from outplay.compiler import records
from outplay.kernel import worker
from outplay.model import scores

WORD, POINTER = ll.IntType(64), cgutils.voidptr_t
ANSWER = ll.LiteralStructType([WORD] * 4)


class Address(types.Type):
    """A bare pointer to one of the search's records or arrays."""


WORKER, SLOT = Address("Worker"), Address("Slot")
WORDS, SHARED_WORDS = Address("Words"), Address("SharedWords")
register_model(Address)(models.OpaqueModel)

_TYPES = {"int": types.int64, "Shared": types.int64, "bool": types.boolean, "None": types.none}
_TYPES |= {kind.name: kind for kind in (WORKER, SLOT, WORDS, SHARED_WORDS)}
_TYPES |= {f"tuple[{', '.join(['int'] * n)}]": UniTuple(types.int64, n) for n in (2, 3)}

_TRAITS = worker.Traits.__annotations__
_FIELDS = {
    WORKER: _TRAITS | worker.Registers.__annotations__ | worker.Arrays.__annotations__,
    SLOT: worker.Slot.__annotations__,
}
_METHODS = {
    name: method
    for group in (worker.Rules, worker.Primitives)
    for name, method in vars(group).items()
    if inspect.isfunction(method)
}


def _type_of(annotation: Any) -> Any:
    plain = isinstance(annotation, type)
    return _TYPES[annotation.__name__ if plain else str(annotation)]


def _signature(function: Callable[..., Any], **known: Any) -> Any:
    notes = function.__annotations__
    args = [known.get(n) or _type_of(notes[n]) for n in inspect.signature(function).parameters]
    return typing.signature(_type_of(notes["return"]), *args)


def _to_word(builder: Any, kind: Any, value: Any) -> Any:
    return builder.zext(value, WORD) if kind == types.boolean else value


def _from_word(builder: Any, kind: Any, word: Any) -> Any:
    if isinstance(kind, Address):
        return builder.inttoptr(word, POINTER)
    return builder.icmp_signed("!=", word, WORD(0)) if kind == types.boolean else word


def _call(context: Any, builder: Any, symbol: str, signature: Any, args: Any) -> Any:
    """Calls a function of the kernel, and passes its fault up if it has one."""
    words = [_to_word(builder, *pair) for pair in zip(signature.args, args, strict=True)]
    kind = ll.FunctionType(ANSWER, [word.type for word in words])
    answer = builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), words)
    fault = builder.extract_value(answer, 0)
    with cgutils.if_unlikely(builder, builder.icmp_signed("!=", fault, WORD(0))):
        builder.ret(builder.trunc(fault, ll.IntType(32)))
    returned = signature.return_type
    if returned == types.none:
        return context.get_dummy_value()
    if isinstance(returned, UniTuple):
        results = [builder.extract_value(answer, 1 + place) for place in range(len(returned))]
        return context.make_tuple(builder, returned, results)
    return _from_word(builder, returned, builder.extract_value(answer, 1))


def _word_at(builder: Any, base: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(base, WORD.as_pointer()), [index], inbounds=True)


def _field_at(builder: Any, kind: Any, base: Any, name: str) -> Any:
    place = records.FIELDS.index(name) if kind == WORKER else list(_FIELDS[SLOT]).index(name)
    return _word_at(builder, base, WORD(place))


def _tagged(builder: Any, instruction: Any, region: str) -> Any:
    """Tells LLVM that memory of different regions never overlaps."""
    module = builder.module
    root = module.add_metadata([ll.MetaDataString(module, "outplay")])
    kind = module.add_metadata([ll.MetaDataString(module, region), root, WORD(0)])
    instruction.set_metadata("tbaa", module.add_metadata([kind, kind, WORD(0)]))
    return instruction


def _load(builder: Any, address: Any, region: str, shared: bool) -> Any:
    loaded = builder.load_atomic(address, "monotonic", 8) if shared else builder.load(address)
    return _tagged(builder, loaded, region)


def _store(builder: Any, address: Any, word: Any, region: str, shared: bool) -> None:
    done = (
        builder.store_atomic(word, address, "monotonic", 8)
        if shared
        else builder.store(word, address)
    )
    _tagged(builder, done, region)


def _declare_records() -> None:
    @infer_getattr
    class Attributes(typing.templates.AttributeTemplate):  # type: ignore[misc]
        key = Address

        def generic_resolve(self, kind: Any, name: str) -> Any:
            if kind == WORKER and name in _METHODS:
                return types.BoundFunction(templates[name], kind)
            return _TYPES.get(_FIELDS.get(kind, {}).get(name, ""))

    templates = {name: _declare_method(name, method) for name, method in _METHODS.items()}

    @lower_getattr_generic(Address)  # type: ignore[untyped-decorator]
    def get(context: Any, builder: Any, kind: Any, base: Any, name: str) -> Any:
        note = _FIELDS[kind][name]
        if kind == WORKER and name in _TRAITS:
            symbol = f"trait.{name}"
            trait = builder.module.globals.get(symbol) or ll.GlobalVariable(
                builder.module, WORD, symbol
            )
            word = builder.load(trait)
        else:
            word = _load(builder, _field_at(builder, kind, base, name), name, note == "Shared")
        return _from_word(builder, _TYPES[note], word)

    @lower_setattr_generic(Address)  # type: ignore[untyped-decorator]
    def put(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
        kind, given = signature.args
        note = _FIELDS[kind][name]
        word = _to_word(builder, _TYPES[note], context.cast(builder, args[1], given, _TYPES[note]))
        _store(builder, _field_at(builder, kind, args[0], name), word, name, note == "Shared")


def _declare_method(name: str, method: Callable[..., Any]) -> Any:
    full = _signature(method, self=WORKER)
    bound = typing.signature(full.return_type, *full.args[1:], recvr=WORKER)

    @lower_builtin(f"worker.{name}", *full.args)  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(context, builder, f"worker.{name}", full, args)

    members = {"key": f"worker.{name}", "generic": lambda self, args, keywords: bound}
    return type(name, (typing.templates.AbstractTemplate,), members)


def _declare_operations() -> None:
    def arrays_only(result: Any, *rest: Any) -> Callable[[Any], Any]:
        def typer(array: Any, index: Any, item: Any = None) -> Any:
            known = array in (WORDS, SHARED_WORDS)
            return typing.signature(result, array, types.int64, *rest) if known else None

        return lambda context: typer

    type_callable(operator.getitem)(arrays_only(types.int64))
    type_callable(operator.setitem)(arrays_only(types.none, types.int64))

    @lower_builtin(operator.getitem, Address, types.int64)  # type: ignore[untyped-decorator]
    def get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = signature.args[0]
        return _load(builder, _word_at(builder, *args), kind.name, kind == SHARED_WORDS)

    @lower_builtin(operator.setitem, Address, types.int64, types.int64)  # type: ignore[untyped-decorator]
    def put(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = signature.args[0]
        _store(builder, _word_at(builder, *args[:2]), args[2], kind.name, kind == SHARED_WORDS)
        return context.get_dummy_value()


def _declare_function(function: Callable[..., Any]) -> None:
    signature = _signature(function)

    def typer(*args: Any) -> Any:
        return signature

    typer.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    type_callable(function)(lambda context: typer)

    @lower_builtin(function, *signature.args)  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _call(context, builder, f"search.{function.__name__}", signature, args)


def _compile(function: Callable[..., Any]) -> Any:
    """The function's module, in which it follows the kernel's way of calling."""
    target, signature = registry.cpu_target, _signature(function)
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.forceinline, flags.error_model = False, True, "numpy"
    result = compiler.compile_extra(
        target.typing_context,
        target.target_context,
        function,
        signature.args,
        signature.return_type,
        flags,
        {},
    )
    context = result.target_context
    module = context.create_module("wrapper")
    kind = ll.FunctionType(
        ANSWER, [POINTER if isinstance(a, Address) else WORD for a in signature.args]
    )
    wrapper = ll.Function(module, kind, f"search.{function.__name__}")
    wrapper.attributes.add("noinline" if hasattr(function, "outlined") else "alwaysinline")
    wrapper.attributes.add("nounwind")
    builder = ll.IRBuilder(wrapper.append_basic_block())
    args = [
        arg if isinstance(kind, Address) else _from_word(builder, kind, arg)
        for kind, arg in zip(signature.args, wrapper.args, strict=True)
    ]
    returned = signature.return_type
    inner = context.declare_function(module, result.fndesc)
    status, value = context.call_conv.call_function(builder, inner, returned, signature.args, args)
    fault = builder.select(status.is_error, builder.zext(status.code, WORD), WORD(0))
    if isinstance(returned, UniTuple):
        results = cgutils.unpack_tuple(builder, value)
    else:
        results = [] if returned == types.none else [_to_word(builder, returned, value)]
    answer = ANSWER(None)
    for place, word in enumerate([fault, *results]):
        answer = builder.insert_value(answer, word, place)
    builder.ret(answer)
    linked = llvm.parse_assembly(str(module))
    linked.link_in(llvm.parse_assembly(result.library.get_llvm_str()))
    for helper in result.library._linking_libraries:  # Numba's own `min`, `max` and `int`
        linked.link_in(llvm.parse_bitcode(helper._get_module_for_linking().as_bitcode()))
    return linked


def _functions() -> list[Callable[..., Any]]:
    found: list[Any] = [m for m in vars(scores).values() if inspect.isfunction(m)]
    for info in pkgutil.iter_modules(outplay.kernel.__path__, "outplay.kernel."):
        if not info.name.endswith((".contract", ".worker")):
            members = vars(importlib.import_module(info.name)).values()
            found += [m for m in members if inspect.isfunction(m) and m.__module__ == info.name]
    return found


_declare_records()
_declare_operations()
for _function in _functions():
    _declare_function(_function)


def compile_search() -> bytes:
    """The whole search as LLVM bitcode."""
    whole, *others = map(_compile, _functions())
    for module in others:
        whole.link_in(module)
    return bytes(whole.as_bitcode())
