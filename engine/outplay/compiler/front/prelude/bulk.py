"""Primitives that work on a whole string or array at once. The translator supplies each itself."""

from typing import Any


def begin_text(length: int) -> int:
    """Makes room for a string, and gives the address for its first piece."""
    raise NotImplementedError


def add_text(end: int, piece: str) -> int:
    raise NotImplementedError


def end_text(end: int, length: int) -> str:
    raise NotImplementedError


def count_character(text: str, character: str) -> int:
    raise NotImplementedError


def replace_character(text: str, old: str, new: str) -> str:
    raise NotImplementedError


def recased(text: str, name: str) -> Any:
    """What `lower`, `upper` or `swapcase` gives. None if it may change a letter beyond ASCII."""
    raise NotImplementedError


def reduced_by_bits(name: str, source: Any, axis: Any) -> Any:
    """What NumPy's reduction gives. None if it has to visit each element."""
    raise NotImplementedError


def truths_of(source: Any) -> Any:
    """An int with a bit for each element of an array, the first lowest. None if it has too many."""
    raise NotImplementedError


def picked(source: Any, columns: Any) -> Any:
    """A list that reads an array's elements, given a list of places for each of its axes."""
    raise NotImplementedError


def blank_elements(dtype: Any, count: int) -> Any:
    """The memory of a new array. Each element must be assigned before it is `finished`."""
    raise NotImplementedError
