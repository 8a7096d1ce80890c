"""Choosing a move for strength alone. Start at `thinker`."""
