"""The chance that each word of a sentence is true of an image.

The weights are logistic regressions', on 3,200 candidate captions of 350 photos, in which a model
marked the wrong words.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from cutline.english.phrases import NounPhrase, Sentence
from cutline.english.tagging import VERBS, Word
from cutline.english.vocabulary import verb_base, word_set
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import SEVERAL, Said, Sight, sigmoid
from cutline.search.polishing import edits
from cutline.search.polishing.colours import basic_colour, colours_of

_ADVERB, _UNSEEN = 0.94, 0.9  # No evidence tells more of these.
_IDLE, _EMPTY = 0.7, 0.4  # For words that are not false, but of little or no use.


class Claim(NamedTuple):
    chance: float
    thing: Entry | None = None


def claims(sentence: Sentence, sight: Sight) -> Iterator[Claim]:
    for phrase in sentence.phrases:
        head = sentence.head(phrase)
        entry = sight.sense(head)
        if sentence.measures(phrase):
            if is_framed(sentence) and not phrase.start:
                yield Claim(_IDLE)
            elif head.text.lower() not in word_set("framing"):
                yield Claim(sigmoid(4.7 + 1.1 * _agreed(entry or head.text, sight)))
        elif head.text == "camera" and edits.is_fixed(sentence, phrase):
            yield Claim(_UNSEEN)  # The one that took the photo.
        elif head.text == "room" and phrase.body == phrase.head and sentence.link(phrase) == "in":
            yield Claim(_IDLE * sight.presence(head), entry)
        elif head.tag != "NAME":
            yield Claim(sight.presence(head), entry)
            if entry and sentence.is_plural(phrase) and entry.names[0].countable:
                yield Claim(plural_chance(entry, sight))
        yield Claim(link_chance(sentence, phrase, sight))
        for word in sentence.words[phrase.body : phrase.head]:
            if word.tag not in ("CCONJ", "PUNCT", "NAME"):
                yield Claim(_modifier_chance(word, entry, sight))
    for at, word in enumerate(sentence.words):
        if word.tag in VERBS:
            yield Claim(action_chance(sentence, at, sight))
        elif word.tag == "NUM" and word.text != "one":
            yield Claim(sigmoid(2 + 0.9 * _agreed(word.text, sight)))
        elif word.tag == "ADV":
            yield Claim(_ADVERB)
        elif word.text in ("something", "nothing"):
            yield Claim(_EMPTY)  # Or a sentence that says nothing would be the safest.


def is_framed(sentence: Sentence) -> bool:
    """Whether it opens on words that say nothing, such as "A photo of"."""
    return sentence.at(1).text in ("photo", "picture", "image") and sentence.at(2).text == "of"


def action_chance(sentence: Sentence, at: int, sight: Sight) -> float:
    """The matcher's score tells little of a verb, and the neighbours' agreement more."""
    base = verb_base(sentence.words[at].text)
    lives = edits.subject_kind(sentence, sight) in ("person", "animal")
    log_odds = 3.1 + 0.83 * _agreed(f"to {base}", sight) - 1.4 * lives
    if (action := sight.sense(sentence.words[at])) and action.parent:
        log_odds += 0.2 + 0.4 * math.log(sight.share(action, action.lineage[-2]) + 0.02)
    return sigmoid(log_odds + 1.6 * (base in word_set("slight")))


def link_chance(sentence: Sentence, phrase: NounPhrase, sight: Sight) -> float:
    """That the preposition before a phrase is the right one, if the thing is there."""
    link = sentence.at(phrase.start - 1)
    if link.tag != "ADP" or link.text in word_set("loose"):
        return 1.0
    entry = sight.sense(sentence.at(sentence.group_end(phrase) - 1))
    before = sight.sense(sentence.at(phrase.start - 2))
    if entry and before and _is_one_place(before, link.text, entry, sight):
        return _EMPTY
    said = _agreed((link.text, entry), sight) if entry else -2
    exact = 1.3 * (link.text in word_set("exact position"))
    solid = entry is None or entry.kind not in ("place", "clothing")
    return sigmoid(5.9 + 0.7 * said - exact - solid)


def _is_one_place(first: Entry, link: str, second: Entry, sight: Sight) -> bool:
    """As in "water in a river", and "a river near a watering hole"."""
    if not (edits.is_a_setting(first) and edits.is_a_setting(second)):
        return False
    alike = "water" in first.classes & second.classes or sight.confuses(first, second)
    return first.word in second.classes or (alike and link in word_set("beside"))


def plural_chance(entry: Entry, sight: Sight) -> float:
    """That there is more than one, if there is any."""
    agreed = (sight.support((SEVERAL, entry)) + 0.02) / (sight.support(entry) + 0.04)
    return sigmoid(0.2 + 3.7 * agreed + 0.6 * sight.book.usage.comes_in_numbers(entry))


def _modifier_chance(word: Word, thing: Entry | None, sight: Sight) -> float:
    entry = sight.sense(word)
    said = _agreed(entry or word.text, sight)
    if (colour := basic_colour(word)) and thing:
        return sigmoid(5.5 + math.log(colours_of(thing, sight).get(colour, 0) + 0.02) + 1.1 * said)
    seen = 0.6 * sight.evidence.item(entry.row) if entry else 0
    usual = 1.5 * (word.text in word_set("seldom wrong")) - 2 * (
        word.text in word_set("often wrong")
    )
    return sigmoid(2.4 + 0.45 * said + seen + usual)


def _agreed(said: Said, sight: Sight) -> float:
    return math.log(sight.support(said) + 0.01)
