"""All that one image vector says before any sentence is embedded: the sentences near it, what
they agree on, and the chance that each thing is there."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cutline.english.phrases import Sentence, parsed
from cutline.english.tagging import VERBS, Word
from cutline.english.vocabulary import verb_base, word_set
from cutline.models.matcher import Matcher
from cutline.phrasebook.appearance import Appearance
from cutline.phrasebook.book import CONTRASTS, Book, book_for, contrast_vectors, lexicon_vectors
from cutline.phrasebook.layout import Scores
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.naming import Naming

_NEIGHBOURS = 80
_AGREEMENT_TEMPERATURE, _SUPPORT_TEMPERATURE = 0.04, 0.02
# Added to a thing's log-odds. The matcher overlooks people and parts, and is too sure of animals.
_BY_TYPE = {
    "person": 0.4,
    "part": 1.7,
    "picture": 1,
    "clothing": 1,
    "animal": -0.8,
    "vehicle": -0.7,
}
_EVERYDAY = 5  # More familiar words get no more credit, or "table" would be said of everything.
_KEYWORDS = 12
_SURE_LEAD, _SURE_COMPOUND = 0.65, 0.8
SEVERAL = "several"
# A thing, a word, "to" and a verb, or a thing with its preposition or with `SEVERAL`.
Said = Entry | str | tuple[str, Entry]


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
        patches: Tensor,
        pixels: Tensor,
    ):
        super().__init__(matcher, word_scores, patches, pixels)
        self.book, self.vector, self.looks = book, vector, Appearance(pixels)
        self.sentence_scores = sentence_scores  # Cosines with the book's sentences.
        self.neighbours = self.nearest(_NEIGHBOURS)
        self._priors: dict[Entry, float] = {}

    def corrected(self, evidence: Mapping[Entry, float]) -> "Sight":
        """A copy with more evidence, in log-odds. What tells against a thing tells against its
        kinds too, but a car is no evidence of a taxi."""
        sight = copy(self)
        for outdated in ("common_things", "likely_words"):
            vars(sight).pop(outdated, None)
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
    def _support(self) -> dict[Said, float]:
        support: dict[Said, float] = defaultdict(float)
        for sentence, weight in self._weighted(_SUPPORT_TEMPERATURE):
            for said in set(self._said_in(sentence)):
                support[said] += weight
        return dict(support)

    def _said_in(self, sentence: Sentence) -> Iterator[Said]:
        for word in sentence.words:
            entry = self.sense(word)
            yield from entry.lineage if entry else [word.text]
            if word.tag in VERBS:
                yield f"to {verb_base(word.text)}"
        for phrase in sentence.phrases:
            entry = self.sense(sentence.head(phrase))
            for each in entry.lineage if entry else ():
                yield sentence.link(phrase), each
                if sentence.is_plural(phrase):
                    yield SEVERAL, each

    def support(self, said: Said) -> float:
        """The share of the neighbours that say it. To name a kind of a thing is to name it."""
        return self._support.get(said, 0.0)

    def presence(self, word: Word) -> float:
        """The chance that what a word names is in the image."""
        if entry := self.sense(word):
            return self.entry_presence(entry)
        return sigmoid(1.5 + self._said(word.text, word.text))

    def entry_presence(self, entry: Entry) -> float:
        return sigmoid(self.log_odds(entry))

    def log_odds(self, entry: Entry) -> float:
        """A logistic regression's, on a model's marking of 7,600 words against 260 photos."""
        if entry not in self._priors:
            prior = _BY_TYPE.get(entry.kind, 0) + 0.7 * (is_scene(entry) or is_unremarked(entry))
            prior -= 0.35 * bool(entry.members) + 0.45 * (entry.names[0].mark == "mass")
            self._priors[entry] = prior + (entry is self.dominant) + self._said(entry, entry.word)
        return self.evidence.item(entry.row) + self._priors[entry]

    def _said(self, thing: Entry | str, word: str) -> float:
        """What the book adds: its neighbours agree, or the word is rare and may be a near miss."""
        everyday = min(_EVERYDAY, self.book.usage.familiarity(word))
        return 0.54 * math.log(self.support(thing) + 0.01) + 0.18 * everyday

    @cached_property
    def lead(self) -> Entry | None:
        """The one thing that the image is of, if a word of the lexicon clearly says it."""
        nearest, dominant = self.ranked[0], self.dominant
        names_it = nearest.is_thing and nearest.general and nearest.kind != "person"
        agrees = dominant is None or nearest.is_a(dominant)
        # The matcher is quick to see an "open-top bus" in any bus.
        least = _SURE_COMPOUND if " " in nearest.word else _SURE_LEAD
        sure = self.entry_presence(nearest) > least and not nearest.is_vague
        return nearest if names_it and agrees and sure else dominant

    def fullest(self, entry: Entry) -> Entry | None:
        """The likeliest of a thing's kinds."""
        rows = self.evidence[entry.rows.start + 1 : entry.rows.stop]
        return lexicon().entries[entry.row + 1 + int(rows.argmax())] if len(rows) else None

    @cached_property
    def likely_words(self) -> list[Entry]:
        """Those near the image that tell something, the likeliest to be there first."""
        telling = (each for each in self.ranked if not each.is_vague)
        return sorted(telling, key=self.entry_presence, reverse=True)

    def words(self, count: int) -> list[str]:
        return list(dict.fromkeys(entry.word for entry in self.likely_words))[:count]

    @cached_property
    def common_things(self) -> list[Entry]:
        """Everyday things, the likeliest to be there first."""
        common = self.book.usage.common_entries
        strongest = np.argsort(-self.evidence[[entry.row for entry in common]], kind="stable")
        return sorted((common[at] for at in strongest[:120]), key=self.entry_presence, reverse=True)

    def keywords(self) -> list[str]:
        """The things that are very likely there, and the general words for the living ones."""
        things = (each for each in (*self.ranked[:3], *self.common_things) if each.is_thing)
        telling = (each for each in things if each.kind != "picture" and not each.is_vague)
        likely = [each for each in telling if self.entry_presence(each) >= 0.9]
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

    @cached_property
    def contrasts(self) -> dict[str, float]:
        """How much nearer the image is to the first side of each than to the second."""
        first, second = (contrast_vectors(self.matcher) @ self.vector).mean(2).T
        return dict(zip(CONTRASTS, (first - second).tolist(), strict=True))

    @cached_property
    def outdoors(self) -> float:
        """Above 0.5 when the image is clearly outdoors, and below -0.5 when it is clearly not."""
        named = {kind: self.support(root) for kind, root in lexicon().roots.items()}
        inside = 2 * self.support(lexicon().find("room", "place")) + named["furniture"]
        return 40 * self.contrasts["outdoors"] + named["place"] + named["vehicle"] - inside

    def sentiment(self) -> str:
        """The mood of the image: positive, unless it is clearly otherwise."""
        return "negative" if self.contrasts["happy"] < -0.026 else "positive"

    def confidence(self, text: str, cosine: float) -> float:
        """From 0 to 1: high when the neighbours agree, each thing is there, and it matches."""
        sentence = parsed(text)
        chances, agreement = [], self.agreement(text)
        for phrase in (each for each in sentence.phrases if not sentence.measures(each)):
            word = sentence.head(phrase)
            chance, entry = self.presence(word), self.sense(word)
            # Neighbours that say "bird" are no evidence against the toucan that stands out.
            for general in (
                entry.lineage[1:-1] if entry and entry in (self.lead, self.ranked[0]) else ()
            ):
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


def is_scene(entry: Entry) -> bool:
    """Whether it is a place that an image is of, and not one of the things in an image."""
    return entry.kind == "place" and entry.word not in word_set("scenery")


def is_unremarked(entry: Entry) -> bool:
    return entry.word in word_set("unremarked")


def sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def look(
    vectors: Tensor,
    patches: list[Tensor],
    pixels: list[Tensor],
    matcher: Matcher,
    memory: str | None,
) -> list[Sight]:
    book = book_for(matcher, memory)
    scores = (
        (table @ vectors.T).T.contiguous().cpu().numpy()
        for table in (book.vectors, lexicon_vectors(matcher))
    )
    images = zip(vectors, *scores, patches, pixels, strict=True)
    return [Sight(matcher, book, *each) for each in images]
