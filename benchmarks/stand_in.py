"""A captioner with no model, for measuring and testing the job around it.

`python -m benchmarks.stand_in caption ...` is the `cutline` command with it in place.
"""

import sys
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from types import SimpleNamespace

from cutline.cli.main import main
from cutline.errors import ImageError
from cutline.jobs.images import ImageSource, open_image
from cutline.options import Options
from cutline.results import Caption, Step


class StandIn:
    """Opens each image as the real captioner does, and names a checksum of its pixels."""

    batch_size = 4

    def __init__(self, options: Options):
        self.options = options

    def caption_many(self, images: Iterable[ImageSource]) -> Iterator[Caption | ImageError]:
        remaining = iter(images)
        while batch := list(islice(remaining, self.batch_size)):
            yield from [self._attempt(image) for image in batch]

    def _attempt(self, image: ImageSource) -> Caption | ImageError:
        try:
            return self.caption(image)
        except ImageError as error:
            return error

    def caption(self, image: ImageSource) -> Caption:
        number = zlib.crc32(open_image(image, 336).tobytes(), self.options.seed)
        text = f"A picture with the checksum {number}."
        others = (Caption(f"Guess {rank} at {number}.", 0.0) for rank in range(1, self.options.n))
        tags = ("picture", f"seed {self.options.seed}") if self.options.tags else ()
        trace = (Step("A draft.", None, {"match": 0.1}, True), Step(text, 1, {"match": 0.2}, True))
        return Caption(
            text, number % 1000 / 1000, tuple(others), tags, trace if self.options.traced else ()
        )


if __name__ == "__main__":
    sys.modules["cutline.captioner"] = SimpleNamespace(Captioner=StandIn)
    sys.exit(main())
