"""Words in: the place in a sentence where a required word makes sense."""

import math
from collections.abc import Iterator

from cutline.english.phrases import A, NounPhrase, Sentence, is_countable, phrase_words
from cutline.english.tagging import DETERMINERS, NOUNS, VERBS, Word
from cutline.english.vocabulary import closed_classes, dictionary, word_set
from cutline.phrasebook.lexicon import Entry, Name
from cutline.phrasebook.sight import Sight
from cutline.search.batching import Search
from cutline.search.polishing import edits
from cutline.search.polishing.company import chance_besides, unnamed_things
from cutline.search.polishing.drafting import merit
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.names import Placed, is_name, name_places
from cutline.search.polishing.wording import within_the_rules
from cutline.search.rules import OPEN_ENDED, holds

_AND = Word("and", "CCONJ")
_OCCASIONS = {name: link for link in ("at", "in") for name in word_set(f"occasion {link}")}
_PREPOSITIONS = {"next": "next to", "front": "in front of", "top": "on top of"}
_SENSE_WEIGHT = 0.03  # Of the language model's log-probability, against merit.


def including(text: str, sentence: Sentence, hearing: Hearing) -> Search[list[Sentence]]:
    """The sentence with the text in it, best first, or as it was if no place was found."""
    rules, sight = hearing.rules, hearing.sight
    if holds(sentence.text, text):
        return [sentence]
    if holds((respelt := _respelt(text, sentence)).text, text):
        return [respelt]
    missing = set(rules.missing(sentence.text))
    if link := _OCCASIONS.get(text.lower()):
        placed = [(sentence.extended(Word(link, "ADP"), Word(text, "NAME")), 0.0)]
    elif is_name(text):
        placed = yield from name_places(text, sentence, hearing)
    else:
        placed = [*_word_places(text, sentence, sight), *_from_the_book(text, sentence, hearing)]
    merits: dict[Sentence, float] = {}
    for result, bonus in sorted(placed, key=lambda each: each[1]):
        if (
            holds(result.text, text)
            and missing >= set(rules.missing(result.text))
            and hearing.allows(result)
        ):
            recased = text not in result.text
            merits[result] = merit(result, sight, any_length=True) + bonus - 0.5 * recased
    best = sorted(merits, key=merits.__getitem__, reverse=True)[:4]
    if len(best) < 2 or is_name(text):  # The matcher cannot see a name.
        return best or [sentence]
    fits = yield from hearing.fits([(each, _position(text, each)) for each in best])
    merits = {
        each: merits[each] + _SENSE_WEIGHT * fit for each, fit in zip(best, fits, strict=True)
    }
    chosen = yield from hearing.choose(merits, weight=5, heard=2)
    return [chosen, *(each for each in best if each != chosen)]


def _respelt(text: str, sentence: Sentence) -> Sentence:
    """With the user's letter case, where the sentence has the word with a capital of its own."""
    spelling = {text.lower(): text}
    return Sentence(
        tuple(
            word._replace(
                text=" ".join(
                    part if part.islower() else spelling.get(part.lower(), part)
                    for part in word.text.split()
                )
            )
            for word in sentence.words
        )
    )


def _position(text: str, sentence: Sentence) -> int:
    last = text.split()[-1]
    return next((at for at, word in enumerate(sentence.words) if last in word.text), 0)


def _word_places(text: str, sentence: Sentence, sight: Sight) -> Iterator[Placed]:
    if " " in text and text.lower() not in dictionary():
        words = phrase_words(text)
        if words[0].tag in ("ADP", "ADV", "SCONJ"):
            yield from _closing_places(words, sentence)
        elif (words[0].tag in VERBS and words[-1].tag not in NOUNS) or words[0].tag == "VERBING":
            yield from _verb_places(words, sentence)
        if words[0].tag not in ("ADP", "ADV", "SCONJ") and words[-1].tag in NOUNS:
            yield from _noun_places(text, sentence, sight)
        return
    tags = dictionary().get(text.lower(), {"NOUN"})
    if "ADP" in tags or text in _PREPOSITIONS:
        yield from _link_places(_PREPOSITIONS.get(text, text), sentence, sight)
    if text == "next":  # In a caption it is always "next to".
        return
    is_noun = not tags.isdisjoint(NOUNS)
    if is_noun:
        yield from _noun_places(text, sentence, sight)
    if "ADJ" in tags or ("VERBED" in tags and not is_noun):
        for phrase in sentence.phrases:
            if not sentence.measures(phrase) and sentence.head(phrase).tag != "NAME":
                yield (
                    edits.described(sentence, phrase, text),
                    _aptness(text, sentence, phrase, sight),
                )
        yield from _on_another_thing(text, sentence, sight)
    for tag in sorted(tags & {"VERBING", "VERBS"}):
        yield from _verb_places((Word(text, tag),), sentence)
    if "VERB" in tags and not is_noun and "ADJ" not in tags:
        yield sentence.extended(Word("ready", "ADJ"), Word("to", "PART"), Word(text, "VERB")), -0.1
    if "ADV" in tags and "ADJ" not in tags:
        yield sentence.extended(Word(text, "ADV")), -0.03 - 0.6 * ("ADP" in tags)
        for at, word in enumerate(sentence.words, 1):
            if word.tag in VERBS and sentence.at(at).tag == "ADP" and "ADP" not in tags:
                yield sentence.spliced(at, at, [Word(text, "ADV")]), 0


def _link_places(text: str, sentence: Sentence, sight: Sight) -> Iterator[Placed]:
    """A preposition in place of another, or before one more thing."""
    link, beside = Word(text, "ADP"), word_set("beside")
    for phrase in sentence.phrases:
        old = sentence.at(phrase.start - 1)
        if old.tag == "ADP" and old.text != "of":
            usual = sight.book.usage.takes(text, sentence.head(phrase).text)
            alike = {text, old.text} <= beside or text in closed_classes().get(
                f"for {old.text}", ()
            )
            yield (
                sentence.spliced(phrase.start - 1, phrase.start, [link]),
                0 if alike else usual - 0.3,
            )
    if text in beside or text == "with":
        named = [entry for _, entry in edits.things(sentence, sight)]
        for entry in unnamed_things(named, sight)[:2]:
            yield sentence.extended(link, *edits.bare(entry).words), -0.05


def _aptness(adjective: str, sentence: Sentence, phrase: NounPhrase, sight: Sight) -> float:
    """An adjective belongs on a noun that the book says it of, and that has none yet."""
    head = sentence.head(phrase)
    entry, usage = sight.sense(head), sight.book.usage
    names = {head.text.split()[0], head.text.split()[-1]}
    seen = sum(usage.pair_counts[adjective.lower(), name.lower()] for name in names)
    personal = entry is not None and entry.kind in ("person", "part")
    crowded = any(word.tag == "ADJ" for word in sentence.words[phrase.body : phrase.head])
    boundless = not is_countable(head.text) or edits.is_fixed(sentence, phrase)
    aptness = 0.04 * min(2, math.log1p(seen)) - 0.2 * personal - 0.06 * crowded - 0.2 * boundless
    return aptness + (_size_fit(adjective, entry, sight) if entry else 0)


def _size_fit(adjective: str, thing: Entry, sight: Sight) -> float:
    """What is called small should fill little of the frame, and what is called large, much."""
    sign = (adjective in word_set("large")) - (adjective in word_set("small"))
    return 0.06 * sign * (math.log1p(sight.layout.areas[thing.row]) - 2) if sight.layout else 0


def _on_another_thing(adjective: str, sentence: Sentence, sight: Sight) -> Iterator[Placed]:
    named = [entry for _, entry in edits.things(sentence, sight)]
    for entry in unnamed_things(named, sight)[:3]:
        seen = sight.book.usage.pair_counts[adjective.lower(), entry.word.split()[0].lower()]
        sure = chance_besides(named, entry, sight) > 0.7
        if seen and sure and entry.names[0].countable and entry.kind != "person":
            words = (A, Word(adjective, "ADJ"), Word(entry.word, "NOUN"))
            bonus = _size_fit(adjective, entry, sight) - 0.05 - 0.1 * sentence.has("near")
            yield sentence.extended(Word("near", "ADP"), *words), bonus


def _noun_places(text: str, sentence: Sentence, sight: Sight) -> Iterator[Placed]:
    """In place of a noun of its kind, or else in a phrase of its own."""
    *modifiers, head = phrase_words(f"with {text}")[1:]
    head = head if head.tag in NOUNS else Word(head.text, "NOUN")
    new, countable = sight.sense(head), is_countable(head.text)
    determined = bool(modifiers) and modifiers[0].tag in DETERMINERS
    article = [A] if head.tag == "NOUN" and countable and not determined else []
    whole = (*article, *modifiers, head)
    for phrase, old in edits.things(sentence, sight):
        if (bonus := _likeness(old, new)) is None:
            continue
        if not modifiers and head.tag == sentence.head(phrase).tag:
            mark = "plural" if head.tag == "NOUNS" else None if countable else "mass"
            if result := sentence.with_noun(phrase, Name(text, mark)):
                yield result, bonus
        same_number = head.tag == sentence.head(phrase).tag
        if sentence.link(phrase) != "of" and (same_number or not sentence.agrees_with(phrase)):
            yield sentence.spliced(phrase.start, phrase.end, whole), bonus - 0.05
    yield from _own_phrase(whole, new.kind if new else None, sentence, sight)


def _likeness(old: Entry, new: Entry | None) -> float | None:
    """How well one noun can stand for another: None, if it cannot."""
    if new is None:
        return None if old.kind == "person" else -0.15
    if new.is_related(old) or new.word == old.word:
        return 0.25
    alike = new.kind in (*edits.ALIKE, "person") or new.parent is old.parent
    return -0.1 if new.kind == old.kind and alike else None


def _own_phrase(
    words: tuple[Word, ...], kind: str | None, sentence: Sentence, sight: Sight
) -> Iterator[Placed]:
    if kind == "clothing" and edits.subject_kind(sentence, sight) == "person":
        yield edits.dressed(sentence, words), 0.1
    for link in ("in", "on", "at", "near") if kind == "place" else ("with", "near", "next to"):
        usual = sight.book.usage.takes(link, words[-1].text)
        yield sentence.extended(Word(link, "ADP"), *words), 0.1 * (usual - sentence.has(link))
    last = sentence.last_phrase
    listable = last is not None and sentence.link(last) in {"with", *word_set("beside")}
    if listable and kind != "place" and not sentence.has("and"):
        yield sentence.extended(_AND, *words), 0.02


def _verb_places(words: tuple[Word, ...], sentence: Sentence) -> Iterator[Placed]:
    subject, size = sentence.subject, len(sentence.words)
    if subject is None or (words[0].tag == "VERBS" and sentence.is_plural(subject)):
        return
    at = next((at for at, word in enumerate(sentence.words) if word.tag in VERBS), None)
    if words[-1].text in OPEN_ENDED:  # "Holding" takes the place of "with", or of "standing by".
        objects = (each for each in sentence.phrases if each.start > subject.end)
        if thing := next(objects, None):
            yield sentence.spliced(subject.end, thing.start, words), 0
        return
    if at is None:
        partners = (each for each in sentence.phrases if each.start == subject.end + 1)
        last = next(partners, subject) if sentence.at(subject.end).text == "and" else subject
        yield sentence.spliced(end := sentence.group_end(last), end, words), 0
        return
    if sentence.at(at - 1).tag != "AUX" or words[0].tag == "VERBING":
        settings = (n for n in range(at, size) if sentence.words[n].text in word_set("static"))
        if sentence.at(end := next(settings, size)).text != "and":
            yield sentence.spliced(at, end, words), 0
        if len(words) == 1 and sentence.at(at + 1).tag != "ADV":
            yield sentence.spliced(at, at + 1, words), 0
    if words[0].tag == sentence.words[at].tag:
        yield sentence.extended(_AND, *words), -0.1


def _closing_places(words: tuple[Word, ...], sentence: Sentence) -> Iterator[Placed]:
    """After the sentence, or in place of its last phrase."""
    yield sentence.extended(*words), -0.3 * sentence.has(words[0].text, words[-1].text)
    last = sentence.last_phrase
    if last and sentence.link(last) in word_set("static"):
        yield sentence.spliced(last.start - 1, last.end, words), 0


def _from_the_book(text: str, sentence: Sentence, hearing: Hearing) -> Iterator[Placed]:
    """Sentences that hold the word already, if they keep to this one's subject."""
    sight = hearing.sight
    subject = sentence.subject and sight.sense(sentence.head(sentence.subject))
    for found, cosine in sight.nearest_with([text], 8):
        if mended := within_the_rules(found, hearing):
            strays = subject is not None and not edits.mentions(mended, subject, sight)
            yield mended, 2 * (cosine - sight.neighbours[0].cosine) - 0.1 - 0.5 * strays
