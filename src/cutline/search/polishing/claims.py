"""The chance that each word of a sentence is true of an image.

The weights start from logistic regressions on 2,020 candidate captions of 202 photos, in which a
model marked the wrong words. Those for things were then adjusted, so that fewer are invented.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from cutline.english.phrases import Sentence
from cutline.english.tagging import VERBS, Word
from cutline.english.vocabulary import verb_base, word_set
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight, sigmoid
from cutline.search.polishing import edits

# Added to a thing's log-odds. The matcher overlooks people and parts, and is too sure of animals.
_BY_TYPE = {
    **{"place": 0.45, "person": 1.0, "part": 1.5, "picture": 1.7, "clothing": 0.25},
    **{"object": -0.25, "food": -0.25, "animal": -0.7},
}
_EVERYDAY = 4  # More familiar words get no more credit, or "table" would be said of everything.
_COUNT, _POSITION, _ADVERB, _MEASURE = 0.56, 0.87, 0.88, 0.9  # No evidence tells more of these.


class Claim(NamedTuple):
    chance: float
    thing: Entry | None = None


def claims(sentence: Sentence, sight: Sight) -> Iterator[Claim]:
    for phrase in sentence.phrases:
        head = sentence.head(phrase)
        if sentence.measures(phrase):
            yield Claim(_MEASURE if head.text.lower() not in word_set("framing") else 1)
        elif head.text == "camera" and edits.is_fixed(sentence, phrase):
            yield Claim(_MEASURE)  # The one that took the photo.
        elif head.tag != "NAME":
            yield _noun(head, sight)
        for word in sentence.words[phrase.body : phrase.head]:
            if word.tag not in ("CCONJ", "PUNCT", "NAME"):
                yield Claim(sigmoid(3 + 0.7 * _agreed(sight.sense(word) or word.text, sight)))
    for at, word in enumerate(sentence.words):
        if word.tag in VERBS:
            yield Claim(action_chance(sentence, at, sight))
        elif word.tag == "NUM" and word.text != "one":
            yield Claim(_COUNT)
        elif word.tag == "ADV" or (word.tag == "ADP" and word.text in word_set("exact position")):
            yield Claim(_ADVERB if word.tag == "ADV" else _POSITION)


def action_chance(sentence: Sentence, at: int, sight: Sight) -> float:
    """The matcher's score tells nothing of a verb, and the neighbours' agreement a little."""
    base = verb_base(sentence.words[at].text)
    lives = edits.subject_kind(sentence, sight) in ("person", "animal")
    slight = base in word_set("slight")
    return sigmoid(2.35 + 0.65 * _agreed(f"to {base}", sight) + 1.3 * slight - 1.1 * lives)


def _noun(word: Word, sight: Sight) -> Claim:
    """A word that the book seldom uses is more often a near miss."""
    everyday = 0.3 * min(_EVERYDAY, sight.book.usage.familiarity(word.text))
    if (entry := sight.sense(word)) is None:
        return Claim(sigmoid(1.05 + 0.5 * _agreed(word.text, sight) + everyday))
    log_odds = 0.8 * sight.log_odds(entry) + everyday + _BY_TYPE.get(entry.kind, 0) - 0.9
    return Claim(sigmoid(log_odds), entry)


def _agreed(thing: Entry | str, sight: Sight) -> float:
    return math.log(sight.support(thing) + 0.01)
