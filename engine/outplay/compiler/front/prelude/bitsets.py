"""What dense sets and dicts do in their own way. See `compiler.domains`."""

from collections.abc import Iterator
from typing import Any

from outplay.compiler.front.prelude.primitives import (
    blank,
    count_bits,
    finished,
    key_at,
    loop_over,
    words_of,
)


def keys_of(table: Any) -> Any:
    keys, count, start = blank(list, count_bits(table)), 0, 0
    for word in words_of(table):
        while word:
            keys[count] = key_at(table, start + (word & -word).bit_length() - 1)
            word &= word - 1
            count += 1
        start += 64
    return finished(keys)


def looped(table: Any) -> Iterator[Any]:
    return loop_over(keys := keys_of(table), keys, False, table)  # type: ignore[no-any-return]
