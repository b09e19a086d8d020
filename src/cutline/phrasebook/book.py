"""Sentences to draft from, with their vectors: the built-in phrasebook, or a user's memory."""

import hashlib
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from pathlib import Path

from torch import Tensor

from cutline.english.words import package_lines
from cutline.errors import CutlineError
from cutline.models.matcher import Matcher
from cutline.phrasebook.corpus import Corpus, plain
from cutline.phrasebook.lexicon import lexicon
from cutline.phrasebook.vectors import stored_vectors

_LONGEST_MEMORY = 1_000_000
# Questions about a whole image, as two wordings of each answer.
CONTRASTS = {
    "happy": (
        ("a happy photo", "a beautiful cheerful scene"),
        ("a sad photo", "a gloomy depressing scene"),
    ),
    "outdoors": (
        ("a photo taken outdoors", "an outdoor scene"),
        ("a photo taken indoors", "an indoor scene"),
    ),
    "day": (
        ("a photo taken during the day", "a daytime scene"),
        ("a photo taken at night", "a night scene"),
    ),
    "sunny": (
        ("a photo taken on a sunny day", "a scene in sunshine"),
        ("a photo taken on a cloudy day", "an overcast scene"),
    ),
    "close": (("a close up photo", "a close up view"), ("a wide shot", "a distant view")),
}


class Book(Corpus):
    def __init__(self, texts: Sequence[str], vectors: Tensor):
        super().__init__(texts)
        self.vectors = vectors

    @cached_property
    def usage(self) -> Corpus:
        """Where to learn how words are used. A user's memory may be too small for that."""
        return self if self.texts is phrasebook_sentences() else Corpus(phrasebook_sentences())


@cache
def phrasebook_sentences() -> list[str]:
    folder = files("cutline.phrasebook").joinpath("sentences")
    names = sorted(path.name for path in folder.iterdir() if path.name.endswith(".txt"))
    return [line for name in names for line in package_lines(f"phrasebook/sentences/{name}")]


def shipped_texts() -> dict[str, list[str]]:
    """The texts whose vectors ship in the package, by the name of their file."""
    return {
        "sentences": list(map(plain, phrasebook_sentences())),
        "lexicon": lexicon().prompts(),
        "contrasts": _contrast_prompts(),
    }


@lru_cache(maxsize=2)
def lexicon_vectors(matcher: Matcher) -> Tensor:
    return stored_vectors(lexicon().prompts(), matcher, "lexicon")


def _contrast_prompts() -> list[str]:
    return [prompt for sides in CONTRASTS.values() for side in sides for prompt in side]


@lru_cache(maxsize=2)
def contrast_vectors(matcher: Matcher) -> Tensor:
    """As (contrast, side, wording, feature)."""
    vectors = stored_vectors(_contrast_prompts(), matcher, "contrasts")
    return vectors.view(len(CONTRASTS), 2, 2, -1)


def book_for(matcher: Matcher, memory: str | None = None) -> Book:
    if memory is None:
        return _book(matcher, None, None)
    path = Path(memory).resolve()
    parts = sorted(path.rglob("*")) if path.is_dir() else [path]
    return _book(
        matcher, path, tuple((part.stat().st_mtime_ns, part.stat().st_size) for part in parts)
    )


@lru_cache(maxsize=2)
def _book(matcher: Matcher, memory: Path | None, _changed: object) -> Book:
    if memory is None:
        texts, name = phrasebook_sentences(), "sentences"
    else:
        texts = _read_memory(memory)
        name = "memory-" + hashlib.sha256(bytes(memory)).hexdigest()[:16]
    return Book(texts, stored_vectors(list(map(plain, texts)), matcher, name))


def _read_memory(path: Path) -> list[str]:
    from cutline.datasets import read_sentences

    lines = (" ".join(line.split()) for line in read_sentences(path))
    texts = list({plain(line): line for line in lines if any(map(str.isalpha, line))}.values())
    if not 0 < len(texts) <= _LONGEST_MEMORY:
        raise CutlineError(
            f"{path}: a memory holds 1 to {_LONGEST_MEMORY:,} captions, not {len(texts):,}"
        )
    return texts
