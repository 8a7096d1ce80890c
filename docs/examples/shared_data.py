"""The public test positions, which are kept beside the project and not in it."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("OUTPLAY_DATA", Path(__file__).parents[3] / "shared/data"))


def data_file(name):
    """The file's path. The test is skipped if it is not there."""
    if not (FOLDER / name).exists():
        pytest.skip(f"{name} is not in the folder of public positions (set OUTPLAY_DATA)")
    return FOLDER / name


def connect_four_set(name, count=None):
    """Pascal Pons's positions, each as its moves and its score."""
    lines = data_file(f"connect4/{name}").read_text().splitlines()[:count]
    return [(moves, int(score)) for moves, score in map(str.split, lines)]


def pons_score(score, stones):
    """A Score on Pons's scale: 22 minus the stones that the winner ends with."""
    if score.outcome == "draw":
        return 0
    return (22 - (stones + score.plies + 1) // 2) * score.value
