"""`check`: seeded games that look for the usual mistakes in a game and its hooks."""

from outplay.checks.rules import check

__all__ = ["check"]
