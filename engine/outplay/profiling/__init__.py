"""Where a search's nodes and time go, and how it compares with simpler searches."""

from outplay.profiling.ladder import compare
from outplay.profiling.profiler import Profile, profile

__all__ = ["Profile", "compare", "profile"]
