"""N-gram counts of a whole corpus as arrays, made once for BLEU and CIDEr."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from cutline.metrics.statistics import Integers

MAX_ORDER = 4


class Counts(NamedTuple):
    """One entry for each distinct n-gram of each sentence, sorted by sentence, then n-gram."""

    sentence: Integers
    gram: Integers
    times: Integers
    kinds: int
    """The number of distinct n-grams in the corpus, and so a bound on `gram`."""

    def split(self, sentences: int) -> tuple["Counts", "Counts"]:
        """The entries of the first sentences, and those of the rest, numbered from 0 again."""
        sentence, gram, times, kinds = self
        cut = np.searchsorted(sentence, sentences)
        return (
            Counts(sentence[:cut], gram[:cut], times[:cut], kinds),
            Counts(sentence[cut:] - sentences, gram[cut:], times[cut:], kinds),
        )


class Overlap(NamedTuple):
    """For one order, the n-grams of the references, set against those of their candidates."""

    candidates: Counts
    references: Counts
    shared: Integers
    """The entries of `references` whose n-gram the image's candidate has too."""
    partner: Integers
    """For each of those, the entry of `candidates`."""


def distinct(values: Integers) -> Integers:
    """The values in order, each once. Sorting is several times as fast as `np.unique`'s hash."""
    ordered = np.sort(values)
    return np.compress(np.diff(ordered, prepend=-1) != 0, ordered)


def count_ngrams(sentences: Sequence[str]) -> tuple[Integers, list[Counts]]:
    """The length of each tokenized sentence, and the counts for each order from 1 to 4."""
    lengths = np.array([len(sentence.split()) for sentence in sentences], dtype=np.int64)
    numbers: dict[str, int] = defaultdict(count().__next__)
    tokens = chain.from_iterable(map(str.split, sentences))
    words = np.fromiter(map(numbers.__getitem__, tokens), np.int64, int(lengths.sum()))
    return lengths, list(_orders(words, lengths, len(numbers)))


def _orders(words: Integers, lengths: Integers, vocabulary: int) -> Iterator[Counts]:
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    ends = np.cumsum(lengths)
    starts, gram, kinds = np.arange(len(words)), words, max(vocabulary, 1)
    for extra in range(MAX_ORDER):
        if extra:
            fits = starts + extra < ends[sentence]
            starts, sentence = starts[fits], sentence[fits]
            longer = gram[fits] * vocabulary + words[starts + extra]
            known, gram = np.unique(longer, return_inverse=True)
            kinds = max(len(known), 1)
        entries, times = np.unique(sentence * kinds + gram, return_counts=True)
        yield Counts(entries // kinds, entries % kinds, times, kinds)


class NgramTable:
    """One tokenized candidate and one or more tokenized references for each image."""

    def __init__(self, candidates: Sequence[str], references: Sequence[Sequence[str]]) -> None:
        self.images = len(candidates)
        self.references_per_image = np.array([len(group) for group in references])
        self.image_of_reference = np.repeat(np.arange(self.images), self.references_per_image)
        lengths, orders = count_ngrams([*candidates, *chain.from_iterable(references)])
        self.candidate_lengths, self.reference_lengths = np.split(lengths, [self.images])
        self.overlaps = [self._overlap(counts) for counts in orders]

    def _overlap(self, counts: Counts) -> Overlap:
        kinds = counts.kinds
        candidates, references = counts.split(self.images)
        offered = candidates.sentence * kinds + candidates.gram
        wanted = self.image_of_reference[references.sentence] * kinds + references.gram
        nearest = np.searchsorted(offered, wanted)
        shared = np.flatnonzero(np.append(offered, -1)[nearest] == wanted)
        return Overlap(candidates, references, shared, nearest[shared])
