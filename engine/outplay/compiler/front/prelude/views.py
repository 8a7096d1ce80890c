"""Folding a short tuple into a view's hash. A loop would put all its lists into one pool."""

from typing import Any

from outplay.game.views import folded, mixed

AT_ONCE = 8


def fold_run(code: int, *parts: Any) -> int:
    code = folded(folded(folded(folded(code, parts[0]), parts[1]), parts[2]), parts[3])
    return folded(folded(folded(folded(code, parts[4]), parts[5]), parts[6]), parts[7])


def fold_tagged(code: int, part: Any, tag: int) -> int:
    return mixed(folded(code, part), tag)
