"""An exception, as the page shows it."""

from __future__ import annotations

import linecache
import sys
import traceback
from pathlib import Path

from outplay.errors import OutplayError
from outplay.game.notation import printable

LONGEST = 1000
_LIBRARIES = sys.stdlib_module_names | {"outplay", "numpy", "starlette", "anyio"}


def fault(error: BaseException, is_secret: bool) -> dict[str, str]:
    """In a game with secrets its message may name them, so only the server's console gets that."""
    kind = type(error).__name__
    text = str(error) if isinstance(error, OutplayError) else f"{kind}: {error}".removesuffix(": ")
    if is_secret:
        traceback.print_exception(error)
        text = f"{kind}. The rest may tell a secret, so it is printed where the server runs."
    return {"text": printable(" ".join(text.split()), LONGEST), **_place(error)}


def _place(error: BaseException | None) -> dict[str, str]:
    """The last line of the user's own that it, or its cause, passed through."""
    if error is None:
        return {}
    for frame, line in reversed([*traceback.walk_tb(error.__traceback__)]):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES:
            file = frame.f_code.co_filename
            source = printable(linecache.getline(file, line).strip(), LONGEST)
            return {"place": printable(f"{Path(file).name}, line {line}"), "source": source}
    return _place(error.__cause__ or error.__context__)
