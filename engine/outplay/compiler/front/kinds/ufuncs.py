"""Making arrays, and NumPy's functions of each element. NumPy itself is asked for every dtype."""

from __future__ import annotations

import itertools
import sys
from typing import Any

from outplay.compiler import ir
from outplay.compiler.contents import ITEMS
from outplay.compiler.front import memory
from outplay.compiler.front.kinds import floats, masks, numbers
from outplay.compiler.front.kinds.arrays import (
    UFUNCS,
    Array,
    Dtype,
    Flat,
    cast,
    element,
    ints_in,
    laid_out,
    sized,
)
from outplay.compiler.front.kinds.floats import Float
from outplay.compiler.front.kinds.lists import Filling, Items, List, new_list
from outplay.compiler.front.kinds.literals import NONE
from outplay.compiler.front.kinds.numbers import OPERATORS, Number, boolean, sample
from outplay.compiler.front.kinds.objects import Known
from outplay.compiler.front.kinds.sequences import LIST, Constant, Sequence, Tuple, Vector
from outplay.compiler.front.kinds.texts import Text, equal
from outplay.compiler.front.library import native
from outplay.compiler.front.machine import Machine
from outplay.compiler.front.prelude import arrays as prelude
from outplay.compiler.front.prelude import bulk, primitives
from outplay.compiler.front.templates import chosen, options_of
from outplay.compiler.front.values import Answer, Call, Composite, Part, Parts, Value, kind
from outplay.compiler.ir import Fault, Int, Op, Refusal, Var
from outplay.game.states import MISSING

_OPERATORS = {UFUNCS[one.name]: one for one in OPERATORS.values() if one.name in UFUNCS}
_UNARY = {UFUNCS[name]: name for name in ("neg", "pos", "abs", "invert")}
_SHAPES_DIFFER = "these arrays' shapes do not fit together"


def _numpy() -> Any:
    return sys.modules["numpy"]


def _admitted(dtype: Any) -> Any:
    if not (dtype.kind in "biuO" or dtype.char in "df" or (dtype.kind == "U" and dtype.itemsize)):
        raise Refusal(f"an array of {dtype} is not compiled")
    return dtype


@native(primitives.dtype_of)
def _dtype_of(m: Machine, given: Value) -> Value:
    if isinstance(given, Dtype):
        return given
    known = given.constant if isinstance(given, Known) else given.known(m)
    if known is MISSING:
        raise Refusal("this dtype must be known when the game is compiled")
    return Dtype(_admitted(_numpy().dtype("U1" if known is str else known)))


def _samples(m: Machine, value: Value) -> list[Any]:
    """A Python value for each type that this may have."""
    if isinstance(value, Array | Dtype):
        return [_numpy().ones(1, value.dtype) if isinstance(value, Array) else value.dtype]
    if isinstance(value, Text) or value is NONE:
        return [" " if (known := value.known(m)) is MISSING else known]
    if not isinstance(value, Number | Float):
        raise Refusal(f"NumPy is given {value}, which is not compiled")
    return [*map(sample, value.types)]


def result_dtype(m: Machine, name: str, args: tuple[Value, ...]) -> Any:
    numpy, found = _numpy(), {}
    for samples in itertools.product(*(_samples(m, arg) for arg in args)):
        try:
            with numpy.errstate(all="ignore"):
                result = getattr(numpy, name)(*samples)
        except TypeError:
            raise Refusal(f"NumPy has no {name} for these types") from None
        dtype = result if isinstance(result, numpy.dtype) else numpy.asarray(result).dtype
        # Some versions count with Python's own int.
        is_plain = type(result) is int
        found[dtype] = numpy.dtype(dtype, metadata={"plain": True}) if is_plain else dtype
    if len(found) > 1:
        m.context.need_exact_types()
    return _admitted(found.popitem()[1])


@native(primitives.result_dtype)
def _result_dtype(m: Machine, name: Value, *args: Value) -> Value:
    return Dtype(result_dtype(m, name.known(m), args))


@native(primitives.dtypes_for)
def _dtypes_for(m: Machine, items: Sequence) -> Value:
    held: Value = items
    if isinstance(items, List):
        held = items.held(m)
    elif isinstance(items, Constant):
        held = m.spill(items)
    if isinstance(held, Vector):
        field = memory.refreshed(m, held.pool, ITEMS)
        m.context.use(field)
        values = [field.template or m.fail()]
    else:
        values = [*held.items] if isinstance(held, Items | Tuple) else [Number(0)]
    choices = [[*options_of(value)] for value in values]
    # Rows have been taken apart, though they may share a template with their items.
    choices = [[one for one in c if not one.types <= {list, tuple}] or c for c in choices]
    options = [option for choice in choices for option in choice]
    if any(isinstance(option, Text) for option in options) and (
        isinstance(held, Vector) or not all(isinstance(value.known(m), str) for value in values)
    ):
        # Taken for numbers if it can be: a string that does turn up is refused as it is put in.
        choices = [[one for one in choice if not isinstance(one, Text)] for choice in choices]
        if not all(choices):
            raise Refusal("this array's type depends on its strings' lengths; give it a dtype")
    each = [{_numpy().array([x]).dtype for o in c for x in _samples(m, o)} for c in choices]
    dtype = _admitted(_numpy().result_type(*set.union(*each)))
    is_certain = any(found == {dtype} for found in each) or len(set.union(*each)) == 1
    if not is_certain and any(len(option.types) > 1 for option in options):
        m.context.need_exact_types()
    return Tuple((Dtype(dtype), boolean(int(is_certain or all(len(found) == 1 for found in each)))))


@native(primitives.new_array)
def _new_array(
    m: Machine, elements: Sequence, shape: Value, dtype: Dtype, *models: Array
) -> Answer:
    """The elements are given row by row. It is laid out as the models are."""
    sizes = ints_in(m, shape)
    return fresh(m, dtype.dtype, sizes, elements, order_like(m, [*models], len(sizes)))


@native(bulk.blank_elements)
def _blank_elements(m: Machine, dtype: Dtype, count: Number) -> Value:
    pool = m.context.pool_at(m.place(), dtype.dtype)
    return Filling(Vector(pool, Number(memory.new_vector(m, pool, count.raw))))


@native(primitives.take_over)
def _take_over(m: Machine, storage: Sequence, shape: Value, dtype: Dtype, strides: Value) -> Value:
    sizes, steps = ((*map(sized, ints_in(m, numbers)),) for numbers in (shape, strides))
    m.require(len(sizes) == len(steps))  # where arrays of several ranks share one call
    return Array(dtype.dtype, storage, sized(0), sizes, steps)


@native(primitives.as_joined)
def _as_joined(m: Machine, array: Array, parts: Sequence) -> Answer:
    known = parts.known_items(m)
    models: list[Any] = [one.settled(m) for one in known or [parts.at(m, 0)]]
    order = order_like(m, models, len(array.shape), joins=True)
    if known is None and order != sorted(order):
        raise Refusal("this joins a varying number of transposed arrays; copy them first")
    if order == order_like(m, [array], len(order)):
        return array
    return fresh(m, array.dtype, [size.raw for size in array.shape], Flat(array), order)


def _is_closer(m: Machine, stride: Int, other: Int) -> bool:
    is_multiple = isinstance(stride, Var) and stride.op is Op.MUL and other in stride.args
    if other in (1, -1) or stride is other or is_multiple:
        return False
    sizes = (abs(one) if isinstance(one, int) else m.emit(Op.ABS, one) for one in (stride, other))
    return m.decide(m.emit(Op.LT, *sizes))


def order_like(m: Machine, models: list[Array], ndim: int, joins: bool = False) -> list[int]:
    """The order in which NumPy lays out a new array's axes, outermost first.

    It decides whether `ravel` and `reshape` give a view, and the order in which floats are added.
    Two axes change places only if all the models that have both agree.
    `concatenate` sorts them from the outermost, and everything else from the innermost.
    """
    rows: list[list[Int]] = [
        [*[0] * (ndim - len(model.shape)), *(0 if n == 1 else step for n, step in model.axes())]
        for model in models
    ]
    order: list[int] = []
    for axis in range(ndim) if joins else reversed(range(ndim)):
        place = len(order)
        for earlier in reversed(range(len(order))):
            outer, inner = (order[earlier], axis) if joins else (axis, order[earlier])
            pairs = [(row[outer], row[inner]) for row in rows if row[outer] != 0 != row[inner]]
            if not all(_is_closer(m, *pair) for pair in pairs):
                break
            place = earlier if pairs else place
        order.insert(place, axis)
    return order if joins else order[::-1]


def fresh(m: Machine, dtype: Any, shape: list[Int], elements: Sequence, order: list[int]) -> Answer:
    count = m.fold(Op.MUL, shape, 1)
    if order != sorted(order):
        axes = laid_out(m, _numpy().dtype(object), elements, shape).axes()
        sizes, steps = zip(*[map(sized, axes[axis]) for axis in order], strict=True)
        elements = Flat(Array(_numpy().dtype(object), elements, sized(0), sizes, steps))
    if isinstance(count, int) and count <= masks.FOLLOWED:
        items = [cast(m, elements.at(m, place), dtype) for place in range(count)]
        return laid_out(m, dtype, new_list(m, items, frozenset({dtype})), shape, order)
    pool = m.context.pool_at(m.place(), dtype)
    storage = Filling(Vector(pool, Number(memory.new_vector(m, pool, count))))
    strides = [stride.raw for stride in laid_out(m, dtype, storage.vector, shape, order).strides]
    layout = (Tuple((*map(Number, numbers),)) for numbers in (shape, strides))
    return Call(prelude.fill, (storage, Counted(elements, Number(count)), Dtype(dtype), *layout))


class _Lazy(Composite, Sequence):
    types = LIST

    def is_fixed(self, m: Machine) -> bool:
        return True

    def checked(self, m: Machine, index: Value, size: Int) -> Int:
        return index.as_index(m)


@kind
class Counted(_Lazy):
    """The first items of a sequence, or else one value so many times."""

    source: Part[Value]
    count: Part[Number]

    def size(self, m: Machine) -> Int:
        return self.count.raw

    def at(self, m: Machine, place: Int) -> Value:
        source = self.source.settled(m)
        is_many = isinstance(source, Sequence) and not isinstance(source, Text)
        return source.at(m, place) if is_many else source  # type: ignore[attr-defined]


@kind
class Picked(_Lazy):
    array: Part[Array]
    columns: Parts[Sequence]

    def size(self, m: Machine) -> Int:
        return self.columns[0].size(m)

    def at(self, m: Machine, place: Int) -> Value:
        key = [Number(column.at(m, place).settled(m).as_index(m)) for column in self.columns]
        return self.array.view(m, *self.array.indexed(m, [*key]))


@native(bulk.picked)
def _picked(m: Machine, array: Array, columns: Any) -> Value:
    return Picked(array, columns.items)


@kind
class Computed(_Lazy):
    name: str
    dtype: Any
    operands: Parts[Sequence]

    def size(self, m: Machine) -> Int:
        return self.operands[0].size(m)

    def at(self, m: Machine, place: Int) -> Value:
        elements = [one.at(m, place).settled(m) for one in self.operands]
        return _applied(m, self.name, self.dtype, elements)


def _applied(m: Machine, name: str, dtype: Any, args: list[Any]) -> Value:
    types, first = frozenset({dtype.type}), args[0]
    if name == "where":
        return chosen(m, first.truth(m), [cast(m, args[2], dtype), cast(m, args[1], dtype)])
    if name in masks.LOGICAL or name == "logical_not":
        truths = [*(arg.truth(m) for arg in args), 1]
        return Number(m.emit(masks.LOGICAL.get(name, Op.XOR), *truths[:2]), types)
    if name in ("equal", "not_equal") and not all(isinstance(arg, Number | Float) for arg in args):
        if any(not isinstance(arg, Text | Number | Float) and arg is not NONE for arg in args):
            raise Refusal("a comparison of arrays of objects is not compiled; use a loop")
        both_text = all(isinstance(arg, Text) for arg in args)
        same = equal(m, *args) if both_text else int(first is args[1] is NONE)
        return Number(m.emit(Op.EQ, same, int(name == "equal")), types)
    if not all(isinstance(arg, Number | Float) for arg in args) or dtype.kind not in "biuf":
        raise Refusal(f"numpy.{name} of {first} is not compiled")
    operator = _OPERATORS.get(name)
    if operator and operator.op in ir.COMPARISONS:
        if any(isinstance(arg, Float) for arg in args):
            return floats.binary(m, operator, *args, types=types)  # type: ignore[misc]
        return Number(m.emit(operator.op, *(arg.raw for arg in args)), types)
    a, b = (element(cast(m, arg, dtype), dtype) for arg in (first, args[-1]))
    if name in _UNARY:
        return a.unary(m, _UNARY[name])  # type: ignore[return-value]
    if name == "square":
        operator = OPERATORS["*"]
    if operator:
        binary = floats.binary if dtype.kind == "f" else numbers.binary
        found = binary(m, operator, a, b, types)  # type: ignore[arg-type]
        if isinstance(found, Call):
            raise Refusal("this power of an array is not compiled; loop over its elements")
        return found
    return _of_floats(m, name, a, b) if isinstance(a, Float) else _of_ints(m, name, a, b)


def _of_ints(m: Machine, name: str, a: Any, b: Any) -> Value:
    if name == "sign":
        return Number(m.emit(Op.MAX, -1, m.emit(Op.MIN, a.raw, 1)), a.types)
    return Number(m.emit(Op.MIN if name == "minimum" else Op.MAX, a.raw, b.raw), a.types)


def _of_floats(m: Machine, name: str, first: Float, second: Any) -> Value:
    a, b = first.bits.raw, second.bits.raw
    if name in ("minimum", "maximum"):  # a NaN wins
        keeps = m.emit(
            Op.OR,
            floats.test(m, "olt" if name == "minimum" else "ogt", a, b),
            floats.test(m, "une", a, a),
        )
        bits = m.emit(Op.SELECT, keeps, a, b)
    elif name == "sign":
        floats.need_apart(m, a, floats.ZERO)
        unit = floats.apply(m, "copysign", floats.ONE, a)
        size = floats.apply(m, "fabs", a)
        bits = m.emit(Op.SELECT, floats.test(m, "ogt", size, floats.ZERO), unit, size)
    else:
        bits = floats.apply(m, name, a) if name == "sqrt" else floats.to_whole(m, name, a)
    return floats.real(floats.rounded_for(m, bits, first.types), first.types)


@native(primitives.stretched)
def _stretched(m: Machine, value: Value, shape: Value) -> Value:
    return stretched(m, value, ints_in(m, shape))


def stretched(m: Machine, value: Value, shape: list[Int]) -> Sequence:
    """The elements of an operand, once it has been broadcast to a shape."""
    if not isinstance(value, Array):
        return Counted(value, Number(m.fold(Op.MUL, shape, 1)))
    extra, strides = len(shape) - len(value.shape), list[Int]()
    m.require(extra >= 0, Fault.RAISES, _SHAPES_DIFFER)
    for wanted, (size, stride) in zip(shape[extra:], value.axes(), strict=True):
        if size is not wanted and size != 1:
            m.require(m.emit(Op.EQ, size, wanted), Fault.RAISES, _SHAPES_DIFFER)
        strides.append(0 if size == 1 else stride)
    sizes, steps = (*map(sized, shape),), (*map(sized, [0] * extra + strides),)
    return Flat(Array(value.dtype, value.storage, value.offset, sizes, steps))


def _as_compared(m: Machine, args: tuple[Value, ...]) -> tuple[Value, ...]:
    """NumPy 1 rounds a number to an array's 32 bits, although it would not to an element's."""
    has_singles = any(isinstance(arg, Array) and arg.dtype == "float32" for arg in args)
    if not has_singles or not any(isinstance(arg, Number | Float) for arg in args):
        return args
    dtype = result_dtype(m, "add", args)
    return (*(a if isinstance(a, Array) else element(cast(m, a, dtype), dtype) for a in args),)


@native(primitives.elementwise)
def _elementwise(m: Machine, name: Value, *args: Value) -> Answer:
    dtype, shape = result_dtype(m, name.known(m), args), list[Int]()
    for own in ([size.raw for size in arg.shape] for arg in args if isinstance(arg, Array)):
        short, long = sorted((shape, own), key=len)
        extra = len(long) - len(short)
        pairs = zip(long[extra:], short, strict=True)
        shape = [
            *long[:extra],
            *(b if a == 1 or (b != 1 and isinstance(b, int)) else a for a, b in pairs),
        ]
    for arg in args:
        if dtype.kind == "U" and isinstance(arg, Text):  # `_samples` guesses at its length
            fits = m.emit(Op.LE, arg.size(m), dtype.itemsize // 4)
            m.require(fits, Fault.NEEDS_PYTHON, "this array's type depends on a string's length")
    if getattr(_OPERATORS.get(name.known(m)), "op", None) in ir.COMPARISONS:
        args = _as_compared(m, args)
    operands = tuple([stretched(m, arg, shape) for arg in args])
    computed = Computed(name.known(m), dtype, operands)
    if not shape:
        return element(computed.at(m, 0), dtype)
    order = order_like(m, [arg for arg in args if isinstance(arg, Array)], len(shape))
    if dtype.kind == "b":
        pairs = zip(operands, args, strict=True)
        broadcast = [one.array if isinstance(one, Flat) else arg for one, arg in pairs]
        if bits := masks.computed(m, computed.name, broadcast):
            return masks.new_mask(m, bits, dtype, shape, order)
    return fresh(m, dtype, shape, computed, order)


def _scalar_type(name: str) -> None:
    @native(f"numpy.{name}")
    def convert(m: Machine, value: Value, /) -> Value:
        return element(cast(m, value, dtype := _numpy().dtype(name)), dtype)

    @native(f"numpy.{name}.item", f"numpy.{name}.tolist")
    def item(m: Machine, value: Any, /) -> Value:
        if isinstance(value, Float):
            return Float(value.bits)
        if len(value.types) > 1:
            m.context.need_exact_types()
        return (
            boolean(value.raw)
            if all(map(numbers.is_numpy_bool, value.types))
            else Number(value.raw)
        )


for _name in (
    "bool_",
    "float32",
    "float64",
    *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)),
):
    _scalar_type(_name)
