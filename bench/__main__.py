"""Runs the benchmarks, and writes the table and the chart that the docs show."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import report, results
from bench.results import ROOT


def main():
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--slow", action="store_true", help="run the long benchmarks too")
    parser.add_argument("-k", default="", help="run only the benchmarks that match, as in pytest")
    parser.add_argument("--out", type=Path, default=ROOT / "docs", help="folder for the results")
    parser.add_argument("--compare", type=Path, help="a saved results.json; exit 1 on a regression")
    options = parser.parse_args()
    earlier = results.load(options.compare) if options.compare else None

    with tempfile.TemporaryDirectory() as folder:
        raw = Path(folder, "raw.json")
        command = [sys.executable, "-m", "pytest", "bench", "-q", "-rs", "--benchmark-quiet"]
        command += [
            "--dist=no",  # with any other, pytest-benchmark times nothing
            f"--benchmark-json={raw}",
            "-k",
            options.k,
            "-m",
            "" if options.slow else "not slow",
        ]
        status = subprocess.run(command, cwd=ROOT).returncode
        if status:
            return status
        measured = results.load(raw)
    run = results.summary(measured)
    print(report.markdown(run))

    saved = options.out / "results.json"
    merged = results.merged(results.load(saved), run) if saved.exists() else run
    options.out.mkdir(parents=True, exist_ok=True)
    saved.write_text(json.dumps(merged, indent=1) + "\n", encoding="utf-8")
    (options.out / "results.md").write_text(report.markdown(merged), encoding="utf-8")
    report.chart(merged, options.out / "results.svg")
    if report.GROWTH in merged["figures"]:
        report.growth_chart(merged, options.out / "learning.svg")

    slower = list(results.regressions(earlier, run)) if earlier else []
    for line in slower:
        print(f"regression: {line}")
    return int(bool(slower))


sys.exit(main())
