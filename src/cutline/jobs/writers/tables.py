"""One file for all captions.

Each caption goes to the record at once, and the file is replaced whole from time to time, so it
is always valid. The file has the last word: rows that a person changed or added are kept.
"""

import posixpath
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout

from cutline.errors import CutlineError
from cutline.jobs.outcomes import Outcome, Scene
from cutline.jobs.recipe import digest_of
from cutline.jobs.record import Entry, Record, Row
from cutline.jobs.settings import JobSettings
from cutline.jobs.sources import Source
from cutline.jobs.wording import counted
from cutline.jobs.writers.base import Saved, Standing, Writer
from cutline.jobs.writers.formats import COCO_RESULTS, COLUMNS, CSV, JSON_LINES, Format
from cutline.jobs.writers.gallery import GALLERY
from cutline.jobs.writers.names import RelativeNames

_FORMATS = {".jsonl": JSON_LINES, ".json": COCO_RESULTS, ".csv": CSV, ".html": GALLERY}
_LEAST_SECONDS_BETWEEN_SAVES = 1.0
_WORK_PER_SAVE = 50  # So that saving takes 2% of the time, however long the file is.
_OWN_FIELDS = {*COLUMNS, "preview"}
_UNREAD = object()


class Table(Writer):
    text_field = "text"

    def __init__(self, output: str, settings: JobSettings, recipe: str | None):
        super().__init__(settings, recipe)
        given = Path(output).expanduser()
        self.name, self._path = output, given.resolve()
        self._name = RelativeNames(given.parent)
        self._format = self._format_for(given)
        if self._path.exists() and not self._path.is_file():
            raise CutlineError(f"{output}: not a regular file")
        self._record = Record(self._path.parent, self._path.name)
        self._one_job = FileLock(self._record.file("job"), thread_local=False)
        self._rows: dict[str, list[Row]] = {}
        self._dropped: dict[str, list[Row]] = {}  # Rows from other options, until they are redone.
        self._version: object = _UNREAD
        self._is_behind = self._has_begun = self._is_backed_up = False
        self._to_clear: str | None = None  # What the first caption will sweep away, in words.
        self._next_save = 0.0

    def _format_for(self, path: Path) -> Format:
        return _FORMATS[path.suffix.lower()]

    def open(self) -> None:
        if not self._record.file("record").exists():
            self._read_file()  # Refuse a stranger's file before leaving anything beside it.
        if not self.settings.dry_run:
            self._record.home.mkdir(parents=True, exist_ok=True)
            try:
                self._one_job.acquire(blocking=False)
            except Timeout:
                raise CutlineError(f"{self.name}: another run is writing to it") from None
        try:
            self._sync()
        except BaseException:
            self._one_job.release()
            raise

    def close(self) -> None:
        try:
            if not self.settings.dry_run and (self._has_begun or self._is_behind):
                with self._record.locked():
                    self._sync()
                    if not self._to_clear:
                        self._settle()
        finally:
            self._one_job.release()

    def place(self, source: Source) -> str:
        return self.name

    def standing(self, source: Source) -> Standing:
        name = self._name(source)
        if name not in self._rows and name not in self._record.entries:
            return Standing.MISSING
        entry = self._entry_for(name)
        if name not in self._rows and entry is None:
            return Standing.MISSING
        return self._judge(entry, source, self._record)

    def write(self, outcome: Outcome) -> bool:
        name = self._name(outcome.source)
        with self._record.locked():
            self._sync()
            if (standing := self.standing(outcome.source)) not in self.replaces:
                return False
            if self._to_clear or standing is Standing.BY_HAND:
                self._back_up(self._to_clear or "captions that a person wrote")
            if self._to_clear or not self._has_begun:
                self._settle()
            [old, *_] = self._rows.get(name) or self._dropped.pop(name, None) or [{}]
            made = (row for scene in outcome.scenes for row in self._rows_for(name, scene))
            theirs = {key: value for key, value in old.items() if key not in _OWN_FIELDS}
            rows = [{**row, **theirs, **row} for row in made]
            self._put(
                self._entry(name, self._mark(rows), outcome, before=self._mark_of(name), rows=rows)
            )
            if time.monotonic() >= self._next_save:
                with suppress(PermissionError):  # On Windows, while a spreadsheet has it open.
                    self._save()
        return True

    def read(self, source: Source) -> Saved | None:
        if self._version is _UNREAD:
            self._sync()
        if not (rows := self._rows.get(name := self._name(source))):
            return None
        entry, confidence = self._entry_for(name), rows[0].get("confidence")
        by_hand = entry is None or entry.recipe is None
        is_known = not by_hand and isinstance(confidence, int | float)
        return Saved(rows[0]["text"], confidence if is_known else None, by_hand)

    def edit(self, source: Source, text: str) -> None:
        name = self._name(source)
        with self._record.locked():
            self._sync()
            best, *others = self._rows.get(name) or [{"file_name": name}]
            self._rows[name] = [{**best, "text": text, "confidence": 1.0}, *others]
            self._record.append(Entry(name, self._mark_of(name)))
            self._save()

    def _rows_for(self, name: str, scene: Scene) -> Iterator[Row]:
        about = _times(scene)
        if scene.caption.tags:
            about["tags"] = list(scene.caption.tags)
        if scene.preview and self._format is GALLERY:
            preview = self._record.file("previews") / f"{digest_of([name, scene.start])}.jpg"
            preview.parent.mkdir(exist_ok=True)
            self._record.replace(preview, [scene.preview])
            about["preview"] = self._name(Source(str(preview)))
        for each in scene.caption.ranked:
            confidence = round(float(each.confidence), 4)
            yield {"file_name": name, "text": each.text, "confidence": confidence, **about}

    def _mark(self, rows: list[Row]) -> str:
        return digest_of([" ".join(row[self.text_field].split()) for row in rows])

    def _mark_of(self, name: str) -> str:
        return self._mark(self._rows.get(name, []))

    def _entry_for(self, name: str) -> Entry | None:
        return self._record.matching(name, self._mark_of(name))

    def _put(self, entry: Entry) -> None:
        version, self._version = self._version, _UNREAD  # After Ctrl-C here, all is read afresh.
        self._is_behind = True
        self._record.append(entry)
        self._rows[entry.name] = entry.rows or []
        self._version = version

    def _sync(self) -> None:
        """Read the file if anyone else has changed it, and add what only the record has."""
        version = self._file_version()
        if version == self._version:
            return
        self._record.refresh()
        self._to_clear, self._is_backed_up = None, False
        self._rows = self._read_file()
        for name, entries in () if self._to_clear else self._record.entries.items():
            for entry in entries:
                # Deleting the file gives up on the captions of other options that it was due.
                is_due = entry.rows and (version or self.recipe in (None, entry.recipe))
                if is_due and entry.before == self._mark_of(name):
                    self._rows[name], self._is_behind = entry.rows or [], True
        if self.recipe is not None:
            self._keep_one_kind()
        self._version = version

    def _file_version(self) -> tuple[int, ...] | None:
        try:
            status = self._path.stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _read_file(self) -> dict[str, list[Row]]:
        rows: dict[str, list[Row]] = {}
        if not self._path.exists():
            return rows
        try:
            text = self._path.read_bytes().decode("utf-8-sig")
            for number, row in enumerate(self._format.parse(text) if text.strip() else [], 1):
                fields = ("file_name", self.text_field)
                if not (isinstance(row, dict) and all(type(row.get(x)) is str for x in fields)):
                    raise ValueError(f"row {number} lacks a file name or a caption")
                row["file_name"] = posixpath.normpath(row["file_name"])
                rows.setdefault(row["file_name"], []).append(row)
        except (ValueError, RecursionError) as error:
            cause = "it is not saved as UTF-8" if isinstance(error, UnicodeError) else error
            fault = f"cannot be added to, since {cause}: mend it, or"
        else:
            if not rows or self.recipe is None or rows.keys() & self._record.entries.keys():
                return rows
            fault = ""
        if not fault or not (self._record.entries or self.recipe is None):
            fault = "exists, and Cutline has no record of writing it:"
        if not self.settings.overwrite or self.recipe is None:
            raise CutlineError(
                f"{self.name} {fault} choose another name, or pass --overwrite to replace it"
            )
        self._to_clear = "a file that Cutline did not write"
        return {}

    def _keep_one_kind(self) -> None:
        entries = filter(None, map(self._entry_for, self._rows))
        if not (others := [each for each in entries if each.recipe not in (None, self.recipe)]):
            return
        captions = f"the captions of {counted(len(others), 'image')} made with other options"
        if Standing.OTHER_OPTIONS not in self.replaces:
            raise CutlineError(
                f"{self.name} holds {captions} ({others[0].recipe or 'the defaults'}; this run "
                f"has {self.recipe or 'the defaults'}): use the same options or another file, or "
                "pass --redo to replace them and keep people's edits, or --overwrite to replace all"
            )
        self._to_clear = captions
        for entry in others:
            self._dropped[entry.name] = self._rows.pop(entry.name)

    def _back_up(self, what: str) -> None:
        if not self._is_backed_up and self._path.exists():
            copy = self._record.back_up(self._path)
            self.notes.append(f"{self.name}: replaced {what}; the old file is {copy}")
            self._is_backed_up = True

    def _save(self) -> None:
        began = time.monotonic()
        names = sorted(self._rows, key=lambda name: name.split("/"))
        parts = self._format.render([row for name in names for row in self._rows[name]])
        self._record.replace(self._path, (x.encode("utf-8", "backslashreplace") for x in parts))
        self._version, self._is_behind = self._file_version(), False
        pause = max(_LEAST_SECONDS_BETWEEN_SAVES, _WORK_PER_SAVE * (time.monotonic() - began))
        self._next_save = time.monotonic() + pause if self._rows else 0.0

    def _settle(self) -> None:
        """Bring the file up to date, then cut the record down to what the file holds."""
        if self._is_behind or self._to_clear:
            self._save()
        self._to_clear, self._has_begun = None, True
        # An edited row keeps its entry, which still shows that the file is Cutline's.
        kept = (
            self._entry_for(name) or (entries[-1] if name in self._rows else None)
            for name, entries in self._record.entries.items()
        )
        self._record.rewrite(entry._replace(rows=None, before=None) for entry in kept if entry)


class TraceTable(Table):
    """A row for each step of each image's search."""

    text_field = "sentence"

    def _format_for(self, path: Path) -> Format:
        return JSON_LINES

    def _rows_for(self, name: str, scene: Scene) -> Iterator[Row]:
        for caption in scene.caption.ranked:
            yield from ({"file_name": name, **_times(scene), **asdict(x)} for x in caption.trace)


def _times(scene: Scene) -> Row:
    return {} if scene.start is None else {"start": scene.start, "end": scene.end}
