"""Weaker play, for `UCI_LimitStrength`: fewer nodes, and a looser choice among the best moves."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

WEAKEST, STRONGEST = 800, 2400  # values of `UCI_Elo`, which is a scale and no rating
CANDIDATES = 6  # the lines that are searched, to choose among


class Handicap(NamedTuple):
    nodes: int
    temperature: float  # in hundredths of a pawn: a move that is this much worse is 1/e as likely

    @classmethod
    def at(cls, elo: int) -> Handicap:
        steps = (elo - WEAKEST) / 200
        return cls(round(400 * 2**steps), 150 * 0.68**steps)

    def choose(self, scores: Sequence[float], rng: random.Random) -> int:
        """The place of one of the scores, drawn by their softmax."""
        best = max(scores)
        weights = [math.exp((score - best) / self.temperature) for score in scores]
        return rng.choices(range(len(scores)), weights)[0]
