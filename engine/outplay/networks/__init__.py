"""A learnt evaluation: what it reads of a game, its weights, and its file. Start at `model`."""
