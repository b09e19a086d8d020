"""A student: it learns the captions that another method writes for unlabelled images."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from cutline.captioner import Captioner
from cutline.datasets import read_sentences
from cutline.errors import CutlineError, ImageError
from cutline.methods.base import Photo
from cutline.options import Options
from cutline.results import Caption
from cutline.training.data import Captioned, Log
from cutline.training.encoders import Encoder, MatcherEncoder, stack_features
from cutline.training.features import content_keys, open_store, remember
from cutline.training.lessons import Lessons, sample_of
from cutline.training.loop import Examples
from cutline.training.projection import project

_IMAGES_A_PASS = 16
_MARK_SIZE = 32
_MOST_REPEATS = 4


def teach(options: Options, paths: list[Path], encoder: Encoder, log: Log) -> Captioned:
    """The teacher's `n` captions for each image. They are cached, as they cost the most."""
    keys = content_keys(paths, log)
    files = {key: path for path, key in keys.items()}
    teacher = Captioner(options)
    memory = read_sentences(options.memory) if options.memory else []
    identity = repr((version("cutline"), options, memory))
    with open_store(f"teacher-{hashlib.sha256(identity.encode()).hexdigest()[:16]}") as store:
        for batch in store.missing(list(files), "teaching", "image", _IMAGES_A_PASS):
            photos = {}
            for key in batch:
                try:
                    photos[key] = teacher.read(files[key])
                except ImageError as error:
                    log(f"skipped {error}")
            results = teacher.caption_photos(list(photos.values()))
            _keep_features(photos, encoder, options)
            store.put(dict(zip(photos, map(_as_json, results), strict=True)))
        captions = {path: json.loads(store.get(key) or b"[]") for path, key in keys.items()}
    taught = {path: texts for path, texts in captions.items() if texts}
    if not taught:
        raise CutlineError(f"--distill {options.method} could caption none of the images")
    if len(taught) < len(paths):
        log(f"left out {len(paths) - len(taught)} images for which the teacher wrote no caption")
    return taught


def _as_json(result: Caption | ImageError) -> bytes:
    ranked = result.ranked if isinstance(result, Caption) else ()
    return json.dumps([caption.text for caption in ranked]).encode()


def _keep_features(photos: dict[str, Photo], encoder: Encoder, options: Options) -> None:
    """A student with the teacher's matcher need not look at the images again."""
    if isinstance(encoder, MatcherEncoder) and encoder.matcher.name == options.matcher:
        seen = {
            key: stack_features(photo.vector[None], photo.patches[None], encoder.grid)[0]
            for key, photo in photos.items()
            if photo.vector is not None and photo.patches is not None
        }
        remember(encoder, seen)


def with_sentences(pairs: Lessons, sentences: dict[str, Tensor], device: torch.device) -> Lessons:
    """Add sentences that stand in for their own images, as a few photos teach too few words.

    The inputs end in a mark that is on for the teacher's captions and when captioning, so the
    student takes its words from both and its manner from the teacher.
    """
    memory = torch.stack(list(sentences.values())).to(device).float()

    def marked(examples: Examples) -> Tensor:
        seen = examples.features(torch.arange(len(examples.captions)))
        return project(seen, memory, memory.shape[1] + _MARK_SIZE)

    repeats = min(_MOST_REPEATS, max(1, len(sentences) // len(pairs.train.captions)))
    plain = functional.pad(memory[:, None], (0, _MARK_SIZE))
    features = torch.cat([plain, *[marked(pairs.train)] * repeats])
    captions = [[text] for text in sentences] + pairs.train.captions * repeats
    return Lessons(
        Examples(captions, features.__getitem__),
        Examples(pairs.validation.captions, marked(pairs.validation).__getitem__),
        sample_of(features),
        pairs.keys,
        memory,
    )
