"""What the prelude asks of the translator about the order of sets. `kinds.sets` supplies these."""

from typing import Any


def keeps_tables() -> bool:
    """Whether this game's sets keep the tables that CPython's would."""
    raise NotImplementedError


def table_of(members: Any) -> Any:
    raise NotImplementedError


def set_table(members: Any, table: Any) -> None:
    raise NotImplementedError


def apart(function: Any, *args: Any) -> Any:
    """Calls a function of `set_tables`, which is not inlined."""
    raise NotImplementedError


def python_hash(key: Any) -> Any:
    """As a table holds it."""
    raise NotImplementedError


def constant_order(members: Any) -> Any:
    """The members of a constant in Python's order, or None."""
    raise NotImplementedError


def loop_over(keys: Any, own: Any, is_in_order: bool) -> Any:
    """An iterator over some keys, while the set's own do not change in number."""
    raise NotImplementedError


def need_order(is_needless: bool) -> None:
    """Leaves the game to Python, unless this holds."""
    raise NotImplementedError


def is_unordered(source: Any) -> bool:
    """Whether the running built-in may be given these items in another order than Python's."""
    raise NotImplementedError


def note_tie(items: Any, is_tied: bool) -> None:
    """If there is a tie, the order of this list has decided it."""
    raise NotImplementedError


def note_sorted(items: Any) -> None:
    """An unordered list is now in the only order that sorts it."""
    raise NotImplementedError


def lists_moves_freely() -> bool:
    """Whether moves are being listed, in a game where their order decides nothing."""
    raise NotImplementedError
