"""The folder under review: its photos, their saved captions, and nothing outside it."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cutline.errors import CutlineError, ImageError
from cutline.jobs.record import FOLDER, Record
from cutline.jobs.saved import Saved, read_saved, save_edit
from cutline.jobs.settings import TABLE_SUFFIXES, JobSettings
from cutline.jobs.sources import Finder, Source
from cutline.jobs.wording import counted, portable
from cutline.jobs.writers import writers_for
from cutline.jobs.writers.sidecars import Sidecars

DEFAULT_TABLE = "captions.csv"


class NoSuchPhoto(CutlineError):
    pass


class Listed(NamedTuple):
    name: str
    text: str | None = None
    confidence: float | None = None
    by_hand: bool = False
    problem: str | None = None

    @property
    def turn(self) -> tuple[int, float]:
        """The least certain first, then those with no caption, then a person's."""
        return 2 if self.by_hand else int(self.text is None), self.confidence or 0


class Folder:
    """If `settings` names no output, captions go where Cutline put them before, or to a table."""

    def __init__(self, path: str, settings: JobSettings):
        self.root = Path(path).expanduser().resolve()
        if not self.root.is_dir():
            raise CutlineError(f"{path}: {'not a' if self.root.exists() else 'no such'} folder")
        self.notes: list[str] = []
        self._saving = threading.Lock()
        self._scan()
        self.settings = settings if settings.saves_captions else self._chosen_settings()
        self.read(self.paths[:1])  # A table that cannot be read is refused now.

    @property
    def paths(self) -> list[str]:
        return list(self._paths.values())

    @property
    def outputs(self) -> list[str]:
        """Where captions are saved, in words."""
        settings, table = self.settings, self.settings.output
        return [
            *([_shown(Path(table).name)] if table else []),
            *([f"a {settings.sidecar_suffix} file beside each photo"] if settings.sidecar else []),
            *(["an XMP file beside each photo"] if settings.xmp else []),
        ]

    def name_of(self, path: str) -> str:
        return _shown(path[len(str(self.root)) :].replace(os.sep, "/").lstrip("/"))

    def path_of(self, name: str) -> str:
        """A name is only ever looked up, never joined to a path."""
        path = self._paths.get(name)
        if path is None or not (self._holds(path) and Path(path).is_file()):
            raise NoSuchPhoto(f"the folder has no photo {name}")
        return path

    def listing(self) -> list[Listed]:
        self._scan()
        return sorted(self.read(self.paths), key=lambda each: each.turn)

    def read(self, paths: Sequence[str]) -> list[Listed]:
        problems = self._linked_outside(paths)
        saved = self._saved([path for path in paths if path not in problems], problems)
        return [
            Listed(self.name_of(path), *saved[path])
            if path in saved
            else Listed(self.name_of(path), problem=problems.get(path))
            for path in paths
        ]

    def save(self, name: str, text: str) -> Listed:
        path = self.path_of(name)
        if problem := self._linked_outside([path]).get(path):
            raise ImageError(problem, name)
        with self._saving:
            return Listed(name, *save_edit(path, text, self.settings))

    def captionable(self) -> list[str]:
        """The photos as they are now, less those whose sidecars must be left alone."""
        self._scan()
        paths = self.paths
        refused = self._linked_outside(paths)
        return [path for path in paths if path not in refused]

    def _scan(self) -> None:
        self._paths = {
            self.name_of(source.path): source.path
            for source in Finder().find([self.root])
            if source.kind in ("image", "raw") and not source.problem and self._holds(source.path)
        }

    def _holds(self, path: str | Path) -> bool:
        return os.path.realpath(path).startswith(os.path.join(self.root, ""))  # noqa: PTH118

    def _linked_outside(self, paths: Sequence[str]) -> dict[str, str]:
        sidecars = [each for each in writers_for(self.settings, None) if isinstance(each, Sidecars)]
        return {
            path: "its sidecar is a link that leads out of the folder"
            for path in paths
            if not all(self._holds(each.place(Source(path))) for each in sidecars)
        }

    def _saved(self, paths: list[str], problems: dict[str, str]) -> dict[str, Saved]:
        """A damaged sidecar is found by halving, and hides no other photo's caption."""
        try:
            return read_saved(paths, self.settings)
        except ImageError as error:
            if len(paths) == 1:
                problems[paths[0]] = error.cause
                return {}
        half = len(paths) // 2
        return self._saved(paths[:half], problems) | self._saved(paths[half:], problems)

    def _chosen_settings(self) -> JobSettings:
        """Files that Cutline has no record of writing are never taken for captions."""
        chosen: dict[str, Any] = {}
        folders = {self.root, *map(Path, {os.path.dirname(path) for path in self.paths})}  # noqa: PTH120
        records = [record for folder in folders for record in folder.glob(f"{FOLDER}/*.record")]
        for record in sorted(records, key=lambda each: each.stat().st_mtime_ns):
            name, folder = record.stem, record.parent.parent
            if name == "sidecars.xmp":
                chosen["xmp"] = True
            elif name.startswith("sidecars.") and not (folder / name).exists():
                chosen |= {"sidecar": True, "extension": name.removeprefix("sidecars")}
            elif folder == self.root and self._is_caption_table(folder / name):
                chosen["output"] = str(folder / name)
        return JobSettings(**(chosen or {"output": str(self._new_table())}))

    def _is_caption_table(self, table: Path) -> bool:
        if table.suffix.lower() not in TABLE_SUFFIXES or not (
            table.is_file() and self._holds(table)
        ):
            return False
        try:
            read_saved([table], JobSettings(output=str(table)))
        except CutlineError as error:  # A trace, or a table that was damaged since.
            self.notes.append(f"left alone: {error}")
            return False
        return True

    def _new_table(self) -> Path:
        table, number = self.root / DEFAULT_TABLE, 1
        while os.path.lexists(table):
            number += 1
            table = table.with_name(DEFAULT_TABLE.replace(".", f"-{number}."))
        if number > 1 and not Record(self.root, DEFAULT_TABLE).file("record").exists():
            self.notes.append(f"Cutline did not write {DEFAULT_TABLE} here, and leaves it alone")
        if texts := sum(Path(path).with_suffix(".txt").is_file() for path in self.paths):
            self.notes.append(
                f"{counted(texts, '.txt file')} beside the photos will be left alone: "
                "to review those, start Cutline with --sidecar"
            )
        return table


def _shown(name: str) -> str:
    """Bytes that are not UTF-8 are spelt out, so that the name can travel in an address."""
    return portable(name).encode("utf-8", "backslashreplace").decode()
