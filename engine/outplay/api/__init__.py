"""What callers hold: the engine, the default engine, and a move within a time."""
