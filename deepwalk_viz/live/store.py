"""Named items that outlive the server: an SQLite index of JSON values, with files beside it.

An item that the disk cannot take is held in memory instead, and `Store.fault` says why.
"""

import json
import logging
import os
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple

import platformdirs
from cachetools import LRUCache

VERSION = 1
DISK_BYTES, MEMORY_BYTES = 2 * 10**9, 128 * 2**20
EXPIRY_DAYS = 30
FAULTS = (OSError, sqlite3.Error)

Write = Callable[[IO[bytes]], object]

_SCHEMA = f"""
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS items (
    owner TEXT, name TEXT, value TEXT, file TEXT, size INTEGER, cheap INTEGER, visited REAL,
    UNIQUE (owner, name)
);
CREATE INDEX IF NOT EXISTS by_name ON items (name);
PRAGMA user_version = {VERSION};
"""


def data_folder() -> Path | None:
    """The folder that DEEPWALK_VIZ_STORE names, or the user's own. None if it says "off"."""
    chosen = os.environ.get("DEEPWALK_VIZ_STORE")
    if chosen == "off":
        return None
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("deepwalk-viz")


class _Held(NamedTuple):
    value: str
    content: bytes
    time: float


class Store:
    """Each item has an owner, a name, a JSON value and perhaps a file. Any thread may call."""

    def __init__(self, folder: Path | None = None, budget: int = DISK_BYTES) -> None:
        self.budget = budget
        self.fault: str | None = None  # why the disk refused, until it has taken as much again
        self._refused = 0  # bytes
        self._lock = threading.RLock()
        self._memory: LRUCache[tuple[str, str], _Held] = LRUCache(
            MEMORY_BYTES, lambda held: 1_000 + len(held.value) + len(held.content)
        )
        self._writer = ThreadPoolExecutor(1, "store")
        self._waiting: dict[Hashable, Callable[[], object]] = {}
        self._index: sqlite3.Connection | None = None
        if folder is not None:
            self._files = folder / "work" / "files"
            try:
                self._open(folder / "work" / "index.sqlite")
            except FAULTS as error:
                self._index, self.fault = None, _reason(error)

    @property
    def on_disk(self) -> bool:
        return self._index is not None

    def put(
        self, owner: str, name: str, value: Any, write: Write | None = None, cheap: int = 0
    ) -> None:
        """Store a value, and what `write` writes.

        `cheap` is 0 for what cannot be made again, and higher the easier that is. The cheapest
        items are evicted first, and only those at 0 are held in memory.
        """
        text = json.dumps(value, default=lambda array: array.tolist())
        if self.on_disk:
            try:
                self._write(owner, name, text, write, cheap)
                return
            except FAULTS as error:
                self.fault = _reason(error)
        if not cheap:
            content = BytesIO()
            if write:
                write(content)
            with self._lock, suppress(ValueError):  # too large for the memory's budget as well
                self._memory[owner, name] = _Held(text, content.getvalue(), time.time())

    def get(self, owner: str, name: str) -> Any:
        """An item's value, or None."""
        with self._lock:
            if held := self._memory.get((owner, name)):
                return json.loads(held.value)
        rows = self._ask("SELECT value FROM items WHERE owner = ? AND name = ?", owner, name)
        return json.loads(rows[0][0]) if rows else None

    def read(self, owner: str, name: str) -> bytes | None:
        """An item's file, or None."""
        with self._lock:
            if held := self._memory.get((owner, name)):
                return held.content
        for (file,) in self._ask(
            "SELECT file FROM items WHERE owner = ? AND name = ?", owner, name
        ):
            with suppress(OSError):
                return (self._files / file).read_bytes()
        return None

    def items(self, owner: str, prefix: str) -> dict[str, Any]:
        """The values whose names start with `prefix`, newest first."""
        with self._lock:
            held = sorted(self._memory.items(), key=lambda item: -item[1].time)
        rows = [(name, h.value) for (o, name), h in held if o == owner and name.startswith(prefix)]
        rows += self._ask(
            "SELECT name, value FROM items WHERE owner = ? AND instr(name, ?) = 1 "
            "ORDER BY rowid DESC",
            owner,
            prefix,
        )
        found: dict[str, Any] = {}
        for name, value in rows:
            found.setdefault(name, json.loads(value))
        return found

    def owner_of(self, name: str) -> str | None:
        with self._lock:
            owners = [owner for owner, other in self._memory if other == name]
        rows = self._ask("SELECT owner FROM items WHERE name = ? AND visited >= ?", name, _oldest())
        return next(iter(owners + [owner for (owner,) in rows]), None)

    def size(self, owner: str) -> int:
        """The bytes of an owner's items on disk."""
        rows = self._ask("SELECT total(size) FROM items WHERE owner = ?", owner)
        return int(rows[0][0]) if rows else 0

    def visit(self, owner: str) -> None:
        """Remove what has expired, and start this owner's days afresh."""
        self._remove("visited < ?", _oldest())
        self._ask("UPDATE items SET visited = ? WHERE owner = ?", time.time(), owner)

    def delete(self, owner: str, prefix: str = "") -> None:
        """Remove the items whose names start with `prefix`, leaving no trace in the index."""
        with self._lock:
            for key in [k for k in self._memory if k[0] == owner and k[1].startswith(prefix)]:
                del self._memory[key]
        self._remove("owner = ? AND instr(name, ?) = 1", owner, prefix)
        if not prefix:
            self._ask("PRAGMA wal_checkpoint(TRUNCATE)")

    def later(self, key: Hashable, write: Callable[[], object]) -> None:
        """Do this in the background, in place of any write with this key that is still waiting."""

        def work() -> None:
            with self._lock:
                newest = self._waiting.pop(key, None)
            try:
                if newest:
                    newest()
            except Exception:
                logging.getLogger(__name__).exception("Could not store %s", key)

        with self._lock:
            self._waiting[key] = write
        with suppress(RuntimeError):  # Python is shutting down
            self._writer.submit(work)

    def flush(self) -> None:
        """Wait for the background writes."""
        self._writer.submit(int).result()

    def _open(self, path: Path) -> None:
        path.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
        for folder in (path.parent, self._files):
            folder.mkdir(0o700, exist_ok=True)
        path.touch(0o600)  # SQLite gives its journal the same mode
        self._index = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        if self._index.execute("PRAGMA user_version").fetchone()[0] > VERSION:
            raise OSError("the stored work was written by a newer deepwalk-viz")
        self._index.executescript(_SCHEMA)
        self._remove("visited < ?", _oldest())
        known = {file for (file,) in self._index.execute("SELECT file FROM items")}
        for file in self._files.iterdir():
            # Left by a kill during a write. A recent one may belong to another running server.
            if file.name not in known and file.stat().st_mtime < time.time() - 3600:
                file.unlink()

    def _write(self, owner: str, name: str, text: str, write: Write | None, cheap: int) -> None:
        """The file comes first and its row last, so that a kill leaves the old item whole."""
        assert self._index
        path, size = None, len(text)
        try:
            if write:
                with tempfile.NamedTemporaryFile(dir=self._files, delete=False) as file:
                    path = Path(file.name)
                    try:
                        write(file)
                    finally:
                        size += file.tell()
            if size > self.budget:
                raise OSError(f"it needs more than the {self.budget / 1e9:g} GB that are set aside")
            with self._lock:
                old = self._ask("SELECT file FROM items WHERE owner = ? AND name = ?", owner, name)
                row = (owner, name, text, path.name if path else "", size, cheap, time.time())
                self._index.execute("REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?)", row)
                self._memory.pop((owner, name), None)
        except BaseException:
            self._refused = min(size, self.budget // 100)
            self._unlink([(path.name,)] if path else [])
            raise
        self._unlink(old)
        if write and size >= self._refused:
            self.fault = None
        if size > 10_000:
            self._evict()

    def _evict(self) -> None:
        """Keep within the budget: cheap items go before the others, and old before new."""
        self._remove(
            "rowid IN (SELECT rowid FROM (SELECT rowid, sum(size) OVER "
            "(ORDER BY cheap, rowid DESC) AS total FROM items) WHERE total > ?)",
            self.budget,
        )

    def _remove(self, condition: str, *values: object) -> None:
        with self._lock:
            files = self._ask(f"SELECT file FROM items WHERE {condition}", *values)
            if files:
                self._unlink(files)  # first: on a full disk, deleting rows needs room as well
                self._ask(f"DELETE FROM items WHERE {condition}", *values)

    def _unlink(self, files: list[Any]) -> None:
        for (file,) in files:
            with suppress(OSError):
                if file:
                    (self._files / file).unlink()

    def _ask(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._index.execute(statement, values).fetchall() if self._index else []
        except sqlite3.Error as error:
            self.fault = _reason(error)
            return []


def _oldest() -> float:
    return time.time() - EXPIRY_DAYS * 86_400


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).lower()
