"""What became of one source, and of a whole job."""

from dataclasses import dataclass, field
from typing import NamedTuple

from cutline.errors import ImageError
from cutline.jobs.sources import Source
from cutline.results import Caption


class Scene(NamedTuple):
    """A caption. In a video it holds from `start` to `end`, in seconds."""

    caption: Caption
    start: float | None = None
    end: float | None = None
    preview: bytes | None = None  # A small JPEG, where a gallery cannot show the file itself.


class Outcome(NamedTuple):
    source: Source
    scenes: tuple[Scene, ...] = ()
    fingerprint: tuple[int, ...] = ()  # The source's stamp and checksum, from before it was read.
    problem: str | None = None
    places: tuple[str, ...] = ()  # The files that were written or, in a dry run, would be.

    @property
    def caption(self) -> Caption:
        """The image's caption, or that of a video's longest scene."""
        return max(self.scenes, key=lambda scene: (scene.end or 0) - (scene.start or 0)).caption


@dataclass
class Summary:
    """`captions` is filled only by a job with no output. `notes` are for the user to read."""

    done: int = 0
    skipped: int = 0
    failures: list[ImageError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    captions: dict[str, Caption] = field(default_factory=dict, repr=False)

    @property
    def failed(self) -> int:
        return len(self.failures)

    def __str__(self) -> str:
        return f"{self.done} done, {self.skipped} skipped, {self.failed} failed"
