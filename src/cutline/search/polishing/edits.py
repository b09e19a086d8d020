"""The changes that an image suggests for a sentence. Word types keep each one grammatical."""

from collections.abc import Iterator
from functools import lru_cache

from cutline.english.phrases import A, NounPhrase, Sentence
from cutline.english.tagging import NOUNS, VERBS, Word
from cutline.phrasebook.lexicon import Entry, Name, lexicon
from cutline.phrasebook.sight import Sight

# In these types any member can stand where another stood, given the language model's consent.
_ALIKE = ("animal", "vehicle", "food", "drink", "plant")
_TOO_VAGUE = ("object", "place", "structure", "furniture", "clothing", "equipment", "pet")
_COLOURED = ("vehicle", "furniture", "clothing", "object", "animal")
_BESIDE = ("near", "next to", "beside", "in front of", "by")
_BINDING = ("of", "full of", "between", "to", "for", "from", "into", "or")
_STILL = (
    "sitting",
    "sits",
    "sit",
    "lying",
    "lies",
    "lie",
    "standing",
    "stands",
    "stand",
    "resting",
)


def things(sentence: Sentence, sight: Sight) -> Iterator[tuple[NounPhrase, Entry]]:
    """The phrases whose head the lexicon knows."""
    for phrase in sentence.phrases:
        if not sentence.measures(phrase) and (entry := sight.sense(sentence.words[phrase.head])):
            yield phrase, entry


def mentions(sentence: Sentence, entry: Entry, sight: Sight) -> bool:
    """Whether the sentence names this thing, more or less exactly."""
    senses = filter(None, map(sight.sense, sentence.words))
    return any(entry.is_related(other) or entry.word == other.word for other in senses)


def renamed(sentence: Sentence, phrase: NounPhrase, entry: Entry, sight: Sight) -> Sentence | None:
    """The phrase with a new head, unless the sentence would then name one thing twice."""
    rest = sentence.spliced(phrase.body, phrase.end)
    if entry.word in _TOO_VAGUE or (entry.kind != "person" and mentions(rest, entry, sight)):
        return None
    return sentence.with_noun(phrase, entry.names[0])


def noun_swaps(
    sentence: Sentence, sight: Sight
) -> Iterator[tuple[Sentence, NounPhrase, Entry, Entry]]:
    """(result, phrase, old, new), where the new word is what the image shows of the old one's kind."""
    for phrase, old in things(sentence, sight):
        if old.kind in ("person", "part") or _is_fixed(sentence, phrase):
            continue
        widest = old.kind in _ALIKE or (phrase == sentence.subject and _stands_still(sentence))
        classes = old.lineage if widest else old.lineage[: max(1, len(old.lineage) - 1)]
        for new in dict.fromkeys(filter(None, map(sight.identify, classes))):
            if new is not old and (result := renamed(sentence, phrase, new, sight)):
                yield result, phrase, old, new


def _is_fixed(sentence: Sentence, phrase: NounPhrase) -> bool:
    """Whether the noun is part of a set phrase: "at the camera", "taking a photo", "on horseback"."""
    head, before = sentence.words[phrase.head].text, sentence.at(phrase.start - 1).text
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
    return not owns and all(verb in _STILL for verb in verbs)


@lru_cache(maxsize=20_000)
def cuts(sentence: Sentence) -> tuple[Sentence, ...]:
    """The sentence less one optional phrase or adjective."""
    spans = dict.fromkeys((*sentence.optional_spans(), *sentence.modifier_spans()))
    return tuple(sentence.spliced(start, end) for start, end in spans)


def additions(sentence: Sentence, sight: Sight, least: float) -> Iterator[Sentence]:
    """The sentence with a neighbour's phrase about a thing that it does not yet name."""
    if not sentence.phrases or (last := sentence.phrases[-1]).end != len(sentence.words):
        return
    used = {word.text for word in sentence.words}
    named = [entry for _, entry in things(sentence, sight)]
    placed = any(entry.kind == "place" for entry in named)
    ending = sight.sense(sentence.words[-1])
    subject = _subject_kind(sentence, sight)
    for words, entry, host, donor_subject in _offers(sight):
        if sight.entry_presence(entry) < least or mentions(sentence, entry, sight):
            continue
        link = words[0].text
        same_host = bool(host and ending and host.is_related(ending))
        if sentence.at(last.start - 1).text == "with" and link in ("with", "and"):
            if "and" not in used and subject == donor_subject and (same_host or link == "with"):
                yield Sentence((*sentence.words, Word("and", "CCONJ"), *words[1:]))
        elif link in used or link == "and" or (link in _BESIDE and not used.isdisjoint(_BESIDE)):
            continue
        elif entry.kind == "place" and link not in _BESIDE:
            if not placed and (same_host or (link == "in" and subject == donor_subject)):
                yield Sentence(sentence.words + words)
        elif same_host or (link in _BESIDE and subject == donor_subject):
            yield Sentence(sentence.words + words)


@lru_cache(maxsize=256)
def _offers(sight: Sight) -> list[tuple[tuple[Word, ...], Entry, Entry | None, str | None]]:
    """The neighbours' phrases such as "near a fence": each with its thing, the thing before it,
    and the type of its sentence's subject."""
    offers = []
    for donor, _ in sight.neighbours:
        for phrase, entry in things(donor, sight):
            link, after = donor.at(phrase.start - 1), donor.at(phrase.end)
            whole = after.tag in ("END", "CCONJ") or after.text in _BESIDE
            owned = donor.words[phrase.start].tag == "POSSESSIVE" or entry.kind == "part"
            if link.tag in ("ADP", "CCONJ") and link.text not in _BINDING and whole and not owned:
                lead = donor.words[phrase.start : phrase.body]
                nouns = [
                    word for word in donor.words[phrase.body : phrase.end] if word.tag in NOUNS
                ]
                before = donor.at(phrase.start - 2)
                host = sight.sense(before) if before.tag in NOUNS else None
                offers.append(((link, *lead, *nouns), entry, host, _subject_kind(donor, sight)))
    return list(dict.fromkeys(offers))


def _subject_kind(sentence: Sentence, sight: Sight) -> str | None:
    entry = sentence.subject and sight.sense(sentence.words[sentence.subject.head])
    return entry.kind if entry else None


def colourings(sentence: Sentence, sight: Sight, everywhere: bool = False) -> Iterator[Sentence]:
    """The colour or material that the image suggests, in place of another or where none was."""
    for phrase, thing in things(sentence, sight):
        modifiers = sentence.words[phrase.body : phrase.head]
        qualities = [
            (at, sight.sense(word._replace(tag="ADJ")))
            for at, word in enumerate(modifiers, phrase.body)
        ]
        if any(part in lexicon().qualities for part in thing.word.split()):
            continue
        if not modifiers and thing.kind in _COLOURED and (everywhere or phrase == sentence.subject):
            if thing.kind != "animal" or thing.classes & {"dog", "cat", "horse", "cow", "bird"}:
                for colour in likely_qualities(sight, "color")[:2]:
                    yield sentence.spliced(phrase.head, phrase.head, [Word(colour.word, "ADJ")])
        for at, old in qualities:
            if old and old.kind != "action" and all(word.tag != "CCONJ" for word in modifiers):
                new = likely_qualities(sight, old.kind)[0]
                if not new.is_related(old):
                    yield sentence.spliced(at, at + 1, [Word(new.word, "ADJ")])


def likely_qualities(sight: Sight, kind: str) -> list[Entry]:
    return sorted(lexicon().roots[kind].members, key=sight.entry_presence, reverse=True)


def action_swaps(sentence: Sentence, sight: Sight) -> Iterator[tuple[Sentence, int]]:
    """Another posture for a person or an animal, with the verb's position."""
    subject = sentence.subject
    if subject and _subject_kind(sentence, sight) in ("person", "animal"):
        verb, after = sentence.at(subject.end), sentence.at(subject.end + 1)
        old = sight.sense(verb) if verb.tag == "VERBING" else None
        if old and after.text in ("on", "in", "near", "next to", "beside", "in front of", "under"):
            new = sight.identify(old.lineage[-2])
            if new and new is not old:
                yield (
                    sentence.spliced(subject.end, subject.end + 1, [Word(new.word, "VERBING")]),
                    subject.end,
                )


def bare(name: Name) -> Sentence:
    """The shortest caption for a thing."""
    head = Word(name.word, "NOUNS" if name.mark == "plural" else "NOUN")
    return Sentence((A, head) if name.countable else (head,))
