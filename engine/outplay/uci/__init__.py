"""The Universal Chess Interface, for `outplay uci`."""

from outplay.uci.dialogue import Dialogue

__all__ = ["Dialogue"]
