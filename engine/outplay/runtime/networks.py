"""A network in memory, as it is lent to a search."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from outplay.model.codecs.base import digest
from outplay.networks.network import Network, Plan, coding
from outplay.networks.shapes import columns
from outplay.runtime.memory import Region


class Loan(NamedTuple):
    plan: Plan
    judges: bool  # it stands in for the estimate, and does not merely order moves
    salt: int
    registers: dict[str, Any]


def loan(network: Network, judges: bool) -> Loan:
    plan, table = network.plan, coding(network.plan).tobytes()
    registers: dict[str, Any] = {"network": _holding(network.weights), "coding": _holding(table)}
    registers |= {"middle": plan.middle, "spread": plan.spread, "has_margins": plan.has_margins}
    registers["reading_count"] = sum(1 for _ in columns(plan.shape))
    return Loan(plan, judges, int(digest(repr(plan), network.weights)[:15], 16) * judges, registers)


kept_loan = functools.lru_cache(maxsize=16)(loan)


def _holding(content: bytes) -> Region:
    (region := Region(len(content) + 8)).bytes[: len(content)] = content
    return region
