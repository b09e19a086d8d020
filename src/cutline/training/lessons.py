"""What a run learns from and validates on: captioned images, sentences, or a teacher's work."""

from dataclasses import dataclass

import torch
from torch import Tensor

from cutline.errors import CutlineError
from cutline.training.data import Captioned, Log, Splits, held_out
from cutline.training.encoders import Encoder
from cutline.training.features import content_keys, image_features, prepared
from cutline.training.loop import Examples


@dataclass(frozen=True)
class Lessons:
    train: Examples
    validation: Examples
    sample: Tensor  # Training features, to take the scaling from.
    keys: list[str]  # Digests of the images, by which a resumed run knows that nothing changed.
    memory: Tensor | None = None  # Sentence vectors that stand between images and the network.


def from_images(
    splits: Splits, encoder: Encoder, log: Log, *, regions: bool, live: bool
) -> Lessons:
    """With `live`, features come from the pixels at each step, so that the encoder can learn."""
    keys = content_keys([*splits.train, *splits.validation], log)
    files, features = image_features(encoder, keys, log, regions=regions)
    # Splitting by content keeps the copies of one picture on one side.
    if splits.validation:
        held = {keys[file] for file in files if file in splits.validation}
    else:
        held = held_out((keys[file] for file in files), "images")
    features = _near(features, encoder.device)

    def part(captions: Captioned, validating: bool) -> Examples:
        chosen = [
            at
            for at, file in enumerate(files)
            if file in captions and (keys[file] in held) == validating
        ]
        places = torch.tensor(chosen)
        if len(chosen) < 2:
            side = "validate on" if validating else "train on, apart from the validation images"
            raise CutlineError(f"there must be 2 images to {side}, not {len(chosen)}")

        def encoded(images: Tensor) -> Tensor:
            distinct, repeats = places[images].unique(return_inverse=True)
            pixels = torch.stack([prepared(encoder, files[at]) for at in distinct.tolist()])
            seen: Tensor = encoder(pixels)
            return seen[repeats, : features.shape[1]]

        texts = [captions[files[at]] for at in chosen]
        return Examples(texts, encoded if live else lambda images: features[places[images]])

    train, validation = part(splits.train, False), part(splits.validation or splits.train, True)
    sample = features[
        sample_of(torch.tensor([keys[file] not in held for file in files]).nonzero()[:, 0])
    ]
    return Lessons(train, validation, sample, [keys[file] for file in files])


def sample_of(rows: Tensor) -> Tensor:
    return rows[:: max(1, len(rows) // 2000)]


def _near(features: Tensor, device: torch.device) -> Tensor:
    """On the GPU if they leave it plenty of room."""
    fits = device.type == "cuda" and 4 * features.nbytes < torch.cuda.mem_get_info(device)[0]
    return features.to(device) if fits else features
