"""A step of building the package: it compiles the searches, so that no first run has to.

What it makes suits any game and any CPU of the platform. Where it does not suit, as after an edit
or with another llvmlite, a search is compiled when it is first needed.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from setuptools.command.build_py import build_py  # type: ignore[import-untyped]

_SCRIPT = (
    "import sys; from outplay.compiler import program; program.prebuild(*map(int, sys.argv[1:]))"
)
PROCESSES = 2


class BuildPy(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        folder = Path(__file__).parents[2] if self.editable_mode else Path(self.build_lib)
        shutil.rmtree(folder / "outplay" / "prebuilt", ignore_errors=True)
        command = sys.executable, "-B", "-c", _SCRIPT
        shares = ((*command, str(share), str(PROCESSES)) for share in range(PROCESSES))
        for process in [subprocess.Popen(share, cwd=folder) for share in shares]:
            process.wait()
