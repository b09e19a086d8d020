"""What a method takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import torch
from PIL import Image
from torch import Tensor

from cutline.models.library import matcher_for
from cutline.options import Options
from cutline.phrasebook.sight import Sight, look
from cutline.results import Caption
from cutline.search.rules import Rules


@dataclass(repr=False)
class Photo:
    image: Image.Image  # Upright RGB, perhaps shrunk.
    pixels: Tensor  # As the method prepared it.
    seed: int  # From the user's seed and the pixels, so never from the place in a batch.
    # The matcher's view, once it is known.
    vector: Tensor | None = None
    patches: Tensor | None = None
    sight: Sight | None = None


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
            features = self.matcher.image_features(torch.stack([photo.pixels for photo in unseen]))
            for photo, vector, patches in zip(unseen, *features, strict=True):
                photo.vector, photo.patches = vector, patches
        return torch.stack([photo.vector for photo in photos if photo.vector is not None])

    def sights(self, photos: Sequence[Photo]) -> list[Sight]:
        """What the phrasebook and the lexicon make of each photo, worked out once."""
        if unseen := [photo for photo in photos if photo.sight is None]:
            vectors = self.see(unseen)
            patches = [photo.patches for photo in unseen if photo.patches is not None]
            pixels = [photo.pixels for photo in unseen]
            sights = look(vectors, patches, pixels, self.matcher, self.options.memory)
            for photo, sight in zip(unseen, sights, strict=True):
                photo.sight = sight
        return [photo.sight for photo in photos if photo.sight]
