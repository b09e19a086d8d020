"""Filling a template with whole phrases: its opening, then a caption, then its closing."""

import math
from collections.abc import Iterator, Sequence

from cutline.english.inflection import indefinite_article
from cutline.english.phrases import Sentence, parsed
from cutline.english.tagging import Word, Words
from cutline.english.vocabulary import word_classes, word_set
from cutline.options.controls import BLANKS, LONGEST
from cutline.search.polishing import edits
from cutline.search.polishing.closings import closed, with_the
from cutline.search.polishing.hedging import actions, without_verb
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.lengths import at_length
from cutline.search.polishing.looks import adjectives_for

_BODIES = 24
_SHORT_COST = 0.03


def fixed_content(slots: Sequence[str]) -> list[str]:
    """The template's own nouns, adjectives and verbs, which its middle must work in."""
    middle = slots[len(_opening(slots)) : len(slots) - len(_closing(slots))]
    function = {"DET", "ADP", "CCONJ", "AUX", "PRON"}
    return [word for word in middle if word not in BLANKS and not word_classes(word) & function]


def filled(sentences: Sequence[Sentence], hearing: Hearing) -> dict[Sentence, float]:
    """Captions that fit the template and the other rules, with the merit of each."""
    slots, rules = hearing.options.template_slots, hearing.rules
    least = len(slots) - slots.count("...")
    low, high = hearing.options.word_range or (least, LONGEST if "..." in slots else least)
    lead = parsed(f"{' '.join(_opening(slots))} it").words[:-1]
    # Without its verb, a bus "driving down a street" is one "on the street".
    plainer = (without_verb(sentences[0], at, hearing.sight) for at in actions(sentences[0]))
    sources = [
        _as_the_opening_needs(each, lead, hearing) for each in (*sentences, *filter(None, plainer))
    ]
    merits: dict[Sentence, float] = {}
    for body, closing, worth in _bodies(sources, low, high, hearing):
        if lead and not _can_follow(lead, body):
            continue
        for varied, change in _variations(body, slots, hearing):
            endings = (
                closed(varied, closing, hearing.sight)
                if closing
                else with_the(varied, hearing.sight)
            )
            for whole, cost in endings:
                result = Sentence(lead + whole.words)
                value = worth - change - cost - _SHORT_COST * max(0, 8 - whole.length)
                if low <= result.length <= high and rules.allows(result.text):
                    merits[result] = max(value, merits.get(result, -math.inf))
                    if not closing:
                        break
    return merits


def _bodies(
    sentences: Sequence[Sentence], low: int, high: int, hearing: Hearing
) -> Iterator[tuple[Sentence, Sequence[str], float]]:
    """What can follow the opening, the slots that it has yet to fill, and its merit."""
    slots = hearing.options.template_slots
    closing, opening = _closing(slots), len(_opening(slots))
    # The closing is the caption's own last phrase, or a setting that is added to it.
    for rest in dict.fromkeys([(), closing]):
        room = opening + len(rest) - rest.count("...")
        # One word short is allowed for, since a variation may supply it.
        bodies = at_length(sentences, low - room, high - room, hearing)
        bodies |= at_length(sentences, low - room - 1, low - room - 1, hearing) if low < 14 else {}
        for body in sorted(bodies, key=bodies.__getitem__, reverse=True)[:_BODIES]:
            yield body, rest, bodies[body]
    if closing:  # Or else it is a detail, such as "with a tree on the left".
        for body, worth in at_length(
            sentences, low - opening, high - opening, hearing, closing
        ).items():
            yield body, (), worth


def _as_the_opening_needs(sentence: Sentence, lead: Words, hearing: Hearing) -> Sentence:
    """One noun phrase if it is to follow fixed words, and with "a" if the template has that."""
    sentence = sentence.as_a_phrase() if lead else sentence
    slots = hearing.options.template_slots
    article = "".join(slots[len(_opening(slots)) :][:1]).lower()
    if article not in ("a", "an") or sentence.spelt[0].lower() == article:
        return sentence
    sentence = sentence.as_a_phrase()
    if not sentence.can_be_framed or (first := sentence.phrases[0]).start:
        return sentence
    if sentence.is_plural(first) and article == "a":
        amount = "pair" if sentence.words[0].text == "two" else "group"
        counted = first.body + (sentence.words[first.body].text in word_set("quantity"))
        return sentence.spliced(0, counted, parsed(f"a {amount} of it").words[:-1])
    if sentence.words[0].text == "a" and first.body == first.head:
        offers = adjectives_for(sentence.head(first), hearing)
        for word in sorted(offers, key=offers.__getitem__):
            if indefinite_article(word) == article and (
                offers[word] < 0.1 or word in word_set("seldom wrong")
            ):
                return edits.described(sentence, first, word)
    frame = "a photo of it" if article == "a" else "an image of it"
    return Sentence(parsed(frame).words[:-1] + sentence.words)


def _variations(
    body: Sentence, slots: Sequence[str], hearing: Hearing
) -> Iterator[tuple[Sentence, float]]:
    """The caption, and the same with "is" before its verb or an adjective before its subject."""
    yield body, 0
    if not (subject := body.subject):
        return
    verb = "are" if body.is_plural(subject) else "is"
    if verb in slots[len(_opening(slots)) :] and body.at(subject.end).tag in (
        "VERBING",
        "VERBED",
        "ADP",
    ):
        body = body.spliced(subject.end, subject.end, [Word(verb, "AUX")])
        yield body, 0
    if subject.body == subject.head and "_" in slots[:3]:
        offers = adjectives_for(body.head(subject), hearing)
        unsaid = (word for word in offers if word not in body.content)
        if best := min(unsaid, key=offers.__getitem__, default=None):
            yield edits.described(body, subject, best), 0.02 + offers[best]


def _opening(slots: Sequence[str]) -> tuple[str, ...]:
    """Fixed words that a whole caption can follow, such as "A photo of" and "There is"."""
    fixed = next((at for at, slot in enumerate(slots) if slot in BLANKS), 0)
    for end in range(fixed, 1, -1):
        classes = word_classes(slots[end - 1])
        presents = "AUX" in classes and slots[0].lower() in ("there", "this", "here", "it")
        if presents or "ADP" in classes or slots[end - 1] in ("shows", "showing"):
            return tuple(slots[:end])
    return ()


def _closing(slots: Sequence[str]) -> tuple[str, ...]:
    """The last phrase that begins with a fixed preposition, such as "on the _"."""
    gaps = [at for at, slot in enumerate(slots[:-1]) if slot == "..."]
    after = max(len(_opening(slots)), gaps[-1] if gaps else 0)
    starts = (at for at in range(after + 1, len(slots) - 1) if "ADP" in word_classes(slots[at]))
    return tuple(slots[next(starts, len(slots)) :])


def _can_follow(lead: Words, body: Sentence) -> bool:
    if not body.is_a_phrase or not (body.can_be_framed or lead[-1].tag == "AUX"):
        return False
    plural = body.is_plural(body.phrases[0])
    return lead[-1].text != ("is" if plural else "are")
