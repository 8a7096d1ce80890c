"""Writes a game's `ir` as LLVM's assembly text.

Every question becomes `{fault, a, b, c} @rules.NAME(worker, memory, values, slot, other, ply)`.
"""

from __future__ import annotations

from outplay.compiler import ir
from outplay.compiler.back.assembly import ANSWER, Assembly, Number, constant
from outplay.compiler.back.division import truncated_quotient
from outplay.compiler.back.hashing import hash_words, packed_words
from outplay.compiler.ir import Block, Cell, End, Home, Int, Op, Site, Var, bits_for, whole_words
from outplay.compiler.layout import FEW, Layout, extent
from outplay.compiler.loops import long_loops
from outplay.compiler.ranges import span
from outplay.compiler.widths import is_computed, width
from outplay.kernel.questions import KEY, LISTING, PLAY, QUESTIONS
from outplay.kernel.worker import FIRST_GAME_FAULT, STOPPED

LOOP_LIMIT = 1 << 24
INLINE_LIMIT = 1500  # operations. Copies of a larger method take long to compile, and save nothing.


class RulesModule:
    def __init__(self, functions: ir.Functions, cells: list[Cell], layout: Layout) -> None:
        self.layout = layout
        self.state = [cell for cell in cells if cell.home is Home.STATE]
        self.sites: dict[Site, int] = {}
        self.tables: dict[Cell, str] = {}
        self.declarations: set[str] = set()
        self.ranges: dict[str, int] = {}
        hashes = {name: [Block(end=End.RETURN)] for name, one in QUESTIONS.items() if not one.ask}
        self.functions = functions | hashes
        bodies = [
            _Function(self, name, number).write(blocks)
            for number, (name, blocks) in enumerate(self.functions.items())
        ]
        tables = [
            f"{name} = private constant [{cell.count} x i{8 * cell.size}] ["
            + ", ".join(f"i{8 * cell.size} {constant(n, 8 * cell.size)}" for n in cell.data)
            + "], align 8"
            for cell, name in self.tables.items()
        ]
        metadata = [f"!{number} = {text}" for text, number in self.ranges.items()]
        self.text = "\n".join([*tables, *sorted(self.declarations), *bodies, *metadata])


class _Function(Assembly):
    def __init__(self, module: RulesModule, name: str, number: int) -> None:
        super().__init__(module.declarations)
        self.module, self.name, self.number = module, name, number
        self.question = QUESTIONS[name]
        self.values: dict[Var, Number] = {}
        self.incoming: dict[Var, list[str]] = {}
        self.faults: set[int] = set()

    def write(self, blocks: list[Block]) -> str:
        labels = {block: f"b{index}" for index, block in enumerate(blocks)}
        phis: dict[Var, int] = {}
        for block in blocks:
            for param in block.params:
                self.values[param] = Number(self.fresh(), width(param), param.low < 0)
        self.line("%fuel = alloca i32")
        self.line(f"store i32 {LOOP_LIMIT}, ptr %fuel")
        if self.question.form is PLAY:
            self._copy_state()
        self.line("br label %b0")
        long = long_loops(blocks)
        for block in blocks:
            self.start(labels[block])
            for param in block.params:
                if param.demand:
                    phis[param] = len(self.lines)
                    self.line("")
            if block in long:
                self._look_up()
            for var in filter(is_computed, block.ops):
                self._operation(var)
            self._end(block, labels)
        for param, at in phis.items():
            name, bits, _ = self.values[param]
            self.lines[at] = f"{name} = phi i{bits} {', '.join(self.incoming[param])}"
        self._fault_exits()
        size = sum(len(block.ops) + 20 * (block.end is End.BRANCH) for block in blocks)
        inline = "alwaysinline" if size < INLINE_LIMIT else "noinline"
        params = (
            "ptr %s, ptr noalias %memory, ptr %values, ptr noalias %slot, ptr noalias %other, "
            "i64 %ply"
        )
        head = f"define {ANSWER} @rules.{self.name}({params}) nounwind {inline} {{"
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
        code = self.module.sites.setdefault(site, len(self.module.sites)) + FIRST_GAME_FAULT
        self.faults.add(code)
        return f"%fault{code}"

    def _check(self, condition: str, site: Site | None) -> None:
        passed = self.fresh()
        likely = self.intrinsic("expect", 1, f"i1 {condition}", "i1 true")
        self.line(f"br i1 {likely}, label {passed}, label {self._fault(site)}")
        self.start(passed[1:])

    def _look_up(self) -> None:
        """Polls if the alarm has been rung, and stops if the answer is no."""
        rung, passed = self.fresh(), self.fresh()
        self._go_on_if("alarm", passed, rung)
        self.start(rung[1:])
        self._go_on_if("poll", passed, f"%fault{STOPPED}")
        self.faults.add(STOPPED)
        self.start(passed[1:])

    def _go_on_if(self, primitive: str, passed: str, otherwise: str) -> None:
        self.declarations.add(f"declare {ANSWER} @worker.{primitive}(ptr)")
        answer = self.do(f"call {ANSWER} @worker.{primitive}(ptr %s)")
        is_set = self.do(f"icmp ne i64 {self.do(f'extractvalue {ANSWER} {answer}, 1')}, 0")
        likely = self.intrinsic("expect", 1, f"i1 {is_set}", "i1 true")
        self.line(f"br i1 {likely}, label {passed}, label {otherwise}")

    def _fault_exits(self) -> None:
        for code in sorted(self.faults):
            self.start(f"fault{code}")
            for place, value in enumerate((f"i64 {self.number}", "ptr %slot", "ptr %other")):
                self.line(f"store {value}, ptr {self.offset('%memory', 8 * place)}")
            self.line(f"ret {ANSWER} {{i64 {code}, i64 0, i64 0, i64 0}}")

    # Memory

    def _address(self, cell: Cell, index: Int, slot: str = "%slot") -> str:
        layout, step = self.module.layout, cell.size
        if cell.home is Home.CONSTANT:
            base = self.module.tables.setdefault(cell, f"@table{len(self.module.tables)}")
        elif cell.home is Home.STATE:
            base = self.offset(slot, layout.state_at + cell.offset)
        elif cell.home is Home.MOVE:
            base = self.offset("%other" if self.question.form is LISTING else slot, cell.offset)
            step = layout.state_at + layout.state_size
        elif cell.home is Home.VALUES:
            base, step = "%values", 8
        else:
            base = self.offset("%memory", cell.offset)
            base = self.do(f"load ptr, ptr {base}") if cell.home is Home.PARAMETER else base
        return self.do(
            f"getelementptr inbounds [{step} x i8], ptr {base}, i64 {self._as(index, 64)}"
        )

    def _load(self, cell: Cell, index: Int, slot: str = "%slot") -> Number:
        bits, known = 8 * cell.size, ""
        if 0 < cell.high - cell.low + 1 < 1 << bits:
            ends = (f"i{bits} {constant(end, bits)}" for end in (cell.low, cell.high + 1))
            ranges = self.module.ranges
            known = f", !range !{ranges.setdefault('!{' + ', '.join(ends) + '}', len(ranges))}"
        address = self._address(cell, index, slot)
        loaded = self.do(f"load i{bits}, ptr {address}, align {min(cell.size, 8)}{known}")
        return Number(loaded, bits, cell.low < 0)

    def _store(self, cell: Cell, index: Int, text: str) -> None:
        bits = 64 if cell.home is Home.VALUES else 8 * cell.size
        self.line(
            f"store i{bits} {text}, ptr {self._address(cell, index)}, align {min(bits // 8, 8)}"
        )

    def _copy_state(self) -> None:
        for cell in self.module.state:
            if cell.count <= FEW:  # word by word, so that those overwritten at once cost nothing
                for index in range(cell.count):
                    self._store(cell, index, self._load(cell, index, "%other").text)
            else:
                ends = f"ptr {self._address(cell, 0)}, ptr {self._address(cell, 0, '%other')}"
                self.line(f"call void @llvm.memcpy.p0.p0.i64({ends}, i64 {extent(cell)}, i1 false)")
                self.declarations.add("declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)")

    def _state_words(self) -> list[str]:
        few = [cell for cell in self.module.state if cell.count <= FEW]
        words = packed_words(
            self, [(self._load(c, i), span(c)) for c in few for i in range(c.count)]
        )
        for cell in self.module.state:
            if cell.count > FEW:
                base = self._address(cell, 0)
                offsets = range(0, extent(cell), 8)
                words += [self.do(f"load i64, ptr {self.offset(base, at)}") for at in offsets]
        return words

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
                self._check(self._compare(Op.NE, var.args[0], 0), var.site)
        elif var.cell and var.op is Op.STORE:
            bits = 64 if var.cell.home is Home.VALUES else 8 * var.cell.size
            self._store(var.cell, var.args[0], self._as(var.args[1], bits))
        else:
            bits = width(var) or 64
            self.values[var] = Number(
                self.resize(self._compute(var, bits), bits), bits, var.low < 0
            )

    def _compute(self, var: Var, bits: int) -> Number:
        op, args = var.op, var.args
        if var.cell:
            return self._load(var.cell, args[0])
        if op in ir.COMPARISONS:
            return Number(self._compare(op, *args), 1, False)
        match op:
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
        if signed:
            bits, _ = self._common(left, right, spare=1)  # the lowest number over -1 must fit too
        a, b = self._as(left, bits), self._as(right, bits)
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
            self._check(self.do(f"icmp ult i{bits} {at}, {size}"), var.site)
        return Number(at, bits, False)

    def _fit(self, var: Var, value: Int, low: int, high: int) -> Number:
        if span(value)[0] < low:
            self._check(self._compare(Op.GE, value, low), var.site)
        if span(value)[1] > high:
            self._check(self._compare(Op.LE, value, high), var.site)
        return self._get(value)

    # The ends of blocks

    def _end(self, block: Block, labels: dict[Block, str]) -> None:
        targets = [f"label %{labels[target]}" for target in block.targets]
        if block.end is End.FAIL:
            self.line(f"br label {self._fault(block.site)}")
        elif block.end is End.BRANCH:
            self.line(f"br i1 {self._compare(Op.NE, block.args[0], 0)}, {', '.join(targets)}")
        elif block.end is End.JUMP:
            self._jump(block)
            self.line(f"br {targets[0]}")
        elif self.question.ask is None:
            self.answer(hash_words(self, self._state_words()))
        elif self.question.form is KEY:
            parts = [(self._get(arg), span(arg)) for arg in block.args]
            self.answer(hash_words(self, packed_words(self, parts)))
        else:
            self.answer([self._as(arg, 64) for arg in block.args])

    def _jump(self, block: Block) -> None:
        if block.site:
            fuel = self.do(f"sub i32 {self.do('load i32, ptr %fuel')}, 1")
            self.line(f"store i32 {fuel}, ptr %fuel")
            self._check(self.do(f"icmp ne i32 {fuel}, 0"), block.site)
        pairs = zip(block.targets[0].params, block.args, strict=True)
        texts = [(p, self._as(arg, width(p))) for p, arg in pairs if p.demand]
        for param, text in texts:
            self.incoming.setdefault(param, []).append(f"[{text}, %{self.label}]")
