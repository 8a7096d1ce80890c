"""The released names and signatures stay."""

import importlib
import inspect
import re
from pathlib import Path

import pytest

NOT_BUILT_BY_USERS = "Error|Warning|Result|Profile|Analyses|Model|Standings|Tablebase|Strategy"


def _written(name, member):
    parameters = inspect.signature(member).parameters.values()
    bare = inspect.Signature(
        [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    )
    return f"{name}{bare}"


def public_surface(*modules):
    for module in map(importlib.import_module, modules):
        for name in module.__all__:
            member, path = getattr(module, name), f"{module.__name__}.{name}"
            opaque = inspect.ismodule(member) or re.search(NOT_BUILT_BY_USERS, name)
            yield path if opaque or not callable(member) else _written(path, member)
            for inner in vars(member) if inspect.isclass(member) else ():
                if not inner.startswith("_"):
                    found = getattr(member, inner)
                    yield (
                        _written(f"{path}.{inner}", found) if callable(found) else f"{path}.{inner}"
                    )


RELEASED = Path(__file__).with_name("public_names.txt").read_text().splitlines()
OPENSPIEL = "outplay.adapters.openspiel"  # the one module that cannot load without its framework


def test_the_public_names_and_signatures_are_the_released_ones():
    """Add to the list when you add a name. Nothing in it may change or go."""
    adapters = [f"outplay.adapters.{name}" for name in ("connectx", "easyai", "pettingzoo")]
    found = public_surface("outplay", "outplay.naive", "outplay.games", *adapters)
    assert sorted(found) == [name for name in RELEASED if not name.startswith(OPENSPIEL)]


def test_the_openspiel_adapters_names_and_signatures_are_the_released_ones():
    pytest.importorskip("pyspiel")
    found = public_surface(OPENSPIEL)
    assert sorted(found) == [name for name in RELEASED if name.startswith(OPENSPIEL)]
