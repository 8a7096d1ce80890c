"""A state or a view that has no picture, laid out for a person to read."""

from __future__ import annotations

import dataclasses
import enum
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from outplay.game.base import Game
from outplay.game.notation import printable
from outplay.game.pictures import Picture, checked, picture_of
from outplay.game.states import attributes, is_array

Outline: TypeAlias = "str | list[tuple[str, Outline]]"  # a value, or named parts

DEEPEST, MOST_PARTS, MOST_VALUES, SHORT = 6, 100, 20_000, 60

_ROWS = list, tuple, deque


def state_shown(game: Game) -> Picture | Outline:
    """The game's picture, or its own text, or failing both its attributes."""
    if not _prefers_own_text(game) and (picture := picture_of(game)):
        return picture
    is_generated = dataclasses.is_dataclass(game) and str(game) == repr(game)
    if is_generated or str(game) == object.__repr__(game):
        return _Walk(game).parts(attributes(game), 0)
    return str(game)


def view_shown(game: Any, seat: int) -> Picture | Outline:
    """It is made from the view alone, so it can tell no more than that."""
    view = game.view(seat)
    if hook := getattr(game, "outplay_show_view", None):
        shown = hook(view)
        method = f"{type(game).__name__}.outplay_show_view()"
        return checked(shown, method) if isinstance(shown, Picture) else str(shown)
    is_named = isinstance(view, Mapping) or hasattr(view, "_asdict")
    return _Walk(game).parts(_fields(view) or {} if is_named else {"view": view}, 0)


def outline_lines(outline: Outline, joint: str) -> Iterator[str]:
    if isinstance(outline, str):
        yield from outline.splitlines()
        return
    for name, part in outline:
        if isinstance(part, str) and "\n" not in part:
            yield f"{name}{joint}{part}"
        else:
            yield f"{name}:"
            yield from (f"  {line}" for line in outline_lines(part, joint))


def value_text(value: Any) -> str:
    """On one line, with no quotes round text that stands alone."""
    return printable(value if type(value) is str else _Walk(None).text(value, 0))


def writes_itself(value: object) -> bool:
    return any("__str__" in vars(kind) for kind in type(value).__mro__[:-1])


def _prefers_own_text(game: Game) -> bool:
    """Whether a subclass overrides `__str__`, and only inherits the picture."""
    members = map(vars, type(game).__mro__)
    nearest = next(own for own in members if "__str__" in own or "outplay_picture" in own)
    return "outplay_picture" not in nearest


def _fields(value: Any) -> Mapping[Any, Any] | None:
    """None for a value that has no named parts, or that writes itself."""
    if isinstance(value, Mapping):
        return +value if isinstance(value, Counter) and min(value.values() or [0]) >= 0 else value
    if hasattr(value, "_asdict") and not writes_itself(value):
        return dict(value._asdict())
    if isinstance(value, (*_ROWS, set, frozenset, enum.Enum, str, int, float, type)):
        return None
    is_generated = dataclasses.is_dataclass(value) and not writes_itself(value)
    return attributes(value) if is_generated or str(value) == object.__repr__(value) else None


class _Walk:
    """Sets and dicts are sorted, as their order could tell how they came about."""

    def __init__(self, root: object) -> None:
        self._root, self._left = root, MOST_VALUES

    def parts(self, fields: Mapping[Any, Any], depth: int) -> Outline:
        pairs = [*fields.items()]
        found = [
            (value_text(name), self._outline(part, depth)) for name, part in pairs[:MOST_PARTS]
        ]
        return found + [("...", f"{len(pairs) - MOST_PARTS} more")] * (len(pairs) > MOST_PARTS)

    def _outline(self, value: Any, depth: int) -> Outline:
        value = value.tolist() if is_array(value) else value
        left, text = self._left, self.text(value, depth)
        if _is_grid(value):
            cells = [[value_text(cell) for cell in row] for row in value]
            width = max(len(cell) for row in cells for cell in row)
            return "\n".join(" ".join(cell.rjust(width) for cell in row) for row in cells)
        fields = _fields(value)
        if isinstance(value, Mapping) and fields:
            fields = dict(sorted(fields.items(), key=lambda pair: value_text(pair[0])))
        elif fields is None and isinstance(value, _ROWS):
            fields = dict(enumerate(value))
        if len(text) <= SHORT or not fields or all(map(_is_plain, fields.values())):
            return text[1:-1] if _fields(value) and text.startswith("{") else text
        self._left = left - 1
        return self.parts(fields, depth + 1)

    def text(self, value: Any, depth: int) -> str:
        self._left -= 1
        if depth > DEEPEST or self._left < 0 or (depth and value is self._root is not None):
            return "..."
        if isinstance(value, enum.Enum):
            return str(value.name)
        if (fields := _fields(value)) is not None:
            pairs = [(value_text(name), self.text(one, depth + 1)) for name, one in fields.items()]
            pairs = sorted(pairs) if isinstance(value, Mapping) else pairs
            words = ", ".join(f"{name}: {one}" for name, one in pairs)
            return f"{{{words}}}" if fields or isinstance(value, Mapping) else type(value).__name__
        if isinstance(value, set | frozenset):
            return f"{{{', '.join(sorted(self.text(one, depth + 1) for one in value))}}}"
        if type(value) in _ROWS:
            words = ", ".join(self.text(one, depth + 1) for one in value)
            return f"({words})" if type(value) is tuple else f"[{words}]"
        return printable(repr(value) if isinstance(value, str) else str(value))


def _is_plain(value: Any) -> bool:
    return value is None or isinstance(value, int | float | str | enum.Enum)


def _is_grid(value: Any) -> bool:
    is_rows = type(value) is list and len(value) > 2 and all(type(row) is list for row in value)
    if not is_rows or len({*map(len, value)}) > 1 or len(value[0]) < 3:
        return False
    return all(_is_plain(cell) for row in value for cell in row)
