"""Chess. Start reading at `rules`."""

from outplay.games.chess.rules import Chess

__all__ = ["Chess"]
