"""Runs any search's tasks: memory, limits, threads, and the choice of machine code or Python."""
