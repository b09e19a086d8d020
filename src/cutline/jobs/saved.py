"""Reading the captions that outputs hold, and saving a person's, for tools that review them."""

import os
from collections.abc import Iterable

from cutline.errors import CutlineError
from cutline.jobs.settings import JobSettings
from cutline.jobs.sources import PathLike, Source
from cutline.jobs.wording import one_line
from cutline.jobs.writers import writers_for
from cutline.jobs.writers.base import Saved

__all__ = ["Saved", "read_saved", "save_edit"]


def read_saved(images: Iterable[PathLike], settings: JobSettings) -> dict[str, Saved]:
    """The caption of each image that has one, by its path as given. Nothing is written.

    Where outputs differ, a person's caption comes first.
    """
    writers, found = writers_for(settings, None), {}
    for path in (os.fspath(image) for image in images):
        if saved := [each for writer in writers if (each := writer.read(Source(path)))]:
            found[path] = max(saved, key=lambda each: each.by_hand)
    return found


def save_edit(image: PathLike, text: str, settings: JobSettings) -> Saved:
    """Save a person's caption to every output, even while a job runs. Later runs keep it."""
    if not settings.saves_captions:
        raise CutlineError("there is nowhere to save: give output, sidecar or xmp")
    source, text = Source(os.fspath(image)), one_line(text)
    if not os.path.isfile(source.path):
        raise CutlineError(f"{source.path}: no such image")
    for writer in writers_for(settings, None):
        writer.edit(source, text)
    return Saved(text, None, by_hand=True)
