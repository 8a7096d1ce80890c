"""The Universal Chess Interface, for `outplay uci`. Start reading at `dialogue`."""

from outplay.adapters.uci.dialogue import Dialogue

__all__ = ["Dialogue"]
