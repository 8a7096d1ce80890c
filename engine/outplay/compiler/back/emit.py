"""Writes one function of a game's `ir` as LLVM's assembly text."""

from __future__ import annotations

from outplay.compiler import floats, ir
from outplay.compiler.back.assembly import ANSWER, LINE_MARK, Number, constant
from outplay.compiler.back.division import small_quotient, truncated_quotient
from outplay.compiler.back.hashing import StableHashAssembly, hash_words, packed_words
from outplay.compiler.back.runs import Run, compare_runs, spread
from outplay.compiler.back.strings import StringAssembly, inner_joins
from outplay.compiler.back.walks import SPARE, Purpose
from outplay.compiler.graph import loop_bodies, loops_of, worth_unrolling
from outplay.compiler.ir import (
    Block,
    Cell,
    End,
    Home,
    Int,
    Op,
    Site,
    Var,
    Where,
    bits_for,
    whole_words,
)
from outplay.compiler.layout import FEW, SMALL_SLOT, Sizes, extent
from outplay.compiler.ranges import is_computed, span, width
from outplay.searches.rule_calls import KEY, LISTING, OPTION, RULE_CALLS
from outplay.searches.worker import FIRST_GAME_FAULT, STOPPED, TOO_WIDE

LOOP_LIMIT = 1 << 24
INLINE_LIMIT = 1500  # operations. Copies of a larger method take long to compile, and save nothing.
_PARAMETERS = (
    "ptr %s, ptr noalias %memory, ptr %values, ptr noalias %slot, ptr noalias %other, i64 %ply"
)
_INTRINSICS = ("fabs", "sqrt", "floor", "ceil", "rint", "copysign")


class Shared:
    """What the functions of a module have in common."""

    def __init__(self, cells: list[Cell], sizes: Sizes, rule_calls: list[str]) -> None:
        self.cells, self.sizes, self.rule_calls = cells, sizes, rule_calls
        self.sites: dict[Site, int] = {}
        self.lines: dict[Where, int] = {}  # of the user's source, numbered for a profile
        self.tables: dict[tuple[Cell, ...], str] = {}
        self.declarations: set[str] = set()
        self.metadata: dict[str, int] = {}
        self._regions: dict[object, int] = {}

    def columns_with(self, cell: Cell) -> tuple[Cell, ...]:
        """The words of a constant tuple lie side by side, so that one vector load reads them."""

        def table_of(one: Cell) -> object:
            return one.home, one.name.rpartition(" ")[0], len(one.data), one.size

        others = self.cells if cell.size == 8 and cell in self.cells else [cell]
        return tuple(one for one in others if table_of(one) == table_of(cell))

    def node(self, *members: str) -> str:
        text = "!{" + ", ".join(members) + "}"
        return f"!{self.metadata.setdefault(text, len(self.metadata))}"

    def loop(self, hint: str) -> str:
        number = len(self.metadata)
        self.metadata[f"distinct !{{!{number}, {hint}}}"] = number
        return f"!{number}"

    def tag(self, region: object) -> str:
        """Tells LLVM that memory of different regions never overlaps."""
        name = f'!"region {self._regions.setdefault(region, len(self._regions))}"'
        kind = self.node(name, self.node('!"rules"'), "i64 0")
        return self.node(kind, kind, "i64 0")


def _few_stores(blocks: list[Block]) -> list[Var]:
    """The stores into cells that are vectors, if they are few and in no loop."""
    ops = [(var, block) for block in blocks for var in block.ops]
    stores = {var: b for var, b in ops if var.op in ir.STORES and var.cell and var.cell.is_vector}
    if not 0 < len(stores) <= FEW:
        return []
    is_looped = any(block in body for _, body in loop_bodies(blocks) for block in stores.values())
    return [] if is_looped else [*stores]


class Function(StableHashAssembly, StringAssembly):
    def __init__(self, shared: Shared, name: str, is_body: bool = False) -> None:
        super().__init__(shared.declarations)
        self.shared, self.name, self._is_body = shared, name, is_body
        self.form = RULE_CALLS[name].form if name in RULE_CALLS else None
        self.values: dict[Var, Number] = {}
        self.incoming: dict[Var, list[str]] = {}
        self.faults: set[int] = set()
        self._brief: set[Block] = set()
        self._blended: list[Var] = []
        self._hints: dict[Block, str] = {}

    def write(self, blocks: list[Block]) -> str:
        labels = {block: f"b{index}" for index, block in enumerate(blocks)}
        phis: dict[Var, int] = {}
        for block in blocks:
            for param in block.params:
                self.values[param] = Number(self.fresh(), width(param), param.low < 0)
        self.start("entry")
        self.line("%fuel = alloca i32")
        if self.form is KEY:
            self.line("%sums = alloca [2 x i64]")
        self.line(f"store i32 {LOOP_LIMIT}, ptr %fuel")
        self.line("br label %b0")
        self._brief, long = loops_of(blocks)
        self._blended = _few_stores(blocks)
        unrolled, self._hints = worth_unrolling(blocks), {}
        self.inner_joins = inner_joins(blocks, self._brief | long)
        for block in blocks:
            self.start(labels[block])
            for param in block.params:
                if param.demand:
                    phis[param] = len(self.lines)
                    self.line("")
            if block in long:
                self._look_up()
            where = None
            for var in filter(is_computed, block.ops):
                if var in self.inner_joins:
                    continue
                if var.where != where:
                    where, lines = var.where, self.shared.lines
                    self.line(f"{LINE_MARK}{lines.setdefault(where, len(lines))}")
                self._operation(var)
            if block in unrolled:  # from here on, a jump to it is a way back
                count = self.shared.node('!"llvm.loop.unroll.count"', f"i32 {unrolled[block]}")
                self._hints[block] = f", !llvm.loop {self.shared.loop(count)}"
            self._end(block, labels)
        for param, at in phis.items():
            name, bits, _ = self.values[param]
            self.lines[at] = f"{name} = phi i{bits} {', '.join(self.incoming[param])}"
        size = sum(len(block.ops) + 20 * (block.end is End.BRANCH) for block in blocks)
        return self.finish("alwaysinline" if size < INLINE_LIMIT and self._is_body else "noinline")

    def finish(self, inlining: str) -> str:
        for code in sorted(self.faults):
            self.start(f"fault{code}")
            self._stop(str(code))
        name = f"{self.name}.body" if self._is_body else self.name
        head = f"define {ANSWER} @rules.{name}({_PARAMETERS}) nounwind {inlining} {{"
        return "\n".join([head, *self.lines, "}"])

    def _get(self, value: Int) -> Number:
        if isinstance(value, int) or value.low == value.high:
            known = span(value)[0]
            return Number(str(known), whole_words(bits_for(known, known)), known < 0)
        return self.values[value]

    def _as(self, value: Int, bits: int) -> str:
        return self.resize(self._get(value), bits)

    # Faults

    def _fault(self, site: Site | None) -> str:
        assert site is not None
        code = self.shared.sites.setdefault(site, len(self.shared.sites)) + FIRST_GAME_FAULT
        self.faults.add(code)
        return f"%fault{code}"

    def check(self, condition: str, site: Site | None) -> None:
        passed = self.fresh()
        likely = self.intrinsic("expect", 1, f"i1 {condition}", "i1 true")
        self.line(f"br i1 {likely}, label {passed}, label {self._fault(site)}")
        self.start(passed[1:])

    def require_slots(self, count: str, test: str) -> None:
        """Halts unless a list of moves passes this comparison with the most that has room."""
        if self.shared.sizes.slot_size > SMALL_SLOT:
            fits = self.do(f"icmp {test} i64 {count}, {self.read('widest')}")
            likely, passed = self.intrinsic("expect", 1, f"i1 {fits}", "i1 true"), self.fresh()
            self.line(f"br i1 {likely}, label {passed}, label %fault{TOO_WIDE}")
            self.faults.add(TOO_WIDE)
            self.start(passed[1:])

    def _look_up(self) -> None:
        """Polls if the alarm has been rung, and stops if the answer is no."""
        rung, passed = self.fresh(), self.fresh()
        self._go_on_if("alarm", passed, rung)
        self.start(rung[1:])
        self._go_on_if("poll", passed, f"%fault{STOPPED}")
        self.faults.add(STOPPED)
        self.start(passed[1:])

    def _primitive(self, name: str) -> str:
        self.declarations.add(f"declare {ANSWER} @worker.{name}(ptr)")
        return self.do(
            f"extractvalue {ANSWER} {self.do(f'call {ANSWER} @worker.{name}(ptr %s)')}, 1"
        )

    def _go_on_if(self, primitive: str, passed: str, otherwise: str) -> None:
        is_set = self.do(f"icmp ne i64 {self._primitive(primitive)}, 0")
        likely = self.intrinsic("expect", 1, f"i1 {is_set}", "i1 true")
        self.line(f"br i1 {likely}, label {passed}, label {otherwise}")

    def _stop(self, code: str) -> None:
        """A rule call also notes what it was asked, so that Python can be asked the same."""
        if self.form and not self._is_body:
            number = self.shared.rule_calls.index(self.name)
            for place, value in enumerate((f"i64 {number}", "ptr %slot", "ptr %other")):
                self.line(f"store {value}, ptr {self.offset('%memory', 8 * place)}")
        self.line(f"ret {ANSWER} {self.do(f'insertvalue {ANSWER} zeroinitializer, i64 {code}, 0')}")

    def call_function(self, name: str) -> str:
        answer = self.do(f"call {ANSWER} @rules.{name}({_PARAMETERS.replace(' noalias', '')})")
        code = self.do(f"extractvalue {ANSWER} {answer}, 0")
        failed = self.intrinsic("expect", 1, f"i1 {self.do(f'icmp ne i64 {code}, 0')}", "i1 false")
        with self.only_if(failed, ends=True):
            self._stop(code)
        return answer

    # Memory. A place is an index, and on the heap an address too.

    def _step(self, cell: Cell) -> int:
        """The bytes from one of a cell's integers to the next."""
        if cell.struct:
            return cell.struct.size
        if cell.home is Home.CONSTANT:
            return cell.size * len(self.shared.columns_with(cell))
        if cell.home is Home.MOVE:
            return self.shared.sizes.slot_size
        return 8 if cell.home is Home.VALUES else cell.size

    def address(self, cell: Cell, place: list[Int], slot: str = "%slot") -> str:
        shared = self.shared
        if cell.struct:
            base = self.offset(self.at(self._as(place[1], 64)), cell.offset)
        elif cell.home is Home.CONSTANT:
            columns = shared.columns_with(cell)
            base = shared.tables.setdefault(columns, f"@table{len(shared.tables)}")
            base = self.offset(base, cell.size * columns.index(cell))
        elif cell.home is Home.STATE:
            base = self.offset(slot, shared.sizes.state_at + cell.offset)
        elif cell.home is Home.MOVE:
            base = self.offset("%other" if self.form in (LISTING, OPTION) else slot, cell.offset)
        elif cell.home is Home.VALUES:
            base = "%values"
        else:
            base = self.offset("%memory", cell.offset)
            if cell.home is Home.PARAMETER:
                base = self.do(f"load ptr, ptr {base}, !invariant.load {shared.node()}")
        if place[0] == 0:
            return base
        step, index = self._step(cell), self._as(place[0], 64)
        if cell.home is Home.MOVE and shared.sizes.room:
            return self.offset(base, self.do(f"mul i64 {index}, {self.fixed('stride')}"))
        return self.do(f"getelementptr inbounds [{step} x i8], ptr {base}, i64 {index}")

    def _access(self, cell: Cell, size: int) -> str:
        if cell.home in (Home.HEAP, Home.SCRATCH):
            return f"align 1, !tbaa {self.shared.tag(cell)}"
        return f"align {min(size, 8)}"

    def load(self, cell: Cell, place: list[Int], slot: str = "%slot") -> Number:
        bits, known = 8 * cell.size, ""
        if 0 < cell.high - cell.low + 1 < 1 << bits:
            ends = (f"i{bits} {constant(end, bits)}" for end in (cell.low, cell.high + 1))
            known = f", !range {self.shared.node(*ends)}"
        at, access = self.address(cell, place, slot), self._access(cell, cell.size)
        return Number(self.do(f"load i{bits}, ptr {at}, {access}{known}"), bits, cell.low < 0)

    def store(self, cell: Cell, place: list[Int], text: str) -> None:
        size = 8 if cell.home is Home.VALUES else cell.size
        if cell.home is Home.MOVE and self.form is LISTING:
            self.require_slots(self._as(place[0], 64), "ult")
        at = self.address(cell, place)
        self.line(f"store i{8 * size} {text}, ptr {at}, {self._access(cell, size)}")

    def load_vector(self, cell: Cell, slot: str = "%slot") -> str:
        return self.do(f"load <{extent(cell)} x i8>, ptr {self.address(cell, [0], slot)}, align 8")

    def store_vector(self, cell: Cell, text: str) -> None:
        self.line(f"store <{extent(cell)} x i8> {text}, ptr {self.address(cell, [0])}, align 8")

    def _blend(self, cell: Cell, index: Int, value: Int) -> None:
        """A load of the whole would have to wait for a store of one byte to reach the cache."""
        kind, places = f"<{extent(cell)} x i8>", (f"i8 {n}" for n in range(extent(cell)))
        at, new = (spread(self, self._get(one), extent(cell), 8) for one in (index, value))
        is_at = self.do(f"icmp eq {kind} {at}, <{', '.join(places)}>")
        choices = f"{kind} {new}, {kind} {self.load_vector(cell)}"
        self.store_vector(cell, self.do(f"select <{extent(cell)} x i1> {is_at}, {choices}"))

    def _allocate(self, var: Var, count: Int) -> Number:
        size = self.do(f"mul i64 {self._as(count, 64)}, {var.about.size}")
        return self._require_room(var, self.call("allocate", size, 3))

    def _reserve(self, var: Var, header: Int, wanted: Int, room: Int) -> None:
        is_short = self.intrinsic(
            "expect", 1, f"i1 {self._compare(Op.GT, wanted, room)}", "i1 false"
        )
        with self.only_if(is_short):
            args = self._as(header, 64), self._as(wanted, 64), var.about.size
            self._require_room(var, self.call("reserve", *args))

    def _grow(self, var: Var, is_short: Int, *args: Int) -> Number:
        texts = [self._as(arg, 64) for arg in args]
        must = self.intrinsic("expect", 1, f"i1 {self._compare(Op.NE, is_short, 0)}", "i1 false")

        def moved() -> str:
            return self._require_room(var, self.call("grow", *texts, var.about.size)).text

        return Number(self._either(must, moved, lambda: texts[0]), 64, False)

    def _slide(self, var: Var, *args: Int) -> None:
        to, source, size = (
            self.do(f"mul i64 {self._as(n, 64)}, {var.about.size}") for n in args[:3]
        )
        items = self.at(self._as(args[3], 64))
        ends = f"ptr {self.offset(items, to)}, ptr {self.offset(items, source)}"
        self.line(f"call void @llvm.memmove.p0.p0.i64({ends}, i64 {size}, i1 false)")

    def _zero(self, var: Var, count: int, address: Int) -> None:
        at, size = self.at(self._as(address, 64)), count * var.about.size
        self.line(f"call void @llvm.memset.p0.i64(ptr {at}, i8 0, i64 {size}, i1 false)")

    def _scan(self, var: Var, index: Int, count: Int, wanted: Int, *address: Int) -> Number:
        assert var.cell and var.cell.size == 2
        args = f"ptr {self.address(var.cell, [index, *address])}, i64 {self._as(count, 64)}"
        return Number(self.do(f"call i64 @scan({args}, i16 {self._as(wanted, 16)})"), 64, False)

    def _address(self, var: Var) -> Number:
        return Number(str(var.about.address), 64, False)

    def _forget(self, var: Var) -> None:
        self.line("call void @forget(ptr %memory)")

    def _copy(self, var: Var, address: Int, shares: Int = 0) -> Number:
        self.set("target", self.do(f"ptrtoint ptr {self.at(0)} to i64"))
        self.set("cursor", self.read("top"))
        self.set("limit", limit := self.do(f"sub i64 {self.call('heap_bytes')}, {SPARE}"))
        self.set("purpose", f"{Purpose.CLONE if shares else Purpose.DEEP_COPY:d}")
        copy = self.call(f"copy.{var.about.number}", self._as(address, 64))
        self.set("top", top := self.read("cursor"))
        fits = self.do(f"icmp ule i64 {top}, {limit}")
        self._require_room(var, self.do(f"zext i1 {fits} to i64"))
        return Number(copy, 64, False)

    def _call(self, var: Var) -> None:
        if self.form is None:  # this may be a recursion, which is as long as any loop
            self._look_up()
            self.check(self.do(f"icmp sge i64 {self._primitive('stack_left')}, 0"), var.site)
        self.call_function(var.about)

    # Comparing many elements at once

    def _lane(self, var: Var, count: int) -> Number:
        return Number("0", 64, False)  # so a load's address is that of its first lane

    def _compare_lanes(self, var: Var, left: Int, right: Int) -> Number:
        def operand(value: Int, in_lanes: bool) -> Number | Run:
            if not in_lanes or isinstance(value, int) or value.low == value.high:
                return self._get(value)
            cell = value.cell
            assert cell and value.op is Op.LOAD
            return Run(self.address(cell, value.args), cell.size, self._step(cell), cell.low < 0)

        operands = [*map(operand, (left, right), var.about.in_lanes)]
        (a, b), (c, d) = span(left), span(right)
        return compare_runs(self, var.about, operands, min(a, c), max(b, d))

    # Floats

    def _double(self, value: Int) -> str:
        return self.do(f"bitcast i64 {self._as(value, 64)} to double")

    def _bits(self, double: str) -> Number:
        return Number(self.do(f"bitcast double {double} to i64"), 64, True)

    def _float(self, var: Var, *args: Int) -> Number:
        name, operands = var.about, [*map(self._double, args)]
        if name in floats.INSTRUCTIONS:
            return self._bits(self.do(f"{name} double {', '.join(operands)}"))
        if name == "single":
            single = self.do(f"fptrunc double {operands[0]} to float")
            return self._bits(self.do(f"fpext float {single} to double"))
        function = f"double @llvm.{name}.f64" if name in _INTRINSICS else f"double @{name}"
        traits = "" if name in _INTRINSICS else " nobuiltin nounwind willreturn memory(none)"
        self.declarations.add(f"declare {function}({', '.join(['double'] * len(args))}){traits}")
        return self._bits(self.do(f"call {function}({', '.join(f'double {x}' for x in operands)})"))

    def _float_test(self, var: Var, left: Int, right: Int) -> Number:
        operands = f"{self._double(left)}, {self._double(right)}"
        return Number(self.do(f"fcmp {var.about} double {operands}"), 1, False)

    def _to_float(self, var: Var, value: Int) -> Number:
        return self._bits(self.do(f"sitofp i64 {self._as(value, 64)} to double"))

    def _to_int(self, var: Var, value: Int) -> Number:
        return Number(self.do(f"fptosi double {self._double(value)} to i64"), 64, True)

    # Operations

    def _common(self, *values: Int, spare: int = 0) -> tuple[int, bool]:
        """A width and a signedness that hold all these values."""
        low, high = min(span(v)[0] for v in values), max(span(v)[1] for v in values)
        bits = whole_words(bits_for(low, high) + spare)
        return bits, low < 0

    def _compare(self, op: Op, left: Int, right: Int) -> str:
        bits, signed = self._common(left, right)
        predicate = op if op in (Op.EQ, Op.NE) else ("s" if signed else "u") + op
        return self.do(f"icmp {predicate} i{bits} {self._as(left, bits)}, {self._as(right, bits)}")

    def _operation(self, var: Var) -> None:
        if var.op is Op.CHECK:
            if not span(var.args[0])[0] > 0:
                self.check(self._compare(Op.NE, var.args[0], 0), var.site)
        elif var.cell and var.op in ir.STORES:
            index, value, *address = var.args
            if var in self._blended:
                self._blend(var.cell, index, value)
            elif bits := 64 if var.cell.home is Home.VALUES else 8 * var.cell.size:
                self.store(var.cell, [index, *address], self._as(value, bits))
        elif var.op in ir.STATEMENTS:
            getattr(self, f"_{var.op}")(var, *var.args)
        else:
            bits = width(var) or 64
            self.values[var] = Number(
                self.resize(self._compute(var, bits), bits), bits, var.low < 0
            )

    def _compute(self, var: Var, bits: int) -> Number:
        op, args = var.op, var.args
        if var.cell and op is Op.LOAD:
            loaded = self.load(var.cell, args)
            return self.of_length(loaded, var.cell.length) if var.cell.length else loaded
        if op.startswith("text"):
            return self.string_operation(var)
        if op in ir.COMPARISONS:
            return Number(self._compare(op, *args), 1, False)
        match op:
            case Op.JUDGED:
                at = self.do(f"getelementptr i64, ptr %values, i64 {args[0]}")
                return Number(self.do(f"load volatile i64, ptr {at}"), 64, True)
            case Op.PLY:
                return Number("%ply", 64, False)
            case Op.BELOW | Op.NONZERO:
                return self._get(args[0])
            case Op.ADD | Op.SUB | Op.MUL | Op.AND | Op.OR | Op.XOR:
                text = self.do(f"{op} i{bits} {self._as(args[0], bits)}, {self._as(args[1], bits)}")
            case Op.SELECT:
                yes, no = (self._as(arg, bits) for arg in args[1:])
                text = self.select(self._compare(Op.NE, args[0], 0), bits, yes, no)
            case Op.SHL:
                text = self._shift_left(bits, *args)
            case _:  # these choose their own width
                special: Number = getattr(self, f"_{op}")(var, *args)
                return special
        return Number(text, bits, var.low < 0)

    def _shift_left(self, bits: int, value: Int, amount: Int) -> str:
        shifted = self.do(f"shl i{bits} {self._as(value, bits)}, {self._as(amount, bits)}")
        if span(amount)[1] < bits:
            return shifted
        return self.select(self._compare(Op.LT, amount, bits), bits, shifted, "0")

    def _shr(self, var: Var, value: Int, amount: Int) -> Number:
        text, bits, signed = self._get(value)
        distance = self._as(amount, bits)
        inside = "true" if span(amount)[1] < bits else self._compare(Op.LT, amount, bits)
        if signed:
            distance = self.select(inside, bits, distance, str(bits - 1))
            return Number(self.do(f"ashr i{bits} {text}, {distance}"), bits, True)
        shifted = self.do(f"lshr i{bits} {text}, {distance}")
        return Number(self.select(inside, bits, shifted, "0"), bits, False)

    def _divide(self, left: Int, right: Int) -> tuple[Number, Number]:
        """Python's quotient and remainder, which round towards minus infinity."""
        bits, signed = self._common(left, right)
        (low, high), (divisor, most) = span(left), span(right)
        is_fixed = 0 < divisor == most
        if is_fixed and divisor.bit_count() == 1:
            a, shift = self._as(left, bits), "ashr" if signed else "lshr"
            quotient = self.do(f"{shift} i{bits} {a}, {divisor.bit_length() - 1}")
            rest = self.do(f"and i{bits} {a}, {divisor - 1}")
            return Number(quotient, bits, signed), Number(rest, bits, signed)
        if signed:
            bits, _ = self._common(left, right, spare=1)  # the lowest number over -1 must fit too
        a, b = self._as(left, bits), self._as(right, bits)
        if is_fixed and low >= 0 and max(high, divisor) < 1 << 30:
            quotient = small_quotient(self, a, high, divisor)
        else:
            quotient = truncated_quotient(self, bits, signed, a, b)
        rest = self.do(f"sub i{bits} {a}, {self.do(f'mul i{bits} {quotient}, {b}')}")
        if signed:
            opposed = self.do(f"icmp slt i{bits} {self.do(f'xor i{bits} {rest}, {b}')}, 0")
            adjust = self.do(f"and i1 {opposed}, {self.do(f'icmp ne i{bits} {rest}, 0')}")
            quotient = self.do(f"add i{bits} {quotient}, {self.select(adjust, bits, '-1', '0')}")
            rest = self.do(f"add i{bits} {rest}, {self.select(adjust, bits, b, '0')}")
        return Number(quotient, bits, signed), Number(rest, bits, signed)

    def _floordiv(self, var: Var, left: Int, right: Int) -> Number:
        return self._divide(left, right)[0]

    def _mod(self, var: Var, left: Int, right: Int) -> Number:
        return self._divide(left, right)[1]

    def _min(self, var: Var, left: Int, right: Int) -> Number:
        bits, signed = self._common(left, right)
        operands = (f"i{bits} {self._as(value, bits)}" for value in (left, right))
        return Number(
            self.intrinsic(("s" if signed else "u") + var.op, bits, *operands), bits, signed
        )

    _max = _min

    def _abs(self, var: Var, value: Int) -> Number:
        text, bits, signed = self._get(value)
        if signed:
            text = self.intrinsic("abs", bits, f"i{bits} {text}", "i1 false")
        return Number(text, bits, False)

    def _bit_count(self, var: Var, value: Int) -> Number:
        text, bits, _ = self._abs(var, value)
        return Number(self.intrinsic("ctpop", bits, f"i{bits} {text}"), bits, False)

    def _bit_length(self, var: Var, value: Int) -> Number:
        if isinstance(value, Var) and value.low > 0 and (whole := ir.lowest_bit_of(value)):
            bits = width(value)
            zeros = self.intrinsic("cttz", bits, f"i{bits} {self._as(whole, bits)}", "i1 true")
            return Number(self.do(f"add i{bits} {zeros}, 1"), bits, False)
        text, bits, _ = self._abs(var, value)
        zeros = self.intrinsic("ctlz", bits, f"i{bits} {text}", "i1 false")
        return Number(self.do(f"sub i{bits} {bits}, {zeros}"), bits, False)

    def _index(self, var: Var, place: Int, length: Int) -> Number:
        bits, _ = self._common(place, length, -1)
        at, size = self._as(place, bits), self._as(length, bits)
        if span(place)[0] < 0:
            wrapped = self.do(f"add i{bits} {at}, {size}")
            at = self.select(self.do(f"icmp slt i{bits} {at}, 0"), bits, wrapped, at)
        if span(place)[0] < -span(length)[0] or span(place)[1] >= span(length)[0]:
            self.check(self.do(f"icmp ult i{bits} {at}, {size}"), var.site)
        return Number(at, bits, False)

    def _fit(self, var: Var, value: Int, low: int, high: int) -> Number:
        if span(value)[0] < low:
            self.check(self._compare(Op.GE, value, low), var.site)
        if span(value)[1] > high:
            self.check(self._compare(Op.LE, value, high), var.site)
        return self._get(value)

    # The ends of blocks

    def _end(self, block: Block, labels: dict[Block, str]) -> None:
        targets = [f"label %{labels[target]}" for target in block.targets]
        if block.end in (End.FAIL, End.REFUSE):
            self.line(f"br label {self._fault(block.site)}")
        elif block.end is End.BRANCH:
            self.line(f"br i1 {self._compare(Op.NE, block.args[0], 0)}, {', '.join(targets)}")
        elif block.end is End.JUMP:
            self._jump(block)
            self.line(f"br {targets[0]}{self._hints.get(block.targets[0], '')}")
        elif self.form is KEY:
            parts = [(self._get(arg), span(arg)) for arg in block.args]
            with self.only_if(self.do("icmp ne i64 %ply, 0"), ends=True):  # a label is wanted
                self.set_sums(("0", "0"))
                for number, _ in parts:
                    self.add_whole(number)
                self.answer(self.end_hash())
            self.answer(hash_words(self, packed_words(self, parts)))
        else:
            self.answer([self._as(arg, 64) for arg in block.args])

    def _jump(self, block: Block) -> None:
        if block.site and block.targets[0] not in self._brief:
            fuel = self.do(f"sub i32 {self.do('load i32, ptr %fuel')}, 1")
            self.line(f"store i32 {fuel}, ptr %fuel")
            self.check(self.do(f"icmp ne i32 {fuel}, 0"), block.site)
        texts = [(p, self._as(arg, width(p))) for p, arg in block.passed() if p.demand]
        for param, text in texts:
            self.incoming.setdefault(param, []).append(f"[{text}, %{self.label}]")
