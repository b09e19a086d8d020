"""Learning from sentences alone, through the space that a matcher's two towers share."""

from collections.abc import Iterable
from pathlib import Path

import torch

from cutline.datasets import read_sentences
from cutline.errors import CutlineError
from cutline.training.data import Captioned, Log, held_out
from cutline.training.encoders import Encoder, MatcherEncoder
from cutline.training.features import content_keys, image_features, sentence_features
from cutline.training.lessons import Lessons
from cutline.training.loop import Examples
from cutline.training.projection import project
from cutline.training.vocabulary import join_words, split_words


def read_corpus(data: Path | None) -> list[str]:
    """The user's sentences, each once, as the network will write them."""
    return _distinct(read_sentences(data) if data else [])


def _distinct(sentences: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (join_words(split_words(x)) for x in sentences))))


def from_sentences(
    sentences: list[str], validation: Captioned, encoder: Encoder, log: Log
) -> Lessons:
    """Without captioned images to validate on, some sentences stand in for them."""
    if not isinstance(encoder, MatcherEncoder):
        raise CutlineError("--text-only needs SigLIP or CLIP as its --encoder")
    held = set() if validation else held_out(sentences, "sentences")
    taught = [text for text in sentences if text not in held]
    features = sentence_features(encoder, taught).to(encoder.device)
    memory = features[:, 0].float()
    if validation:
        keys = content_keys(list(validation), log)
        files, seen = image_features(encoder, keys, log, regions=False)
        references = [validation[file] for file in files]
    else:
        references, seen = [[x] for x in sorted(held)], sentence_features(encoder, sorted(held))
    seen = torch.cat([project(part.to(memory.device), memory) for part in seen.split(256)])
    return Lessons(
        Examples([[text] for text in taught], features.__getitem__),
        Examples(references, seen.__getitem__),
        features,
        [],
        memory,
    )
