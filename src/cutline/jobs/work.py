"""Sources in, outcomes out: the part of a job that runs here or in a Ray worker."""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Protocol

from cutline.errors import ImageError
from cutline.jobs.kinds import require_reader
from cutline.jobs.outcomes import Outcome, Scene
from cutline.jobs.shards import ShardReader
from cutline.jobs.sources import Source
from cutline.jobs.wording import cause_of
from cutline.options import Options
from cutline.results import Caption

_SHOWN_BY_BROWSERS = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".avif")
_PREVIEW_SIDE = 320


class Captions(Protocol):
    """All that a job needs of a `Captioner`."""

    def caption_many(self, images: Iterable[Any]) -> Iterator[Caption | ImageError]: ...


CaptionerMaker = Callable[[Options], Captions]


def real_captioner(options: Options) -> Captions:
    from cutline.captioner import Captioner  # Takes seconds, so it waits until there is work.

    return Captioner(options)


@dataclass
class _Task:
    """A source whose pictures are on their way through the captioner."""

    source: Source
    fingerprint: tuple[int, ...] = ()
    awaited: deque[tuple[float | None, float | None, bytes | None]] = field(default_factory=deque)
    scenes: list[Scene] = field(default_factory=list)
    problem: str | None = None
    is_read: bool = False

    def outcome(self) -> Outcome:
        scenes = () if self.problem else tuple(self.scenes)
        return Outcome(self.source, scenes, self.fingerprint, self.problem)


def caption_sources(
    captioner: Captions, sources: Iterable[Source], previews: bool = False
) -> Iterator[Outcome]:
    """An outcome for each source, in order. Batches run across files, shards and scenes."""
    tasks: deque[_Task] = deque()
    owners: deque[_Task] = deque()

    def pictures(shards: ShardReader) -> Iterator[Any]:
        for source in sources:
            tasks.append(task := _Task(source))
            try:
                task.fingerprint = (*source.stamp(), source.checksum())
                for picture, start, end in _pictures(source, shards):
                    task.awaited.append((start, end, _preview(picture) if previews else None))
                    owners.append(task)
                    yield picture
            except Exception as error:  # On a damaged file, decoders raise errors of every type.
                task.problem = cause_of(error)
            task.is_read = True

    with closing(ShardReader()) as shards:
        for result in captioner.caption_many(pictures(shards)):
            task = owners.popleft()
            place = task.awaited.popleft()
            if isinstance(result, ImageError):
                task.problem = result.cause
            else:
                task.scenes.append(Scene(result, *place))
            while tasks and tasks[0].is_read and not tasks[0].awaited:
                yield tasks.popleft().outcome()
    yield from (task.outcome() for task in tasks)


def why_unreadable(source: Source) -> str | None:
    """Try an image without a model. A video would take too long, and is given the benefit."""
    from cutline.jobs.images import open_image

    try:
        require_reader(source.kind)
        with closing(ShardReader()) as shards:
            for picture, _, _ in () if source.kind == "video" else _pictures(source, shards):
                open_image(picture, _PREVIEW_SIDE)
    except Exception as error:
        return cause_of(error)
    return None


def _pictures(
    source: Source, shards: ShardReader
) -> Iterator[tuple[Any, float | None, float | None]]:
    require_reader(source.kind)
    if source.kind == "video":
        from cutline.jobs.video import scenes_of

        for frame, start, end in scenes_of(source.path):
            yield frame, round(start, 2), round(end, 2)
    else:
        yield shards.read(source.path, source.member) if source.member else source.path, None, None


def _preview(picture: Any) -> bytes | None:
    if isinstance(picture, str) and picture.lower().endswith(_SHOWN_BY_BROWSERS):
        return None
    from cutline.jobs.images import open_image

    image, jpeg = open_image(picture, _PREVIEW_SIDE * 3 // 4), io.BytesIO()
    image.thumbnail((_PREVIEW_SIDE, _PREVIEW_SIDE))
    image.save(jpeg, "JPEG")
    return jpeg.getvalue()
