"""`learn`: from a game's rules to a model."""

from outplay.learning.lessons import Lesson, learn

__all__ = ["Lesson", "learn"]
