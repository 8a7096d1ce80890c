import gc
import os
import random
import shutil
import signal
import time
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from outplay.compiler import cache, lowering
from outplay.game import trials
from outplay.play.agent import Agent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ["OUTPLAY_DEBUG"] = "1"  # a crash of the compiler is a failure, and never a fall-back
# A game's trials get the same time on a busy machine: this thread's share of the processor.
trials.perf_counter = time.thread_time


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    seen = Counter()
    for item in items:
        if item.get_closest_marker("sampled"):
            if seen[item.function] % 4:
                item.add_marker("thorough")
            seen[item.function] += 1


def pytest_collection_finish():
    """Spares every later collection of garbage the walk through all that has been imported."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """The tests compile into a folder of their own, which pytest-xdist's workers share."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    os.environ.setdefault("OUTPLAY_CACHE", str(base / "cache"))


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c():
    """A shell starts a background job with Ctrl-C ignored, and some tests press it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def nodes_for_time(monkeypatch):
    """Gives every player a seed, and 5,000 nodes for a move in place of its time."""
    choose, prepare, rng = Agent.choose, Agent.prepare, random.Random(0)

    def counted(options):
        return options if options.time is None else options._replace(time=None, nodes=5000)

    def choose_by_nodes(agent, game, options, history, _, *rest):
        return choose(agent, game, counted(options), history, rng, *rest)

    monkeypatch.setattr(Agent, "choose", choose_by_nodes)
    monkeypatch.setattr(Agent, "prepare", lambda a, game, given: prepare(a, game, counted(given)))


@pytest.fixture
def fresh_cache(tmp_path, monkeypatch):
    """A cache that knows no game. It has the searches that this run has compiled so far."""
    (folder := tmp_path / "cache").mkdir()
    for name in cache.names("search-"):
        shutil.copy(cache.folder() / name, folder)
    monkeypatch.setenv("OUTPLAY_CACHE", str(folder))
    return folder


@pytest.fixture
def translations(monkeypatch):
    """The classes that have been translated during the test, once for each time."""
    made, lower = [], lowering.lower
    monkeypatch.setattr(
        lowering, "lower", lambda game, *rest: made.append(type(game)) or lower(game, *rest)
    )
    return made
