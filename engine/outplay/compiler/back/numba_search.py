"""Compiles a search with Numba, into LLVM bitcode that suits every game.

Each function is compiled alone. Its calls, its constants, the places of its registers and its
rule calls to the game are left as references, which `glue` resolves for one search of one game. So
Numba runs once for each search of an installation, and the code holds no Python object, allocation
or reference count.
"""

from __future__ import annotations

import dis
import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir as ll
from numba.core import cgutils, compiler, registry, typed_passes, types, typing, untyped_passes
from numba.core.compiler_machinery import PassManager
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

from outplay.compiler import cache
from outplay.compiler.back.glue import symbol_of
from outplay.searches.rule_calls import RULE_CALLS, Slot
from outplay.searches.search import Search
from outplay.searches.worker import PRIMITIVES, Worker, annotations_of, fields_of, type_name

WORD, HALF, POINTER = ll.IntType(64), ll.IntType(32), cgutils.voidptr_t
ANSWER = ll.LiteralStructType([WORD] * 4)


class Address(types.Type):
    """A bare pointer to one of the search's records or arrays."""


WORKER, SLOT = Address("Worker"), Address("Slot")
ARRAYS = [Address(f"{kind}Words") for kind in ("", "Shared", "Real", "Half")]
WORDS, SHARED_WORDS, REAL_WORDS, HALF_WORDS = ARRAYS
register_model(Address)(models.OpaqueModel)
# Numba would do this at its first compiling, where Ctrl-C could leave it half done for good.
registry.cpu_target.target_context.refresh()
registry.cpu_target.typing_context.refresh()

_TYPES = {"int": types.int64, "Shared": types.int64, "bool": types.boolean, "None": types.none}
_TYPES |= {"float": types.float64} | {kind.name: kind for kind in (WORKER, SLOT, *ARRAYS)}
_TYPES |= {f"tuple[{', '.join(['int'] * n)}]": UniTuple(types.int64, n) for n in (2, 3)}

# Every kind of worker has one type here, so a name means the same in all the searches.
_FIELDS: dict[Address, dict[str, str]] = {WORKER: {}, SLOT: Slot.__annotations__}
_CONSTANTS: set[str] = set()


def _declare_worker(worker: type[Worker]) -> None:
    constants = fields_of(worker).constants
    _TYPES.update({base.__name__: WORKER for base in worker.__mro__ if issubclass(base, Worker)})
    for name, note in dict(annotations_of(worker)).items():
        known = name in _FIELDS[WORKER]
        if known and (_FIELDS[WORKER][name], name in _CONSTANTS) != (note, name in constants):
            raise TypeError(f"{worker.__name__}.{name} is something else in another search")
        _FIELDS[WORKER][name] = note
    _CONSTANTS.update(constants)


def _signature(function: Callable[..., Any]) -> Any:
    notes = {name: _TYPES[type_name(note)] for name, note in function.__annotations__.items()}
    args = [notes.get(name, WORKER) for name in inspect.signature(function).parameters]
    return typing.signature(notes["return"], *args)


def _method_signatures() -> dict[str, Any]:
    found = {name: _signature(method) for name, method in PRIMITIVES.items()}
    for name, rule_call in RULE_CALLS.items():
        more, results = rule_call.form.more, rule_call.form.results
        returned = UniTuple(types.int64, 2) if results == 2 else (types.none, types.int64)[results]
        returned = types.float64 if rule_call.form.is_real else returned
        args = [_TYPES[more.__name__]] if more else []
        found[name] = typing.signature(returned, WORKER, SLOT, *args)
    return found


def _to_word(builder: Any, kind: Any, value: Any) -> Any:
    """A tuple or an address stays as it is."""
    if kind == types.float64:
        return builder.bitcast(value, WORD)
    return builder.zext(value, WORD) if kind == types.boolean else value


def _from_word(builder: Any, kind: Any, word: Any) -> Any:
    if isinstance(kind, Address):
        return builder.inttoptr(word, POINTER)
    if kind == types.float64:
        return builder.bitcast(word, ll.DoubleType())
    return builder.icmp_signed("!=", word, WORD(0)) if kind == types.boolean else word


def _answer_of(signature: Any) -> Any:
    """No larger than it must be, so that it is returned in registers."""
    returned = signature.return_type
    count = len(returned) if isinstance(returned, UniTuple) else int(returned != types.none)
    return ll.LiteralStructType([WORD] * (1 + count))


def _call(
    context: Any, builder: Any, symbol: str, signature: Any, args: Any, catches: bool = False
) -> Any:
    """Calls a function of the search, and passes its fault up if it has one."""
    words = [_to_word(builder, *pair) for pair in zip(signature.args, args, strict=True)]
    form = ANSWER if symbol.startswith("worker.") else _answer_of(signature)
    kind = ll.FunctionType(form, [word.type for word in words])
    answer = builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), words)
    fault = builder.extract_value(answer, 0)
    if catches:
        return fault
    with cgutils.if_unlikely(builder, builder.icmp_signed("!=", fault, WORD(0))):
        builder.ret(builder.trunc(fault, HALF))
    returned = signature.return_type
    if returned == types.none:
        return context.get_dummy_value()
    if isinstance(returned, UniTuple):
        results = [builder.extract_value(answer, 1 + place) for place in range(len(returned))]
        return context.make_tuple(builder, returned, results)
    return _from_word(builder, returned, builder.extract_value(answer, 1))


def _word_at(builder: Any, base: Any, index: Any, word: Any = WORD) -> Any:
    return builder.gep(builder.bitcast(base, word.as_pointer()), [index], inbounds=True)


def _linked(builder: Any, symbol: str) -> Any:
    """A number that the glue defines."""
    module = builder.module
    return builder.load(module.globals.get(symbol) or ll.GlobalVariable(module, WORD, symbol))


def _field_at(builder: Any, kind: Any, base: Any, name: str) -> Any:
    if kind == WORKER:
        return _word_at(builder, base, _linked(builder, f"place.{name}"))
    return _word_at(builder, base, WORD(list(_FIELDS[SLOT]).index(name)))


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
            if kind == WORKER and name in templates:
                return types.BoundFunction(templates[name], kind)
            return _TYPES.get(_FIELDS.get(kind, {}).get(name, ""))

    templates = {name: _declare_method(name, full) for name, full in _method_signatures().items()}

    @lower_getattr_generic(Address)  # type: ignore[untyped-decorator]
    def get(context: Any, builder: Any, kind: Any, base: Any, name: str) -> Any:
        note = _FIELDS[kind][name]
        if kind == WORKER and name in _CONSTANTS:
            word = _linked(builder, f"constant.{name}")
        else:
            word = _load(builder, _field_at(builder, kind, base, name), name, note == "Shared")
        return _from_word(builder, _TYPES[note], word)

    @lower_setattr_generic(Address)  # type: ignore[untyped-decorator]
    def put(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
        kind, given = signature.args
        note = _FIELDS[kind][name]
        word = _to_word(builder, _TYPES[note], context.cast(builder, args[1], given, _TYPES[note]))
        _store(builder, _field_at(builder, kind, args[0], name), word, name, note == "Shared")


def _declare_method(name: str, full: Any) -> Any:
    bound = typing.signature(full.return_type, *full.args[1:], recvr=WORKER)

    @lower_builtin(f"worker.{name}", *full.args)  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(context, builder, f"worker.{name}", full, args)

    members = {"key": f"worker.{name}", "generic": lambda self, args, keywords: bound}
    return type(name, (typing.templates.AbstractTemplate,), members)


def _declare_array(kind: Address) -> None:
    item, word = (
        _TYPES["float" if kind == REAL_WORDS else "int"],
        HALF if kind == HALF_WORDS else WORD,
    )

    def typed(result: Any, *rest: Any) -> Callable[[Any], Any]:
        def typer(array: Any, index: Any, item: Any = None) -> Any:
            return typing.signature(result, array, types.int64, *rest) if array == kind else None

        return lambda context: typer

    type_callable(operator.getitem)(typed(item))
    type_callable(operator.setitem)(typed(types.none, item))

    @lower_builtin(operator.getitem, kind, types.int64)  # type: ignore[untyped-decorator]
    def get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        found = _load(
            builder, _word_at(builder, args[0], args[1], word), kind.name, kind == SHARED_WORDS
        )
        return _from_word(builder, item, builder.zext(found, WORD))

    @lower_builtin(operator.setitem, kind, types.int64, item)  # type: ignore[untyped-decorator]
    def put(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        given = builder.trunc(_to_word(builder, item, args[2]), word)
        _store(
            builder,
            _word_at(builder, args[0], args[1], word),
            given,
            kind.name,
            kind == SHARED_WORDS,
        )
        return context.get_dummy_value()


@functools.cache
def _declare_function(function: Callable[..., Any]) -> None:
    signature, catches = _signature(function), hasattr(function, "__wrapped__")
    told = typing.signature(types.int64, *signature.args) if catches else signature

    def typer(*args: Any) -> Any:
        return told

    typer.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    type_callable(function)(lambda context: typer)

    @lower_builtin(function, *signature.args)  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _call(context, builder, symbol_of(function), signature, args, catches)


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's other passes serve closures, arrays and objects, and would take most of the time."""

    def define_pipelines(self) -> list[Any]:
        passes = PassManager("search")
        for name in ("TranslateByteCode", "FixupArgs", "IRProcessing", "ReconstructSSA"):
            passes.add_pass(getattr(untyped_passes, name))
        for name in ("NopythonTypeInference", "PreLowerStripPhis", "NativeLowering"):
            passes.add_pass(getattr(typed_passes, name))
        passes.add_pass(typed_passes.NoPythonBackend)
        passes.finalize()
        return [passes]


class _Typing:
    """Numba's own, but it tries each of an operator's many signatures only once."""

    def __init__(self, context: Any) -> None:
        self._context, self._signatures = context, dict[object, Any]()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, args: Any, named: Any) -> Any:
        args = (*map(types.misc.unliteral, args),)
        if (key := (function, *args)) not in self._signatures:
            self._signatures[key] = self._context.resolve_function_type(function, args, named)
        return self._signatures[key]


_TYPING = _Typing(registry.cpu_target.typing_context)


@functools.cache
def _compile(function: Callable[..., Any]) -> bytes:
    """The function's bitcode, in which it follows the search's way of calling."""
    target, signature = registry.cpu_target, _signature(function)
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.forceinline, flags.error_model = False, True, "numpy"
    result = compiler.compile_extra(
        _TYPING,
        target.target_context,
        function,
        signature.args,
        signature.return_type,
        flags,
        {},
        pipeline_class=_Pipeline,
    )
    context = result.target_context
    module = context.create_module("wrapper")
    scalars = types.boolean, types.float64
    words = [WORD if a in scalars else context.get_value_type(a) for a in signature.args]
    wrapper = ll.Function(
        module, ll.FunctionType(_answer_of(signature), words), symbol_of(function)
    )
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
    if isinstance(returned, Address):
        results = [builder.ptrtoint(value, WORD)]
    answer = _answer_of(signature)(None)
    for place, word in enumerate([fault, *results]):
        answer = builder.insert_value(answer, word, place)
    builder.ret(answer)
    linked = llvm.parse_assembly(str(module))
    linked.link_in(llvm.parse_assembly(result.library.get_llvm_str()))
    for helper in result.library._linking_libraries:  # Numba's own `min`, `max` and `int`
        linked.link_in(llvm.parse_bitcode(helper._get_module_for_linking().as_bitcode()))
    return bytes(linked.as_bitcode())


def reachable(tasks: tuple[Callable[..., Any], ...]) -> list[Callable[..., Any]]:
    found = list(tasks)
    for function in found:
        inner = inspect.unwrap(function)
        steps = dis.get_instructions(inner)
        names = dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL")
        named = map(inner.__globals__.get, names)
        found += [one for one in named if inspect.isfunction(one) and one not in found]
    return found


_declare_records()
for _array in ARRAYS:
    _declare_array(_array)


def compile_search(search: Search) -> bytes:
    """The search as LLVM bitcode."""
    _declare_worker(search.worker)
    functions = reachable(search.entries)
    for function in functions:
        if function.__module__ != search.worker.__module__:
            cache.require_covered(inspect.unwrap(function))
        _declare_function(function)
    whole, *others = (llvm.parse_bitcode(_compile(inspect.unwrap(one))) for one in functions)
    for module in others:
        whole.link_in(module)
    return bytes(whole.as_bitcode())
