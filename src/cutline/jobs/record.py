"""What Cutline wrote to an output, kept in a hidden folder beside it.

A record is JSON Lines: a header, then an entry for each caption. The entry is appended before
the output changes and names the caption by its digest, so whenever a run dies, a caption that
matches an entry is Cutline's and any other is a person's.
"""

import json
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from cutline.errors import CutlineError

FOLDER = ".cutline"
FORMAT = 1
_HEADER = json.dumps({"cutline_record": FORMAT}).encode() + b"\n"

Row = dict[str, Any]


class Entry(NamedTuple):
    name: str
    """The row's file name in a table, or the sidecar's name."""
    mark: str
    """The digest of the caption that was written."""
    before: str | None = None
    """The digest of what stood there until then."""
    recipe: str | None = None
    """None for a caption that a person saved."""
    release: str = ""
    fingerprint: tuple[int, ...] = ()
    image: str | None = None
    confidence: float | None = None
    tags: tuple[str, ...] = ()
    """The keywords that were added to an XMP file."""
    rows: list[Row] | None = None
    """Held here until the table is known to have them."""


class Record:
    """Holds no entries until `refresh` or `locked` reads them."""

    def __init__(self, folder: Path, name: str):
        self.home = folder / FOLDER
        self._name = name
        self._path = self.file("record")
        self._lock = FileLock(self.file("lock"))
        self._bytes_read = 0
        self.entries: dict[str, list[Entry]] = {}

    def file(self, purpose: str) -> Path:
        return self.home / f"{self._name}.{purpose}"

    def last(self, name: str) -> Entry | None:
        return self.entries[name][-1] if name in self.entries else None

    def matching(self, name: str, mark: str) -> Entry | None:
        entries = reversed(self.entries.get(name, ()))
        return next((entry for entry in entries if entry.mark == mark), None)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Every change to the record or its outputs is made inside this."""
        self.home.mkdir(parents=True, exist_ok=True)
        with self._lock:
            self.refresh()
            yield

    def refresh(self) -> None:
        """Take in what other runs have appended. A line that a crash tore is left out."""
        try:
            size = self._path.stat().st_size
        except (FileNotFoundError, NotADirectoryError):
            size = 0
        if size < self._bytes_read:
            self._bytes_read = 0
        if size == self._bytes_read:
            return
        with self._path.open("rb") as file:
            file.seek(self._bytes_read)
            for line in file:
                if line.endswith(b"\n"):
                    self._bytes_read += len(line)
                    with suppress(ValueError, TypeError, AttributeError):
                        self._take(json.loads(line))

    def _take(self, fields: dict[str, Any]) -> None:
        if fields.get("cutline_record", FORMAT) > FORMAT:
            raise CutlineError(f"{self._path} was written by a later Cutline: upgrade to go on")
        for shared in fields.keys() & {"recipe", "release", "before"}:
            fields[shared] = sys.intern(fields[shared])
        for listed in fields.keys() & {"fingerprint", "tags"}:
            fields[listed] = tuple(fields[listed])
        self._remember(Entry(**fields))

    def _remember(self, entry: Entry) -> None:
        self.entries.setdefault(entry.name, []).append(entry)

    def append(self, entry: Entry) -> None:
        data = (b"" if self._bytes_read else _HEADER) + _line(entry)
        with self._path.open("ab") as file:
            if file.tell() > self._bytes_read:
                file.truncate(self._bytes_read)
            file.write(data)
        self._bytes_read += len(data)
        self._remember(entry)

    def rewrite(self, entries: Iterable[Entry]) -> None:
        kept = {entry.name: [entry] for entry in entries}
        self.replace(self._path, [_HEADER, *(_line(entry) for [entry] in kept.values())])
        self.entries, self._bytes_read = kept, self._path.stat().st_size

    def replace(self, path: Path, parts: Iterable[bytes]) -> None:
        """Put a whole file at `path`, or change nothing.

        The draft has one name, out of sight, so a killed run leaves nothing to tidy away.
        """
        draft = self.file("part")
        draft.unlink(missing_ok=True)
        try:
            with draft.open("xb") as file:
                with suppress(OSError):
                    shutil.copymode(path, draft)
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def back_up(self, path: Path) -> Path:
        """Keep a copy of a file that is about to lose something."""
        folder = self.home / "replaced"
        folder.mkdir(exist_ok=True)
        data = path.read_bytes()
        moment = time.strftime("%Y%m%d-%H%M%S", time.localtime(path.stat().st_mtime))
        copy = folder / f"{path.name}.{moment}.bak"
        while copy.exists() and copy.read_bytes() != data:
            copy = copy.with_suffix(".later.bak")
        self.replace(copy, [data])
        with suppress(OSError):
            shutil.copymode(path, copy)
        return copy


def _line(entry: Entry) -> bytes:
    defaults = Entry._field_defaults
    fields = {key: x for key, x in entry._asdict().items() if x != defaults.get(key, ...)}
    return json.dumps(fields).encode() + b"\n"
