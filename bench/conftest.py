"""How a benchmark reports: a race against peers, or a plain figure."""

import math
import time

import pytest


@pytest.fixture
def race(benchmark):
    """Times contenders in turn, round after round, and keeps each one's best time.

    A contender is a function that prepares, off the clock, and returns the function to time.
    The first is ours. Returns each one's answers, one for each round, for the test to check.
    A peer that has taken `patience` seconds in all sits out the remaining rounds. An answer
    with `own_seconds` comes from a program that times itself, and so leaves out its start.
    """

    def run(title, contenders, rounds=3, each=1, patience=math.inf):
        times = {name: [] for name in contenders}
        answers = {name: [] for name in contenders}
        ours, *peers = contenders

        def timed(name, work):
            started = time.perf_counter()
            answer = work()
            times[name].append(getattr(answer, "own_seconds", time.perf_counter() - started) / each)
            answers[name].append(answer)

        def peers_first():
            for peer in peers:
                if sum(times[peer]) < patience:
                    timed(peer, contenders[peer]())
            return (ours, contenders[ours]()), {}

        benchmark.pedantic(timed, setup=peers_first, rounds=rounds)
        seconds = {name: min(found) for name, found in times.items()}
        benchmark.extra_info["race"] = {"title": title, "seconds": seconds}
        return answers

    return run


@pytest.fixture
def figures(benchmark):
    """Runs a function once. It returns a dict of labelled figures, already written as text."""

    def run(title, measure):
        found = benchmark.pedantic(measure, rounds=1)
        benchmark.extra_info["figures"] = {"title": title, "values": found}
        return found

    return run
