"""What goes wrong with a book."""

from outplay.errors import OutplayError


class BookError(OutplayError):
    """A book cannot be read or written, or is not for this game."""
