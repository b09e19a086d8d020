"""What one image vector says, before any sentence is embedded: which sentences are near it,
which things are in it, and how exactly each can be named."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cutline.english.phrases import Sentence, parsed
from cutline.english.tagging import Word
from cutline.models.matcher import Matcher
from cutline.models.regions import region_vectors
from cutline.phrasebook.book import CONTRASTS, Book, book_for, contrast_vectors, lexicon_vectors
from cutline.phrasebook.lexicon import Entry, lexicon

Scores = NDArray[np.float32]
NEIGHBOURS = 80
AGREEMENT_TEMPERATURE = 0.04
SUPPORT_TEMPERATURE = 0.02
NAMING_TEMPERATURE = 0.01
SURE = 0.65  # The share of its general word's probability at which a name is used.
_PEAK_REGIONS = 3
_ALIKE = 0.915


class Neighbour(NamedTuple):
    sentence: Sentence
    cosine: float


@dataclass(eq=False)
class Sight:
    matcher: Matcher
    book: Book
    vector: Tensor
    sentence_scores: Scores  # Cosines with the book's sentences.
    word_scores: Scores  # Cosines with the lexicon's entries.
    local_salience: NDArray[np.float16] | None  # (entry, region): how much it stands out there.

    def __post_init__(self) -> None:
        self.salience: Scores = (
            self.word_scores - self.word_scores.mean()
        ) / self.word_scores.std()
        self._odds = np.exp(
            (self.word_scores - self.word_scores.max()).astype(float) / NAMING_TEMPERATURE
        )
        self.neighbours = self.nearest(NEIGHBOURS)
        self._agreement: dict[str, float] = {}

    @cached_property
    def _evidence(self) -> Scores:
        """The image's part of the log-odds that an entry is present."""
        if self.local_salience is None:
            return 1.2 * self.salience - 1.2
        peaks = torch.from_numpy(self.local_salience).float().topk(_PEAK_REGIONS).values.mean(1)
        evidence: Scores = 0.35 * self.salience + 1.45 * peaks.numpy() - 4.2
        return evidence

    def regions(self, entry: Entry) -> list[int]:
        """The cells of the image's grid, counted row by row, in which a thing shows best."""
        if self.local_salience is None:
            return []
        return np.argsort(-self.local_salience[entry.row], kind="stable")[:_PEAK_REGIONS].tolist()

    def resembles(self, first: Entry, second: Entry) -> bool:
        """Whether evidence for one is evidence for the other, as with "creek" and "stream"."""
        words = lexicon_vectors(self.matcher)
        return float(words[first.row] @ words[second.row]) > _ALIKE

    def nearest(self, count: int, rows: list[int] | None = None) -> list[Neighbour]:
        """The sentences nearest to the image, of all or of these rows."""
        among = np.arange(len(self.sentence_scores)) if rows is None else np.unique(rows)
        if len(among) > count:
            among = among[np.argpartition(-self.sentence_scores[among], count)[:count]]
        ranked = sorted(among.tolist(), key=lambda row: (-self.sentence_scores[row], row))
        return [
            Neighbour(parsed(self.book.texts[row]), float(self.sentence_scores[row]))
            for row in ranked
        ]

    def nearest_with(self, phrases: Iterable[str], count: int) -> list[Neighbour]:
        """The nearest sentences that hold any of these words or phrases."""
        rows = [row for phrase in phrases for row in self.book.rows_holding(phrase)]
        return self.nearest(count, rows) if rows else []

    def _weights(self, temperature: float) -> list[float]:
        cosines = torch.tensor([each.cosine for each in self.neighbours])
        return (cosines / temperature).softmax(0).tolist()

    @cached_property
    def _mix(self) -> dict[object, float]:
        mix: dict[object, float] = defaultdict(float)
        for weight, (sentence, _) in zip(
            self._weights(AGREEMENT_TEMPERATURE), self.neighbours, strict=True
        ):
            for gram, value in self.book.profile(sentence.text).items():
                mix[gram] += weight * value
        size = math.hypot(*mix.values())
        return {gram: value / size for gram, value in mix.items()}

    def agreement(self, text: str) -> float:
        """How much of the sentence the neighbours say too, from 0 to 1."""
        if text not in self._agreement:
            profile = self.book.profile(text).items()
            self._agreement[text] = sum(value * self._mix.get(gram, 0) for gram, value in profile)
        return self._agreement[text]

    def sense(self, word: Word) -> Entry | None:
        """The lexicon's entry for a word. Of several, the one that the image favours."""
        text = word.text.lower()
        if word.tag not in ("NOUN", "NOUNS"):
            return lexicon().qualities.get(text) if word.tag != "NAME" else None
        senses = lexicon().senses.get(text)
        return max((entry for entry, _ in senses), key=self.score) if senses else None

    def score(self, entry: Entry) -> float:
        return float(self.word_scores[entry.row])

    @cached_property
    def _support(self) -> dict[Entry | str, float]:
        """The share of the neighbours that name each thing, or a kind of it."""
        support: dict[Entry | str, float] = defaultdict(float)
        for weight, (sentence, _) in zip(
            self._weights(SUPPORT_TEMPERATURE), self.neighbours, strict=True
        ):
            named: set[Entry | str] = set()
            for word in sentence.words:
                entry = self.sense(word)
                named.update(entry.lineage if entry else [word.text])
            for thing in named:
                support[thing] += weight
        return dict(support)

    def support(self, word: Word) -> float:
        return self._support.get(self.sense(word) or word.text, 0.0)

    def presence(self, word: Word) -> float:
        """The chance that what a word names is in the image."""
        entry = self.sense(word)
        return self.entry_presence(entry) if entry else _presence(self.support(word), 1.8)

    def entry_presence(self, entry: Entry) -> float:
        return _presence(self._support.get(entry, 0.0), float(self._evidence[entry.row]))

    def share(self, entry: Entry, within: Entry) -> float:
        """If the image shows a `within`, the chance that it is an `entry`."""
        return self.mass(entry) / self.mass(within)

    def mass(self, entry: Entry) -> float:
        return float(self._odds[entry.rows.start : entry.rows.stop].sum())

    def best(self, within: Entry) -> Entry:
        rows = within.rows
        return lexicon().entries[
            rows.start + int(self.word_scores[rows.start : rows.stop].argmax())
        ]

    def identify(self, within: Entry) -> Entry | None:
        """The most exact name that is probably right, among a general word and those under it."""
        for entry in self.best(within).lineage:
            if entry.sayable and self.share(entry, within) >= SURE:
                return entry
            if entry is within:
                break
        return None

    @cached_property
    def ranked(self) -> list[Entry]:
        """The lexicon's entries nearest to the image."""
        entries = lexicon().entries
        return [entries[row] for row in np.argsort(-self.word_scores, kind="stable")[:300]]

    def words(self, count: int) -> list[str]:
        """Words for what the image may show, the likeliest first."""
        likeliest = sorted(self.ranked, key=self.entry_presence, reverse=True)
        return list(dict.fromkeys(entry.word for entry in likeliest))[:count]

    @cached_property
    def common_things(self) -> list[Entry]:
        """Everyday things, the likeliest to be there first."""
        common = self.book.common_entries
        rows = np.array([entry.row for entry in common], dtype=int)
        strongest = (common[at] for at in np.argsort(-self._evidence[rows], kind="stable")[:120])
        return sorted(strongest, key=self.entry_presence, reverse=True)

    def comes_in_numbers(self, entry: Entry) -> bool:
        """Whether the book more often speaks of several, as of trees, than of one."""
        name = entry.names[0]
        return len(self.book.rows_holding(name.plural)) > len(self.book.rows_holding(name.word))

    def colour_chances(self, entry: Entry) -> dict[Entry, float]:
        """The colour of a thing, read where the thing shows best."""
        colours = lexicon().roots["color"].members
        rows = [colour.row for colour in colours]
        evidence = self.salience[rows]
        if self.local_salience is not None:
            evidence = 0.3 * evidence + self.local_salience[rows][:, self.regions(entry)].mean(1)
        return dict(zip(colours, torch.tensor(3 * evidence).softmax(0).tolist(), strict=True))

    def keywords(self, most: int = 12) -> list[str]:
        """The things that are very likely there, as exactly as is safe, and their general words."""
        likely = [each for each in self.common_things if self.entry_presence(each) >= 0.9]
        found: list[Entry] = []
        for entry in (*filter(None, [self.lead]), *likely):
            if entry.kind == "person":
                found.append(entry.lineage[-1])
            elif not any(
                self.resembles(entry, other) and not entry.is_related(other) for other in found
            ):
                found += (
                    [entry, entry.general]
                    if entry.general and entry.kind in ("animal", "plant", "vehicle")
                    else [entry]
                )
        return list(dict.fromkeys(entry.word for entry in found))[:most]

    @cached_property
    def lead(self) -> Entry | None:
        """The one thing that the image is of, if a word of the lexicon clearly says it."""
        entry = self.likeliest(0.5)
        return entry if entry and entry.parent and entry.kind != "person" else None

    def likeliest(self, least: float) -> Entry | None:
        """The most exact word for the nearest thing that has this share of all things' chances."""
        top = next((entry for entry in self.ranked if entry.is_thing), None)
        total = sum(self.mass(root) for root in lexicon().roots.values() if root.is_thing)
        named = (entry for entry in (top.lineage if top else ()) if entry.sayable)
        return next((entry for entry in named if self.mass(entry) >= least * total), None)

    def contrast(self, name: str) -> float:
        """How much nearer the image is to the first side of a contrast than to the second."""
        cosines = contrast_vectors(self.matcher)[list(CONTRASTS).index(name)] @ self.vector
        first, second = cosines.mean(1).tolist()
        return float(first - second)

    @cached_property
    def outdoors(self) -> float:
        """Above 0.5 when the image is clearly outdoors, and below -0.5 when it is clearly not."""
        roots, named = lexicon().roots, self._support
        inside = 2 * named.get(lexicon().find("room", "place"), 0) + named.get(
            roots["furniture"], 0
        )
        outside = named.get(roots["place"], 0) + named.get(roots["vehicle"], 0)
        return 40 * self.contrast("outdoors") + outside - inside

    def sentiment(self) -> str:
        """The mood of the image: positive, unless it is clearly otherwise."""
        return "negative" if self.contrast("happy") < -0.015 else "positive"

    def confidence(self, text: str, cosine: float) -> float:
        """From 0 to 1: high when the sentence matches, the neighbours agree, and each thing is there."""
        sentence = parsed(text)
        heads = [
            sentence.words[each.head] for each in sentence.phrases if not sentence.measures(each)
        ]
        chances = [self.presence(head) for head in heads] or [0.0]
        weakest = (min(chances) + sum(chances) / len(chances)) / 2
        log_odds = 40 * (cosine - 0.09) + 4 * (weakest - 0.7) + 2 * (self.agreement(text) - 0.4)
        return round(_sigmoid(log_odds), 3)


def _presence(support: float, evidence: float) -> float:
    return _sigmoid(0.7 * math.log(support + 0.01) + evidence)


def _sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def look(
    vectors: Tensor,
    matcher: Matcher,
    memory: str | None = None,
    patches: Sequence[Tensor | None] | None = None,
) -> list[Sight]:
    """A sight for each image vector. With the images' patches, small things are seen better."""
    book, words = book_for(matcher, memory), lexicon_vectors(matcher)
    regions = [
        each if each is None else region_vectors(matcher, each)
        for each in patches or [None] * len(vectors)
    ]
    scores = ((vectors @ table.T).cpu().numpy() for table in (book.vectors, words))
    return [
        Sight(matcher, book, vector, sentence_scores, word_scores, local_salience(parts, words))
        for vector, parts, sentence_scores, word_scores in zip(
            vectors, regions, *scores, strict=True
        )
    ]


def local_salience(regions: Tensor | None, words: Tensor) -> NDArray[np.float16] | None:
    if regions is None:
        return None
    cosines = words @ regions.T
    cosines -= cosines.mean(0)
    return (cosines / cosines.square().mean(0).sqrt()).half().cpu().numpy()
