"""The intermediate form as text, for a person to read."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePath

from outplay.compiler.ir import STATEMENTS, Block, End, Functions, Int, Ranged, Site, Var, Where


def dump(functions: Functions) -> str:
    ops = (var for blocks in functions.values() for block in blocks for var in block.ops)
    cells = dict.fromkeys(var.cell for var in ops if var.cell)
    lines = [f"{cell.home} {cell.name}: {cell.count} x {_range(cell)}" for cell in cells]
    for name, blocks in functions.items():
        lines += ["", f"def {name}:", *_Listing(blocks).lines()]
    return "\n".join(lines)


def _number(number: int) -> str:
    return str(number) if abs(number) < 1 << 16 else hex(number)


def _range(ranged: Ranged) -> str:
    return f"{_number(ranged.low)}..{_number(ranged.high)}{' capped' * ranged.capped}"


def _line(where: Where) -> str:
    return f"{PurePath(where.file).name}:{where.line}"


def _stop(site: Site | None) -> str:
    return f" or {site.fault}" if site else ""


class _Listing:
    def __init__(self, blocks: list[Block]) -> None:
        self.labels = {block: f"b{place}" for place, block in enumerate(blocks)}
        values = (var for block in blocks for var in (*block.params, *block.ops))
        results = (var for var in values if var.op not in STATEMENTS)
        self.names = {var: f"v{place}" for place, var in enumerate(results)}

    def lines(self) -> Iterator[str]:
        for block, label in self.labels.items():
            params = ", ".join(f"{self.names[param]}: {_range(param)}" for param in block.params)
            yield f"  {label}({params}):" if params else f"  {label}:"
            for var in block.ops:
                known = f" {_range(var)}" if var in self.names else ""
                yield f"    {self._operation(var):<44} # {_line(var.where)}{known}"
            yield f"    {self._end(block)}".rstrip()

    def _listed(self, values: list[Int]) -> str:
        return ", ".join(self.names[v] if isinstance(v, Var) else _number(v) for v in values)

    def _operation(self, var: Var) -> str:
        args = self._listed(var.args)
        if var.cell:
            args = f"{var.cell.name}[{self._listed(var.args[:1])}] {self._listed(var.args[1:])}"
        if isinstance(var.about, str):
            args = f"{var.about} {args}"
        result = f"{self.names[var]} = " if var in self.names else ""
        return f"{result}{var.op} {args}".rstrip() + _stop(var.site)

    def _end(self, block: Block) -> str:
        args, targets = self._listed(block.args), [self.labels[t] for t in block.targets]
        if block.end is End.JUMP:
            return f"jump {targets[0]}{f'({args})' if args else ''}{_stop(block.site)}"
        if block.end is End.BRANCH:
            return f"branch {args} ? {targets[0]} : {targets[1]}"
        if block.site:
            return f"{block.end} {block.site.fault} at {_line(block.site.where)}"
        return f"return {args}"
