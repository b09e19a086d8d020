"""Captions from a model that `cutline train` made."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor

from cutline.english.words import as_sentence, folded
from cutline.errors import CutlineError
from cutline.methods.base import Photo
from cutline.models.hardware import choose_device
from cutline.options import Options
from cutline.results import Caption
from cutline.search.rules import Rules
from cutline.training.model import TrainedModel
from cutline.training.writing import Written

_SAMPLES_A_CAPTION = 3  # Samples repeat each other, and `n` asks for different ones.


class Trained:
    def __init__(self, options: Options):
        device = choose_device(options.device)
        self.model = TrainedModel.load(options.model or "", device)
        shape = self.model.network.shape
        if not shape.regions and (options.attention or options.coverage_penalty):
            raise CutlineError(
                f"{options.model} attends to no image regions, so it has no use for --attention "
                "or --coverage-penalty; train with --arch attention or transformer on captions"
            )
        if options.decode == "greedy" and options.n > 1:
            raise CutlineError("--decode greedy gives one caption: for -n, use beam or sample")
        # A student keeps the hard controls that its teacher had.
        taught = self.model.record.get("teacher", {})
        self.options = replace(
            options,
            ban=(*taught.get("ban", ()), *options.ban),
            neutral=options.neutral or taught.get("neutral", False),
            include=(*taught.get("include", ()), *options.include),
            length=options.length or taught.get("length"),
        )
        self.writer = self.model.writer(Rules(self.options))
        self.encoder = self.model.load_encoder(options.device, options.exact)
        self.image_size = self.encoder.image_size
        self.batch_size = 32 if device.type == "cpu" else 256

    def prepare(self, image: Image.Image) -> Tensor:
        return self.encoder.prepare(image)

    def __call__(self, photos: Sequence[Photo]) -> list[list[Caption]]:
        features = self.model.inputs(self.encoder(torch.stack([photo.pixels for photo in photos])))
        n = self.options.n
        if self.options.decode == "sample" and n > 1:
            n *= _SAMPLES_A_CAPTION
        results = self.writer(features, self.options, n, [photo.seed for photo in photos])
        for photo, ranked in zip(photos, results, strict=True):
            if self.options.attention and ranked:
                _draw(photo, ranked[0], Path(self.options.attention).expanduser())
        return [[_caption(written) for written in ranked] for ranked in results]


def _caption(written: Written) -> Caption:
    """Its confidence is the geometric mean of its tokens' probabilities."""
    tokens = len(written.words) + 1
    return Caption(as_sentence(written.text), math.exp(written.found.log_probability / tokens))


def _draw(photo: Photo, written: Written, folder: Path) -> None:
    from cutline.training.plots import plot_attention

    assert written.found.attention is not None
    folder.mkdir(parents=True, exist_ok=True)
    name = f"{'-'.join(folded(written.text))[:60]}-{photo.seed:08x}.png"
    plot_attention(photo.pixels, written.words, written.found.attention, folder / name)


def build(options: Options) -> Trained:
    return Trained(options)
