"""Packing a state of ints, and of lists of them, by a function that is written for its program.

`packing` walks the forms, which takes longer than an easy solve.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping
from typing import Any

from outplay.compiler.contents import ITEMS
from outplay.compiler.forms import Form, PoolForm, Reference, Whole
from outplay.compiler.ir import Home
from outplay.compiler.layout import code_for

MOST_TESTS = 512

# Gives the bytes, and the name of each list by its id; or None if something does not fit.
QuickPacker = Callable[[Any], tuple[bytes, dict[int, str]] | None]


class _Source:
    def __init__(self, pools: list[PoolForm]) -> None:
        self._pools = pools
        self.tests: list[str] = []  # each also names a variable
        self.cells: list[tuple[int, str, str]] = []  # an offset, a code for `struct`, a variable
        self.lists: dict[tuple[int, int], str] = {}  # by pool and number, its entry in the names

    def add(self, form: Form | None, value: str, place: int) -> bool:
        """Whether the form is simple enough."""
        if len(self.tests) > MOST_TESTS:
            return False
        if type(form) is Whole:
            return self._add_int(form, value, place)
        return type(form) is Reference and self._add_list(form, value, place)

    def _add_int(self, form: Whole, value: str, place: int) -> bool:
        cell, name = form.cell, f"v{len(self.tests)}"
        if cell.home is not Home.STATE or cell.size > 8 or not {*form.types} <= {int, bool}:
            return False
        kinds = " or ".join(f"type({name}) is {kind.__name__}" for kind in form.types)
        kinds = kinds.replace(name, f"{name} := {value}", 1)
        if cell.is_dropped:
            self.tests.append(f"({kinds})")
            return True
        self.tests.append(f"({kinds}) and {cell.low:d} <= {name} <= {cell.high:d}")
        if cell.size:
            self.cells.append((cell.offset + place * cell.size, code_for(cell), name))
        return True

    def _add_list(self, form: Reference, value: str, place: int) -> bool:
        pool, name = self._pools[form.pool], f"v{len(self.tests)}"
        if form.kind is not list or form.cell.home is not Home.CONSTANT or not pool.is_changed:
            return False
        if pool.is_open or pool.is_loose or pool.starts or pool.lengths or pool.length is None:
            return False
        if (form.pool, number := form.cell.data[place]) in self.lists:
            return False
        self.lists[form.pool, number] = f"id({name}): {pool.name!r}"
        self.tests.append(f"type({name} := {value}) is list and len({name}) == {pool.length}")
        items, first = pool.fields[ITEMS], number * pool.length
        return all(self.add(items, f"{name}[{at}]", first + at) for at in range(pool.length))


def quick_packer(
    pools: list[PoolForm], fields: Mapping[str, Form], size: int
) -> QuickPacker | None:
    """For these attributes of the game, if they are simple enough."""
    source = _Source(pools)
    for name, form in fields.items():
        if not name.isidentifier() or not source.add(form, f"game.{name}", 0):
            return None
    pattern, end, cells = "<", 0, sorted(source.cells)
    for offset, code, _ in cells:
        pattern += f"{offset - end}x{code}"
        end = offset + struct.calcsize(f"<{code}")
    values, names = ", ".join(cell[2] for cell in cells), ", ".join(source.lists.values())
    tests = [*source.tests, f"len(names := {{{names}}}) == {len(source.lists)}"]
    text = f"lambda game: (pack({values}), names) if {' and '.join(tests)} else None"
    packer: QuickPacker = eval(text, {"pack": struct.Struct(f"{pattern}{size - end}x").pack})
    return packer
