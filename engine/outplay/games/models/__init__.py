"""The models that the built-in games play by. docs/games.md has the commands that remake them."""

from pathlib import Path

MODELS = Path(__file__).parent
