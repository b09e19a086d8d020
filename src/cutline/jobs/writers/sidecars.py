"""A caption file beside each image."""

import errno
import os
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cutline.errors import ImageError
from cutline.jobs.kinds import Kind, kind_of
from cutline.jobs.outcomes import Outcome
from cutline.jobs.recipe import digest_of
from cutline.jobs.record import FOLDER, Entry, Record
from cutline.jobs.settings import JobSettings
from cutline.jobs.sources import Source
from cutline.jobs.wording import cause_of, counted, one_line, portable
from cutline.jobs.writers.base import Saved, Standing, Writer

_LARGEST_SIDECAR = 2**26
_FOLDERS_REMEMBERED = 256
_ENDS_THE_JOB = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Folder:
    """The pictures and sidecars in one folder, and its record."""

    def __init__(self, path: str, suffix: str):
        self.record = Record(Path(path), f"sidecars{suffix.lower()}")
        self.record.refresh()
        self.sidecars: dict[str, str] = {}  # By their names without the suffix, in any case.
        self.claims: dict[str, list[str]] = {}  # The pictures that a sidecar could belong to.
        for name in os.listdir(path or os.curdir):
            if name.lower().endswith(suffix.lower()):
                if name.endswith(suffix) or name[: -len(suffix)] not in self.sidecars:
                    self.sidecars[name[: -len(suffix)]] = name
            elif kind_of(name) not in (None, "shard"):
                self.claims.setdefault(name.rpartition(".")[0].casefold(), []).append(name)

    def has_picture(self, name: str) -> bool:
        rivals = self.claims.get(name.rpartition(".")[0].casefold(), ())
        return any(rival.casefold() == name.casefold() for rival in rivals)


class _Sidecar(NamedTuple):
    path: str
    name: str
    record: Record
    data: bytes | None
    texts: list[str]

    @property
    def mark(self) -> str | None:
        return None if self.data is None else digest_of(self.texts)

    @property
    def entry(self) -> Entry | None:
        return self.record.matching(self.name, self.mark or "")

    @property
    def is_vacant(self) -> bool:
        """An empty caption counts as none, unless a person emptied Cutline's."""
        if self.data is None or any(self.texts):
            return self.data is None
        last = self.record.last(self.name)
        return last is None or (last.recipe is not None and last.before == self.mark)


class Sidecars(Writer):
    suffix: str
    prefers_stem: bool  # Whether a new sidecar is photo.txt or photo.jpg.txt.
    stem_goes_to: tuple[Kind, ...]  # Who has photo.txt among photo.jpg, photo.cr2 and photo.mov.

    def __init__(self, settings: JobSettings, recipe: str | None):
        super().__init__(settings, recipe)
        self._folder = lru_cache(_FOLDERS_REMEMBERED)(lambda path: _Folder(path, self.suffix))
        self._lengthened: list[str] = []
        self._backed_up = 0

    @abstractmethod
    def texts_in(self, data: bytes) -> list[str]:
        """The caption in a sidecar, in each field that holds one. May raise ValueError."""

    @abstractmethod
    def composed(
        self, data: bytes | None, text: str, tags: tuple[str, ...], old_tags: tuple[str, ...]
    ) -> tuple[bytes, tuple[str, ...]]:
        """The sidecar with a new caption, and those of the tags that it did not have."""

    def worded(self, text: str) -> str:
        return text

    def close(self) -> None:
        if self._lengthened:
            self.notes.append(
                f"{counted(len(self._lengthened), 'sidecar')} took the image's whole name, such "
                f"as {self._lengthened[0]}, because two images differ only in their extension"
            )
        if self._backed_up:
            self.notes.append(
                f"replaced {counted(self._backed_up, 'sidecar')} that a person wrote; "
                f"the old ones are in {FOLDER}/replaced beside the images"
            )

    def place(self, source: Source) -> str:
        parent, image = os.path.split(source.path)
        folder, stem = self._folder(parent), os.path.splitext(image)[0]
        if image in folder.sidecars:
            name = folder.sidecars[image]
        elif (self.prefers_stem or stem in folder.sidecars) and self._owns(folder, image, stem):
            name = folder.sidecars.get(stem, stem + self.suffix)
        else:
            name = image + self.suffix
        return os.path.join(parent, name)

    def _owns(self, folder: _Folder, image: str, stem: str) -> bool:
        rivals = [name for name in folder.claims.get(stem.casefold(), ()) if name != image]
        if folder.has_picture(stem):  # photo.jpg.png must not take the sidecar of photo.jpg.
            return False
        if not rivals:
            return True
        last = folder.record.last(portable(folder.sidecars.get(stem, "")))
        if last and last.image in [portable(name) for name in (image, *rivals)]:
            return last.image == portable(image)
        rank = self.stem_goes_to.index
        return all(rank(kind_of(image) or "image") < rank(kind_of(x) or "image") for x in rivals)

    def standing(self, source: Source) -> Standing:
        with self._guarded(source):
            sidecar = self._load(source)
            if sidecar.is_vacant:
                standing = Standing.MISSING
            else:
                standing = self._judge(sidecar.entry, source, sidecar.record)
            if standing in self.replaces:
                _check_writable(sidecar)
            return standing

    def write(self, outcome: Outcome) -> bool:
        source, caption = outcome.source, outcome.caption
        with self._guarded(source), self._record(source).locked():
            if self.standing(source) not in self.replaces:
                return False
            entry = self._entry("", "", outcome, confidence=round(float(caption.confidence), 4))
            self._store(source, self.worded(caption.text), caption.tags, entry)
        return True

    def read(self, source: Source) -> Saved | None:
        with self._guarded(source):
            sidecar = self._load(source)
        if sidecar.is_vacant:
            return None
        text, entry = next(filter(None, sidecar.texts), ""), sidecar.entry
        if entry is None or entry.recipe is None:
            return Saved(text, None, by_hand=True)
        return Saved(text, entry.confidence, by_hand=False)

    def edit(self, source: Source, text: str) -> None:
        with self._guarded(source), self._record(source).locked():
            self._store(source, text, (), Entry("", ""))

    def _record(self, source: Source) -> Record:
        return self._folder(os.path.dirname(source.path)).record

    def _load(self, source: Source) -> _Sidecar:
        path, data = self.place(source), None
        if os.path.lexists(path):
            if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_SIDECAR:
                raise ValueError("it is not a regular file of 64 MiB or less")
            with open(path, "rb") as file:
                data = file.read()
            self._record(source).refresh()  # Another run may have written it just now.
        texts = [] if data is None else self.texts_in(data)
        return _Sidecar(path, portable(os.path.basename(path)), self._record(source), data, texts)

    def _store(self, source: Source, text: str, tags: tuple[str, ...], entry: Entry) -> None:
        old, image = self._load(source), os.path.basename(source.path)
        _check_writable(old)
        known, by_hand = old.entry, entry.recipe is None
        if any(old.texts) and (known is None or (known.recipe is None and not by_hand)):
            old.record.back_up(Path(old.path))
            self._backed_up += 1
        old_tags = known.tags if known and not by_hand else ()
        data, added = self.composed(old.data, one_line(text), tags, old_tags)
        mark = digest_of(self.texts_in(data))
        old.record.append(
            entry._replace(
                name=old.name, mark=mark, before=old.mark, image=portable(image), tags=added
            )
        )
        old.record.replace(Path(old.path), [data])
        is_long = "." in image and old.name == portable(image) + self.suffix
        if self.prefers_stem and old.data is None and is_long:
            self._lengthened.append(old.path)

    @contextmanager
    def _guarded(self, source: Source) -> Iterator[None]:
        """Trouble with one sidecar fails one image, but a full disk would fail them all."""
        try:
            yield
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) in _ENDS_THE_JOB:
                raise
            cause = cause_of(error) if isinstance(error, OSError) else error
            raise ImageError(f"its {self.suffix} sidecar: {cause}", source.name) from error


def _check_writable(sidecar: _Sidecar) -> None:
    if not os.access(os.path.dirname(sidecar.path) or os.curdir, os.W_OK):
        raise ValueError("the folder is read-only")
    if sidecar.data is not None and not os.access(sidecar.path, os.W_OK):
        raise ValueError("the file is read-only")


class TextSidecars(Sidecars):
    prefers_stem = True
    stem_goes_to = ("image", "raw", "video")

    def __init__(self, settings: JobSettings, recipe: str | None):
        self.suffix = settings.sidecar_suffix
        self._prefix = one_line(portable(settings.prefix or ""))
        if self._prefix and recipe is not None:
            recipe = f"{recipe} --prefix {self._prefix}".strip()
        super().__init__(settings, recipe)

    def worded(self, text: str) -> str:
        return f"{self._prefix} {text}"

    def texts_in(self, data: bytes) -> list[str]:
        return [" ".join(data.decode("utf-8-sig", "replace").split())]

    def composed(
        self, data: bytes | None, text: str, tags: tuple[str, ...], old_tags: tuple[str, ...]
    ) -> tuple[bytes, tuple[str, ...]]:
        return f"{text}\n".encode(), ()
