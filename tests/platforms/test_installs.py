"""Ways of installing, and systems on which nothing compiles. Each has a process of its own."""

import compileall
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import outplay

PACKAGE = Path(outplay.__file__).parent
APP = """
import warnings
import outplay
from outplay.games import ConnectFour, TicTacToe
with warnings.catch_warnings(record=True) as said:
    warnings.simplefilter("always")
    found = [outplay.solve(game) for game in (TicTacToe().after("521"), ConnectFour(3, 3, 3))]
outplay.Model.load(ConnectFour().outplay_model())
print(found[0].score, found[0].compiled, len(said), *(one.message for one in said))
"""
FORBID = """
import ctypes
if ctypes.CDLL(None).prctl(65, 1, 0, 0, 0):  # PR_SET_MDWE, which binds only this process
    raise SystemExit(print("unknown to this kernel"))
"""
BY_LLVM = "from outplay.compiler.back import loader\nloader.IS_LINKED_HERE = False\n"


def output(*command, **variables):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("before", "reason"),
    [
        ("import sys\nsys.modules['llvmlite'] = None\n", "llvmlite is not installed"),
        ("import sys\nsys.modules['llvmlite.binding'] = None\n", "llvmlite fails to load"),
        (FORBID, "will not load new code"),
        (BY_LLVM + FORBID, "will not load new code"),
    ],
)
def test_where_nothing_compiles_it_warns_once_and_runs_as_python(before, reason, tmp_path):
    if "prctl" in before and sys.platform != "linux":
        pytest.skip("it needs Linux")
    said = output(sys.executable, "-c", before + APP, OUTPLAY_CACHE=str(tmp_path))
    if "unknown to this kernel" in said:
        pytest.skip(said)
    assert said.startswith("loss in 4 False 1 no game can be compiled") and reason in said


@pytest.mark.parametrize("form", ["zip", pytest.param("bytecode", marks=pytest.mark.thorough)])
def test_a_zipped_package_compiles_even_without_its_source(form, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "in" / "outplay", ignore=lambda *_: ["__pycache__"])
    if form == "bytecode":
        compileall.compile_dir(tmp_path / "in", quiet=1, legacy=True)
        for source in [*(tmp_path / "in").rglob("*.py")]:
            source.unlink()
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "in")
    code = APP + "assert 'packed.zip' in outplay.__file__"
    assert output(sys.executable, "-c", code, PYTHONPATH=archive) == "loss in 4 True 0\n"


@pytest.mark.thorough
def test_an_app_frozen_by_pyinstaller_compiles(tmp_path, monkeypatch):
    pytest.importorskip("PyInstaller")
    monkeypatch.chdir(tmp_path)
    Path("app.py").write_text(APP)
    output(sys.executable, "-m", "PyInstaller", "app.py", PYINSTALLER_CONFIG_DIR="config")
    assert output("dist/app/app", OUTPLAY_CACHE="cache") == "loss in 4 True 0\n"
