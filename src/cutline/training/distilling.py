"""Captions for unlabelled images, written by another method for a student to learn."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path

from cutline.captioner import Captioner
from cutline.errors import CutlineError
from cutline.options import Options
from cutline.results import Caption
from cutline.training.data import Captioned, Log
from cutline.training.encoders import Encoder, MatcherEncoder
from cutline.training.features import content_keys, image_features, open_store


def teach(options: Options, paths: list[Path], encoder: Encoder, log: Log) -> Captioned:
    """The teacher's `n` captions for each image. They are cached, as they cost the most."""
    keys = content_keys(paths, log)
    files, features = image_features(encoder, keys, log, regions=False)
    places = {keys[file]: place for place, file in enumerate(files)}
    teacher = Captioner(options)
    shared = isinstance(encoder, MatcherEncoder) and encoder.matcher.name == options.matcher
    memory = content_keys([Path(options.memory)], log) if options.memory else {}
    identity = repr((version("cutline"), options, encoder.fingerprint, *memory.values()))
    with open_store(f"teacher-{hashlib.sha256(identity.encode()).hexdigest()[:16]}") as store:
        for batch in store.missing(list(places), "teaching", "image", 16):
            photos = [teacher.read(files[places[key]]) for key in batch]
            if shared:  # The teacher need not embed the image again.
                for key, photo in zip(batch, photos, strict=True):
                    photo.vector = features[places[key], 0].float().to(encoder.device)
            ranked = (
                x.ranked if isinstance(x, Caption) else () for x in teacher.caption_photos(photos)
            )
            texts = (json.dumps([caption.text for caption in each]).encode() for each in ranked)
            store.put(dict(zip(batch, texts, strict=True)))
        captions = {file: json.loads(store.get(keys[file]) or b"[]") for file in files}
    taught = {file: texts for file, texts in captions.items() if texts}
    if not taught:
        raise CutlineError(f"--distill {options.method} wrote no caption that obeys the controls")
    if len(taught) < len(files):
        log(f"left out {len(files) - len(taught)} images for which the teacher wrote no caption")
    return taught
