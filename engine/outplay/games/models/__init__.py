"""The models that come with the package."""

import atexit
import contextlib
import functools
from pathlib import Path


@functools.cache
def model_path(name: str) -> Path:
    """From a zipped package, that of a copy which lasts as long as the process."""
    from importlib import resources

    atexit.register((stack := contextlib.ExitStack()).close)
    return stack.enter_context(resources.as_file(resources.files(__name__) / name))
