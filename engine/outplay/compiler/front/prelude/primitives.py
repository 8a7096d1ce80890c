"""What the prelude cannot say in Python. The translator supplies each of these itself."""

from typing import Any

ABSENT: Any = object()  # an argument that was not given
PAUSE: Any = object()  # yielded by an iterator that has run out, but would try again if asked


def same(left: Any, right: Any) -> Any:
    """Whether two items are equal, as a list or a tuple judges it."""


def are_numbers(*values: Any) -> Any:
    """Whether these are all integers, of classes with no methods of their own."""


def extreme(left: Any, right: Any, least: bool) -> Any:
    """The lesser or the greater of two such integers, with no branch."""


def like(number: int, model: Any) -> Any:
    """The number, in the model's type."""


def is_exactly_bool(value: Any) -> Any:
    """Whether this is Python's own True or False."""


def is_iterator(value: Any) -> Any:
    """Whether `next` can be applied to it."""


def is_fixed(value: Any) -> Any:
    """Whether this is a sequence in memory whose length never changes."""


def is_frozen(value: Any) -> Any:
    """Whether this is a tuple or a range."""


def sequence(value: Any) -> Any:
    """The value, which is refused unless it is a sequence."""


def may_be_same(items: Any, other: Any) -> Any:
    """Whether the two may be one list."""


def long_list() -> Any:
    """An empty list, in memory from the start."""


def frozen(items: Any) -> Any:
    """A tuple, from a list that nothing else holds."""


def as_instance(items: Any, kind: Any) -> Any:
    """A tuple, as one of a subclass."""


def shorten(items: Any, by: int) -> None:
    """Drops a list's last items."""


def same_length(new: int, old: int) -> None:
    """Leaves the game to Python unless the two are equal."""


def starred(items: Any, rest: Any, before: int, after: int) -> Any:
    """A tuple of the first items, `rest`, and the last items."""


def flat(array: Any) -> Any:
    """The elements of an array, as a list that reads and writes them."""


def as_result(number: int, name: str, elements: Any) -> Any:
    """The number, in the type that NumPy's function of this name gives for these elements."""
