"""The search does the work that it did."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from bench.signature import signature

SIGNATURE = {
    "tictactoe": 98,
    "mnk": 18,
    "mnk, three players": 123353,
    "connect4": 72967,
    "connect4 by depth": 42958,
    "othello": 359,
    "othello by depth": 12854,
    "checkers": 24474,
    "kalah": 11014,
}


def test_the_node_count_signature_is_unchanged():
    """If you meant to change the search, put the new counts here and say why in the commit."""
    assert signature() == SIGNATURE


@pytest.mark.thorough
@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="names an x86 CPU")
def test_a_cpu_without_vector_instructions_searches_the_same_nodes():
    output = subprocess.check_output(
        [sys.executable, "-m", "bench.signature"],
        cwd=Path(__file__).parent.parent,
        env=os.environ | {"OUTPLAY_CPU": "x86-64"},
        text=True,
    )
    assert output.splitlines() == [f"{name}: {nodes}" for name, nodes in SIGNATURE.items()]
