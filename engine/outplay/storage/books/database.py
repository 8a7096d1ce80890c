"""The SQLite file. Format 1 is kept for good, so nothing here may change what it holds."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import re
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from outplay.errors import BookError
from outplay.game.fingerprints import Fingerprint
from outplay.storage import paths
from outplay.storage.books.outcomes import Outcome
from outplay.threads import hold_across_fork

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"outp")
SCHEMA = (
    "CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT NOT NULL, checksum INTEGER NOT NULL)",
    "CREATE TABLE positions (id INTEGER PRIMARY KEY, line TEXT NOT NULL UNIQUE, "
    "moves TEXT NOT NULL, checksum INTEGER NOT NULL)",
    "CREATE TABLE lookup (key INTEGER PRIMARY KEY, id INTEGER NOT NULL)",
)
_TABLES = ("about", "positions", "lookup")
BUSY_SECONDS = 60
CHECKED_ON_OPENING = 16 << 20  # bytes; a larger file has only its rows checked, as they are read
_PAGE_ROWS = 2000
_NEEDS_EXTENSION = "no such (collation|function)|unknown function"

# Closing any descriptor of a file drops the process's locks on it, so no header may be read while
# a transaction is open.
_lock = threading.RLock()
hold_across_fork(_lock)  # nor may a child process inherit one


class Row(NamedTuple):
    line: tuple[Any, ...]
    moves: dict[Any, Outcome]


class Store:
    def __init__(self, path: Path) -> None:
        self.name, self.path = str(path), path.absolute()
        self._connection: sqlite3.Connection | None = None
        self._process = os.getpid()
        if self.exists() and self.path.stat().st_size <= CHECKED_ON_OPENING:
            self.check()

    def error(self, reason: str) -> BookError:
        return BookError(f"{self.name}: {reason}")

    def damaged(self, detail: object) -> BookError:
        return self.error(f"the book is damaged ({detail}); restore it, or build a new one")

    @contextlib.contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            with _lock:
                yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise self.error(f"{error}; what was saved is kept, so make room") from None
            if code.startswith(("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
                raise self.error(str(error)) from None
            if code.startswith("SQLITE_CONSTRAINT") or re.match(_NEEDS_EXTENSION, str(error)):
                reason = f"an index or column that was added to the book is in the way ({error})"
                raise self.error(f"{reason}; drop it") from None
            raise self.damaged(error) from None
        except UnicodeDecodeError:
            raise self.damaged("it holds bytes that are not text") from None
        except OSError as error:
            raise self.error(error.strerror or str(error)) from None

    def exists(self) -> bool:
        """Opens the file, if there is one by now. An empty file counts as none."""
        if self._connection is None or self._process != os.getpid():
            with self._guard():
                self._connection, self._process = self._open(), os.getpid()
        return self._connection is not None

    def _open(self) -> sqlite3.Connection | None:
        if not self.path.exists():
            return None
        if not self.path.is_file():
            raise self.error("this is not a file")
        if not (header := paths.head(self.path)):
            return None
        # SQLite may write to a file that it opens, so a stranger's is turned away before that.
        if header[:16] != b"SQLite format 3\0" or int.from_bytes(header[68:72]) != APPLICATION_ID:
            raise self.error("this is not an outplay book")
        if (version := int.from_bytes(header[60:64])) > FORMAT:
            raise self.error(
                f"the book has the newer format {version}, and this release reads format "
                f"{FORMAT}; upgrade outplay"
            )
        # SQLite takes a network share's server only as a part of the path.
        place = self.path.as_uri().removeprefix("file://")
        connection = sqlite3.connect(
            f"file://{'' if place.startswith('/') else '//'}{place}?mode=rw",
            timeout=BUSY_SECONDS,
            uri=True,
            isolation_level=None,
            check_same_thread=False,
        )
        weakref.finalize(self, connection.close)
        # Some releases of SQLite otherwise call an index on `json_extract(...)` malformed. No view
        # or trigger is ever run here, and no function is added to SQLite's own.
        connection.execute("PRAGMA trusted_schema = ON")
        if version != FORMAT or not _has_our_tables(connection):
            connection.close()
            raise self.damaged("its tables are not those of its format")
        sql = "SELECT name, lower(tbl_name) FROM sqlite_master WHERE type = 'trigger'"
        for trigger, table in connection.execute(sql).fetchall():
            if table in _TABLES:
                connection.close()
                raise self.error(f"the trigger {trigger!r} could leave the book damaged; drop it")
        return connection

    def close(self) -> None:
        with _lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _query(self, sql: str, *values: Any) -> list[Any]:
        with self._guard():
            if not self.exists():
                return []
            assert self._connection
            return self._connection.execute(sql, values).fetchall()

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._guard():
            if not self.exists():
                raise self.error("the book has gone")
            assert self._connection
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection

    def check(self) -> None:
        verdict = self._query("PRAGMA quick_check(1)")[0][0]
        if verdict != "ok":
            raise self.damaged(verdict.splitlines()[-1])
        self.about()

    def create(self, about: dict[str, Any]) -> None:
        """The file appears whole or not at all, at the far end of any symbolic links."""
        target = Path(os.path.realpath(self.path))
        with self._guard():
            if target.is_symlink():
                raise self.error("its symbolic links lead in a circle")
            if not target.parent.is_dir():
                raise self.error("its folder does not exist")
            with (
                paths.replacing(target, unless=self.exists) as draft,
                contextlib.closing(sqlite3.connect(draft)) as connection,
                connection,
            ):
                connection.execute("PRAGMA journal_mode = MEMORY")
                connection.execute("BEGIN")
                connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {FORMAT}")
                for statement in SCHEMA:
                    connection.execute(statement)
                _write_about(connection, about)

    def about(self) -> dict[str, Any]:
        rows = self._query("SELECT name, value, checksum FROM about")
        try:
            about = {name: json.loads(_checked(name, text, crc)) for name, text, crc in rows}
        except (ValueError, RecursionError) as error:
            raise self.damaged(error) from None
        for name, kind in (("game", str), ("parameters", dict), ("rules", str)):
            if not isinstance(about.get(name), kind):
                raise self.damaged(f"it does not record its {name}")
        return about

    def fingerprint(self) -> Fingerprint | None:
        """Of the rules. A book of an earlier release has none."""
        rows = self._query("SELECT value, checksum FROM about WHERE name = 'fingerprint'")
        try:
            return _fingerprint(*rows[0]) if rows else None
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            raise self.damaged(error) from None

    def record(self, fingerprint: Fingerprint) -> None:
        with self._transaction() as connection:
            _write_about(connection, {"fingerprint": fingerprint.to_json()})

    def count(self) -> int:
        return sum(count for (count,) in self._query("SELECT count(*) FROM positions"))

    def _row(self, line: str, moves: str, checksum: int) -> Row:
        try:
            found = json.loads(_checked(line, moves, checksum))
            outcomes = {_move(m): Outcome(tuple(map(int, v)), int(p)) for m, v, p in found}
            return Row(tuple(map(_move, json.loads(line))), outcomes)
        except (ValueError, TypeError, RecursionError) as error:
            raise self.damaged(error) from None

    def by_id(self, number: int) -> Row | None:
        found = self._query("SELECT line, moves, checksum FROM positions WHERE id = ?", number)
        return self._row(*found[0]) if found else None

    def by_key(self, key: int) -> Row | None:
        sql = (
            "SELECT line, moves, checksum FROM positions "
            "WHERE id = (SELECT id FROM lookup WHERE key = ?)"
        )
        found = self._query(sql, key)
        return self._row(*found[0]) if found else None

    def rows(self) -> Iterator[tuple[int, Row]]:
        """A page at a time, so that a writer is never kept waiting."""
        sql = "SELECT id, line, moves, checksum FROM positions WHERE id > ? ORDER BY id LIMIT ?"
        last = 0
        while page := self._query(sql, last, _PAGE_ROWS):
            for last, *fields in page:
                yield last, self._row(*fields)

    def sample(self, count: int) -> list[Row]:
        """Rows from all through the book, the first and the last among them."""
        last = self._query("SELECT max(id) FROM positions")[0][0] or 0
        numbers = {1 + (last - 1) * step // (count - 1) for step in range(count)}
        return [row for number in sorted(numbers) if (row := self.by_id(number))]

    def add(self, rows: Iterable[tuple[int, Row]]) -> None:
        """Saves rows with their keys: all of them, or none."""
        with self._transaction() as connection:
            for key, row in rows:
                line = _text(row.line)
                moves = _text([[move, *outcome] for move, outcome in sorted(row.moves.items())])
                added = connection.execute(
                    "INSERT INTO positions (line, moves, checksum) VALUES (?, ?, ?) "
                    "ON CONFLICT (line) DO NOTHING",
                    (line, moves, _checksum(line, moves)),
                )
                if added.rowcount:
                    _write_keys(connection, [(key, added.lastrowid)])

    def keys(self) -> dict[int, int]:
        return dict(self._query("SELECT key, id FROM lookup"))

    def replace_derived(self, keys: dict[int, int], sketch: Any) -> None:
        with self._transaction() as connection:
            connection.execute("DELETE FROM lookup")
            _write_keys(connection, sorted(keys.items()))
            _write_about(connection, {"sketch": sketch})


@functools.lru_cache(maxsize=16)
def _fingerprint(text: str, checksum: int) -> Fingerprint:
    return Fingerprint.from_json(json.loads(_checked("fingerprint", text, checksum)))


def _has_our_tables(connection: sqlite3.Connection) -> bool:
    """Its owner may have added tables, views, indexes, and columns after ours."""
    sql = 'SELECT name, type, "notnull", pk FROM pragma_table_info(?)'
    with contextlib.closing(sqlite3.connect(":memory:")) as model:
        model.executescript(";".join(SCHEMA))
        wanted = {table: model.execute(sql, [table]).fetchall() for table in _TABLES}
    return all(
        connection.execute(sql, [table]).fetchall()[: len(columns)] == columns
        for table, columns in wanted.items()
    )


def _write_keys(connection: sqlite3.Connection, keys: Iterable[tuple[int, int | None]]) -> None:
    connection.executemany("INSERT OR REPLACE INTO lookup (key, id) VALUES (?, ?)", keys)


def _write_about(connection: sqlite3.Connection, about: dict[str, Any]) -> None:
    for name, value in about.items():
        connection.execute(
            "INSERT INTO about (name, value, checksum) VALUES (?, ?, ?) "
            "ON CONFLICT (name) DO UPDATE SET value = excluded.value, checksum = excluded.checksum",
            (name, _text(value), _checksum(name, _text(value))),
        )


def _text(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _move(written: Any) -> Any:
    return tuple(map(_move, written)) if isinstance(written, list) else written


def _checksum(name: str, text: str) -> int:
    return zlib.crc32(f"{name} {text}".encode())


def _checked(name: str, text: str, checksum: int) -> str:
    if _checksum(name, text) != checksum or not isinstance(text, str):
        raise ValueError("a row does not match its checksum")
    return text
