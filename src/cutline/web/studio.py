"""The models behind the page, and the kinds of work that it gives them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from PIL import Image

from cutline.captioner import Captioner
from cutline.errors import ImageError
from cutline.explanation import SupportedWord, supported_words
from cutline.jobs.images import ImageSource
from cutline.methods.base import MatcherMethod
from cutline.options import Options
from cutline.phrasebook.sight import Sight
from cutline.results import Caption
from cutline.web.worker import Worker

T = TypeVar("T")
QUICK_METHOD = "polish"
_SECONDS_TO_STOP = 5


class Captioned(NamedTuple):
    caption: Caption
    words: list[SupportedWord]


class Studio:
    """`fixed` holds the options that the server was started with, such as the device."""

    def __init__(self, fixed: Mapping[str, Any]):
        self.fixed = dict(fixed)
        self._reader = Captioner(**fixed)
        self.viewer = MatcherMethod(self._reader.options)
        self._reader.caption(Image.linear_gradient("L"))  # So the first photo finds all loaded.
        self.captioner = lru_cache(maxsize=8)(lambda work: Captioner(work.options))
        self._worker = Worker()
        # Every method makes many short passes through the matcher, and holds no model between them.
        model = self.viewer.matcher.model
        self._hooks = [
            last_layer.register_forward_pre_hook(lambda *_: self._worker.give_way())
            for last_layer in (model.text_model.final_layer_norm, model.vision_model.post_layernorm)
        ]

    def open(self, source: ImageSource) -> Image.Image:
        """The pixels that the command would caption. Any thread may call this."""
        return self._reader.read(source).image

    def caption(self, image: Image.Image, options: Options) -> Future[Captioned]:
        work = _Captioning(self, options, is_urgent=options.method == QUICK_METHOD)
        return self._worker.submit(work, [image])[0]

    def look(self, image: Image.Image, question: Callable[[Sight], T]) -> Future[T]:
        def answer() -> T:
            return question(self.viewer.sights([self._reader.read(image)])[0])

        return self._worker.submit(_Looking(), [answer])[0]

    def in_background(
        self, sources: Iterable[ImageSource], options: Options, begun: Callable[[Future[Any]], None]
    ) -> Iterator[Caption | ImageError]:
        """`Captioner.caption_many`, behind all who wait at the page. `begun` sees each future."""
        work = _Captioning(self, options, is_urgent=False)
        remaining = iter(sources)

        def start() -> list[Future[Captioned] | ImageError]:
            opened = [self._attempt(source) for source in islice(remaining, work.batch_size)]
            futures = self._worker.submit(work, [x for x in opened if isinstance(x, Image.Image)])
            for future in futures:
                begun(future)
            return [x if isinstance(x, ImageError) else futures.pop(0) for x in opened]

        batch = start()
        while batch:
            following = start()  # It is decoded while the models work.
            for each in batch:
                try:
                    yield each if isinstance(each, ImageError) else each.result().caption
                except ImageError as error:
                    yield error
            batch = following

    def close(self) -> None:
        self._worker.close()
        self._worker.join(_SECONDS_TO_STOP)
        for hook in self._hooks:
            hook.remove()

    def _attempt(self, source: ImageSource) -> Image.Image | ImageError:
        try:
            return self.open(source)
        except ImageError as error:
            return error


@dataclass(frozen=True)
class _Captioning:
    studio: Studio
    options: Options
    is_urgent: bool

    @property
    def batch_size(self) -> int:
        """A slow method's batches are small, so that its answers come in a steady stream."""
        return self.studio.viewer.batch_size // (1 if self.options.method == QUICK_METHOD else 4)

    def __call__(self, images: Sequence[Image.Image]) -> list[Captioned | ImageError]:
        captioner = self.studio.captioner(self)
        photos = [captioner.read(image) for image in images]
        results = captioner.caption_photos(photos)
        return [
            result
            if isinstance(result, ImageError)
            else Captioned(result, supported_words(result.text, sight))
            for result, sight in zip(results, self.studio.viewer.sights(photos), strict=True)
        ]


@dataclass(frozen=True)
class _Looking:
    is_urgent = True
    batch_size = 1

    def __call__(self, questions: Sequence[Callable[[], Any]]) -> list[Any]:
        return [question() for question in questions]
