"""A run's results as they are saved, and the differences between two runs."""

import importlib.metadata
import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = "numba llvmlite easyAI open-spiel bitbully rust-reversi sunfish"
REGRESSION = 1.2  # a ratio must fall by more than this noisy machine's spread to count


def commit():
    """The last that changed the library."""

    def git(*words):
        command = ["git", *words, "--", "engine"]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.strip()

    name = git("log", "-1", "--format=%h") or "unknown"
    return f"{name}, with changes" if git("status", "--porcelain") else name


def summary(raw):
    """What is kept of pytest-benchmark's JSON."""
    info, versions = raw["machine_info"], {}
    for package in PACKAGES.split():
        try:
            versions[package] = importlib.metadata.version(package)
        except importlib.metadata.PackageNotFoundError:
            continue
    processor = f"{info['cpu'].get('brand_raw', info['machine'])}, {info['cpu']['count']} cores"
    machine = f"{processor}, {info['system']}, Python {info['python_version']}"
    run = {"commit": commit(), "versions": versions, "races": {}, "figures": {}, "sources": {}}
    for test in raw["benchmarks"]:
        extra = test["extra_info"]
        row = extra.get("race") or extra["figures"]
        run["races" if "race" in extra else "figures"][row["title"]] = (
            row.get("seconds") or row["values"]
        )
        source = {"test": test["fullname"].removeprefix("bench/"), "machine": machine}
        run["sources"][row["title"]] = source
    return run


def merged(kept, run):
    """Rows that the new run left out stay, but only if they are of the same commit."""
    if kept.get("commit") != run["commit"]:
        return run
    return run | {part: kept[part] | run[part] for part in run if part != "commit"}


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def rivals(seconds):
    """Our time in a race, and each rival's. Of BitBully's calls, the better counts."""
    (_, ours), *others = seconds.items()
    calls = [time for name, time in others if name.startswith("BitBully")]
    return ours, {"BitBully": min(calls)} if calls else dict(others)


def speeds(run):
    """By the race's title and the rival."""
    races = ((title, *rivals(seconds)) for title, seconds in run["races"].items())
    return {
        (title, name): time / ours for title, ours, theirs in races for name, time in theirs.items()
    }


def regressions(old, new):
    """Ratios are compared, not times, so that the machine's mood cancels out."""
    before = speeds(old)
    for (title, name), speed in speeds(new).items():
        was = before.get((title, name), 0)
        if was > REGRESSION * speed and not title.startswith(("Techniques", "Table")):
            yield f"{title}, against {name}: {was:.3g} times, now {speed:.3g}"
