"""The LLVM assembly that joins one compiled search to one game's rules."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator

from outplay.compiler.back import rows, short_rows
from outplay.compiler.back.assembly import ANSWER, LINE_MARK, VectorAssembly
from outplay.compiler.back.loader import ENTRY
from outplay.compiler.layout import SLOT_HEADER, Sizes, record_of, register_at
from outplay.game import views
from outplay.game.scores import INFINITY
from outplay.searches.counters import FIRST_RULE, IDLE, IN_SEARCH, LINE_SHIFT
from outplay.searches.rule_calls import RULE_CALLS, Slot
from outplay.searches.search import Search
from outplay.searches.simd import ASKED, NUMBERS
from outplay.searches.worker import PRIMITIVES, STOPPED

_WRITERS = rows.WRITERS | short_rows.WRITERS
_SECOND: dict[type | None, str] = {None: "", int: ", i64 %ply", Slot: ", ptr %other"}
# It saves the registers itself, so that a loop which may poll need not keep clear of them.
_CALL_BACK = """define preserve_mostcc void @call_back(ptr %callback) noinline cold nounwind {
call void %callback()
ret void
}"""


def symbol_of(function: Callable[..., object]) -> str:
    return f"{function.__module__.removeprefix('outplay.')}.{function.__name__}"


class Glue:
    def __init__(
        self, search: Search, constants: dict[str, int], sizes: Sizes, asks_python: bool
    ) -> None:
        self._asks_python = asks_python
        self._search, self._constants, self._record = search, constants, record_of(search.worker)
        self._sizes, self._state_at = sizes, sizes.state_at
        self._declarations = {
            "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",
            "declare void @llvm.prefetch.p0(ptr, i32, i32, i32)",
            "declare ptr @llvm.frameaddress.p0(i32)",
        }

    def around(self, rules: str, answered: Collection[str]) -> list[str]:
        """The assembly of a game's rules, which define these rule calls, and its own."""
        if self._constants["counting"] and self._constants["use_line_marks"]:
            rules = with_line_marks(rules, 8 * self._record.places["phase"] + LINE_SHIFT // 8)
        return [rules, self._text(answered)]

    def _text(self, answered: Collection[str]) -> str:
        parts = [f"@constant.{name} = constant i64 {n}" for name, n in self._constants.items()]
        parts += [f"@place.{name} = constant i64 {n}" for name, n in self._record.places.items()]
        for name in self._search.rule_calls:
            parts.append(self._define(name, self._rule_call, name, name in answered))
        for name in (*PRIMITIVES, "alarm"):
            parts.append(self._define(name, _WRITERS.get(name) or getattr(self, f"_{name}")))
        return "\n".join(
            [*parts, self._entry(), _CALL_BACK, *sorted(self._declarations), "!0 = !{}"]
        )

    def _define(self, name: str, write: Callable[..., str], *args: object) -> str:
        """`write` writes the body, and returns the parameters after the worker."""
        out = VectorAssembly(self._declarations)
        head = f"define {ANSWER} @worker.{name}(ptr %s{write(out, *args)}) alwaysinline nounwind {{"
        lanes = f"%rows = getelementptr inbounds i8, ptr %s, i64 {self._record.rows_at}"
        return "\n".join([head, lanes, *out.lines, "}"])

    def _field(self, out: VectorAssembly, name: str) -> str:
        return out.offset("%s", 8 * self._record.places[name])

    def _pointer(self, out: VectorAssembly, name: str) -> str:
        """These addresses stay the same while a task runs."""
        return out.do(f"load ptr, ptr {self._field(out, name)}, !invariant.load !0")

    def _enter_phase(self, out: VectorAssembly, phase: int) -> None:
        if self._constants["counting"]:
            address = self._field(out, "phase")
            out.line(f"store atomic volatile i64 {phase}, ptr {address} monotonic, align 8")
            out.line('call void asm sideeffect "", "~{memory}"()')  # keeps the work on its side

    def _entry(self) -> str:
        out, tasks = VectorAssembly(self._declarations), self._search.entries
        self._enter_phase(out, IN_SEARCH)
        cases = " ".join(f"i64 {number}, label %task{number}" for number in range(len(tasks)))
        chosen = out.do(f"load i64, ptr {self._field(out, 'task')}")
        out.line(f"switch i64 {chosen}, label %task0 [{cases}]")
        for number, task in enumerate(tasks):
            self._declarations.add(f"declare {{i64}} @{symbol_of(task)}(ptr)")
            out.start(f"task{number}")
            answer = out.do(f"call {{i64}} @{symbol_of(task)}(ptr %s)")
            self._enter_phase(out, IDLE)
            out.line(f"ret i64 {out.do(f'extractvalue {{i64}} {answer}, 0')}")
        return "\n".join([f"define i64 @{ENTRY}(ptr %s) nounwind {{", *out.lines, "}"])

    def _rule_call(self, out: VectorAssembly, name: str, is_answered: bool) -> str:
        more = RULE_CALLS[name].form.more
        if is_answered:
            self._declarations.add(f"declare {ANSWER} @rules.{name}(ptr, ptr, ptr, ptr, ptr, i64)")
            self._enter_phase(out, FIRST_RULE + [*RULE_CALLS].index(name))
            args = (
                f"ptr %s, ptr {out.offset('%s', self._record.size)}, "
                f"ptr {self._pointer(out, 'values')}, ptr %slot, "
                f"ptr {'%other' if more is Slot else 'null'}, i64 {'%ply' if more is int else 0}"
            )
            if self._asks_python and RULE_CALLS[name].method == "value":
                self._ask_python(out, args)
            answer = out.do(f"call {ANSWER} @rules.{name}({args})")
            if self._constants["counting"]:
                for place in (1, 2):
                    result = out.do(f"extractvalue {ANSWER} {answer}, {place}")
                    out.line(f'call void asm sideeffect "", "r,~{{memory}}"(i64 {result})')
            self._enter_phase(out, IN_SEARCH)
            out.line(f"ret {ANSWER} {answer}")
        else:
            out.answer([])
        return f", ptr %slot{_SECOND[more]}"

    def _ask_python(self, out: VectorAssembly, args: str) -> None:
        """Unless the game is over, has an evaluation leave its numbers in `values`."""
        self._declarations.add(f"declare {ANSWER} @rules.over(ptr, ptr, ptr, ptr, ptr, i64)")
        over = out.do(f"call {ANSWER} @rules.over({args})")
        fault, is_over = (out.do(f"extractvalue {ANSWER} {over}, {place}") for place in (0, 1))
        with out.only_if(out.do(f"icmp ne i64 {fault}, 0"), ends=True):
            out.line(f"ret {ANSWER} {over}")
        with out.only_if(out.do(f"icmp eq i64 {is_over}, 0")):
            out.line(f"store ptr %slot, ptr {self._field(out, 'asked')}")
            with out.only_if(out.do(f"icmp ne i64 {self._call_back(out)}, 0"), ends=True):
                out.line(f"ret {ANSWER} {{i64 {STOPPED}, i64 0, i64 0, i64 0}}")

    def _call_back(self, out: VectorAssembly) -> str:
        """Gives whether to halt. If the callback itself breaks, that stays set."""
        halted = self._field(out, "halted")
        out.line(f"store i64 1, ptr {halted}")
        out.line(f"call preserve_mostcc void @call_back(ptr {self._pointer(out, 'callback')}) cold")
        return out.do(f"load i64, ptr {halted}")

    # The primitives

    def _stride(self, out: VectorAssembly) -> str:
        if not self._sizes.room:
            return str(self._sizes.slot_size)
        at = out.offset("%s", self._record.size + register_at("stride"))
        return out.do(f"load i64, ptr {at}, !invariant.load !0")

    def _slot_address(self, out: VectorAssembly) -> str:
        return out.offset(self._pointer(out, "slots"), out.do(f"mul i64 %n, {self._stride(out)}"))

    def _slot(self, out: VectorAssembly) -> str:
        out.answer([out.do(f"ptrtoint ptr {self._slot_address(out)} to i64")])
        return ", i64 %n"

    def _move_word(self, out: VectorAssembly) -> str:
        move = out.offset(self._slot_address(out), SLOT_HEADER)
        out.answer([out.do(f"load i64, ptr {out.offset(move, out.do('mul i64 %word, 8'))}")])
        return ", i64 %n, i64 %word"

    def _state_word(self, out: VectorAssembly) -> str:
        at = out.offset(out.offset("%slot", self._state_at), out.do("mul i64 %word, 8"))
        out.answer([out.do(f"load i64, ptr {at}")])
        return ", ptr %slot, i64 %word"

    def _load_root(self, out: VectorAssembly) -> str:
        size = out.do(f"sub i64 {self._stride(out)}, {self._state_at}")
        source = out.offset(self._pointer(out, "batch"), out.do(f"mul i64 %n, {size}"))
        ends = f"ptr {out.offset(self._pointer(out, 'slots'), self._state_at)}, ptr {source}"
        out.line(f"call void @llvm.memcpy.p0.p0.i64({ends}, i64 {size}, i1 false)")
        out.answer([])
        return ", i64 %n"

    def _prefetch(self, out: VectorAssembly) -> str:
        address = out.offset("%array", out.do("mul i64 %n, 8"))
        out.line(f"call void @llvm.prefetch.p0(ptr {address}, i32 0, i32 3, i32 1)")
        out.answer([])
        return ", ptr %array, i64 %n"

    def _stable_hash(self, out: VectorAssembly) -> str:
        return self._hashed(
            out, "stable_hash", "ptr {}, ptr %slot", self._constants["has_tablebase"]
        )

    def _key_hash(self, out: VectorAssembly) -> str:
        args = "ptr %s, ptr {}, ptr null, ptr %slot, ptr null, i64 1"
        is_wanted = self._constants["has_tablebase"] and self._constants["has_key"]
        return self._hashed(out, "key", args, is_wanted)

    def _hashed(self, out: VectorAssembly, name: str, args: str, is_wanted: int) -> str:
        if is_wanted:
            kinds = ", ".join(arg.split()[0] for arg in args.split(","))
            self._declarations.add(f"declare {ANSWER} @rules.{name}({kinds})")
            given = args.format(out.offset("%s", self._record.size))
            out.line(f"ret {ANSWER} {out.do(f'call {ANSWER} @rules.{name}({given})')}")
        else:
            out.answer([])
        return ", ptr %slot"

    def _keep(self, out: VectorAssembly) -> str:
        """Of an image, only the part that is in use."""
        state, size = out.offset("%slot", self._state_at), str(self._sizes.flat_size)
        if self._sizes.room:
            size = out.do(f"add i64 {out.do(f'load i64, ptr {out.offset(state, size)}')}, {size}")
            size = out.do(f"add i64 {size}, 8")
        kept = out.offset("%array", out.do("mul i64 %n, 8"))
        out.line(f"store i64 {out.do(f'lshr i64 {size}, 3')}, ptr {kept}")
        return self._copy(out, out.offset(kept, 8), state, size)

    def _restore(self, out: VectorAssembly) -> str:
        kept, size = out.offset("%array", out.do("mul i64 %n, 8")), str(self._sizes.flat_size)
        if self._sizes.room:
            size = out.do(f"shl i64 {out.do(f'load i64, ptr {kept}')}, 3")
        return self._copy(out, out.offset("%slot", self._state_at), out.offset(kept, 8), size)

    def _copy(self, out: VectorAssembly, to: str, source: str, size: str) -> str:
        out.line(f"call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {source}, i64 {size}, i1 false)")
        out.answer([])
        return ", ptr %slot, ptr %array, i64 %n"

    def _discard(self, out: VectorAssembly) -> str:
        out.answer([])
        return ", ptr %array, i64 %n"

    def _bit_length(self, out: VectorAssembly) -> str:
        out.answer([out.do(f"sub i64 64, {out.intrinsic('ctlz', 64, 'i64 %n', 'i1 false')}")])
        return ", i64 %n"

    def _bit_count(self, out: VectorAssembly) -> str:
        out.answer([out.intrinsic("ctpop", 64, "i64 %n")])
        return ", i64 %n"

    def _mixed(self, out: VectorAssembly) -> str:
        product = out.do(f"mul i64 {out.do('xor i64 %n, %word')}, {views.FACTOR}")
        code = out.do(f"and i64 {out.do(f'add i64 {product}, {views.INCREMENT}')}, {views.MASK}")
        out.answer([out.do(f"xor i64 {code}, {out.do(f'lshr i64 {code}, {views.SHIFT}')}")])
        return ", i64 %n, i64 %word"

    def _bits_of(self, out: VectorAssembly) -> str:
        """A float is passed as its bits in any case."""
        out.answer(["%n"])
        return ", i64 %n"

    _float_of = _bits_of

    def _stack_left(self, out: VectorAssembly) -> str:
        here = out.do(f"ptrtoint ptr {out.do('call ptr @llvm.frameaddress.p0(i32 0)')} to i64")
        floor = out.do(f"load i64, ptr {self._field(out, 'stack_floor')}")
        out.answer([out.do(f"sub i64 {here}, {floor}")])
        return ""

    def _poll(self, out: VectorAssembly) -> str:
        out.answer([out.do(f"xor i64 {self._call_back(out)}, 1")])
        return ""

    def _halt(self, out: VectorAssembly) -> str:
        out.line(f"ret {ANSWER} {out.do(f'insertvalue {ANSWER} zeroinitializer, i64 %n, 0')}")
        return ", i64 %n"

    def _alarm(self, out: VectorAssembly) -> str:
        """For the rules' long loops, which poll when it is 0."""
        address = self._field(out, "alarm")
        out.answer([out.do(f"load atomic i64, ptr {address} monotonic, align 8")])
        return ""

    # Lanes

    def _in_lanes(self, out: VectorAssembly, name: str, args: str) -> None:
        if not self._constants["lanes"] >> NUMBERS.get(name, NUMBERS["perform"]) & 1:
            out.answer([])
            return
        self._declarations.add(f"declare {ANSWER} @lanes.{name}(ptr, ptr, ptr, ptr, i64, i64, i64)")
        self._enter_phase(out, FIRST_RULE + NUMBERS.get(name, NUMBERS["perform"]))
        memory = out.offset("%s", self._record.size)
        answer = out.do(f"call {ANSWER} @lanes.{name}(ptr {memory}, ptr %rows, {args})")
        self._enter_phase(out, IN_SEARCH)
        out.line(f"ret {ANSWER} {answer}")

    def _perform_each(self, out: VectorAssembly) -> str:
        self._in_lanes(out, "perform", "ptr %first, ptr %node, i64 %live, i64 0, i64 0")
        return ", ptr %node, ptr %first, i64 %live"

    def _ask_each(self, out: VectorAssembly) -> str:
        for name in ASKED:
            with out.only_if(out.do(f"icmp eq i64 %rule_call, {NUMBERS[name]}"), ends=True):
                self._in_lanes(out, name, "ptr null, ptr null, i64 %live, i64 %ply, i64 %row")
        out.answer([])
        return ", i64 %rule_call, i64 %live, i64 %ply, i64 %row"

    def _adopt(self, out: VectorAssembly) -> str:
        self._in_lanes(out, "adopt", "ptr %child, ptr null, i64 0, i64 0, i64 %lane")
        return ", ptr %child, i64 %lane"

    def _in_lane(self, out: VectorAssembly) -> str:
        out.answer([out.read_lane("%row", "%lane")])
        return ", i64 %row, i64 %lane"

    def _above(self, out: VectorAssembly) -> str:
        row = out.do(f"freeze i64 {out.read_row('%row')}")
        out.answer([out.bits_of(out.do(f"icmp sgt i64 {row}, %n"))])
        return ", i64 %row, i64 %n"

    def _largest(self, out: VectorAssembly) -> str:
        signed = out.do(f"mul i64 {out.read_row('%row')}, %sign")
        out.answer(
            [out.reduced("smax", out.select(out.mask_of("%live"), 64, signed, str(-INFINITY)))]
        )
        return ", i64 %row, i64 %live, i64 %sign"

    def _first_lane(self, out: VectorAssembly) -> str:
        out.answer([out.intrinsic("cttz", 64, "i64 %live", "i1 true")])
        return ", i64 %live"


# For a profile, the rules say which of the user's lines is running.


_NAME = re.compile(r"%v\d+")
_FUNCTION = re.compile(r"^define [^\n]* @rules\..*?^}$", re.MULTILINE | re.DOTALL)
_STRETCH = re.compile(rf"^(?={LINE_MARK}|b\d+:$)", re.MULTILINE)  # a line's work in one block
_ARITHMETIC = "add|sub|mul|and|or|xor|shl|[al]shr|[su]div|[su]rem|freeze|load|call"
_INTEGER = re.compile(rf"(%v\d+) = (?:.* to|select i1 \S+|(?:{_ARITHMETIC})[a-z ]*?) (i\d+)\b")
_TOUCHES_NOTHING = "nounwind memory(inaccessiblemem: readwrite)"


def with_line_marks(rules: str, offset: int) -> str:
    """Turns the comments that name lines into stores of 32 bits, at this offset in the worker."""
    return _FUNCTION.sub(lambda found: "\n".join(_marked(found[0], offset)), rules)


def _marked(function: str, offset: int) -> Iterator[str]:
    """After a call the line is again the caller's. What surrounds a rule call's body has none.

    LLVM would move arithmetic past the marks, to where its result is used. So an empty instruction
    uses each result that another line needs, as soon as it is made.
    """
    stretches, mark = _STRETCH.split(function), 0
    spread = Counter(name for stretch in stretches for name in {*_NAME.findall(stretch)})
    for place, text in enumerate(function.split("\n")):
        yield text
        if is_mark := text.startswith(LINE_MARK):
            mark = 1 + int(text.removeprefix(LINE_MARK))
        if is_mark or f"= call {ANSWER} @rules." in text:
            yield f"%mark{place} = getelementptr inbounds i8, ptr %s, i64 {offset}"
            yield f"store volatile i32 {mark}, ptr %mark{place}"
        elif mark and (made := _INTEGER.match(text)) and spread[made[1]] > 1:
            name, kind = made.groups()
            if kind != "i64":
                change = "zext" if int(kind[1:]) < 64 else "trunc"
                yield f"%kept{place} = {change} {kind} {name} to i64"
                name = f"%kept{place}"
            yield f'call void asm sideeffect "", "r"(i64 {name}) {_TOUCHES_NOTHING}'
