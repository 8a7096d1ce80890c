"""Whether the rules can tell apart positions that differ only in the order of a dict.

The dict is taken to be as unordered as a set. If nothing would then have to be checked, they can't.
"""

from __future__ import annotations

from outplay.compiler.contents import is_a
from outplay.compiler.front import escape_analysis
from outplay.compiler.front.facts import Context
from outplay.compiler.front.order.guards import COLUMNS, OrderAnalysis
from outplay.compiler.front.order.notes import Tie, is_note
from outplay.compiler.front.pools import Pool
from outplay.compiler.front.templates import pools_in
from outplay.compiler.ir import Functions


def columns_by_attribute(context: Context) -> dict[str, set[Pool]]:
    """The lists inside each attribute's dicts, if their keys may change."""
    found: dict[str, set[Pool]] = {}
    for name, field in context.root.fields.items():
        for pool in escape_analysis.reached_from(pools_in(field.template)):
            if is_a(pool.kind, dict):
                fields = (pool.fields[one] for one in COLUMNS if one in pool.fields)
                columns = [column for one in fields for column in pools_in(one.template)]
                if any(column.is_open or column.is_resized for column in columns):
                    found.setdefault(name, set()).update(columns)
    return found


def is_shown(context: Context, functions: Functions, columns: set[Pool]) -> bool:
    analysis = OrderAnalysis(context, functions, columns)
    steady = (analysis.steady.intersection(proof.filled) for _, proof, _ in analysis.proven)
    checked = (p.bounds or (exits and not exits.lead_alike()) for _, p, exits in analysis.proven)
    doubts = (not is_note(var, Tie) or var.about.is_possible for var in analysis.doubts)
    return any(doubts) or any(steady) or any(checked)
