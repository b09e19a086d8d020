"""The lexicon against one image: which words stand out, where, and how exactly a thing can be
named."""

from functools import cached_property, lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from cutline.english.tagging import NOUNS, Word
from cutline.models.matcher import Matcher
from cutline.models.regions import region_vectors
from cutline.phrasebook.book import lexicon_vectors
from cutline.phrasebook.lexicon import Entry, lexicon

Scores = NDArray[np.float32]
_TEMPERATURE = 0.01  # About the matcher's own.
_SURE = 0.65  # The share of its general word's probability at which a name is used.
_PEAK_REGIONS = 3
_ALIKE = 0.915  # The cosine of two words past which the matcher cannot tell them apart.


class Naming:
    def __init__(self, matcher: Matcher, word_scores: Scores, patches: Tensor | None):
        self.matcher = matcher
        self.word_scores = word_scores  # Cosines with the lexicon's entries.
        self.salience: Scores = (word_scores - word_scores.mean()) / word_scores.std()
        self._odds = np.exp((word_scores - word_scores.max()).astype(float) / _TEMPERATURE)
        self._senses: dict[Word, Entry | None] = {}
        self._local: NDArray[np.float16] | None = None  # Salience as (region, entry).
        # The image's part of the log-odds that each entry is present.
        self.evidence: Scores = 1.2 * self.salience - 1.2
        if patches is not None and (regions := region_vectors(matcher, patches)) is not None:
            local = functional.linear(regions.to(matcher.dtype), _centred_words(matcher)).float()
            local /= local.square().mean(1, keepdim=True).sqrt()
            self._local = local.half().cpu().numpy()
            self.evidence = 0.35 * self.salience + 1.45 * _peaks(local).cpu().numpy() - 4.2

    def score(self, entry: Entry) -> float:
        return float(self.word_scores[entry.row])

    def sense(self, word: Word) -> Entry | None:
        """The lexicon's entry for a word. Of several, the one that the image favours."""
        if word not in self._senses:
            text = word.text.lower()
            if word.tag in NOUNS:
                entries = (entry for entry, _ in lexicon().senses.get(text, ()))
                self._senses[word] = max(entries, key=self.score, default=None)
            else:
                self._senses[word] = None if word.tag == "NAME" else lexicon().qualities.get(text)
        return self._senses[word]

    @cached_property
    def ranked(self) -> list[Entry]:
        """The entries nearest to the image."""
        entries = lexicon().entries
        return [
            entries[row] for row in torch.from_numpy(self.word_scores).topk(300).indices.tolist()
        ]

    def best(self, within: Entry) -> Entry:
        start, stop = within.rows.start, within.rows.stop
        return lexicon().entries[start + int(self.word_scores[start:stop].argmax())]

    def share(self, entry: Entry, within: Entry) -> float:
        """If the image shows a `within`, the chance that it is an `entry`."""
        return self._mass(entry) / self._mass(within)

    def _mass(self, entry: Entry) -> float:
        return float(self._odds[entry.rows.start : entry.rows.stop].sum())

    def identify(self, within: Entry) -> Entry | None:
        """The most exact name that is probably right, among a general word and those under it."""
        under = (each for each in self.best(within).lineage if each.sayable and each.is_a(within))
        return next((each for each in under if self.share(each, within) >= _SURE), None)

    def likeliest(self, least: float) -> Entry | None:
        """The most exact word for the nearest thing that has this share of all things' chances."""
        top = next((entry for entry in self.ranked if entry.is_thing), None)
        total = sum(self._mass(root) for root in lexicon().roots.values() if root.is_thing)
        named = (entry for entry in (top.lineage if top else ()) if entry.sayable)
        return next((entry for entry in named if self._mass(entry) >= least * total), None)

    @cached_property
    def lead(self) -> Entry | None:
        """The one thing that the image is of, if a word of the lexicon clearly says it."""
        entry = self.likeliest(0.5)
        return entry if entry and entry.parent and entry.kind != "person" else None

    def regions(self, entry: Entry) -> list[int]:
        """The cells of the image's grid, counted row by row, in which a thing shows best."""
        if self._local is None:
            return []
        cells: list[int] = np.argsort(-self._local[:, entry.row], kind="stable").tolist()
        return cells[:_PEAK_REGIONS]

    def colour_chances(self, entry: Entry) -> dict[Entry, float]:
        """The colour of a thing, read where the thing shows best."""
        colours = lexicon().roots["color"].members
        rows = [colour.row for colour in colours]
        evidence = self.salience[rows]
        if self._local is not None:
            evidence = 0.3 * evidence + self._local[np.ix_(self.regions(entry), rows)].mean(0)
        return dict(zip(colours, torch.tensor(3 * evidence).softmax(0).tolist(), strict=True))

    def resembles(self, first: Entry, second: Entry) -> bool:
        """Whether evidence for one is evidence for the other, as with "creek" and "stream"."""
        words = lexicon_vectors(self.matcher)
        return float(words[first.row] @ words[second.row]) > _ALIKE

    def confuses(self, first: Entry, second: Entry) -> bool:
        """Whether two words may be naming one thing: they are alike, or show in the same place."""
        overlap = len(set(self.regions(first)) & set(self.regions(second)))
        named_alike = not set(first.word.split()).isdisjoint(second.word.split())
        return named_alike or overlap > (first.kind != second.kind) or self.resembles(first, second)

    def may_be_a_person(self, animal: Entry) -> bool:
        """Whether what the image shows is about as much like a person as like this animal."""
        lead = self.score(self.best(animal)) - self.score(self.best(lexicon().roots["person"]))
        return lead < (0.02 if animal.classes & {"monkey", "ape"} else 0)


@lru_cache(maxsize=2)
def _centred_words(matcher: Matcher) -> Tensor:
    words = lexicon_vectors(matcher)
    return (words - words.mean(0)).to(matcher.dtype)


def _peaks(local: Tensor) -> Tensor:
    """The mean of each column's highest values. `topk` takes five times as long."""
    peaks = [local.amax(0)]
    while len(peaks) < _PEAK_REGIONS:
        peaks.append(local.where(local < peaks[-1], -10).amax(0))
    return torch.stack(peaks).mean(0)
