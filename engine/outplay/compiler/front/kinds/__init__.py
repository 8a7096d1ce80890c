"""The kinds of value. Each file has a few of them, with the built-ins that are theirs alone."""
