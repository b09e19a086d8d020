"""The images in WebDataset tar shards, read in place."""

import posixpath
import tarfile
from typing import Any

from cutline.errors import ImageError
from cutline.jobs.kinds import kind_of
from cutline.jobs.sources import Member, Source, is_clutter
from cutline.jobs.wording import cause_of

_LARGEST_MEMBER = 2**30


def members_of(shard: Source) -> list[Source]:
    """The shard's images and, if it is damaged, a last source that says so."""
    found: dict[str, Source] = {}
    try:
        with tarfile.open(shard.path) as archive:
            for entry in archive:
                name = posixpath.normpath(f"/{entry.name}").lstrip("/")
                is_image = kind_of(name) in ("image", "raw")
                if entry.isfile() and is_image and not is_clutter(posixpath.basename(name)):
                    member = Member(name, entry.offset_data, entry.size, int(entry.mtime))
                    found[name] = Source(shard.path, "image", member)
            _check_end(archive)
    except Exception as error:  # tarfile lets the errors of each decompressor through.
        return [*found.values(), shard._replace(problem=cause_of(error))]
    return list(found.values()) or [shard._replace(problem="the shard holds no images")]


def _check_end(archive: Any) -> None:
    """tarfile takes a broken header for the end of the archive."""
    archive.fileobj.seek(archive.offset)
    if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("the archive stops before its end")


class ShardReader:
    """Keeps the last shard open, since a compressed one can only be read from its start."""

    def __init__(self) -> None:
        self._path: str | None = None
        self._archive: Any = None

    def read(self, path: str, member: Member) -> bytes:
        if member.size > _LARGEST_MEMBER:
            raise ImageError("it is larger than the limit of 1 GiB for an image in a shard")
        if path != self._path:
            self.close()
            self._archive, self._path = tarfile.open(path), path  # noqa: SIM115
        self._archive.fileobj.seek(member.offset)
        return bytes(self._archive.fileobj.read(member.size))

    def close(self) -> None:
        if self._path is not None:
            self._archive.close()
            self._path = None
