"""What goes wrong with a tablebase."""

from outplay.errors import OutplayError


class TablebaseError(OutplayError):
    """A tablebase cannot be made, read or written, or is not for this game."""


class NotInTablebase(TablebaseError, LookupError):
    """A position that cannot be reached from the tablebase's root."""
