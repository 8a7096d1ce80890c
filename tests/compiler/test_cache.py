"""Compiled code on disk: used when warm, never stale, and never needed."""

import ctypes
import hashlib
import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import outplay
from docs.examples.newcomer_games import Nim
from outplay.compiler import cache
from outplay.searches.perft import PERFT
from outplay.searches.registry import SEARCHES
from outplay.searches.rule_calls import RULE_CALLS

SCRIPT = """
import sys
import outplay
import rules

class Nim(outplay.Game):
    def __init__(self, stones=21):
        self.stones = stones
        self.player = 0
    def turn(self):
        return self.player
    def moves(self):
        for take in (1, 2, 3):
            if rules.allowed(take, self.stones):
                yield take
    def perform(self, take):
        self.stones -= take
        self.player ^= 1
    def value(self):
        if self.stones:
            return (0, 0)
        return (1, -1) if self.player else (-1, 1)

print(outplay.Engine(compiled=True).solve(Nim()).score, "|", *sorted(
    {"numba", "numpy", "outplay.compiler.lowering"} & set(sys.modules)))
"""
RULES = "MOST = 3\ndef allowed(take, stones):\n    return take <= min(MOST, stones)\n"


@pytest.fixture
def project(tmp_path):
    """A script and its helper, with a cache that so far holds only the compiled search."""
    outplay.Engine(compiled=True).prepare(Nim())
    (tmp_path / "cache").mkdir()
    for name in cache.names("search-"):
        shutil.copy(cache.folder() / name, tmp_path / "cache")
    (tmp_path / "game.py").write_text(SCRIPT)
    (tmp_path / "rules.py").write_text(RULES)
    return tmp_path


def start(project, *args, **env):
    env = os.environ | {"OUTPLAY_CACHE": "cache", "PYTHONDONTWRITEBYTECODE": "1"} | env
    command = [sys.executable, *(args or ["game.py"])]
    return subprocess.Popen(command, cwd=project, env=env, stdout=subprocess.PIPE, text=True)


def finish(process):
    score, imported = process.communicate()[0].split("|")
    assert process.returncode == 0
    return score.strip(), imported.split()


def run(project, *args, **env):
    return finish(start(project, *args, **env))


@pytest.mark.parametrize("args", [["game.py"], ["-c", SCRIPT]], ids=["script", "no source file"])
def test_a_second_process_gets_the_same_answer_without_compiling(project, args):
    assert "outplay.compiler.lowering" in run(project, *args)[1]
    assert run(project, *args) == ("win in 11", [])


@pytest.mark.parametrize(
    ("name", "old", "new", "score"),
    [
        ("rules.py", "MOST = 3", "MOST = 2", "loss in 14"),
        ("rules.py", "<= min", "== 1 <= min", "win in 21"),
        ("game.py", "if self.player else", "if not self.player else", "loss in 11"),
    ],
)
def test_an_edit_is_never_answered_from_the_cache(project, name, old, new, score):
    assert run(project)[0] == "win in 11"
    (project / name).write_text((project / name).read_text().replace(old, new))
    assert run(project)[0] == score


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:99] + b"?" + b[100:]]
)
def test_a_damaged_file_is_rebuilt(project, damage):
    run(project)
    for path in [*project.glob("cache/kernel-*"), *project.glob("cache/rules-*")]:
        path.write_bytes(damage(path.read_bytes()))
    assert run(project)[0] == "win in 11"
    assert run(project) == ("win in 11", [])


@pytest.mark.thorough
def test_a_folder_that_cannot_be_made_costs_only_time(project):
    assert run(project, OUTPLAY_CACHE="game.py/cache")[0] == "win in 11"


def test_a_full_disk_costs_only_time_and_leaves_nothing_behind(tmp_path, monkeypatch):
    def write_half(path, content):
        path.open("wb").close()
        raise OSError(28, "No space left on device")

    class Fresh(Nim):
        def turn(self):
            return self.player & 1

    monkeypatch.setenv("OUTPLAY_CACHE", str(tmp_path))
    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert str(outplay.Engine(compiled=True).solve(Fresh(21)).score) == "win in 11"
    assert list(tmp_path.iterdir()) == []


def test_processes_can_fill_the_cache_at_once(project):
    assert [finish(p)[0] for p in [start(project) for _ in range(3)]] == ["win in 11"] * 3
    assert run(project) == ("win in 11", [])


SOME_CODE = """
import gc, mmap, sys, outplay
from outplay.games import Kalah
from outplay.compiler import program
from outplay.compiler.back import loader
from outplay.compiler.back.loader import Loaded
if sys.argv[1] == "LLVM":
    loader.IS_LINKED_HERE = program.IS_LINKED_HERE = False
engine = outplay.Engine()
engine.prepare(Kalah())
code = next(iter(engine._state.runners.values())).kernel.code
"""
FAR_APART = (
    SOME_CODE
    + """
pages = [mmap.mmap(-1, mmap.PAGESIZE, flags=mmap.MAP_PRIVATE) for _ in range(40_000)]
wall = mmap.mmap(-1, 3 << 30, flags=mmap.MAP_PRIVATE, prot=0)
for page in pages[-400::2]:
    page.close()
print(all([Loaded(code) for _ in range(400)]))
"""
)


@pytest.mark.skipif(sys.platform != "linux", reason="relies on where Linux puts a new mapping")
@pytest.mark.parametrize("loader", ["ours", "LLVM"])
def test_code_loads_when_its_constants_land_gigabytes_away(loader):
    """Small gaps lie on one side of a large table, and the only large one on the other."""
    assert subprocess.check_output([sys.executable, "-c", FAR_APART, loader], text=True) == "True\n"


IN_A_CYCLE = (
    SOME_CODE
    + """
for _ in range(50):
    cycle = [Loaded(code)]
    cycle.append(cycle)
    del cycle
    gc.collect()
print(engine.search(Kalah(), depth=3).depth)
"""
)


@pytest.mark.parametrize("loader", ["ours", "LLVM"])
def test_code_is_freed_safely_by_the_cycle_collector(loader):
    """It finalises objects in any order, and LLVM needs a context to outlive its modules."""
    assert subprocess.check_output([sys.executable, "-c", IN_A_CYCLE, loader], text=True) == "3\n"


def files_of(functions):
    return {Path(inspect.getfile(inspect.unwrap(function))) for function in functions}


def test_an_edit_to_any_file_that_gets_compiled_makes_the_cache_stale(monkeypatch):
    from outplay.compiler.back.numba_search import reachable
    from outplay.compiler.front.library import STAND_INS

    searches = *SEARCHES, PERFT
    functions = [one for search in searches for one in reachable(search.entries)]
    functions += [base for search in searches for base in search.worker.__mro__[:-1]]
    of_rules = [question.ask for question in RULE_CALLS.values() if question.ask]
    of_rules += [stand_in.function for stand_in in STAND_INS.values() if not stand_in.is_native]
    search_files, rule_files = files_of(functions), files_of(of_rules)
    files = search_files | rule_files
    sources = cache._sources()

    def version():
        """Of the searches, and of what is made from a game's rules."""
        return cache._version(cache._OF_SEARCHES), cache.rules_version.__wrapped__()

    usual = version()
    for path in files:
        name = path.relative_to(cache._package()).as_posix()
        assert sources[name] == hashlib.blake2b(path.read_bytes()).digest()
        monkeypatch.setattr(cache, "_sources", lambda name=name: sources | {name: b"edited"})
        of_searches, of_rules = version()
        assert of_searches != usual[0] or path not in search_files, name
        assert of_rules != usual[1] or path not in rule_files, name
    assert len(files) > 15


def test_a_search_cannot_use_code_that_the_cache_does_not_watch():
    with pytest.raises(TypeError, match="does not watch"):
        cache.require_covered(shutil.copy)


MANY_BUILDS = """
import ctypes, llvmlite.binding as llvm
from outplay.compiler.back import machine_code
class Heap(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]
heap = ctypes.CDLL(None).mallinfo2
heap.restype = Heap
search = llvm.parse_assembly("define void @f() { ret void }").as_bitcode()
for _ in range(2):
    before = heap().counts[7]  # the bytes in use
    for _ in range(20):
        machine_code.build(search, [], False, "f", True)
print((heap().counts[7] - before) // 20)
"""


@pytest.mark.skipif(
    sys.platform != "linux" or not hasattr(ctypes.CDLL(None), "mallinfo2"), reason="asks glibc"
)
def test_compiling_leaves_no_optimiser_behind():
    """One weighs 30 KiB before it has run, and ten times that after a real game."""
    assert int(subprocess.check_output([sys.executable, "-c", MANY_BUILDS])) < 8000
