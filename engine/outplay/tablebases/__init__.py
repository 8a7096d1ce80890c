"""Every position of a game, solved. docs/tablebases.md describes the format."""

from outplay.tablebases.tablebase import Tablebase, tabulate

__all__ = ["Tablebase", "tabulate"]
