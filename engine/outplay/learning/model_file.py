"""A model's file, in format 1. docs/learning.md defines it."""

from __future__ import annotations

import itertools
import json
import math
import struct
import zlib
from operator import index
from typing import Any

import numpy

from outplay.errors import OutplayError
from outplay.game.arguments import MOST_PLAYERS
from outplay.game.fingerprints import Fingerprint
from outplay.learning import shapes
from outplay.learning.network import Architecture, Network
from outplay.searches.nnue import BIAS
from outplay.searches.simd import HIDDEN
from outplay.searches.worker import MOST_FEATURES

MAGIC, FORMAT = b"outplay model\r\n\0", 1
START = struct.Struct("<16sII")  # the magic, the format and the header's length
SUM = struct.Struct("<I")
LARGEST_FILE = 64 << 20
GRAIN, LARGEST_WEIGHT = 1 << 12, 1024.0


class ModelError(OutplayError):
    """A model cannot be made, read or written."""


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
    fields |= {"fingerprint": network.rules.to_json()} if network.rules else {}
    header = json.dumps(fields).encode()
    weights = numpy.frombuffer(network.weights, numpy.float32)[BIAS * HIDDEN :].astype("<f2")
    content = START.pack(MAGIC, FORMAT, len(header)) + header + weights.tobytes()
    return content + SUM.pack(zlib.crc32(content))


def from_bytes(name: str, content: bytes) -> Network:
    if content[: len(MAGIC)] != MAGIC:
        raise ModelError(f"{name}: this is not a model; `outplay learn` or Model.save writes one")
    _, version, size = START.unpack(content[: START.size].ljust(START.size))
    if version != FORMAT and len(content) >= START.size:
        raise ModelError(
            f"{name}: the model is of format {version}, and this outplay reads format {FORMAT}; "
            "upgrade outplay, unless the file is damaged"
        )
    damaged, body = f"{name}: the model is damaged", content[: -SUM.size]
    if content[-SUM.size :] != SUM.pack(zlib.crc32(body)):
        raise ModelError(f"{damaged}: it has been cut short or changed, and fails its checksum")
    try:
        fields = json.loads(body[START.size : START.size + size])
        rules = (
            Fingerprint.from_json(fields.pop("fingerprint")) if "fingerprint" in fields else None
        )
        architecture = _architecture(fields)
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise ModelError(f"{damaged}: its header makes no sense") from None
    if len(stored := body[START.size + size :]) != 2 * HIDDEN * (architecture.rows - BIAS):
        raise ModelError(f"{damaged}: it has other weights than its header names")
    if not numpy.isfinite(weights := numpy.frombuffer(stored, "<f2")).all():
        raise ModelError(f"{damaged}: a weight is not a number")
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
    architecture = Architecture(**fields)
    kinds = [*map(type, architecture)]
    if kinds != [str, int, bool, tuple, bool, tuple, float, float, bool] or excess(
        architecture.shape
    ):
        raise ValueError
    if not (
        0 < architecture.players <= MOST_PLAYERS
        and math.isfinite(architecture.middle + architecture.spread)
    ):
        raise ValueError
    return architecture
