"""How a table names an image: by the way to it from the table's own folder."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from cutline.jobs.sources import Source
from cutline.jobs.wording import portable


class RelativeNames:
    def __init__(self, folder: Path):
        self._folder = _absolute(str(folder))
        self._prefix_for = cache(self._way_to)

    def __call__(self, source: Source) -> str:
        folder, name = os.path.split(source.path)
        inside = f"/{source.member.name}" if source.member else ""
        return portable(self._prefix_for(folder) + name + inside)

    def _way_to(self, folder: str) -> str:
        path = _absolute(folder)
        if path.is_relative_to(self._folder):
            path = path.relative_to(self._folder)
        else:  # The system follows ".." from where a link leads, not from the link.
            with suppress(ValueError):  # Another Windows drive has no relative path.
                path = Path(os.path.relpath(path.resolve(), self._folder.resolve()))
        return f"{path.as_posix()}/" if path.parts else ""


def _absolute(folder: str) -> Path:
    """Links are kept, unless a `..` might lead back out of one."""
    path = Path(folder)
    return path.resolve() if ".." in path.parts else path.absolute()
