"""Typed templates, and their expansion into random code.

    $int            an expression of that type; any name that some family produces is a type
    $block          statements, on a line of its own
    $loop           statements that may `break` or `continue`
    @x              a variable, named afresh each time that the template is used
    $int{x,y:list}  the same as `$int`, but it may read `@x`, an int, and `@y`, a list

Every rule has the ints `move`, `a` and `b`, and a statement may assign to the last two. A template
should seldom raise, and must keep bounded whatever it stores.
"""

import itertools
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

_HOLE = re.compile(r"\$(\w+)(?:\{([\w:,]+)\})?")
_VARIABLE = re.compile(r"@([a-z])\b")


class State(NamedTuple):
    start: str  # a template for its first value
    ints: str = "[{}]"  # an iterable of all that it holds, with {} for the attribute


@dataclass
class Family:
    name: str
    expressions: dict[str, list[str]] = field(default_factory=dict)  # each type needs a leaf
    statements: list[str] = field(default_factory=list)
    state: dict[str, State] = field(default_factory=dict)
    definitions: str = ""  # at the top of the module
    inherited: str = ""  # methods of the game's base class
    methods: str = ""  # methods of the game's own class
    singles: list[str] = field(default_factory=list)  # statements, of which a class has just one
    knobs: dict[str, str] = field(default_factory=dict)  # an int, and a line that sets it by `n`
    module: Callable | None = None  # writes the whole module from a generator, in place of all that
    compiles: bool = True  # if not, its classes may run as Python

    @property
    def mixes(self):
        """Whether it can join another family's class without hiding that one's faults."""
        return self.compiles and not self.knobs and not self.module


class Writer:
    """Draws a family and then one of its templates, so that a small family is not drowned."""

    def __init__(self, families, chance):
        self.chance, self.names = chance, itertools.count()
        self.statements = [family.statements for family in families if family.statements]
        self.expressions, self.leaves = defaultdict(list), defaultdict(list)
        for family in families:
            for kind, templates in family.expressions.items():
                self.expressions[kind].append(templates)
                self.leaves[kind] += [t for t in templates if not _HOLE.search(t)]

    def expression(self, kind, depth, scope):
        variables = [name for name, held in scope.items() if held == kind]
        if variables and self.chance.random() < (0.2 if depth > 0 else 0.7):
            return self.chance.choice(variables[-2:] + variables)
        templates = self.chance.choice(self.expressions[kind]) if depth > 0 else self.leaves[kind]
        return f"({self.expand(self.chance.choice(templates), depth - 1, scope)})"

    def block(self, count, depth, scope, in_loop=False):
        lines = [self._statement(depth, scope) for _ in range(count)]
        if in_loop and self.chance.random() < 0.6:
            leave = f"if $bool:\n    {self.chance.choice(['break', 'continue'])}"
            lines.insert(self.chance.randint(0, count), self.expand(leave, 1, scope))
        return "\n".join(lines)

    def _statement(self, depth, scope):
        while True:
            template = self.chance.choice(self.chance.choice(self.statements))
            if depth > 0 or not re.search(r"\$(block|loop)", template):
                return self.expand(template, self.chance.randint(0, 1 + (depth > 0)), scope, depth)

    def expand(self, template, depth, scope, nesting=0):
        names = defaultdict(lambda: f"v{next(self.names)}")

        def fill(hole):
            kind, inner = hole[1], dict(scope)
            for binding in hole[2].split(",") if hole[2] else ():
                name, _, held = binding.partition(":")
                inner[names[name]] = held or "int"
            if kind not in ("block", "loop"):
                return self.expression(kind, depth, inner)
            lines = self.block(self.chance.randint(1, 2), nesting - 1, inner, kind == "loop")
            margin = hole.string[: hole.start()].rpartition("\n")[2]
            return textwrap.indent(lines, margin).lstrip()

        named = _VARIABLE.sub(lambda found: names[found[1]], textwrap.dedent(template).strip())
        return _HOLE.sub(fill, named)
