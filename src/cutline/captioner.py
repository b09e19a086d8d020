"""Options in, models loaded once, captions out."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from itertools import islice
from typing import Any

import torch

from cutline.errors import CutlineError, ImageError
from cutline.jobs.images import ImageSource, open_image
from cutline.methods.base import MatcherMethod, Method, Photo
from cutline.options import Options
from cutline.options.fields import build_options
from cutline.results import Caption
from cutline.search.rules import Rules


class Captioner:
    """Captions images under one set of options, which are the command's flags as keywords.

    An image is a path, bytes, a Pillow image or an array. Models load on first use.
    """

    def __init__(self, options: Options | None = None, /, **keywords: Any):
        if options is not None and keywords:
            raise CutlineError("give an Options object or keywords, not both")
        self.options = options or build_options(Options, keywords)
        self._rules = Rules(self.options)

    @cached_property
    def method(self) -> Method:
        module = import_module(f"cutline.methods.{self.options.method_name}")
        method: Method = module.build(self.options)
        return method

    def caption(self, image: ImageSource) -> Caption:
        """Caption one image, or raise ImageError."""
        [result] = self.caption_photos([self.read(image)])
        if isinstance(result, ImageError):
            raise result
        return result

    def caption_many(self, images: Iterable[ImageSource]) -> Iterator[Caption | ImageError]:
        """Caption images in batches, in order. One that fails yields its error in its place."""
        if isinstance(images, str | bytes):
            raise CutlineError("caption_many takes a list of images; for one, use caption")
        remaining, size = iter(images), self.method.batch_size
        pool = ThreadPoolExecutor(max(1, min(8, torch.get_num_threads() // 2)))

        def start_reading() -> list[Future[Photo]]:
            return [pool.submit(self.read, image) for image in islice(remaining, size)]

        try:
            reading = start_reading()
            while reading:
                batch = [_outcome(future) for future in reading]
                reading = start_reading()  # The next batch is decoded while the model works.
                photos = [photo for photo in batch if isinstance(photo, Photo)]
                captions = iter(self.caption_photos(photos))
                yield from (next(captions) if isinstance(each, Photo) else each for each in batch)
        finally:
            pool.shutdown(cancel_futures=True)

    def read(self, source: ImageSource) -> Photo:
        """Open an image and make it ready for `caption_photos`."""
        image = open_image(source, self.method.image_size * 3 // 2)
        pixels = self.method.prepare(image)
        return Photo(image, pixels, zlib.crc32(pixels.numpy().tobytes(), self.options.seed))

    @torch.no_grad()
    def caption_photos(self, photos: Sequence[Photo]) -> list[Caption | ImageError]:
        """Caption one batch. Nothing that breaks a hard control gets past this point."""
        if not photos:
            return []
        results: list[Caption | ImageError] = []
        for photo, ranked in zip(photos, self.method(photos), strict=True):
            if allowed := [caption for caption in ranked if self._rules.allows(caption.text)]:
                others = tuple(allowed[1 : self.options.n])
                results.append(replace(allowed[0], others=others, tags=self._tags(photo)))
            else:
                results.append(ImageError("no caption was found that obeys all the controls"))
        return results

    @cached_property
    def _viewer(self) -> MatcherMethod:
        """Finds the tags when the method has not looked through the matcher."""
        return MatcherMethod(self.options)

    def _tags(self, photo: Photo) -> tuple[str, ...]:
        if not self.options.tags:
            return ()
        sight = photo.sight
        if sight is None:
            viewer = self._viewer
            [sight] = viewer.sights([Photo(photo.image, viewer.prepare(photo.image), photo.seed)])
        return tuple(tag for tag in sight.keywords() if not self._rules.bars(tag))


def _outcome(future: Future[Photo]) -> Photo | ImageError:
    try:
        return future.result()
    except ImageError as error:
        return error


def caption(image: ImageSource, **options: Any) -> Caption:
    """Caption one image. For many, `Captioner.caption_many` is faster."""
    return Captioner(**options).caption(image)
