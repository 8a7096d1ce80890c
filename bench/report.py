"""The results as a page of short tables, and as charts."""

import re

from bench.results import rivals, speeds

# A heading, and the benchmarks that stand under it. The first that fits counts.
TOPICS = {
    "Three rungs": "test_rungs",
    "Nine styles, against bitboards": "test_styles",
    "Code that was not written for the compiler": "test_strangers",
    "Connect Four, against a C++ solver": "bitbully",
    "Othello endgames": "rust_reversi|edax|fforum",
    "Against general searches": "naive|general|expectiminimax|list_based|median_speed",
    "Chess": "test_chess.py.*(perft|match)",
    "Card games": "test_cards",
    "Many games": "test_designing.*(random_games|match_of_mcts)",
    "Long solves": "test_long_solves",
    "Many positions": "test_many|workers|stream|lookup",
    "Threads": "threads",
    "Whole games": "test_tablebases",
    "Larger solves": "test_solvers.*(kalah|6_5_4|larger)",
    "Playing against OpenSpiel's MCTS": "openspiels|ten_times",
    "Playing against our own players, and the true result": "test_playing|test_strength",
    "Learning": "test_learning|learnt_modern",
    "Compiling, memory and limits": "compil|start_against|memory|limits|with_the_table|with_depth",
    "What each technique is worth": "technique",
}
# The peers of the chart, and on what terms each is raced.
TERMS = {
    "BitBully": "a C++ solver of Connect Four; no book, and 64 MiB each",
    "Edax": "the leading Othello solver, in C; with a blank evaluation, which slows it",
    "Stockfish": "counting moves only; both count the last ply without playing it",
    "written by hand": "a Numba search for that one game; the very same nodes",
    "rust-reversi": "it has no table, and finds only win, draw or loss",
    "easyAI": "its Negamax on its own games, which we compile unchanged",
    "easyAI, on our game": "our rules and evaluation, run as Python",
    "OpenSpiel": "its Python search on its C++ rules, with our evaluation run as Python",
    "OpenSpiel, evaluating nothing": "the same, with an evaluation that costs nothing",
    "OpenSpiel's CFR+": "in C++, and told how many iterations it needs",
    "naive minimax": "the same class as Python, with no pruning",
}
GROWTH = "Connect Four on lists, against our MCTS at 10 ms, by the time to learn"
BLUE, RED = "#2a6fbb", "#c8402f"
MOST_BARS = 11  # for one peer; of more, the chart has the worst, the median and the best


def _time(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def _speed(ratio):
    times = max(ratio, 1 / ratio)
    number = f"{times:,.0f}" if times >= 100 else f"{times:.2f}" if times < 2 else f"{times:.1f}"
    return f"{number}\u00d7 {'faster' if ratio >= 1 else 'slower'}"


def _row(run, title, main_machine):
    source = run["sources"][title]
    if title in run["races"]:
        ours, theirs = rivals(run["races"][title])
        ratios = (f"{_speed(time / ours)} than {name}" for name, time in theirs.items())
        cells = [_time(ours), *(f"**{one}**" if " slower " in one else one for one in ratios)]
    else:
        cells = [f"{label}: {value}" for label, value in run["figures"][title].items()]
    if source["machine"] != main_machine:
        cells.append(f"on {source['machine']}")
    return f"| {title} | {'; '.join(cells)} |"


def topic_of(test):
    """None for one that another row sums up, or that only checks an answer."""
    return next((topic for topic, pattern in TOPICS.items() if re.search(pattern, test)), None)


def markdown(run):
    sources, versions = run["sources"], ", ".join(map(" ".join, run["versions"].items()))
    machines = [source["machine"] for source in sources.values()]
    machine = max(machines, key=machines.count)
    lines = [
        "# Benchmark results",
        "",
        f"Every row is of commit `{run['commit']}`, on {machine}, with {versions}.",
        "`python -m bench` writes this page, and [Performance](performance.md) gives the method.",
        "A race gives our time, and our speed against each rival's in the same run.",
        "",
        "![Speed against the peers](results.svg)",
    ]
    in_order = sorted(sources, key=lambda title: sources[title]["test"].partition("[")[0])
    for topic in TOPICS:
        if titles := [title for title in in_order if topic_of(sources[title]["test"]) == topic]:
            lines += ["", f"## {topic}", "", "| Measurement | Result |", "|---|---|"]
            lines += [_row(run, title, machine) for title in titles]
            raced = {name for title, name in speeds(run) if title in titles}
            terms = [f"- {name}: {text}." for name, text in TERMS.items() if name in raced]
            if terms:
                lines += ["", *terms]
    return "\n".join(lines) + "\n"


def _bars(run, peer):
    bars = sorted((speed, title) for (title, name), speed in speeds(run).items() if name == peer)
    if len(bars) <= MOST_BARS:
        return bars
    picks = {"worst": 0, "median": len(bars) // 2, "best": -1}
    return [(bars[at][0], f"{word} of {len(bars)}: {bars[at][1]}") for word, at in picks.items()]


def chart(run, path):
    from matplotlib.figure import Figure

    rows = []
    for peer, terms in TERMS.items():
        if bars := _bars(run, peer):
            rows += [(None, f"{peer}: {terms}"), *bars]
    figure = Figure(figsize=(9, 0.8 + 0.21 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for place, (speed, label) in enumerate(rows):
        if speed is None:
            where = {"xycoords": ("figure fraction", "data"), "annotation_clip": False}
            backing = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            heading = axes.annotate(
                label, (0.01, place), va="center", size=9, weight="bold", bbox=backing, **where
            )
            heading.set_in_layout(False)
        else:
            colour = BLUE if speed >= 1 else RED
            bar = axes.barh(place, speed - 1, left=1, color=colour)
            axes.bar_label(bar, [_speed(speed)], padding=3, size=8, color=colour)
    shown = [1, *(speed for speed, _ in rows if speed)]
    axes.set_yticks(range(len(rows)), [label if speed else "" for speed, label in rows], size=8)
    axes.tick_params(left=False)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="outplay's speed, as a multiple of the peer's")
    axes.set(xlim=(min(shown) / 15, max(shown) * 30), ylim=(len(rows), -1))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines["left"].set_visible(False)
    _save(figure, path)


def growth_chart(run, path):
    from matplotlib.figure import Figure

    shares = {
        int(time.split()[0]): float(text[:-1]) for time, text in run["figures"][GROWTH].items()
    }
    figure = Figure(figsize=(5, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot([*shares], [*shares.values()], marker="o", color=BLUE)
    axes.axhline(50, color="black", linewidth=0.8)
    axes.set(xscale="log", ylim=(0, 100), xlabel="seconds of learning", ylabel="points, %")
    axes.set_xticks([*shares], map(str, shares))
    _save(figure, path)


def _save(figure, path):
    import matplotlib

    figure.axes[0].spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "outplay"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
