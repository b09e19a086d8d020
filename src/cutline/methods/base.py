"""What a method takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import torch
from PIL import Image
from torch import Tensor

from cutline.models.library import matcher_for
from cutline.options import Options
from cutline.results import Caption
from cutline.search.rules import Rules


@dataclass
class Photo:
    image: Image.Image  # Upright RGB, perhaps shrunk.
    pixels: Tensor  # As the method prepared it.
    seed: int  # From the user's seed and the pixels, so never from the place in a batch.
    vector: Tensor | None = None  # The matcher's, once it is known.


class Method(Protocol):
    image_size: int
    batch_size: int

    def prepare(self, image: Image.Image) -> Tensor:
        """Turn an image into the model's input. Called from several threads."""

    def __call__(self, photos: Sequence[Photo]) -> list[list[Caption]]:
        """Up to `n` captions for each photo, best first. Runs with gradients off."""


class MatcherMethod:
    """The base of the methods that see images through the matcher."""

    def __init__(self, options: Options):
        self.options = options
        self.rules = Rules(options)
        self.matcher = matcher_for(options)
        self.image_size = self.matcher.image_size
        self.batch_size = 16 if self.matcher.device.type == "cpu" else 128

    def prepare(self, image: Image.Image) -> Tensor:
        return self.matcher.prepare(image)

    def see(self, photos: Sequence[Photo]) -> Tensor:
        """The photos' vectors, each computed once."""
        if unseen := [photo for photo in photos if photo.vector is None]:
            vectors = self.matcher.embed_images(torch.stack([photo.pixels for photo in unseen]))
            for photo, vector in zip(unseen, vectors, strict=True):
                photo.vector = vector
        return torch.stack([photo.vector for photo in photos if photo.vector is not None])
