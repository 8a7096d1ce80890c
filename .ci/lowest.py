"""Prints the lowest version of each library that a user may have, as requirements for pip."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["plot"] + extras["web"] + extras["cluster"]:
    if ">=" not in requirement:
        raise SystemExit(f"pyproject.toml gives no lowest version of {requirement}")
    print(requirement.replace(">=", "==", 1))
