"""Saying where in a game a fault was met."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from outplay.errors import GameError


def described(line: Sequence[str]) -> str:
    return f"after {' '.join(line)}" if line else "in the starting position"


@contextlib.contextmanager
def at(line: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except GameError as error:
        raise type(error)(f"{described(line)}: {error}") from None
    except Warning:
        raise
    except Exception as error:
        raise GameError(f"{described(line)}: the game raised {error!r}") from error
