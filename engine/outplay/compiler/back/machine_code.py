"""Optimising LLVM modules into object files for this CPU."""

from __future__ import annotations

import ctypes
import functools
import os
import pickle
import subprocess
import sys
import threading
import time
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from outplay.compiler import floats
from outplay.compiler.ir import BUDGET_SECONDS
from outplay.errors import ArgumentError, CompileError

LARGE = 1 << 20  # characters of assembly, which take LLVM a second or two
_OUT_OF_TIME = 75
# Python itself has loaded these. LLVM calls the last for a loop that fills, on macOS alone.
_FROM_C = (*floats.FROM_C, "memcmp", "bcmp", "memset_pattern")
# LLVM ends the process that names a CPU which it does not know, so another one tries the name.
_TRIAL = """
import sys, llvmlite.binding as llvm
llvm.initialize_native_target(), llvm.initialize_native_asmprinter()
machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(sys.argv[1])
machine.emit_object(llvm.parse_assembly("define void @f() { ret void }"))
"""


def _chosen_cpu() -> str | None:
    name = os.environ.get("OUTPLAY_CPU")
    if not name or name == "native" or getattr(sys, "frozen", False):  # which could not try it
        return None
    trial = subprocess.run([sys.executable, "-c", _TRIAL, name], capture_output=True, check=False)
    if trial.returncode or b"not a recognized processor" in trial.stderr:
        raise ArgumentError(
            f"OUTPLAY_CPU={name!r} is not LLVM's name for a CPU of this platform; "
            "try one such as x86-64 or haswell, or unset it"
        )
    return name


@functools.cache
def target() -> tuple[str, str, str, str]:
    """llvmlite's version, the platform, the CPU and its features.

    OUTPLAY_CPU names another CPU to compile for, such as plain `x86-64`.
    """
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    chosen = _chosen_cpu()
    try:
        features = "" if chosen else llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system
        features = ""
    cpu = chosen or llvm.get_host_cpu_name()
    return llvmlite.__version__, llvm.get_process_triple(), cpu, features


def has_wide_vectors() -> bool:
    """Whether lanes pay. It asks LLVM, which alone knows the features of a CPU that is named."""
    code = "define void @f(ptr %p) { %a = load <4 x i64>, ptr %p\n%b = shl <4 x i64> %a, %a\n"
    with llvm.parse_assembly(code + "store <4 x i64> %b, ptr %p\nret void }") as module:
        assembly = _machine().emit_assembly(module)
    return "vpsllvq" in assembly or "ushl" in assembly  # of AVX2, and of Arm's Neon


def _machine(tuned: bool = True, compact: bool = False) -> Any:
    """Tuned to a large CPU, the optimiser unrolls loops that only ever run a few times."""
    _, triple, cpu, features = target()
    cpu = cpu if tuned or not features else ""
    # These are the settings of Numba's own JIT. Its loader may put code and constants more than
    # 2 GiB apart, which a smaller code model cannot reach; on Windows, it loads no other.
    reloc = {"x86_64": "static", "powerpc64le": "pic"}.get(triple.split("-")[0], "default")
    reloc, model = ("pic", "small") if compact else (reloc, "jitdefault")
    return llvm.Target.from_triple(triple).create_target_machine(
        cpu=cpu, features=features, opt=3, reloc=reloc, codemodel=model, jit=True
    )


# Freeing an LLVM context frees its modules too, and the cycle collector may finalise the two in
# either order. So a module is closed by `with`, or else belongs to the context that is never freed.


def verify(text: str) -> None:
    with llvm.parse_assembly(text, llvm.create_context()) as module:
        module.verify()


def _optimise(module: Any, vectorise: bool) -> None:
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization, options.loop_vectorization = vectorise, False
    builder = llvm.create_pass_builder(_machine(tuned=False), options)
    passes = builder.getModulePassManager()
    passes.run(module, builder)
    # In llvmlite up to 0.50 at least, a base class's empty method hides the one that frees these.
    if free := getattr(super(llvm.ffi.ObjectRef, passes), "_dispose", None):
        free()
        passes.detach()


def build(search: bytes, texts: list[str], vectorise: bool, entry: str, compact: bool) -> bytes:
    """Links the search with a game's assembly, inlines one into the other, and emits the code.

    `compact` says that it will be loaded in one piece.
    """
    with llvm.create_context() as context, llvm.parse_bitcode(search, context) as module:
        module.triple, module.data_layout = target()[1], str(_machine().target_data)
        for text in texts:
            with llvm.parse_assembly(text, context) as part:
                part.triple, part.data_layout = module.triple, module.data_layout
                module.link_in(part)
        for symbol in (*module.functions, *module.global_variables):
            if not symbol.is_declaration and symbol.name != entry:
                symbol.linkage = "internal"
        module.verify()
        _optimise(module, vectorise)
        for function in module.functions:
            if function.is_declaration and not function.name.startswith(("llvm.", *_FROM_C)):
                raise CompileError(f"the compiled search needs {function.name}, which is missing")
        return bytes(_machine(compact=compact).emit_object(module))


def build_in_time(*job: Any) -> bytes:
    """As `build`, but gives nothing if that takes too long. LLVM cannot be interrupted, so a large
    module goes to a process of its own."""
    if sum(map(len, job[1])) < LARGE or getattr(sys, "frozen", False):
        return build(*job)
    command = sys.executable, "-c", f"from {__name__} import serve; serve()"
    path = {"PYTHONPATH": os.pathsep.join(sys.path)}
    given = pickle.dumps((BUDGET_SECONDS, job))
    done = subprocess.run(command, input=given, capture_output=True, env=os.environ | path)
    if done.returncode == _OUT_OF_TIME:
        return b""
    return build(*job) if done.returncode else done.stdout


def serve() -> None:
    seconds, job = pickle.load(sys.stdin.buffer)
    due = time.process_time() + seconds

    def watch() -> None:
        while time.process_time() < due:
            time.sleep(0.1)
        os._exit(_OUT_OF_TIME)

    threading.Thread(target=watch, daemon=True).start()
    sys.stdout.buffer.write(build(*job))


def try_running_code() -> None:
    llvm.check_jit_execution()


@functools.cache
def _use_pythons_maths() -> None:
    """On Windows LLVM would find those of msvcrt.dll first, whose last bits differ."""
    if sys.platform == "win32":
        for name in (*floats.FROM_C, "exp2", "ldexp", "floor", "ceil", "rint"):
            if function := getattr(ctypes.CDLL("ucrtbase"), name, None):
                llvm.add_symbol(name, ctypes.cast(function, ctypes.c_void_p).value)


def link(code: bytes, entry: str) -> tuple[object, int]:
    """Has LLVM load an object file. Returns what holds it, and the address of its entry."""
    _use_pythons_maths()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine, engine.get_function_address(entry)
