"""All that one image vector says before any sentence is embedded: the sentences near it, what
they agree on, and the chance that each thing is there."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cutline.english.phrases import Sentence, parsed
from cutline.english.tagging import VERBS, Word
from cutline.english.vocabulary import verb_base
from cutline.models.matcher import Matcher
from cutline.phrasebook.book import CONTRASTS, Book, book_for, contrast_vectors, lexicon_vectors
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.naming import Naming, Scores

_NEIGHBOURS = 80
_AGREEMENT_TEMPERATURE, _SUPPORT_TEMPERATURE = 0.04, 0.02
_UNKNOWN_EVIDENCE = 1.8  # For a word that the lexicon lacks: that of an average true one.
_KEYWORDS = 12


class Neighbour(NamedTuple):
    sentence: Sentence
    cosine: float


class Sight(Naming):
    def __init__(
        self,
        matcher: Matcher,
        book: Book,
        vector: Tensor,
        sentence_scores: Scores,
        word_scores: Scores,
        patches: Tensor | None,
    ):
        super().__init__(matcher, word_scores, patches)
        self.book, self.vector = book, vector
        self.sentence_scores = sentence_scores  # Cosines with the book's sentences.
        self.neighbours = self.nearest(_NEIGHBOURS)

    def corrected(self, evidence: Mapping[Entry, float]) -> "Sight":
        """A copy with more evidence, in log-odds. What tells against a thing tells against its
        kinds too, but a car is no evidence of a taxi."""
        sight = copy(self)
        vars(sight).pop("common_things", None)
        sight.evidence = self.evidence.copy()
        for entry, change in evidence.items():
            sight.evidence[entry.rows if change < 0 else entry.row] += change
        return sight

    def nearest(self, count: int, rows: list[int] | None = None) -> list[Neighbour]:
        """The sentences nearest to the image, of all or of these rows."""
        scores = self.sentence_scores
        among = np.arange(len(scores)) if rows is None else np.unique(rows)
        if len(among) > count:
            among = among[np.argpartition(-scores[among], count)[:count]]
        ranked = sorted(zip((-scores[among]).tolist(), among.tolist(), strict=True))
        return [Neighbour(parsed(self.book.texts[row]), -score) for score, row in ranked]

    def nearest_with(self, phrases: Iterable[str], count: int) -> list[Neighbour]:
        """The nearest sentences that hold any of these words or phrases."""
        rows = [row for phrase in phrases for row in self.book.rows_holding(phrase)]
        return self.nearest(count, rows) if rows else []

    def _weighted(self, temperature: float) -> Iterator[tuple[Sentence, float]]:
        sentences, cosines = zip(*self.neighbours, strict=True)
        return zip(
            sentences, (torch.tensor(cosines) / temperature).softmax(0).tolist(), strict=True
        )

    @cached_property
    def _mix(self) -> dict[object, float]:
        mix: dict[object, float] = defaultdict(float)
        for sentence, weight in self._weighted(_AGREEMENT_TEMPERATURE):
            for gram, value in self.book.profile(sentence.text):
                mix[gram] += weight * value
        size = math.hypot(*mix.values())
        return {gram: value / size for gram, value in mix.items()}

    def agreement(self, text: str) -> float:
        """How much of the sentence the neighbours say too, from 0 to 1."""
        mix = self._mix
        return sum(value * mix.get(gram, 0) for gram, value in self.book.profile(text))

    @cached_property
    def _support(self) -> dict[Entry | str, float]:
        support: dict[Entry | str, float] = defaultdict(float)
        for sentence, weight in self._weighted(_SUPPORT_TEMPERATURE):
            named: set[Entry | str] = set()
            for word in sentence.words:
                entry = self.sense(word)
                named.update(entry.lineage if entry else [word.text])
                if word.tag in VERBS:
                    named.add(f"to {verb_base(word.text)}")
            for thing in named:
                support[thing] += weight
        return dict(support)

    def support(self, thing: Entry | str) -> float:
        """The share of the neighbours that name a thing, or a kind of it."""
        return self._support.get(thing, 0.0)

    def presence(self, word: Word) -> float:
        """The chance that what a word names is in the image."""
        if entry := self.sense(word):
            return self.entry_presence(entry)
        return sigmoid(_log_odds(self.support(word.text), _UNKNOWN_EVIDENCE))

    def entry_presence(self, entry: Entry) -> float:
        return sigmoid(self.log_odds(entry))

    def log_odds(self, entry: Entry) -> float:
        return _log_odds(self.support(entry), self.evidence.item(entry.row))

    def incidental_chance(self, entry: Entry) -> float:
        """The chance of a thing that the caption leaves out. If its word stands out in the whole
        image, that is mostly a likeness to the subject, as of a doll to a woman."""
        everyday = self.book.usage.familiarity(entry.word)
        salience = max(2.0, self.salience.item(entry.row))
        return sigmoid(1.35 * self.log_odds(entry) - 1.4 * salience + 0.27 * everyday + 2.2)

    def words(self, count: int) -> list[str]:
        """Words for what the image may show, the likeliest first."""
        likeliest = sorted(self.ranked, key=self.entry_presence, reverse=True)
        return list(dict.fromkeys(entry.word for entry in likeliest))[:count]

    @cached_property
    def common_things(self) -> list[Entry]:
        """Everyday things, the likeliest to be there first."""
        common = self.book.usage.common_entries
        strongest = np.argsort(-self.evidence[[entry.row for entry in common]], kind="stable")
        return sorted((common[at] for at in strongest[:120]), key=self.entry_presence, reverse=True)

    def keywords(self) -> list[str]:
        """The things that are very likely there, and the general words for the living ones."""
        likely = [each for each in self.common_things if self.entry_presence(each) >= 0.9]
        found: list[Entry] = []
        for entry in (*filter(None, [self.lead]), *likely):
            if entry.kind == "person":
                found.append(entry.lineage[-1])
            elif (
                entry.kind == "animal" and self.may_be_a_person(entry) and self.support(entry) < 0.5
            ):
                continue
            elif all(entry.is_related(other) or not self.confuses(entry, other) for other in found):
                found.append(entry)
                if entry.general and entry.kind in ("animal", "plant"):
                    found.append(entry.general)
        return list(dict.fromkeys(entry.word for entry in found))[:_KEYWORDS]

    def contrast(self, name: str) -> float:
        """How much nearer the image is to the first side of a contrast than to the second."""
        cosines = contrast_vectors(self.matcher)[list(CONTRASTS).index(name)] @ self.vector
        first, second = cosines.mean(1).tolist()
        return float(first - second)

    @cached_property
    def outdoors(self) -> float:
        """Above 0.5 when the image is clearly outdoors, and below -0.5 when it is clearly not."""
        named = {kind: self.support(root) for kind, root in lexicon().roots.items()}
        inside = 2 * self.support(lexicon().find("room", "place")) + named["furniture"]
        return 40 * self.contrast("outdoors") + named["place"] + named["vehicle"] - inside

    def sentiment(self) -> str:
        """The mood of the image: positive, unless it is clearly otherwise."""
        return "negative" if self.contrast("happy") < -0.015 else "positive"

    def confidence(self, text: str, cosine: float) -> float:
        """From 0 to 1: high when the neighbours agree, each thing is there, and it matches."""
        sentence = parsed(text)
        chances, agreement = [], self.agreement(text)
        for phrase in (each for each in sentence.phrases if not sentence.measures(each)):
            word = sentence.head(phrase)
            chance, entry = self.presence(word), self.sense(word)
            # Neighbours that say "bird" are no evidence against the toucan that stands out.
            for general in entry.lineage[1:-1] if entry and entry is self.lead else ():
                if general.sayable:
                    chance = max(chance, self.entry_presence(general))
                    agreement = max(
                        agreement, self.agreement(text.replace(word.text, general.word))
                    )
            chances.append(chance)
        chances = chances or [0.0]
        log_odds = 4 * agreement + 3 * sum(chances) / len(chances) + min(chances) - 3.9
        # A high cosine says little, since a search can climb it. A low one is a warning.
        return round(sigmoid(log_odds + 25 * min(0, cosine - 0.1)), 3)


def _log_odds(support: float, evidence: float) -> float:
    return 0.7 * math.log(support + 0.01) + evidence


def sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def look(
    vectors: Tensor, patches: Sequence[Tensor | None], matcher: Matcher, memory: str | None
) -> list[Sight]:
    book = book_for(matcher, memory)
    scores = (
        (table @ vectors.T).T.contiguous().cpu().numpy()
        for table in (book.vectors, lexicon_vectors(matcher))
    )
    return [Sight(matcher, book, *each) for each in zip(vectors, *scores, patches, strict=True)]
