"""Every move's score for the positions of a file, in batches: to be printed, or saved as arrays."""

from __future__ import annotations

import contextlib
import io
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from outplay.cli.inputs import Entry, Inputs
from outplay.cli.output import complain
from outplay.cli.progress import Progress
from outplay.cli.signals import keep
from outplay.engine.state import state_of
from outplay.errors import ArgumentError
from outplay.game import contract
from outplay.game.base import Game
from outplay.game.moves import by_key, label
from outplay.game.results import Score
from outplay.play.review import Judge
from outplay.storage import paths

if TYPE_CHECKING:
    from outplay.parallel.analyses import Sheet

_FIELDS = "legal", "value", "plies", "proven"


def _sheets(
    judge: Judge, entries: Iterable[Entry], executor: Any
) -> Generator[tuple[list[Entry], Sheet]]:
    from outplay.parallel.analyse_many import analyse_stream

    waiting: deque[Entry] = deque()

    def games() -> Iterator[Game]:
        for entry in entries:
            if not contract.over(entry.game):
                contract.turn(entry.game)  # raised here, it lets those before it be answered
            waiting.append(entry)
            yield entry.game

    stream = analyse_stream(state_of(judge.engine), games(), judge.depth, judge.weak, executor)
    with contextlib.closing(stream):
        for sheet in stream:
            yield [waiting.popleft() for _ in range(sheet.rows)], sheet


def scored(
    judge: Judge, entries: Iterable[Entry], executor: Any
) -> Iterator[tuple[Entry, dict[Any, Score]]]:
    from outplay.parallel.analyses import Analyses

    for chunk, sheet in _sheets(judge, entries, executor):
        yield from zip(chunk, Analyses(sheet, judge.weak), strict=True)


def _is_labels(file: Path) -> bool:
    import zipfile

    if not paths.head(file).startswith(b"PK"):
        return False
    with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        return {f"{name}.npy" for name in ("lines", "names", *_FIELDS)} <= {*archive.namelist()}
    return False


LABELS = paths.Kind("a file of scores from `outplay analyse`", _is_labels)


def destination(output: Path, force: bool) -> Path:
    if output.suffix.lower() != ".npz":
        raise ArgumentError(
            f"--output writes NumPy's arrays, so its name ends in .npz, unlike {output}"
        )
    return paths.destination(output, LABELS, force)


def save(
    judge: Judge, inputs: Inputs, executor: Any, file: Path, force: bool, progress: Progress
) -> None:
    """Whatever ends the work early, the positions that were finished are saved."""
    done, names = list[tuple[list[str], list[int], "Sheet"]](), dict[Any, str]()

    def write(path: Path, *, force: bool) -> None:
        paths.save(path, LABELS, [_archive(done, names)], force)

    try:
        for chunk, sheet in _sheets(judge, inputs.exactly_written(), executor):
            for column, move in enumerate(sheet.moves):
                if label(move) not in names:
                    game = chunk[sheet.cells.row[(sheet.cells.column == column).argmax()]].game
                    own = by_key(game.moves()).get(move, move)
                    names[label(move)] = str(game.format_move(own))
            done.append(([one.text for one in chunk], [one.line for one in chunk], sheet))
            progress.done = chunk[-1].line
    finally:
        if done and keep(file, force, write):
            rows = sum(sheet.rows for *_, sheet in done)
            complain(f"saved {rows:,} positions and {len(names):,} moves to {file}")


def _archive(done: list[tuple[list[str], list[int], Sheet]], names: dict[Any, str]) -> memoryview:
    import numpy

    from outplay.parallel.analyses import Analyses, joined

    texts, lines, sheets = zip(*done, strict=True)
    found, content = Analyses(joined(sheets), False), io.BytesIO()
    written = numpy.array([names[label(move)] for move in found.moves], str)
    numpy.savez_compressed(
        content,
        positions=numpy.concatenate(texts),
        lines=numpy.concatenate(lines),
        moves=numpy.array(found.moves)
        if {*map(type, found.moves)} == {int} and max(map(abs, found.moves)) < 1 << 63
        else written,
        names=written,
        **{name: getattr(found, name) for name in _FIELDS},
    )
    return content.getbuffer()
