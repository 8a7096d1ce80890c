"""Solving or analysing many positions: in this process, in a pool, or on a Dask cluster."""

from outplay.batches.cluster import connect
from outplay.batches.streams import solve_stream

__all__ = ["connect", "solve_stream"]
