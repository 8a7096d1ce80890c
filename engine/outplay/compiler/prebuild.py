"""A step of building the package: it compiles the searches, so that no first run has to.

What it makes suits any game and any 64-bit platform. Where it does not suit, as after an edit or
with another llvmlite, a search is compiled when it is first needed.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from setuptools.command.build_py import build_py  # type: ignore[import-untyped]

PROCESSES = 2
_SCRIPT = f"""
import sys
from outplay.compiler.program import prebuild
from outplay.searches.registry import SEARCHES
prebuild(*SEARCHES[int(sys.argv[1]) :: {PROCESSES}])
"""


class BuildPy(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        folder = Path(__file__).parents[2] if self.editable_mode else Path(self.build_lib)
        shutil.rmtree(folder / "outplay" / "prebuilt", ignore_errors=True)
        command = sys.executable, "-B", "-c", _SCRIPT
        shares = ((*command, str(share)) for share in range(PROCESSES))
        for process in [subprocess.Popen(share, cwd=folder) for share in shares]:
            process.wait()
