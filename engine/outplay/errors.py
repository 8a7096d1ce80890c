"""Everything that the library raises or warns."""


class OutplayError(Exception):
    """The base of every error of this library."""


class IllegalMoveError(OutplayError, ValueError):
    """A move that the rules do not allow in the position."""


class NotationError(OutplayError, ValueError):
    """Text that does not describe a move, a position or a game."""


class GameError(OutplayError):
    """A game broke the contract of `Game`, or passed one of the search's limits."""


class CompileError(OutplayError):
    """A game uses Python that the compiler does not translate."""


class ArgumentError(OutplayError, ValueError):
    """An argument that cannot be honoured: an impossible size, limit or table."""


class IntegerOverflowError(GameError, OverflowError):
    """An integer in a compiled game outgrew the widest supported board."""


class SlowGameWarning(UserWarning):
    """A game could not be compiled, so its search runs as plain Python."""


class BookError(OutplayError):
    """A book cannot be read or written, or is not for this game."""


class TablebaseError(OutplayError):
    """A tablebase cannot be made, read or written, or is not for this game."""


class NotInTablebase(TablebaseError, LookupError):
    """A position that cannot be reached from the tablebase's root."""


class ModelError(OutplayError):
    """A model cannot be made, read or written."""


class CheckpointError(OutplayError):
    """A checkpoint cannot be read, or is not for this game and position."""


class StrategyError(OutplayError):
    """A strategy cannot be made or read, or is not for this game."""
