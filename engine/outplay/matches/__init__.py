"""Many games between the same players, and what they show."""

from outplay.matches.running import match
from outplay.matches.standings import Standings

__all__ = ["Standings", "match"]
