"""The package's modules, parsed."""

import ast
from pathlib import Path

import outplay

PACKAGE = Path(outplay.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): [
        *ast.walk(ast.parse(path.read_text("utf-8")))
    ]
    for path in PACKAGE.rglob("*.py")
}


def imported(module, for_types=True):
    """The package's modules that it imports anywhere, even in a function."""
    guards = [n for n in MODULES[module] if isinstance(n, ast.If)]
    skipped = [n for g in guards if ast.unparse(g.test) == "TYPE_CHECKING" for n in g.body]
    for node in MODULES[module]:
        if node in skipped and not for_types:
            continue
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in MODULES)
        elif isinstance(node, ast.ImportFrom) and node.module in MODULES:
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in inner)
