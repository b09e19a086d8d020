"""Finding what to caption. Paths are strings here: pathlib takes seconds over 100,000 files."""

import os
import stat
import zlib
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from cutline.jobs.kinds import Kind, is_installed, kind_of
from cutline.jobs.wording import cause_of, counted

PathLike = str | os.PathLike[str]

_SYSTEM_FOLDERS = {"__macosx", "@eadir", "#recycle", "$recycle.bin", "system volume information"}
_CHECKED_BYTES = 2**25


class Member(NamedTuple):
    """Where an image lies in a tar shard."""

    name: str
    offset: int
    size: int
    modified: int


class Source(NamedTuple):
    """A file, or an image in a shard. One with a `problem` cannot be read."""

    path: str
    kind: Kind = "image"
    member: Member | None = None
    problem: str | None = None

    @property
    def name(self) -> str:
        return f"{self.path}/{self.member.name}" if self.member else self.path

    def stamp(self) -> tuple[int, int]:
        """The size and the time of the last change."""
        if self.member:
            return self.member.size, self.member.modified
        status = os.stat(self.path)
        return status.st_size, status.st_mtime_ns

    def checksum(self) -> int:
        """Tells a changed file from one that was only copied or touched."""
        if self.member:
            return 0
        with open(self.path, "rb") as file:
            return zlib.crc32(file.read(min(_CHECKED_BYTES, os.fstat(file.fileno()).st_size)))


def is_clutter(name: str) -> bool:
    """macOS leaves `._photo.jpg` beside `photo.jpg` on other systems' disks and in archives."""
    return name.startswith("._")


class Finder:
    """Lists each source once, in the order given and, within a folder, by name."""

    def __init__(self) -> None:
        self._walked: set[tuple[int, int]] = set()
        self._passed_over: Counter[Kind | None] = Counter()
        self._real_folder = cache(os.path.realpath)

    def find(self, paths: Iterable[PathLike]) -> list[Source]:
        found: dict[tuple[str, str], Source] = {}
        for path in paths:
            for source in self._named(os.fspath(path)):
                folder, name = os.path.split(source.path)
                found.setdefault((self._real_folder(folder), name), source)
        return list(found.values())

    def notes(self) -> Iterator[str]:
        """What was passed over that the user may have meant."""
        for kind, count in self._passed_over.items():
            files = counted(count, f"{kind or 'named'} file")
            if kind is None:
                yield f"passed over {files}: no image found there"
            elif kind == "shard":
                yield f"passed over {counted(count, 'tar file')}: a shard is read only when named"
            else:
                yield f"passed over {files}: run pip install '.[{kind}]' in Cutline's source folder"

    def _named(self, path: str) -> Iterator[Source]:
        if path.startswith("~") and not os.path.lexists(path):
            path = os.path.expanduser(path)
        try:
            mode = os.stat(path).st_mode
        except (OSError, ValueError) as error:
            cause = cause_of(error) if isinstance(error, OSError) else "not a possible file name"
            yield Source(path, problem=cause)
            return
        name = os.path.basename(path)
        if stat.S_ISDIR(mode):
            yield from self._walk(path)
        elif not stat.S_ISREG(mode):
            yield Source(path, problem="not a regular file")
        elif not is_clutter(name) and (kind := kind_of(name) or _sniffed(path)):
            yield Source(path, kind)
        else:
            self._passed_over[None] += 1

    def _walk(self, root: str) -> Iterator[Source]:
        # Links wait their turn, so that a folder which is reached both ways keeps its own name.
        links = deque([root])
        while links:
            yield from self._below(links.popleft(), links)

    def _below(self, folder: str, links: deque[str]) -> Iterator[Source]:
        try:
            status = os.stat(folder)
            if status.st_ino and (status.st_dev, status.st_ino) in self._walked:
                return
            self._walked.add((status.st_dev, status.st_ino))
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield Source(folder, problem=cause_of(error))
            return
        for entry in entries:
            name, is_link = entry.name, entry.is_symlink()
            path = name if folder == os.curdir else entry.path
            if os.path.isdir(path) if is_link else entry.is_dir():
                if name.startswith(".") or name.lower() in _SYSTEM_FOLDERS:
                    continue
                if is_link:
                    links.append(path)
                else:
                    yield from self._below(path, links)
            elif is_clutter(name):
                continue
            elif (kind := kind_of(name)) is None:
                if "." not in name and os.path.isfile(path) and _sniffed(path):
                    yield Source(path)
            elif kind == "shard" or not is_installed(kind):
                self._passed_over[kind] += 1
            elif is_link or not entry.is_file():
                yield from self._named(path)
            else:
                yield Source(path, kind)


def _sniffed(path: str) -> Kind | None:
    from cutline.jobs.images import holds_an_image

    return "image" if holds_an_image(path) else None


def listed_paths(listing: bytes) -> list[str]:
    """The paths in a list of one a line, or in what `find -print0` writes."""
    if b"\0" in listing:
        return [os.fsdecode(path) for path in listing.split(b"\0") if path]
    lines = map(os.fsdecode, listing.removeprefix(b"\xef\xbb\xbf").splitlines())
    paths = (line if os.path.lexists(line) else line.strip().strip('"') for line in lines)
    return [path for path in paths if path]
