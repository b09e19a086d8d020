"""Learning from sentences alone, through the space that a matcher's two towers share."""

from pathlib import Path

import torch
from torch import Tensor

from cutline.datasets import read_sentences
from cutline.errors import CutlineError
from cutline.phrasebook.book import book_for
from cutline.training.data import Captioned, Log, held_out
from cutline.training.encoders import Encoder, MatcherEncoder
from cutline.training.features import content_keys, image_features, sentence_features
from cutline.training.lessons import Lessons, sample_of
from cutline.training.loop import Examples
from cutline.training.projection import project
from cutline.training.vocabulary import join_words, split_words


def read_corpus(data: Path | None) -> list[str]:
    """The user's sentences, each once, as the network will write them."""
    sentences = read_sentences(data) if data else []
    return list(dict.fromkeys(filter(None, map(_as_written, sentences))))


def _as_written(sentence: str) -> str:
    return join_words(split_words(sentence))


def sentence_vectors(
    sentences: list[str], encoder: Encoder, phrasebook: bool, memory: str | None = None
) -> dict[str, Tensor]:
    """Vectors for the sentences, and for the phrasebook's or those of a memory in its place."""
    if not isinstance(encoder, MatcherEncoder):
        raise CutlineError("--text-only needs SigLIP or CLIP as its --encoder")
    vectors: dict[str, Tensor] = {}
    if phrasebook:
        book = book_for(encoder.matcher, memory)
        vectors.update(zip(map(_as_written, book.texts), book.vectors.half().cpu(), strict=True))
    if new := [text for text in sentences if text not in vectors]:
        vectors.update(zip(new, sentence_features(encoder, new)[:, 0], strict=True))
    return vectors


def from_sentences(
    vectors: dict[str, Tensor], validation: Captioned, encoder: Encoder, log: Log
) -> Lessons:
    """Without captioned images to validate on, some sentences stand in for them."""
    held = held_out(vectors, "sentences")
    if validation:
        keys = content_keys(list(validation), log)
        files, seen = image_features(encoder, keys, log, regions=False)
        references = [validation[file] for file in files]
    else:
        references = [[text] for text in sorted(held)]
        seen = torch.stack([vectors[text] for text in sorted(held)])[:, None]
        vectors = {text: vector for text, vector in vectors.items() if text not in held}
    memory = torch.stack(list(vectors.values())).to(encoder.device).float()
    features = memory[:, None]
    return Lessons(
        Examples([[text] for text in vectors], features.__getitem__),
        Examples(references, project(seen, memory, memory.shape[1]).__getitem__),
        sample_of(features),
        [],
        memory,
    )
