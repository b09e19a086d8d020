"""Where a name goes: a pet's or a person's takes their place, a town's follows "in"."""

from collections.abc import Iterator
from itertools import takewhile

from cutline.english.phrases import Sentence
from cutline.english.tagging import NOUNS, Word
from cutline.english.vocabulary import word_set
from cutline.options.controls import BLANKS
from cutline.phrasebook.lexicon import lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.batching import Search, ask
from cutline.search.polishing import edits
from cutline.search.polishing.assembly import COMMA
from cutline.search.polishing.judges import Hearing

Placed = tuple[Sentence, float]  # With what its kind of placement adds to its merit.
# Gaps in which the language model tells what kind of name it is, and the head start of each.
_KINDS = {
    "being": ("This is my little friend, whose name is", ".", 1.5),
    "place": ("We spent our vacation in", ".", 0.0),
    "make": ("I bought a new", "from the dealer and I like the brand.", 0.0),
}
_MADE = ("vehicle", "object", "clothing", "food", "drink")
_OWNED = (*_MADE, "furniture", "place", "picture", "structure", "plant")


def is_name(text: str) -> bool:
    """Capitalised, and not because the lexicon spells it so, as it does "Dalmatian"."""
    senses = lexicon().senses.get(text.lower(), ())
    spelt = any(text in (name.word, name.plural) for _, name in senses)
    first, last = text.split()[0], text.split()[-1]
    return not spelt and first != first.lower() and last != last.lower()


def name_places(text: str, sentence: Sentence, hearing: Hearing) -> Search[list[Placed]]:
    gaps = [(before, text, after) for before, after, _ in _KINDS.values()]
    fits = dict(zip(_KINDS, (yield from ask(hearing.judges.lasting_fit, gaps)), strict=True))
    kind = max(_KINDS, key=lambda each: fits[each] + _KINDS[each][2])
    name = Word(text, "NAME")
    # Beside the rest, a name claims someone who is not there, so that is the last resort.
    taken = sentence.has("with") or hearing.rules.bars("with")
    beside = sentence.extended(Word("near" if taken else "with", "ADP"), name)
    places = list(_places(name, kind, sentence, hearing.sight))
    places = [each for each in places if hearing.allows(each[0])] or [(beside, 0)]
    # A template that opens with "a" leaves no room there for a name.
    opening = takewhile(lambda slot: slot not in BLANKS, hearing.options.template_slots)
    wants_a = [slot.lower() for slot in opening][-1:] in (["a"], ["an"])
    return [(each, bonus - 2 * (wants_a and text in each.words[0].text)) for each, bonus in places]


def _places(name: Word, kind: str, sentence: Sentence, sight: Sight) -> Iterator[Placed]:
    if kind == "place":
        yield sentence.extended(Word("in", "ADP"), name), 1.2
    named = [Word("named", "VERBED"), name]
    for rank, (phrase, entry) in enumerate(edits.things(sentence, sight)):
        single = not sentence.is_plural(phrase) and sentence.at(phrase.end).text != "of"
        lives = entry.kind in ("person", "animal") and "gathering" not in entry.classes
        late = 0.2 * rank
        if lives and single:
            yield sentence.spliced(phrase.start, phrase.end, [name]), 0.9 - late
            yield sentence.spliced(phrase.end, phrase.end, named), 0.5 - late
        elif lives and phrase == sentence.subject:
            end = sentence.group_end(phrase)
            aside = [COMMA, Word("including", "ADP"), name, *[COMMA] * (end < len(sentence.words))]
            yield sentence.spliced(end, end, aside), 0.3
        elif entry.kind in _MADE and kind == "make":
            yield sentence.spliced(phrase.head, phrase.head, [name]), 1.2 - late
        elif "toy" in entry.classes and single:
            yield sentence.spliced(phrase.end, phrase.end, named), 0.4 - late
    subject = sentence.subject
    first = sentence.at(subject.start if subject else 0)
    uncounted = first.tag in ("DET", "ADJ", *NOUNS) and first.text not in word_set("quantity")
    if subject and uncounted and edits.subject_kind(sentence, sight) in _OWNED:
        owner = Word(f"{name.text}'s", "POSSESSIVE")
        yield sentence.spliced(subject.start, subject.body, [owner]), 0
        end, belonging = sentence.group_end(subject), [Word("owned", "VERBED"), Word("by", "ADP")]
        yield sentence.spliced(end, end, [*belonging, name]), -0.08
