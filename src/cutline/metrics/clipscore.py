"""CLIPScore and RefCLIPScore (Hessel et al. 2021), with SigLIP or CLIP as the matcher."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from cutline.jobs.images import open_image
from cutline.metrics.statistics import Statistics, divide, mean
from cutline.models.matcher import Matcher
from cutline.progress import progress

_PREFIX = "A photo depicts "
_WEIGHT = 2.5
_IMAGES_A_BATCH = 32
_DECODERS = 4


class ClipScorer:
    """Embeds the images once, for any number of systems."""

    def __init__(self, files: Sequence[Path], matcher: str, device: str) -> None:
        self._matcher = Matcher(matcher, device, exact=True)
        self._batches = [
            slice(start, start + _IMAGES_A_BATCH) for start in range(0, len(files), _IMAGES_A_BATCH)
        ]
        self._images: list[Tensor] = []
        bar = progress(label="images", unit="image", total=len(files))
        with bar, ThreadPoolExecutor(_DECODERS) as pool:
            for batch in self._batches:
                pixels = torch.stack(list(pool.map(self._pixels, files[batch])))
                self._images.append(self._matcher.embed_images(pixels))
                bar.update(len(pixels))

    def _pixels(self, file: Path) -> Tensor:
        # At full size: shrinking a JPEG as it is read would move the score.
        return self._matcher.prepare(open_image(file))

    def statistics(
        self, captions: Sequence[str], references: Sequence[Sequence[str]]
    ) -> dict[str, Statistics]:
        """CLIPScore, and RefCLIPScore if there are references."""
        to_images: list[float] = []
        to_references: list[float] = []
        with progress(label="captions", unit="image", total=len(captions)) as bar:
            for batch, images in zip(self._batches, self._images, strict=True):
                said = self._embed(captions[batch])
                to_images += (said * images).sum(dim=1).tolist()
                if groups := references[batch]:
                    truths = self._embed([text for group in groups for text in group])
                    pairs = zip(said, truths.split([len(group) for group in groups]), strict=True)
                    to_references += [float((truth @ vector).max()) for vector, truth in pairs]
                bar.update(len(said))
        score = _WEIGHT * np.maximum(to_images, 0)
        found = {"CLIPScore": mean(score)}
        if references:
            nearest = np.maximum(to_references, 0)
            found["RefCLIPScore"] = mean(divide(2 * score * nearest, score + nearest))
        return found

    def _embed(self, texts: Sequence[str]) -> Tensor:
        return self._matcher.embed_texts([_PREFIX + text for text in texts])
