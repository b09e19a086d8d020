"""What the things in a caption look like: their colours, fuller names and clothes."""

from collections.abc import Iterator
from itertools import product

from cutline.english.phrases import Sentence
from cutline.english.tagging import Word, Words, is_unmistakable
from cutline.english.vocabulary import word_set
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.polishing import edits
from cutline.search.polishing.assembly import Detail, assembled, doubt_of, listed
from cutline.search.polishing.colours import basic_colour, colour_of, takes_a_colour
from cutline.search.polishing.judges import Hearing

# The least chance at which a colour is put to the matcher unasked: the subject's, and any other.
_TELLING, _INCIDENTAL = 0.85, 0.93
_EVER_THERE = 2.5  # The doubt that it is of use to say "a floor", or "in a shirt".
_OUTFIT = 2  # Garments.
_STANDING_OUT = 20  # Of the nearest words, a rare one such as "wetsuit" may be used too.
_IN = Word("in", "ADP")


def telling_details(sentence: Sentence, hearing: Hearing) -> Iterator[tuple[Sentence, float]]:
    """The sentence with one clear colour, of a thing or of clothes, and the doubt."""
    subject = sentence.subject
    for choices in looks(sentence, hearing, at_length=False):
        for detail in choices:
            central = detail.role == "clothes" or (subject and detail.position == subject.head)
            most = doubt_of(_TELLING if central else _INCIDENTAL)
            if (
                detail.doubt < most
                and len(detail.words) < 5
                and not sentence.has(*(each.text for each in detail.words if each.tag == "ADJ"))
            ):
                yield assembled(sentence, [detail]), detail.doubt


def adjectives_for(head: Word, hearing: Hearing) -> dict[str, float]:
    """A noun's colour and what the neighbours call it, with the doubt that each is true."""
    sight = hearing.sight
    offers: dict[str, float] = {}
    for rank, (sentence, _) in enumerate(sight.neighbours):
        before = sentence.at(sentence.words.index(head) - 1) if head in sentence.words else None
        if before is None or before.text in {*lexicon().qualities, *word_set("quantity")}:
            continue
        if before.tag == "ADJ" and is_unmistakable(before):
            offers.setdefault(before.text, 0.1 + 0.002 * rank)
    entry = sight.sense(head)
    if entry and (takes_a_colour(entry) or entry.kind == "animal"):
        colour, chance = colour_of(entry, sight)
        if is_unmistakable(Word(colour, "ADJ")):
            offers[colour] = 0.3 * (1 - chance)
    return offers


def looks(sentence: Sentence, hearing: Hearing, at_length: bool) -> Iterator[list[Detail]]:
    sight = hearing.sight
    named = dict(edits.things(sentence, sight))
    for phrase, entry in named.items():
        modifiers = sentence.words[phrase.body : phrase.head]
        plain = not any(map(basic_colour, modifiers)) if at_length else not modifiers
        at = phrase.body + sum(
            word.tag == "ADJ" and word.text not in lexicon().qualities for word in modifiers
        )
        if plain and not edits.is_fixed(sentence, phrase) and _has_colour(entry, sight, at_length):
            colour, chance = colour_of(entry, sight)
            yield [Detail("inline", (Word(colour, "ADJ"),), doubt_of(chance), position=at)]
    senses = (lexicon().senses.get(word.text, ()) for word in sentence.words)
    if all(entry.kind != "clothing" for each in senses for entry, _ in each):
        yield list(_clothes(sentence, hearing))


def _has_colour(entry: Entry, sight: Sight, at_length: bool) -> bool:
    return takes_a_colour(entry, at_length) and not sight.looks.is_colourless


def wordings(
    entry: Entry, words: Words, chance: float, sight: Sight
) -> Iterator[tuple[Words, float]]:
    """A thing alone, with its colour, and by a fuller name such as "brick wall"."""
    *article, noun = words
    yield words, doubt_of(chance) + _EVER_THERE * (entry.word in word_set("ever there"))
    if _has_colour(entry, sight, at_length=True):
        colour, sure = colour_of(entry, sight)
        yield (*article, Word(colour, "ADJ"), noun), doubt_of(chance * sure)
    exact = sight.fullest(entry)
    if exact and exact.word.endswith(f" {entry.word}") and noun.text == entry.word:
        yield (
            (*article, noun._replace(text=exact.word)),
            doubt_of(min(chance, sight.entry_presence(exact))),
        )


def _clothes(sentence: Sentence, hearing: Hearing) -> Iterator[Detail]:
    """One garment or two."""
    subject, sight = sentence.subject, hearing.sight
    if not subject or sentence.is_plural(subject):
        return
    if sentence.at(subject.end).text in ("and", "of", ",", "wearing", "named"):
        return
    head = sentence.head(subject)
    wearer = hearing.subject if head.tag == "NAME" else sight.sense(head)
    if not wearer or wearer.kind != "person" or "gathering" in wearer.classes:
        return
    garments: list[Entry] = []
    seen = (*sight.ranked[:_STANDING_OUT], *sight.common_things)
    clothes = (each for each in seen if each.classes & word_set("garment"))
    for each in sorted(clothes, key=sight.entry_presence, reverse=True):
        if not any(each.is_related(worn) or sight.confuses(each, worn) for worn in garments):
            garments.append(each)
        if len(garments) == _OUTFIT:
            break
    ways = [
        list(wordings(each, edits.bare(each).words, sight.entry_presence(each), sight))
        for each in garments
    ]
    for count in range(1, len(ways) + 1):
        for outfit in product(*ways[:count]):
            words, doubts = zip(*outfit, strict=True)
            yield Detail("clothes", (_IN, *listed(words)), sum(doubts))
