"""`outplay uci`."""

from __future__ import annotations

import sys

from outplay.cli import options
from outplay.cli.loading import load_model

EXAMPLES = ["outplay uci", "outplay uci --model chess.model"]


def uci(model: options.ModelPath = None) -> None:
    """Play chess through the Universal Chess Interface, on standard input and output."""
    from outplay.uci import Dialogue

    Dialogue(lambda line: print(line, flush=True), load_model(model)).hold(sys.stdin)
