"""Words in: the place in a sentence where a required word makes sense."""

from collections.abc import Iterator

from cutline.english.phrases import A, Sentence, phrase_words
from cutline.english.tagging import NOUNS, VERBS, Word
from cutline.english.vocabulary import dictionary
from cutline.phrasebook.lexicon import Name, lexicon
from cutline.search.batching import Search, ask
from cutline.search.polishing import edits
from cutline.search.polishing.drafting import merit
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.wording import within_the_rules

# Gaps in which the language model tells what kind of name it is, and the head start of each.
_NAME_KINDS = {
    "being": (("This is my little friend, whose name is", "."), 2.5),
    "place": (("We spent our vacation in", "."), 0.0),
    "make": (("I bought a new", "from the dealer and I like the brand."), 0.0),
}
Placed = tuple[Sentence, float]  # With what its kind of placement adds to its merit.


def is_name(text: str) -> bool:
    senses = lexicon().senses.get(text.lower(), ())
    spelt = any(text in (name.word, name.plural) for _, name in senses)
    return not spelt and text != text.lower() and all(word != word.lower() for word in text.split())


def including(text: str, sentence: Sentence, hearing: Hearing) -> Search[Sentence]:
    """The sentence with the text in it, or as it was if no place was found."""
    rules = hearing.rules
    if text not in (missing := rules.missing(sentence.text)):
        return sentence
    if is_name(text):
        gaps = [(before, text, after) for (before, after), _ in _NAME_KINDS.values()]
        fits = yield from ask(hearing.judges.name_fit, gaps)
        kind = max(
            zip(fits, _NAME_KINDS, strict=True), key=lambda each: each[0] + _NAME_KINDS[each[1]][1]
        )[1]
        placed = list(_name_places(Word(text, "NAME"), kind, sentence, hearing))
    else:
        placed = [*_word_places(text, sentence, hearing), *_from_the_book(text, sentence, hearing)]
    merits: dict[Sentence, float] = {}
    for result, bonus in placed:
        if set(rules.missing(result.text)) <= set(missing) - {text} and hearing.allows(result):
            value = (
                merit(result, hearing.sight, any_length=True)
                + bonus
                - 0.5 * (text not in result.text)
            )
            merits[result] = max(value, merits.get(result, value))
    best = sorted(merits, key=merits.__getitem__, reverse=True)[:5]
    if len(best) > 1 and not is_name(text):
        places = [(each, _position(text, each)) for each in best]
        fits = yield from hearing.fits(places)
        merits = {each: merits[each] + 0.03 * fit for each, fit in zip(best, fits, strict=True)}
    return (yield from hearing.choose(merits, weight=5)) if merits else sentence


def _position(text: str, sentence: Sentence) -> int:
    last = text.split()[-1]
    return next((at for at, word in enumerate(sentence.words) if last in word.text), 0)


def _name_places(name: Word, kind: str, sentence: Sentence, hearing: Hearing) -> Iterator[Placed]:
    if kind == "place":
        yield _extended(sentence, Word("in", "ADP"), name), 1
    for rank, (phrase, entry) in enumerate(edits.things(sentence, hearing.sight)):
        single = not sentence.is_plural(phrase) and sentence.at(phrase.end).text != "of"
        lives = entry.kind in ("person", "animal") and "gathering" not in entry.classes
        early = -0.2 * rank
        if lives and single:
            yield sentence.spliced(phrase.start, phrase.end, [name]), 0.8 + early
        elif lives and phrase == sentence.subject and not sentence.agrees_with(phrase):
            yield Sentence((name, Word("with", "ADP"), *sentence.words)), 0.1
        elif entry.kind in ("vehicle", "object", "clothing", "food", "drink") and kind != "place":
            yield (
                sentence.spliced(phrase.head, phrase.head, [name]),
                (1 if kind == "make" else -0.2) + early,
            )
        if single and (entry.kind == "vehicle" or "toy" in entry.classes) and kind == "being":
            yield (
                sentence.spliced(phrase.end, phrase.end, [Word("named", "VERBED"), name]),
                0.4 + early,
            )
    owned = sentence.subject
    if owned and kind == "being" and sentence.words[owned.start].tag != "NAME":
        if all(word.tag == "DET" for word in sentence.words[owned.start : owned.body]):
            yield (
                sentence.spliced(owned.start, owned.body, [Word(f"{name.text}'s", "POSSESSIVE")]),
                0,
            )
    yield (
        _extended(sentence, Word("near" if "with" in sentence.text else "with", "ADP"), name),
        -0.1,
    )


def _word_places(text: str, sentence: Sentence, hearing: Hearing) -> Iterator[Placed]:
    if " " in text and text.lower() not in dictionary():
        words = tuple(phrase_words(text))
        if words[0].tag in ("ADP", "ADV", "SCONJ"):
            yield from _ending_with(words, sentence)
        elif words[0].tag in VERBS and words[1].tag not in NOUNS:
            yield from _verb_places(words, sentence)
        else:
            yield from _noun_places(text, sentence, hearing)
        return
    tags = dictionary().get(text.lower(), {"NOUN"})
    if tags & set(NOUNS):
        yield from _noun_places(text, sentence, hearing)
    if "ADJ" in tags or (tags & {"VERBED"} and not tags & set(NOUNS)):
        for phrase in sentence.phrases:
            if not sentence.measures(phrase) and sentence.words[phrase.head].tag != "NAME":
                yield edits.described(sentence, phrase, text), 0.03 * (phrase == sentence.subject)
    for tag in sorted(tags & {"VERBING", "VERBS"}):
        yield from _verb_places((Word(text, tag),), sentence)
    if "VERB" in tags and not tags & {*NOUNS, "ADJ"}:
        yield (
            _extended(sentence, Word("ready", "ADJ"), Word("to", "PART"), Word(text, "VERB")),
            -0.1,
        )
    if "ADV" in tags and "ADP" not in tags and "ADJ" not in tags:
        yield _extended(sentence, Word(text, "ADV")), -0.03
        for at, word in enumerate(sentence.words):
            if word.tag in VERBS and sentence.at(at + 1).tag == "ADP":
                yield sentence.spliced(at + 1, at + 1, [Word(text, "ADV")]), 0


def _noun_places(text: str, sentence: Sentence, hearing: Hearing) -> Iterator[Placed]:
    sight = hearing.sight
    words = phrase_words(f"with {text}")[1:]
    head = Word(words[-1].text, words[-1].tag if words[-1].tag in NOUNS else "NOUN")
    new = sight.sense(head)
    needs_article = (
        head.tag == "NOUN"
        and words[0].tag not in ("DET", "NUM", "POSSESSIVE")
        and edits.is_countable(head.text)
    )
    whole = (*([A] if needs_article else []), *words[:-1], head)
    for phrase, old in edits.things(sentence, sight):
        same = new is not None and (new.is_related(old) or new.word == old.word)
        alike = new is None or (
            new.kind == old.kind and (new.kind in edits.ALIKE or new.parent is old.parent)
        )
        if (same or alike) and (old.kind != "person" or (new and new.kind == "person")):
            bonus = 0.25 if same else -0.1
            if (
                head.tag == sentence.words[phrase.head].tag
                and len(words) == 1
                and needs_article != (head.tag == "NOUNS")
            ):
                if result := sentence.with_noun(
                    phrase, Name(text, "plural" if head.tag == "NOUNS" else None)
                ):
                    yield result, bonus
            if not sentence.agrees_with(phrase) and sentence.at(phrase.start - 1).text != "of":
                yield sentence.spliced(phrase.start, phrase.end, whole), bonus - 0.05
    kind, used = new.kind if new else None, {word.text for word in sentence.words}
    links = ("in", "on", "at", "near") if kind == "place" else ("with", "near", "next to")
    if kind == "clothing" and edits.subject_kind(sentence, sight) == "person":
        yield edits.dressed(sentence, whole), 0.1
    for link in links:
        yield (
            _extended(sentence, Word(link, "ADP"), *whole),
            -0.1 * (link in used) - 0.02 * (link == "next to"),
        )


def _verb_places(words: tuple[Word, ...], sentence: Sentence) -> Iterator[Placed]:
    subject = sentence.subject
    if subject is None or (words[0].tag == "VERBS" and sentence.is_plural(subject)):
        return
    at = next((at for at, word in enumerate(sentence.words) if word.tag in VERBS), None)
    if at is None:
        yield sentence.spliced(subject.end, subject.end, words), 0
        return
    if sentence.at(at - 1).tag != "AUX" or words[0].tag == "VERBING":
        following = range(at + 1, len(sentence.words))
        end = next(
            (n for n in following if sentence.words[n].text in edits.STATIC), len(sentence.words)
        )
        if sentence.at(end).text != "and":
            yield sentence.spliced(at, end, words), 0
        if len(words) == 1 and sentence.at(at + 1).tag != "ADV":
            yield sentence.spliced(at, at + 1, words), 0
    if words[0].tag == sentence.words[at].tag:
        yield _extended(sentence, Word("and", "CCONJ"), *words), -0.1


def _ending_with(words: tuple[Word, ...], sentence: Sentence) -> Iterator[Placed]:
    """After the sentence, or in place of its last phrase."""
    repeats = words[0] in sentence.words or words[-1] in sentence.words
    yield _extended(sentence, *words), -0.3 * repeats
    if (
        sentence.phrases
        and sentence.at(start := sentence.phrases[-1].start - 1).text in edits.STATIC
    ):
        yield sentence.spliced(start, len(sentence.words), words), 0


def _from_the_book(text: str, sentence: Sentence, hearing: Hearing) -> Iterator[Placed]:
    """Sentences that hold the word already, if they keep to this one's subject."""
    subject = sentence.subject and hearing.sight.sense(sentence.words[sentence.subject.head])
    best = hearing.sight.neighbours[0].cosine
    for found, cosine in hearing.sight.nearest_with([text], 8):
        if mended := within_the_rules(found, hearing):
            keeps = subject is None or edits.mentions(mended, subject, hearing.sight)
            yield mended, 2 * (cosine - best) - 0.3 * (not keeps)


def _extended(sentence: Sentence, *words: Word) -> Sentence:
    return Sentence(sentence.words + words)
