"""The lexicon against one image: which words stand out, where, and how exactly a thing can be
named."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from cutline.english.tagging import NOUNS, Word
from cutline.models.matcher import Matcher
from cutline.phrasebook.book import lexicon_vectors
from cutline.phrasebook.layout import Layout, Scores
from cutline.phrasebook.lexicon import Entry, lexicon

_TEMPERATURE = 0.01  # About the matcher's own.
_SURE = 0.65  # The share of its general word's probability at which a name is used.
_SAME_PLACE = 0.45  # The overlap past which two words may be naming one thing.
_ALIKE = 0.94  # The cosine of two words past which the matcher cannot tell them apart.


class Naming:
    def __init__(self, matcher: Matcher, word_scores: Scores, patches: Tensor, pixels: Tensor):
        self.matcher = matcher
        self.word_scores = word_scores  # Cosines with the lexicon's entries.
        self.salience: Scores = (word_scores - word_scores.mean()) / word_scores.std()
        self._odds = np.exp((word_scores - word_scores.max()).astype(float) / _TEMPERATURE)
        self._senses: dict[Word, Entry | None] = {}
        # CLIP's patches are not in the space of its words.
        self.layout = Layout(matcher, patches, pixels) if matcher.family == "siglip" else None
        # The image's part of the log-odds that each entry is present.
        self.evidence: Scores = self.salience - 1.5
        if self.layout:
            self.evidence = 0.55 * self.layout.peaks + np.log1p(self.layout.areas) - 2.1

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
    def dominant(self) -> Entry | None:
        """The most exact word that outweighs all other things together."""
        entry = self.likeliest(0.5)
        return entry if entry and entry.parent and entry.kind != "person" else None

    def resembles(self, first: Entry, second: Entry) -> bool:
        """Whether evidence for one is evidence for the other, as with "creek" and "stream"."""
        words = lexicon_vectors(self.matcher)
        return float(words[first.row] @ words[second.row]) > _ALIKE

    def confuses(self, first: Entry, second: Entry) -> bool:
        """Whether two words may be naming one thing: they are alike, or show in the same place."""
        named_alike = not set(first.word.split()).isdisjoint(second.word.split())
        if named_alike or self.resembles(first, second):
            return True
        return self.layout is not None and self.layout.overlap(first, second) > _SAME_PLACE

    def may_be_a_person(self, animal: Entry) -> bool:
        """Whether what the image shows is about as much like a person as like this animal."""
        lead = self.score(self.best(animal)) - self.score(self.best(lexicon().roots["person"]))
        return lead < (0.02 if animal.classes & {"monkey", "ape"} else 0)
