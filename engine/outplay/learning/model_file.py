"""A model's file, in format 2. docs/formats.md defines it."""

from __future__ import annotations

import itertools
import math
from operator import index
from pathlib import Path
from typing import Any

import numpy

from outplay.errors import ModelError
from outplay.game.arguments import MOST_PLAYERS
from outplay.learning import shapes
from outplay.learning.network import Architecture, Network
from outplay.searches.nnue import BIAS
from outplay.searches.simd import HIDDEN
from outplay.searches.worker import MOST_FEATURES
from outplay.storage import paths
from outplay.storage.container import SUM, Container, checksum

LARGEST_FILE = 64 << 20
GRAIN, LARGEST_WEIGHT = 1 << 12, 1024.0


FILE = Container("model", paths.MODEL_MAGIC, "`outplay learn` or Model.save", ModelError, 2)


def rounded(architecture: Architecture, weights: Any) -> Network:
    """As a file keeps them. The hidden sums are then exact, and so the same in any order."""
    rows = numpy.nan_to_num(numpy.frombuffer(weights, numpy.float32, architecture.rows * HIDDEN))
    rows = numpy.rint(rows.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT) * GRAIN) / GRAIN
    return Network(architecture, rows.astype(numpy.float16).astype(numpy.float32).tobytes())


def to_bytes(network: Network) -> bytes:
    architecture = network.architecture
    fields = architecture._asdict() | {
        "settings": dict(architecture.settings),
        "shape": shapes.to_json(architecture.shape),
    }
    weights = numpy.frombuffer(network.weights, numpy.float32)[BIAS * HIDDEN :].astype("<f2")
    content = FILE.head(fields, network.rules) + weights.tobytes()
    return content + checksum(content)


def read_file(path: Path) -> Network:
    with FILE.opened(path) as file:
        content = file.read(LARGEST_FILE)
    return from_bytes(str(path), content)


def from_bytes(name: str, content: bytes) -> Network:
    head_length = FILE.head_length(name, content)
    summed = content[: -SUM.size]
    if content[-SUM.size :] != checksum(summed):
        raise FILE.damaged(name, "it has been cut short or changed, and fails its checksum")
    with FILE.header(name, summed[:head_length]) as (fields, rules):
        architecture = _architecture(fields)
    if len(stored := summed[head_length:]) != 2 * HIDDEN * (architecture.rows - BIAS):
        raise FILE.damaged(name, "it has other weights than its header names")
    if not numpy.isfinite(weights := numpy.frombuffer(stored, "<f2")).all():
        raise FILE.damaged(name, "a weight is not a number")
    return Network(
        architecture, bytes(4 * HIDDEN * BIAS) + weights.astype(numpy.float32).tobytes(), rules
    )


def excess(shape: shapes.Shape) -> str | None:
    columns = [*itertools.islice(shapes.columns(shape), MOST_FEATURES + 1)]
    if len(columns) > MOST_FEATURES:
        return f"more than {MOST_FEATURES:,} numbers"
    is_large = sum(map(shapes.inputs_of, columns)) > shapes.MOST_INPUTS
    return f"more than {shapes.MOST_INPUTS:,} inputs" if is_large else None


def _architecture(fields: dict[str, Any]) -> Architecture:
    settings = (
        (name, (index(key), index(check))) for name, (key, check) in fields["settings"].items()
    )
    fields |= {"settings": (*settings,), "shape": shapes.from_json(fields["shape"])}
    fields.setdefault("is_additive", fields["players"] == 1)  # which format 1 lacks
    architecture = Architecture(**fields)
    kinds = [*map(type, architecture)]
    if kinds != [str, int, bool, tuple, bool, tuple, float, float, bool, bool] or excess(
        architecture.shape
    ):
        raise ValueError
    if not (
        0 < architecture.players <= MOST_PLAYERS
        and math.isfinite(architecture.middle + architecture.spread)
    ):
        raise ValueError
    return architecture
