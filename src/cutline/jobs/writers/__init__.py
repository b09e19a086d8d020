"""The places where captions are saved. Each is a `Writer`, and `writers_for` makes them."""

from cutline.jobs.settings import JobSettings
from cutline.jobs.writers.base import Writer
from cutline.jobs.writers.sidecars import TextSidecars
from cutline.jobs.writers.tables import Table, TraceTable


def writers_for(settings: JobSettings, recipe: str | None) -> list[Writer]:
    """With no recipe, they serve to read captions and to save a person's."""
    writers: list[Writer] = []
    if settings.output:
        writers.append(Table(settings.output, settings, recipe))
    if settings.sidecar:
        writers.append(TextSidecars(settings, recipe))
    if settings.xmp:
        from cutline.jobs.writers.xmp import XmpSidecars

        writers.append(XmpSidecars(settings, recipe))
    if settings.trace and recipe is not None:
        writers.append(TraceTable(settings.trace, settings, recipe))
    return writers
