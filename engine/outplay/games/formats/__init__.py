"""The built-in games' file formats. A game imports its own when it first reads a file."""
