"""A learnt evaluation: what it reads of a game, its weights, its file, and its training."""
