"""What every writer does, and the one rule on what may be replaced."""

from abc import ABC, abstractmethod
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

from cutline.jobs.outcomes import Outcome
from cutline.jobs.record import Entry, Record
from cutline.jobs.settings import JobSettings
from cutline.jobs.sources import Source


class Standing(Enum):
    """What an output holds for an image."""

    MISSING = auto()
    CURRENT = auto()
    IMAGE_CHANGED = auto()
    OTHER_RELEASE = auto()
    OTHER_OPTIONS = auto()
    BY_HAND = auto()


class Saved(NamedTuple):
    """A caption in an output. One that a person wrote or edited has no confidence."""

    text: str
    confidence: float | None
    by_hand: bool


@cache
def _release() -> str:
    return version("cutline")


class Writer(ABC):
    """A fault that touches one image is an ImageError. Any other error ends the job."""

    name = "the sidecars"

    def __init__(self, settings: JobSettings, recipe: str | None):
        self.settings, self.recipe = settings, recipe
        self.notes: list[str] = []
        self.replaces = {Standing.MISSING, Standing.IMAGE_CHANGED}
        if settings.redo or settings.overwrite:
            self.replaces |= {Standing.OTHER_RELEASE, Standing.OTHER_OPTIONS}
        if settings.overwrite:
            self.replaces.add(Standing.BY_HAND)

    def open(self) -> None:  # noqa: B027
        """Begin a job, or refuse to."""

    def close(self) -> None:  # noqa: B027
        """End a job, however it went."""

    @abstractmethod
    def place(self, source: Source) -> str:
        """The file that this source's caption goes to."""

    @abstractmethod
    def standing(self, source: Source) -> Standing: ...

    @abstractmethod
    def write(self, outcome: Outcome) -> bool:
        """Save the caption unless one stands there that must be kept, and say whether it did."""

    @abstractmethod
    def read(self, source: Source) -> Saved | None: ...

    @abstractmethod
    def edit(self, source: Source, text: str) -> None:
        """Save a person's caption in place of what is there."""

    def _entry(self, name: str, mark: str, outcome: Outcome, **fields: Any) -> Entry:
        fields.update(recipe=self.recipe, release=_release(), fingerprint=outcome.fingerprint)
        return Entry(name, mark, **fields)

    def _judge(self, entry: Entry | None, source: Source, record: Record) -> Standing:
        """The standing of a caption that exists, given the entry that matches it."""
        if entry is None or entry.recipe is None:
            return Standing.BY_HAND
        if not self._is_same_image(entry, source, record):
            return Standing.IMAGE_CHANGED
        if entry.recipe != self.recipe:
            return Standing.OTHER_OPTIONS
        return Standing.CURRENT if entry.release == _release() else Standing.OTHER_RELEASE

    def _is_same_image(self, entry: Entry, source: Source, record: Record) -> bool:
        try:
            stamp = source.stamp()
            if stamp == entry.fingerprint[:2]:
                return True
            checksum = source.checksum()
        except OSError:
            return True  # It cannot be captioned anew, so its caption is the best there is.
        if (stamp[0], checksum) != entry.fingerprint[::2]:
            return False
        if not self.settings.dry_run:  # Note the new time, so that the next run need not read it.
            with suppress(OSError), record.locked():
                if record.matching(entry.name, entry.mark) is entry:
                    record.append(entry._replace(fingerprint=(*stamp, checksum)))
        return True
