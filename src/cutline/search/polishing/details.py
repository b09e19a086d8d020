"""True things to add to a caption that must be long: colours, clothes, other things, the light."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cutline.english.phrases import Sentence, parsed, phrase_words
from cutline.english.tagging import Word
from cutline.models.regions import REGIONS_A_SIDE
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.search.polishing import edits
from cutline.search.polishing.judges import Hearing

_OTHERS = 7
_AND, _COMMA, _WITH = Word("and", "CCONJ"), Word(",", "PUNCT"), Word("with", "ADP")
_UNSEEN = ("part", "picture", "clothing")
_SETTINGS = {
    "room",
    "store",
    "restaurant",
    "city",
    "venue",
    "workplace",
    "station",
    "stadium",
    "farm",
    "park",
    "weather",
    "sky",
    "market",
    "outdoor area",
    "landscape",
    "garden",
    "yard",
    "meal",
}


class Detail(NamedTuple):
    role: str  # Where it goes: "opening", "colour", "clothes", "other" or "light".
    words: tuple[Word, ...]
    doubt: float  # Minus the logarithm of the chance that it is true.
    host: Word | None = None  # The noun that a colour goes before.


def lengthened(
    sentence: Sentence, low: int, high: int, hearing: Hearing
) -> Iterator[tuple[Sentence, float]]:
    """For lengths in the range, the sentence with the least doubtful details that reach them."""
    best: dict[int, tuple[float, tuple[Detail, ...]]] = {sentence.length: (0.0, ())}
    for choices in _details(sentence, hearing):
        allowed = [each for each in choices if not hearing.rules.bars(Sentence(each.words).text)]
        for doubt, chosen in list(best.values()):
            for detail in allowed:
                more = (*chosen, detail)
                others = sum(each.role == "other" for each in more)
                length = (
                    sentence.length
                    + sum(Sentence(each.words).length for each in more)
                    + min(others, 2)
                )
                if length <= high and doubt + detail.doubt < best.get(length, (math.inf,))[0]:
                    best[length] = (doubt + detail.doubt, more)
    for length, (doubt, chosen) in best.items():
        if length >= low:
            yield _assembled(sentence, chosen), doubt


def _assembled(sentence: Sentence, details: Sequence[Detail]) -> Sentence:
    for detail in details:
        if detail.role == "colour":
            at = next(
                phrase.head
                for phrase in sentence.phrases
                if sentence.words[phrase.head] is detail.host
            )
            sentence = sentence.spliced(at, at, detail.words)
    parts = {detail.role: detail.words for detail in details}
    if "clothes" in parts:
        sentence = edits.dressed(sentence, parts["clothes"][1:])
    words = [*parts.get("opening", ()), *sentence.words, *parts.get("light", ())]
    others = [detail.words for detail in details if detail.role == "other"]
    for number, other in enumerate(others):
        joints = (
            [_COMMA, _WITH] if number == 0 else [_AND] if number == len(others) - 1 else [_COMMA]
        )
        words += [*joints, *other]
    return Sentence(tuple(words))


def _details(sentence: Sentence, hearing: Hearing) -> Iterator[list[Detail]]:
    """Groups of details, of each of which one at most is used."""
    sight = hearing.sight
    named = [entry for _, entry in edits.things(sentence, sight)]
    for phrase, entry in edits.things(sentence, sight):
        if (
            phrase.body == phrase.head
            and edits.takes_a_colour(entry)
            and not edits.is_fixed(sentence, phrase)
        ):
            yield [Detail("colour", *_colour(entry, sight), host=sentence.words[phrase.head])]
    yield list(_clothes(sentence, named, sight))
    yield list(_light(sentence, hearing))
    if edits.subject_kind(sentence, sight) != "picture" and sentence.subject == next(
        iter(sentence.phrases), None
    ):
        frames = (
            {"a black and white photo of": 0.05}
            if hearing.looks.colourless
            else {"a color photo of": 0.9}
        )
        frames |= {"a close up of": 0.2} if hearing.setting("close") else {"a view of": 0.8}
        yield [
            Detail("opening", parsed(f"{frame} it").words[:-1], doubt)
            for frame, doubt in frames.items()
        ]
    for entry in _others(named, sight):
        doubt = 0.1 - math.log(sight.entry_presence(entry) + 1e-3)
        plain = edits.bare(entry, plural=sight.comes_in_numbers(entry)).words
        forms = [(plain, doubt)]
        if edits.takes_a_colour(entry):
            colour, risk = _colour(entry, sight)
            forms.append(((*plain[:-1], *colour, plain[-1]), doubt + risk))
        places = {_place(entry, sight): 0.1, "nearby": 0.15}
        yield [
            Detail("other", (*words, *phrase_words(place)), cost + risk)
            for words, cost in forms
            for place, risk in places.items()
        ]


def _colour(entry: Entry, sight: Sight) -> tuple[tuple[Word, ...], float]:
    colour = edits.colour_of(entry, sight)
    return (Word(colour.word, "ADJ"),), 0.1 - math.log(sight.colour_chances(entry)[colour])


def _clothes(sentence: Sentence, named: list[Entry], sight: Sight) -> Iterator[Detail]:
    subject = sentence.subject
    if (
        subject is None
        or sentence.is_plural(subject)
        or edits.subject_kind(sentence, sight) != "person"
    ):
        return
    if any(entry.kind == "clothing" for entry in named) or sentence.at(subject.end).tag in (
        "CCONJ",
        "ADP",
    ):
        return
    worn = (
        each
        for each in sight.common_things
        if each.classes
        & {
            "shirt",
            "jacket",
            "coat",
            "sweater",
            "dress",
            "suit",
            "hat",
            "helmet",
            "uniform",
            "swimsuit",
        }
    )
    if garment := next(worn, None):
        plain = edits.bare(garment).words
        doubt = 0.1 - math.log(sight.entry_presence(garment) + 1e-3) / 2
        colour, risk = _colour(garment, sight)
        yield Detail("clothes", (Word("in", "ADP"), *plain), doubt)
        yield Detail("clothes", (Word("in", "ADP"), *plain[:-1], *colour, plain[-1]), doubt + risk)


def _light(sentence: Sentence, hearing: Hearing) -> Iterator[Detail]:
    said = {word.text for word in sentence.words}
    if said & {
        "day",
        "night",
        "sky",
        "sunset",
        "dusk",
        "sun",
        "dark",
        "outside",
        "outdoors",
        "indoors",
    }:
        return
    if not hearing.setting("outdoors"):
        phrases = {"indoors": 0.4}
    elif not hearing.setting("day"):
        phrases = {"at night": 0.15}
    else:
        weather = "sunny" if hearing.setting("sunny") else "cloudy"
        phrases = {
            "outdoors": 0.3,
            "in daylight": 0.25,
            "during the day": 0.15,
            f"on a {weather} day": 0.3,
        }
    yield from (
        Detail("light", tuple(phrase_words(text)), doubt) for text, doubt in phrases.items()
    )


def _others(named: list[Entry], sight: Sight) -> list[Entry]:
    """The likeliest things that are neither named yet nor a second name for a named one."""
    found: list[Entry] = []
    for entry in sight.common_things:
        if entry.kind in _UNSEEN or entry.classes & _SETTINGS or edits.is_vague(entry):
            continue
        if entry.kind == "person":
            entry = entry.lineage[-1]
        if not any(_may_be_the_same(entry, other, sight) for other in (*named, *found)):
            found.append(entry)
        if len(found) == _OTHERS:
            break
    return found


def _may_be_the_same(first: Entry, second: Entry, sight: Sight) -> bool:
    shared = len(set(sight.regions(first)) & set(sight.regions(second)))
    both_alive = first.kind == second.kind and first.kind in ("person", "animal")
    named_alike = not set(first.word.split()).isdisjoint(second.word.split())
    return (
        first.is_related(second)
        or both_alive
        or named_alike
        or sight.resembles(first, second)
        or shared > (first.kind != second.kind)
    )


def _place(entry: Entry, sight: Sight) -> str:
    cells = [divmod(region, REGIONS_A_SIDE) for region in sight.regions(entry)]
    if cells and all(column < 2 for _, column in cells):
        return "on the left"
    if cells and all(column >= REGIONS_A_SIDE - 2 for _, column in cells):
        return "on the right"
    if cells and all(row >= REGIONS_A_SIDE - 2 for row, _ in cells):
        return "in the foreground"
    return "in the background" if cells and max(cells)[0] <= REGIONS_A_SIDE // 2 else "in view"
