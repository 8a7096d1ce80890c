"""What a `functools.cache` of the rules holds.

Compiled code calls the function itself. So it applies only while each result in the cache is the
one that the function would give today.
"""

from __future__ import annotations

import functools
import gc
from itertools import takewhile
from typing import Any

from outplay.model.states import MISSING, exactly


def _entries_of(wrapper: Any) -> dict[Any, Any]:
    """There is no other way to the keys. Any results that are dicts come before them."""
    tables = [one for one in gc.get_referents(wrapper) if type(one) is dict]
    return [one for one in tables if one is not vars(wrapper)][-1]


def _keyword_mark() -> object:
    wrapper: Any = functools.cache(dict)
    wrapper(name=0)
    return next(iter(_entries_of(wrapper)))[0]


_MARK = _keyword_mark()


class Memo:
    def __init__(self, wrapper: Any) -> None:
        self.wrapper, self._entries = wrapper, _entries_of(wrapper)
        self._checked: dict[Any, Any] = {}

    def is_stale(self) -> bool:
        """Only the entries that have been added since the last call are worked out again."""
        try:
            new = [*takewhile(self._is_new, reversed(self._entries.items()))]
            for key, entry in reversed(new):
                args, named = self._arguments(key)
                held, fresh = self.wrapper(*args, **named), self.wrapper.__wrapped__(*args, **named)
                if held is not fresh and exactly(held) != exactly(fresh):
                    return True
                self._checked[key] = entry
        except Exception:  # it no longer gives a result at all
            return True
        if len(self._checked) > 2 * len(self._entries):
            self._checked = dict(self._entries)
        return False

    def _is_new(self, pair: tuple[Any, Any]) -> bool:
        return self._checked.get(pair[0], MISSING) is not pair[1]

    def _arguments(self, key: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """A key is one int or str, or else: arguments, a mark, names with their values, types."""
        if type(key) is not tuple:
            return (key,), {}
        marks = [place for place, part in enumerate(key) if part is _MARK]
        is_typed = self.wrapper.cache_parameters()["typed"]
        if not marks:
            return key[: len(key) // 2] if is_typed else key, {}
        args, rest = key[: marks[0]], key[marks[0] + 1 :]
        if is_typed:
            rest = rest[: (len(rest) - len(args)) // 3 * 2]
        return args, dict(zip(rest[::2], rest[1::2], strict=True))
