"""Sentences to draft from, with their vectors: the built-in phrasebook, or a user's memory."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

from torch import Tensor

from cutline.english.vocabulary import closed_classes
from cutline.english.words import package_lines
from cutline.errors import CutlineError
from cutline.models.matcher import Matcher
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.vectors import stored_vectors

_LONGEST_MEMORY = 1_000_000
_PREPOSITIONS = frozenset(closed_classes()["ADP"])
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


def plain(text: str) -> str:
    """A sentence as the matcher is given it."""
    return text.lower().rstrip(". ")


class Book:
    def __init__(self, texts: Sequence[str], vectors: Tensor):
        self.texts = texts
        self.vectors = vectors
        self.profile = lru_cache(maxsize=10_000)(self._profile)
        self._prepositions: dict[str, Counter[str]] = {}

    @cached_property
    def words(self) -> list[list[str]]:
        return [_split(text) for text in self.texts]

    @cached_property
    def rows_with(self) -> dict[str, list[int]]:
        """For each word, the sentences that hold it."""
        rows = defaultdict(list)
        for row, words in enumerate(self.words):
            for word in words:
                rows[word].append(row)
        return dict(rows)

    def rows_holding(self, phrase: str) -> list[int]:
        first, *rest = _split(phrase) or [""]
        rows = self.rows_with.get(first, [])
        if rest:
            rows = min((self.rows_with.get(word, []) for word in rest), key=len)
            return [row for row in rows if f" {plain(phrase)} " in f" {plain(self.texts[row])} "]
        return rows

    def takes(self, preposition: str, noun: str) -> float:
        """How often, from 0 to 1, a noun's preposition is this one: "in" a park, "on" a street."""
        noun, preposition = noun.lower().split()[-1], preposition.split()[-1]
        if noun not in self._prepositions:
            rows = self.rows_with.get(noun, [])
            before = (
                self.words[row][: self.words[row].index(noun)]
                for row in rows[:: len(rows) // 300 + 1]
            )
            nearest = (
                next((word for word in words[:-4:-1] if word in _PREPOSITIONS), None)
                for words in before
            )
            self._prepositions[noun] = Counter(filter(None, nearest))
        seen = self._prepositions[noun]
        return (seen[preposition] + 0.15) / (seen.total() + 1)

    @cached_property
    def common_entries(self) -> list[Entry]:
        """The things that the book names often enough for them to be everyday words."""
        least = max(1, len(self.texts) // 1500)

        def count(text: str) -> int:
            words = tuple(text.lower().split())
            return (
                len(self.rows_with.get(words[0], ()))
                if len(words) == 1
                else self.pair_counts[words[0], words[1]] * (len(words) == 2)
            )

        things = (entry for entry in lexicon().entries if entry.is_thing and entry.general)
        return [
            each for each in things if sum(map(count, {each.word, each.names[0].plural})) >= least
        ]

    @cached_property
    def pair_counts(self) -> Counter[tuple[str, str]]:
        return Counter(pair for words in self.words for pair in pairwise(words))

    def _profile(self, text: str) -> tuple[tuple[object, float], ...]:
        """A sentence's words and word pairs as one tf-idf vector, half for each."""
        words, total = _split(text), len(self.texts)
        singles = {word: len(self.rows_with.get(word, ())) for word in words}
        pairs = {pair: self.pair_counts[pair] for pair in pairwise(words)}
        profile: list[tuple[object, float]] = []
        for counts in (singles, pairs):
            weights = [math.log((total + 2) / (min(count, total) + 1)) for count in counts.values()]
            size = math.sqrt(2) * math.hypot(*weights)
            profile += zip(counts, (weight / size for weight in weights), strict=True)
        return tuple(profile)

    def comes_in_numbers(self, entry: Entry) -> bool:
        """Whether the book more often speaks of several, as of trees, than of one."""
        name = entry.names[0]
        return len(self.rows_holding(name.plural)) > len(self.rows_holding(name.word))


def _split(text: str) -> list[str]:
    return plain(text).replace(",", "").split()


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
