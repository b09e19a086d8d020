"""Filling a template with whole phrases: its opening, then a caption, then its closing."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

from cutline.english.phrases import Sentence, is_countable, parsed, phrase_words
from cutline.english.tagging import Word
from cutline.english.vocabulary import word_classes, word_set
from cutline.options.controls import LONGEST
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.search.polishing import edits
from cutline.search.polishing.details import adjectives_for
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.lengths import at_length

Words = tuple[Word, ...]
_BLANKS = ("_", "...")
_POSITIONS = ("nearby", "background", "foreground", "left", "right")
_ARTICLES = ("a", "an", "the")
_AROUND, _SETTINGS = ("in", "on", "at"), ("place", "structure", "furniture")
_THE = Word("the", "DET")
_BODIES, _CLOSINGS = 24, 4
_SHORT_COST = 0.03


def fixed_content(slots: Sequence[str]) -> list[str]:
    """The template's own nouns, adjectives and verbs, which its middle must work in."""
    middle = slots[len(_opening(slots)) : len(slots) - len(_closing(slots))]
    function = {"DET", "ADP", "CCONJ", "AUX", "PRON"}
    return [word for word in middle if word not in _BLANKS and not word_classes(word) & function]


def filled(sentences: Sequence[Sentence], hearing: Hearing) -> dict[Sentence, float]:
    """Captions that fit the template and the other rules, with the merit of each."""
    slots, rules = hearing.options.template_slots, hearing.rules
    least = len(slots) - slots.count("...")
    low, high = hearing.options.word_range or (least, LONGEST if "..." in slots else least)
    lead = parsed(f"{' '.join(_opening(slots))} it").words[:-1]
    sources = [_as_the_opening_needs(each, lead, slots) for each in sentences]
    merits: dict[Sentence, float] = {}
    for body, closing, worth in _bodies(sources, low, high, hearing):
        if lead and not _can_follow(lead, body):
            continue
        for varied, change in _variations(body, slots, hearing):
            endings = (
                _closed(varied, closing, hearing.sight)
                if closing
                else _with_the(varied, hearing.sight)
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


def _as_the_opening_needs(sentence: Sentence, lead: Words, slots: Sequence[str]) -> Sentence:
    """One noun phrase if it is to follow fixed words, and with "a" if the template has that."""
    sentence = sentence.as_a_phrase() if lead else sentence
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
        if best := min(offers, key=offers.__getitem__, default=None):
            yield edits.described(body, subject, best), 0.02 + offers[best]


def _opening(slots: Sequence[str]) -> tuple[str, ...]:
    """Fixed words that a whole caption can follow, such as "A photo of" and "There is"."""
    fixed = next((at for at, slot in enumerate(slots) if slot in _BLANKS), 0)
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


def _with_the(sentence: Sentence, sight: Sight) -> Iterator[tuple[Sentence, float]]:
    """The sentence, with "the" for one of its articles, and ending on "the" and one noun."""
    yield sentence, 0
    for at, word in enumerate(sentence.words):
        if word.text in ("a", "an"):
            yield sentence.spliced(at, at + 1, [_THE]), 0.03
    last = sentence.last_phrase
    if last and last.start and (entry := sight.sense(head := sentence.head(last))):
        short = edits.last_word_of(entry) if head.tag == "NOUN" else None
        noun = Word(short.word, "NOUN") if short else head
        yield sentence.spliced(last.start, last.end, [_THE, noun]), 0.04


def _closed(
    body: Sentence, closing: Sequence[str], sight: Sight
) -> Iterator[tuple[Sentence, float]]:
    blanks = [at for at, slot in enumerate(closing) if slot in _BLANKS]
    if blanks and (
        body.words[-1].tag == "ADV" or body.words[-1].text in {*word_set("light"), *_POSITIONS}
    ):
        return
    things = dict(edits.things(body, sight))
    placed = any(
        body.link(phrase) in _AROUND and each.kind in _SETTINGS for phrase, each in things.items()
    )
    placed = placed or edits.subject_kind(body, sight) == "place"
    if blanks and placed and closing[0].lower() in _AROUND:
        return  # Not "in a field on the hill".
    named = tuple(things.values())
    for words, cost in _fillings(tuple(closing), named, sight):
        text = list(closing)
        for at, word in zip(blanks, words, strict=True):
            text[at] = word
        ending = phrase_words(" ".join(filter(None, text)))
        nouns = {word.text for word in ending if word.tag in ("NOUN", "NOUNS")}
        if nouns.isdisjoint(body.content):
            yield body.extended(*ending), cost + 0.03 + 0.05 * body.has(closing[0])


@lru_cache(maxsize=64)
def _fillings(
    closing: tuple[str, ...], named: tuple[Entry, ...], sight: Sight
) -> list[tuple[list[str], float]]:
    """Words for the closing's blanks, which are taken to be one noun phrase, and their cost."""
    blanks = [at for at, slot in enumerate(closing) if slot in _BLANKS]
    if not blanks:
        return [([], 0)]
    link, article = closing[0].lower(), closing[blanks[0] - 1].lower()
    nouns: dict[str, tuple[list[str], float]] = {}
    if article == "the" and len(blanks) == 1 and link == "on":
        nouns["ground" if sight.outdoors > 0 else "floor"] = ([], 0.45)
    for entry in sight.common_things[:30]:
        if " " in entry.word or entry.kind == "person" or edits.is_vague(entry):
            continue
        if any(entry.is_related(each) or sight.resembles(entry, each) for each in named):
            continue
        usual = sight.book.usage.takes(link, entry.word)
        # Anything can be beside anything, but only a setting can be around or under it.
        holds = link not in _AROUND or entry.kind in _SETTINGS
        if (
            holds
            and usual > (0.25 if link in _AROUND else 0.1)
            and (article not in ("a", "an") or is_countable(entry.word))
        ):
            lead = [] if article in _ARTICLES else ["a" if is_countable(entry.word) else "the"]
            modifiers = [*lead, edits.colour_of(entry, sight).word][: len(blanks) - 1]
            if len(modifiers) == len(blanks) - 1 and (modifiers or not lead or lead == ["the"]):
                nouns[entry.word] = (
                    modifiers,
                    0.7 * (1 - sight.entry_presence(entry)) + 0.1 * (1 - usual),
                )
    offers = [([*modifiers, noun], cost) for noun, (modifiers, cost) in nouns.items()]
    return sorted(offers, key=lambda offer: offer[1])[:_CLOSINGS]
