"""The changes that an image suggests for a sentence. Word types keep each one grammatical."""

from collections.abc import Iterator
from functools import lru_cache

from cutline.english.phrases import A, NounPhrase, Sentence, is_countable
from cutline.english.tagging import VERBS, Word
from cutline.english.vocabulary import word_set
from cutline.phrasebook.lexicon import Entry, Name, lexicon
from cutline.phrasebook.sight import Sight

# In these types any member can stand where another stood, given the language model's consent.
ALIKE = ("animal", "vehicle", "food", "drink", "plant")
AROUND = ("in", "on", "at")  # The prepositions that depend on the place.
HOLDERS = {"container", "tableware", "cookware", "picture"}


def things(sentence: Sentence, sight: Sight) -> Iterator[tuple[NounPhrase, Entry]]:
    """The phrases whose head the lexicon knows."""
    for phrase in sentence.phrases:
        if not sentence.measures(phrase) and (entry := sight.sense(sentence.words[phrase.head])):
            yield phrase, entry


def mentions(sentence: Sentence, entry: Entry, sight: Sight) -> bool:
    """Whether the sentence names this thing, more or less exactly."""
    senses = filter(None, map(sight.sense, sentence.words))
    spelt = f" {entry.word.lower()} " in f" {sentence.text[:-1].lower()} "
    return spelt or any(entry.is_related(other) or entry.word == other.word for other in senses)


def implies(sentence: Sentence, entry: Entry) -> bool:
    """Whether a word is made from this thing's, as "snowy" and "skateboarder" are."""
    endings = tuple(entry.word + each for each in ("y", "er", "ers", "ing"))
    return any(word.endswith(endings) for word in sentence.content)


def renamed(sentence: Sentence, phrase: NounPhrase, entry: Entry, sight: Sight) -> Sentence | None:
    """The phrase with a new head, unless that names one thing twice or does not go there."""
    old = sight.sense(sentence.words[phrase.head])
    more_exact = old is not None and entry.is_a(old)
    repeats = mentions(sentence.spliced(phrase.body, phrase.end), entry, sight)
    added = set(entry.word.split()) - set(old.word.split() if old else ())
    if not added.isdisjoint(sentence.spliced(phrase.body, phrase.end).content):
        return None  # As in "a bread basket of bread".
    if entry.is_vague or (repeats and not (more_exact and phrase == sentence.subject)):
        return None
    if old and not entry.is_related(old):
        if sentence.at(phrase.end).text == "of" and not old.classes & entry.classes & HOLDERS:
            return None  # "A plate of rice" does not become "a fork of rice".
        link = sentence.at(phrase.start - 1).text
        if link in AROUND and sight.book.usage.takes(link, entry.word) < 0.05:
            return None
    served = phrase.start == phrase.body and (entry.kind == "drink" or "meal" in entry.classes)
    if served and sentence.link(phrase) == "of" and not sentence.is_plural(phrase):
        return sentence.with_noun(phrase, Name(entry.word, "mass"))  # No "cup of espressos".
    return sentence.with_noun(phrase, entry.names[0])


def noun_swaps(
    sentence: Sentence, sight: Sight
) -> Iterator[tuple[Sentence, NounPhrase, Entry, Entry]]:
    """(result, phrase, old, new): the new word is what the image shows of the old one's kind."""
    for phrase, old in things(sentence, sight):
        if old.kind in ("person", "part") or is_fixed(sentence, phrase):
            continue
        widest = old.kind in ALIKE or (phrase == sentence.subject and _stands_still(sentence))
        classes = old.lineage if widest else old.lineage[: max(1, len(old.lineage) - 1)]
        for new in dict.fromkeys(filter(None, map(sight.identify, classes))):
            if old.kind == "place" and not new.is_related(old) and new.parent is not old.parent:
                continue  # Places differ in their prepositions: on a street, but in a park.
            if new is not old and (result := renamed(sentence, phrase, new, sight)):
                yield result, phrase, old, new


def is_fixed(sentence: Sentence, phrase: NounPhrase) -> bool:
    """Whether the noun is part of a set phrase: "at the camera", "taking a photo", "in bed"."""
    head, before = sentence.words[phrase.head].text, sentence.at(phrase.start - 1).text
    if (
        phrase.start == phrase.body
        and before
        and not sentence.is_plural(phrase)
        and is_countable(head)
    ):
        return True
    if head == "camera":
        return sentence.words[phrase.start].text == "the"
    return head in ("photo", "picture", "selfie", "sky", "ground", "sun") and bool(before)


def _stands_still(sentence: Sentence) -> bool:
    """Whether what is said of the subject could be said of any thing of its type."""
    subject = sentence.subject
    if subject is None:
        return False
    verbs = [word.text for word in sentence.words[subject.end :] if word.tag in VERBS]
    owns = any(word.text in ("with", "of", "its") for word in sentence.words[subject.end :])
    return not owns and all(verb in word_set("still") for verb in verbs)


@lru_cache(maxsize=20_000)
def cuts(sentence: Sentence) -> tuple[Sentence, ...]:
    """The sentence less one optional phrase or adjective."""
    spans = list(sentence.optional_spans())
    for phrase, start, end in sentence.modifier_spans():
        head = sentence.words[phrase.head].text
        senses = lexicon().senses.get(head.lower(), ())
        # "With a face" and "a sky" say nothing, and "a zebra by a zebra" has lost the difference.
        plain = head == "sky" or all(entry.kind == "part" for entry, _ in senses)
        if not plain and sentence.text.count(head) == 1:
            spans.append((start, end))
    return tuple(sentence.spliced(start, end) for start, end in dict.fromkeys(spans))


def subject_kind(sentence: Sentence, sight: Sight) -> str | None:
    entry = sentence.subject and sight.sense(sentence.words[sentence.subject.head])
    return entry.kind if entry else None


def action_swaps(sentence: Sentence, sight: Sight) -> Iterator[Sentence]:
    """Another posture for a person or an animal."""
    subject = sentence.subject
    if subject and subject_kind(sentence, sight) in ("person", "animal"):
        verb, after = sentence.at(subject.end), sentence.at(subject.end + 1)
        old = sight.sense(verb) if verb.tag == "VERBING" else None
        if old and after.text in ("on", "in", "near", "next to", "beside", "in front of", "under"):
            new = sight.identify(old.lineage[-2])
            if new and new is not old:
                yield sentence.spliced(subject.end, subject.end + 1, [Word(new.word, "VERBING")])


def bare(entry: Entry, plural: bool = False) -> Sentence:
    """The shortest caption for a thing."""
    name = entry.names[0]
    if name.mark == "plural" or (plural and name.countable):
        return Sentence((Word(name.plural, "NOUNS"),))
    head = Word(name.word, "NOUN")
    return Sentence((A, head) if name.countable else (head,))


def described(sentence: Sentence, phrase: NounPhrase, adjective: str) -> Sentence:
    """With an adjective before the phrase's others, though a colour goes last and alone."""
    at = phrase.body + (sentence.words[phrase.body].text in word_set("quantity"))
    word = Word(adjective, "ADJ")
    if adjective in lexicon().qualities:
        kept = (
            each
            for each in sentence.words[at : phrase.head]
            if each.tag != "CCONJ" and each.text not in lexicon().qualities
        )
        return sentence.spliced(
            at, phrase.head, sorted([*kept, word], key=lambda each: each.tag != "ADJ")
        )
    sizes = word_set("small") | word_set("large")
    replaces = adjective in sizes and sentence.words[at].text in sizes and at < phrase.head
    return sentence.spliced(at, at + replaces, [word])


def dressed(sentence: Sentence, garment: tuple[Word, ...]) -> Sentence:
    """With what the subject wears."""
    at = sentence.subject.end if sentence.subject else len(sentence.words)
    link = Word("in", "ADP") if sentence.at(at).tag in VERBS else Word("wearing", "VERBING")
    return sentence.spliced(at, at, (link, *garment))


def last_word_of(entry: Entry) -> Name | None:
    """A tennis court is a court, but a hot dog is no dog."""
    *first, last = entry.word.split()
    senses = lexicon().senses.get(last, ()) if first else ()
    alike = (name for each, name in senses if each.kind == entry.kind and name.word == last)
    return next(alike, None)


def is_a_setting(entry: Entry) -> bool:
    return entry.kind == "place" or entry.word == "water"  # Which the lexicon also has as a drink.
