"""What the rules' own code writes: their state, and any logs, tallies and caches outside it."""

from __future__ import annotations

import inspect
import types
from collections import deque
from typing import Any

from outplay.game import members
from outplay.game.bytecode import ITEMS, Path, usage
from outplay.game.codecs.arrays import is_array
from outplay.game.codecs.base import ATOMS, MISSING, attributes, held

_CONTAINERS = list, dict, set, deque, bytearray


class Writes:
    def __init__(self, kind: type) -> None:
        self._kind = kind
        self._functions: list[Any] = []
        # The attributes that are assigned, or whose contents are changed. Each has the name of the
        # class whose method does so to `self`, or "" if it may be done to any object.
        self._attributes: set[tuple[str, str]] = set()
        self.names: set[str] = set()  # those, and the attributes on the way to them
        self._places: set[tuple[int, str]] = set()  # outside the state: a holder's id, and a name
        self.scratch_names: set[str] = set()  # by which the code knows those

    def note(self, function: Any) -> None:
        self._functions.append(function)

    def alters(self, holder: object, name: str) -> bool:
        """Whether they may change this attribute of an object that is in the state."""
        owners = "", *(base.__name__ for base in type(holder).__mro__)
        return any((owner, name) in self._attributes for owner in owners)

    def is_scratch(self, holder: object, name: object = ITEMS) -> bool:
        """Whether they write to this name, or to the contents, of something outside the state."""
        return (id(holder), name) in self._places

    @property
    def changed(self) -> set[int]:
        """The ids of all that they write to outside the state."""
        return {holder for holder, _ in self._places}

    def resolve(self, reached: list[Any]) -> None:
        instances: dict[str, list[Any]] = {}
        for value in reached:
            for base in (value if isinstance(value, type) else type(value)).__mro__[:-1]:
                instances.setdefault(base.__name__, []).append(value)
        for function in self._functions:
            code = function.__code__
            owner = code.co_qualname.rpartition(".")[0].rpartition(".")[2]
            is_method = code.co_argcount and owner not in ("", "<locals>")
            own = ("local", code.co_varnames[0]) if is_method else None
            for path in usage(code).writes:
                if path[:2] != own:
                    self._note_attribute("", path)
                    self._follow_variable(function, path)
                elif code.co_name not in members.MAKERS or len(path) > 3:
                    if code.co_name not in members.MAKERS:
                        self._note_attribute(owner, path)
                    for holder in [*instances.get(owner, ()), self._kind]:
                        # To assign to `self.count` leaves a class's own as it is.
                        if len(path) > 3 or not isinstance(holder, type) or own[1] == "cls":
                            self._follow(holder, path[2:])

    def _note_attribute(self, owner: str, path: Path) -> None:
        names = [name for name in path[2:] if name != ITEMS]
        self.names.update(names)
        if names:
            self._attributes.add((owner if len(names) == 1 else "", names[-1]))

    def _follow_variable(self, function: Any, path: Path) -> None:
        scope, name, *rest = path
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        if scope == "global":
            self._follow(function.__globals__, path[1:])
        elif name in cells and not rest:
            self._places.add((id(cells[name]), ITEMS))
        elif name in cells:
            self._follow(held(cells[name]), (*rest,), name)
        elif rest and (function.__defaults__ or function.__kwdefaults__):
            parameter = inspect.signature(function, follow_wrapped=False).parameters.get(name)
            if parameter and parameter.default is not parameter.empty:
                self._follow(parameter.default, (*rest,), name)

    def _follow(self, holder: Any, names: Path, variable: str = "") -> None:
        *way, last = names
        for name in way:
            holder = _member(holder, name)
        if holder is MISSING or type(holder) in ATOMS:
            return
        if last != ITEMS or isinstance(holder, _CONTAINERS) or is_array(holder):
            space = vars(holder) if isinstance(holder, types.ModuleType) else holder
            self._places.add((id(space), last))
            self.scratch_names.add(variable or names[0])


def _member(holder: Any, name: str) -> Any:
    if name == "__class__":
        return holder if isinstance(holder, type) else type(holder)
    if isinstance(holder, dict):
        return dict.get(holder, name, MISSING)
    if name in (own := attributes(holder)):
        return own[name]
    return inspect.getattr_static(holder, name, MISSING)
