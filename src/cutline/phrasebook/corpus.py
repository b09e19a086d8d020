"""What a list of sentences says about words: where each stands, and how it is used."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from cutline.english.vocabulary import word_set
from cutline.phrasebook.lexicon import Entry, lexicon

_USUAL_SIZE = 28_000
_PREPOSITIONS = word_set("ADP")


def plain(text: str) -> str:
    """A sentence as the matcher is given it."""
    return text.lower().rstrip(". ")


class Corpus:
    def __init__(self, texts: Sequence[str]):
        self.texts = texts
        self.profile = lru_cache(maxsize=10_000)(self._profile)
        self.familiarity = lru_cache(maxsize=10_000)(self._familiarity)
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

    def _familiarity(self, phrase: str) -> float:
        """The logarithm of how often it is used, as if there were as many sentences as ours."""
        return math.log1p(len(self.rows_holding(phrase)) * _USUAL_SIZE / len(self.texts))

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
