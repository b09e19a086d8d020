"""Phrases that a sentence can take from its neighbours, about things that it does not name."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cutline.english.phrases import Sentence
from cutline.english.tagging import NOUNS, Word
from cutline.english.vocabulary import word_set
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.search.polishing.edits import AROUND, implies, mentions, subject_kind, things

_LIKELY, _USUAL = 0.75, 0.08


class Offer(NamedTuple):
    """A neighbour's phrase, such as "near a fence", without its adjectives."""

    words: tuple[Word, ...]
    thing: Entry
    host: Entry | None  # The thing that it followed.
    subject: str | None  # The type of its sentence's subject.


def additions(sentence: Sentence, sight: Sight) -> Iterator[Sentence]:
    last, subject = sentence.last_phrase, subject_kind(sentence, sight)
    if last is None or subject in (None, "picture"):
        return
    named = [entry for _, entry in things(sentence, sight)]
    ending = sight.sense(sentence.head(last))
    for offer in _offers(sight):
        link = offer.words[0].text
        same_host = bool(offer.host and ending and offer.host.is_related(ending))
        same_subject = offer.subject == subject
        words = offer.words
        if sentence.link(last) == "with" and link in ("with", "and"):
            fits = not sentence.has("and") and same_subject and (same_host or link == "with")
            words = (Word("and", "CCONJ"), *words[1:])
        elif link == "and" or sentence.has(link) or (sentence.link(last) == "and" and link != "in"):
            fits = False
        elif link in word_set("beside"):
            fits = not sentence.has(*word_set("beside")) and (same_host or same_subject)
        elif link in AROUND and sight.book.usage.takes(link, offer.thing.word) < _USUAL:
            fits = False  # "In the tracks" needs its bend.
        elif offer.thing.kind == "place":
            placed = any(entry.kind == "place" for entry in named)
            fits = not placed and (same_host or (link == "in" and same_subject))
        else:
            fits = same_host
        if not fits or mentions(sentence, offer.thing, sight) or implies(sentence, offer.thing):
            continue
        if not any(_may_be_the_same(offer.thing, other, sight) for other in named):
            yield sentence.extended(*words)


def _may_be_the_same(first: Entry, second: Entry, sight: Sight) -> bool:
    alike = first.kind == second.kind == "object"
    return sight.confuses(first, second) if alike else sight.resembles(first, second)


@lru_cache(maxsize=1)
def _offers(sight: Sight) -> list[Offer]:
    offers = []
    for donor, _ in sight.neighbours:
        for phrase, entry in things(donor, sight):
            if (
                donor.link(phrase) not in word_set("static")
                or sight.entry_presence(entry) < _LIKELY
            ):
                continue
            first, after = donor.words[phrase.start], donor.at(phrase.end)
            whole = after.tag in ("END", "CCONJ") or after.text in word_set("beside")
            # "His hat" and "the ball" lean on the sentence that they came from.
            leans = first.tag == "POSSESSIVE" or (
                first.text == "the" and entry.kind not in ("place", "structure")
            )
            if whole and not leans and entry.is_thing:
                # The "a" of "a few cars" goes with the adjectives.
                stray = first.text in ("a", "an") and donor.is_plural(phrase)
                lead = donor.words[phrase.start - 1 : phrase.body - stray]
                nouns = (
                    each for each in donor.words[phrase.body : phrase.end] if each.tag in NOUNS
                )
                before = donor.at(phrase.start - 2)
                host = sight.sense(before) if before.tag in NOUNS else None
                offers.append(Offer((*lead, *nouns), entry, host, subject_kind(donor, sight)))
    return list(dict.fromkeys(offers))
