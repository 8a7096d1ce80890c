import os
import signal
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ["OUTPLAY_DEBUG"] = "1"  # a crash of the compiler is a failure, and never a fall-back


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    seen = Counter()
    for item in items:
        if item.get_closest_marker("sampled"):
            if seen[item.function] % 4:
                item.add_marker("thorough")
            seen[item.function] += 1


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
