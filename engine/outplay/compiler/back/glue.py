"""The LLVM assembly that joins the compiled search to one game's rules."""

from __future__ import annotations

import inspect
from collections.abc import Collection

from outplay.compiler import records
from outplay.compiler.back.assembly import ANSWER, Assembly
from outplay.compiler.layout import SLOT_HEADER
from outplay.kernel.counters import FIRST_RULE, IN_SEARCH
from outplay.kernel.worker import PRIMITIVES, RULES, Rules

ENTRY = "outplay_run"


def _field(out: Assembly, name: str) -> str:
    return out.offset("%s", records.OFFSETS[name])


def _pointer(out: Assembly, name: str) -> str:
    """These addresses stay the same while a task runs."""
    return out.do(f"load ptr, ptr {_field(out, name)}, !invariant.load !0")


def _rule(out: Assembly, name: str, present: bool, counting: bool) -> str:
    names = list(inspect.signature(getattr(Rules, name)).parameters)[1:]
    second = "ply" if "ply" in names else "other" if len(names) == 2 else ""
    params = "ptr %s, ptr %slot" + {"ply": ", i64 %ply", "other": ", ptr %other", "": ""}[second]
    if not present:
        out.answer([])
        return params
    phase = "store atomic volatile i64 {}, ptr " + _field(out, "phase") + " monotonic, align 8"
    fence = 'call void asm sideeffect "", "~{memory}"()'  # keeps the work between the two marks
    if counting:
        out.lines += [phase.format(FIRST_RULE + RULES.index(name)), fence]
    args = (
        f"ptr {out.offset('%s', records.SIZE)}, ptr {_pointer(out, 'values')}, ptr %slot, "
        f"ptr {'%other' if second == 'other' else 'null'}, i64 {'%ply' if second == 'ply' else 0}"
    )
    answer = out.do(f"call {ANSWER} @rules.{name}({args})")
    if counting:
        for place in (1, 2):
            result = out.do(f"extractvalue {ANSWER} {answer}, {place}")
            out.line(f'call void asm sideeffect "", "r,~{{memory}}"(i64 {result})')
        out.line(phase.format(IN_SEARCH))
    out.line(f"ret {ANSWER} {answer}")
    out.declarations.add(f"declare {ANSWER} @rules.{name}(ptr, ptr, ptr, ptr, i64)")
    return params


def _primitive(out: Assembly, name: str, state_at: int, state_size: int) -> str:
    results = []
    if name == "slot":
        distance = out.do(f"mul i64 %n, {state_at + state_size}")
        results = [out.do(f"ptrtoint ptr {out.offset(_pointer(out, 'slots'), distance)} to i64")]
    elif name == "move_word":
        distance = out.do(
            f"add i64 {out.do(f'mul i64 %n, {state_at + state_size}')}, {SLOT_HEADER}"
        )
        results = [out.do(f"load i64, ptr {out.offset(_pointer(out, 'slots'), distance)}")]
    elif name == "load_root":
        source = out.offset(_pointer(out, "batch"), out.do(f"mul i64 %n, {state_size}"))
        ends = f"ptr {out.offset(_pointer(out, 'slots'), state_at)}, ptr {source}"
        out.line(f"call void @llvm.memcpy.p0.p0.i64({ends}, i64 {state_size}, i1 false)")
    elif name == "prefetch":
        address = out.offset(_pointer(out, "table"), out.do("mul i64 %n, 8"))
        out.line(f"call void @llvm.prefetch.p0(ptr {address}, i32 0, i32 3, i32 1)")
    elif name == "bit_length":
        results = [out.do(f"sub i64 64, {out.intrinsic('ctlz', 64, 'i64 %n', 'i1 false')}")]
    elif name == "poll":
        # If the callback itself breaks, `halted` stays set and the search stops.
        out.line(f"store i64 1, ptr {_field(out, 'halted')}")
        out.line(f"call void {_pointer(out, 'callback')}()")
        results = [out.do(f"xor i64 {out.do('load i64, ptr ' + _field(out, 'halted'))}, 1")]
    elif name == "attempt":
        answer = out.do(f"call {ANSWER} @search.narrow(ptr %s, i64 %n)")
        results = [out.do(f"extractvalue {ANSWER} {answer}, 0")]
    if name == "halt":
        out.line(f"ret {ANSWER} {out.do(f'insertvalue {ANSWER} zeroinitializer, i64 %n, 0')}")
    else:
        out.answer(results)
    return "ptr %s" if name == "poll" else "ptr %s, i64 %n"


def glue(traits: dict[str, int], rules: Collection[str], state_at: int, state_size: int) -> str:
    declarations = {
        "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",
        "declare void @llvm.prefetch.p0(ptr, i32, i32, i32)",
        f"declare {ANSWER} @search.narrow(ptr, i64)",
        f"declare {ANSWER} @search.run(ptr)",
    }
    parts = [f"@trait.{name} = constant i64 {int(value)}" for name, value in traits.items()]
    for name in (*RULES, *PRIMITIVES):
        out = Assembly(declarations)
        if name in RULES:
            params = _rule(out, name, name in rules, bool(traits["counting"]))
        else:
            params = _primitive(out, name, state_at, state_size)
        parts += [
            f"define {ANSWER} @worker.{name}({params}) alwaysinline nounwind {{",
            *out.lines,
            "}",
        ]
    parts.append(f"""define i64 @{ENTRY}(ptr %s) nounwind {{
        %answer = call {ANSWER} @search.run(ptr %s)
        %fault = extractvalue {ANSWER} %answer, 0
        ret i64 %fault
    }}""")
    return "\n".join([*sorted(declarations), *parts, "!0 = !{}"])
