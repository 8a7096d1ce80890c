"""One move's thinking: its limits, and how what it finds is told."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterator
from time import perf_counter
from typing import Any, NamedTuple

from outplay.model import contract
from outplay.model.results import Result, Score
from outplay.session.answers import own_move
from outplay.session.queries import Progress
from outplay.session.session import Session

UNLIMITED_SECONDS = 1.0  # what no limit counts as, when it is shared out


class Finding(NamedTuple):
    line: list[Any]  # the move, and what is expected to follow
    score: Score
    depth: int
    exact: bool = False
    values: tuple[float, ...] | None = None  # if they do not follow from the score


class Turn:
    def __init__(self, session: Session, luck: random.Random, progress: Progress | None) -> None:
        self.session, self.call, self.game = session, session.call, session.game
        self.luck, self.progress = luck, progress

    def seed(self) -> int:
        """For a search's own generator."""
        return 1 + self.luck.getrandbits(60)

    def place_of(self, finding: Finding) -> int:
        return own_move(self.game, finding.line[0], self.session.moves)

    def is_over(self) -> bool:
        limit = self.call.node_limit
        return self.call.is_over(perf_counter()) or (limit is not None and self.call.nodes >= limit)

    @contextlib.contextmanager
    def share(self, part: float) -> Iterator[None]:
        """Inside the block, the limits are this part of what is left of them."""
        call, now = self.call, perf_counter()
        deadline, nodes = call.deadline, call.node_limit
        if deadline is None and nodes is None and part < 1:
            call.deadline = now + part * UNLIMITED_SECONDS
        if deadline is not None:
            call.deadline = min(deadline, now + (deadline - now) * part)
        if nodes is not None:
            call.node_limit = call.nodes + int((nodes - call.nodes) * part)
        try:
            yield
        finally:
            call.deadline, call.node_limit = deadline, nodes

    def report(self, finding: Finding) -> None:
        if self.progress:
            self.progress(self.result(finding))

    def result(self, finding: Finding) -> Result:
        game, binding = self.game, self.session.binding
        line, score, depth, exact, values = finding
        line = [self.session.moves[self.place_of(finding)], *line[1:]]
        if binding.referee and binding.referee.chance:  # nothing is proven, or to be expected
            line, score, exact = line[:1], Score(None, score.value), False
        if binding.past and not binding.past.is_whole and score.outcome != "draw":
            score, exact = Score(None, score.value), False  # an unread position may yet draw it
        if values is None and not contract.is_maxn(game):
            side = {"win": 1, "loss": -1}.get(score.outcome or "", 0)
            value = side if score.value is None else score.value
            values = contract.opposed_values(game, contract.turn(game), value)
        seconds, compiled = perf_counter() - self.call.started, binding.entry is not None
        told = line, values or (0,) * game.PLAYERS
        return Result(line[0], score, exact, depth, self.call.nodes, seconds, compiled, told)
