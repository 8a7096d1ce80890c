"""A run's results as a table and a chart, and the differences between two runs."""

import importlib.metadata
import json
from typing import Any

PEERS = {
    "naive minimax": None,
    "easyAI": "easyAI",
    "OpenSpiel": "open-spiel",
    "BitBully": "bitbully",
    "rust-reversi": "rust-reversi",
    "Stockfish": None,
    "sunfish": "sunfish",
}
GROWTH = "Learning: Connect Four on lists, against our MCTS at 10 ms, by the time to learn"
REGRESSION = 1.2  # a ratio must fall by more than this noisy machine's spread to count


def summary(raw):
    """What is kept of pytest-benchmark's JSON."""
    machine, versions = raw["machine_info"], {}
    for package in ("outplay", "numba", "llvmlite", *filter(None, PEERS.values())):
        try:
            versions[package] = importlib.metadata.version(package)
        except importlib.metadata.PackageNotFoundError:
            versions[package] = "not installed"
    infos = [benchmark["extra_info"] for benchmark in raw["benchmarks"]]
    return {
        "machine": f"{machine['cpu'].get('brand_raw', machine['machine'])}, "
        f"{machine['cpu']['count']} cores, {machine['system']}, Python {machine['python_version']}",
        "versions": versions,
        "races": {i["race"]["title"]: i["race"]["seconds"] for i in infos if "race" in i},
        "figures": {i["figures"]["title"]: i["figures"]["values"] for i in infos if "figures" in i},
    }


def machines(run):
    """Where each row was measured."""
    titles = [*run["races"], *run["figures"]]
    return dict.fromkeys(titles, run["machine"]) | run.get("machines", {})


def merged(kept, run):
    """Rows that the new run left out stay, and so does the name of their machine."""
    parts = {part: kept[part] | run[part] for part in ("races", "figures")}
    return run | parts | {"machines": machines(kept) | machines(run)}


def missed(raw: dict[str, Any]) -> list[str]:
    """The targets that a run did not meet, from pytest-benchmark's JSON."""
    return [line for test in raw["benchmarks"] for line in test["extra_info"].get("missed", ())]


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def ratios(run):
    """Each race's title, our time, a rival and its time. Of BitBully's calls, the better counts."""
    for title, seconds in sorted(run["races"].items()):
        (_, ours), *rivals = seconds.items()
        calls = [rival for rival in rivals if rival[0].startswith("BitBully")]
        for name, theirs in [min(calls, key=lambda call: call[1])] if calls else rivals:
            yield title, ours, name, theirs


def _time(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def _times(ratio):
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.2f}" if ratio < 10 else f"{ratio:.1f}"


def markdown(run):
    versions = ", ".join(f"{name} {version}" for name, version in run["versions"].items())
    lines = [
        "# Benchmark results",
        "",
        "Written by `python -m bench`; [performance.md](performance.md) gives the method.",
        f"Versions: {versions}.",
        "",
        "![Speed against the peers](results.svg)",
    ]
    places = machines(run)
    for machine in sorted({*places.values()}):
        lines += ["", f"## {machine}", ""]
        lines += ["| Race | outplay | Against | Its time | outplay's speed, times |"]
        lines += ["|---|--:|---|--:|--:|"]
        for title, ours, name, theirs in ratios(run):
            verdict = _times(theirs / ours) + (" (slower)" if theirs < ours else "")
            row = f"| {title} | {_time(ours)} | {name} | {_time(theirs)} | {verdict} |"
            lines += [row] * (places[title] == machine)
        lines += ["", "| Measurement | Figures |", "|---|---|"]
        for title, values in sorted(run["figures"].items()):
            row = f"| {title} | {'; '.join(f'{k}: {v}' for k, v in values.items())} |"
            lines += [row] * (places[title] == machine)
    return "\n".join(lines) + "\n"


def chart(run, path):
    from matplotlib.figure import Figure

    rows = [row for row in ratios(run) if row[2].startswith(tuple(PEERS))]
    speeds = [theirs / ours for _, ours, _, theirs in rows]
    figure = Figure(figsize=(9, 1 + 0.3 * len(rows)), layout="constrained")
    axes = figure.subplots()
    labels = [
        f"{title}: {next(p for p in PEERS if name.startswith(p))}" for title, _, name, _ in rows
    ]
    colours = ["#2a6fbb" if speed >= 1 else "#c8402f" for speed in speeds]
    bars = axes.barh(labels, [speed - 1 for speed in speeds], left=1, color=colours)
    axes.bar_label(bars, [f"{_times(speed)}\u00d7" for speed in speeds], padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="outplay's speed, as a multiple of the peer's")
    axes.set_xlim(min([1, *speeds]) / 2, max([1, *speeds]) * 5)
    axes.invert_yaxis()
    _save(figure, path)


def growth_chart(run, path):
    from matplotlib.figure import Figure

    shares = {
        int(time.split()[0]): float(text[:-1]) for time, text in run["figures"][GROWTH].items()
    }
    figure = Figure(figsize=(5, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot([*shares], [*shares.values()], marker="o", color="#2a6fbb")
    axes.axhline(50, color="black", linewidth=0.8)
    axes.set(xscale="log", ylim=(0, 100), xlabel="seconds of learning", ylabel="points, %")
    axes.set_xticks([*shares], map(str, shares))
    _save(figure, path)


def _save(figure, path):
    import matplotlib

    figure.axes[0].spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "outplay"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def regressions(old, new):
    """Ratios are compared, not times, so that the machine's mood cancels out."""
    before = {(title, name.split()[0]): t / ours for title, ours, name, t in ratios(old)}
    for title, ours, name, theirs in ratios(new):
        was = before.get((title, name.split()[0]))
        if (
            was
            and was > REGRESSION * theirs / ours
            and not title.startswith(("Techniques", "Table"))
        ):
            yield f"{title}, against {name}: {_times(was)} times, now {_times(theirs / ours)}"
