"""True things to add to a caption that must be long: colours, clothes, other things, the light."""

import math
from collections.abc import Iterator, Sequence

from cutline.english.phrases import Sentence, parsed, phrase_words
from cutline.english.tagging import Word, Words, is_unmistakable
from cutline.english.vocabulary import word_set
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.polishing import edits, framing, light
from cutline.search.polishing.assembly import (
    COMMA,
    WITH,
    Detail,
    assembled,
    least_doubtful,
    listed,
)
from cutline.search.polishing.company import others, unnamed_things
from cutline.search.polishing.judges import Hearing

# The most doubt at which a detail is put to the matcher unasked: the subject's, and any other.
_TELLING, _INCIDENTAL = 1.0, 0.5
_ENOUGH_PIXELS = 0.25  # The share of a colour where a thing shows, for it to be that colour.
_FALSEHOOD = 6  # How many times worse it is to name an absent thing than to say an idle phrase.
_DULL_DOUBT = 0.3  # Anything looks brown or gray in poor light.
_LOOKS_LIKE = {"gold": "yellow", "silver": "gray"}
_IN = Word("in", "ADP")


def lengthened(
    sentence: Sentence, low: int, high: int, hearing: Hearing, closing: Sequence[str] = ()
) -> Iterator[tuple[Sentence, float]]:
    """The sentence with details, at each length in the range, and their doubt."""
    sentence = sentence.as_a_phrase()  # Details are phrases, which cannot be joined to a clause.
    offers = _details(sentence, hearing, bool(closing))
    return least_doubtful(sentence, offers, low, high, hearing.rules, closing)


def telling_details(sentence: Sentence, hearing: Hearing) -> Iterator[tuple[Sentence, float]]:
    """The sentence with one clear colour, of a thing or of clothes, and the doubt."""
    subject = sentence.subject
    for choices in _looks(sentence, hearing):
        for detail in choices:
            central = detail.role == "clothes" or (subject and detail.position == subject.head)
            most = _TELLING if central else _INCIDENTAL
            if detail.doubt < most and not sentence.has(
                *(each.text for each in detail.words if each.tag == "ADJ")
            ):
                yield assembled(sentence, [detail]), detail.doubt


def with_company(sentence: Sentence, sight: Sight) -> Iterator[tuple[Sentence, float]]:
    """The sentence, or its subject alone, near one or two other things, and the doubt."""
    if not (subject := sentence.subject):
        return
    alone = Sentence(sentence.words[: subject.end])
    acting = Sentence(sentence.words[: subject.end + 1])
    idle = sentence.at(subject.end).text in word_set("still") | word_set("whole alone")
    for stem in (sentence, alone, *[acting] * idle):
        named = [entry for _, entry in edits.things(stem, sight)]
        rest = [
            each
            for each in unnamed_things(named, sight)
            if " " not in each.word and each.names[0].countable
        ]
        inside = bool(named) and named[-1].kind == "place" and stem is alone
        link = WITH if inside else Word("near", "ADP")
        for count in range(1, min(2, len(rest)) + 1):
            things = listed([edits.bare(each).words for each in rest[:count]])
            yield (
                stem.extended(link, *things),
                0.1 * sum(1 - sight.entry_presence(each) for each in rest[:count]),
            )


def adjectives_for(head: Word, hearing: Hearing) -> dict[str, float]:
    """A noun's colour and what the neighbours call it, with the doubt that each is true."""
    sight = hearing.sight
    offers: dict[str, float] = {}
    for rank, (sentence, _) in enumerate(sight.neighbours):
        before = sentence.at(sentence.words.index(head) - 1) if head in sentence.words else None
        if before is None or before.text in {*lexicon().qualities, *word_set("quantity")}:
            continue
        if before.tag == "ADJ" and is_unmistakable(before):
            offers.setdefault(before.text, 0.06 + 0.002 * rank)
    entry = sight.sense(head)
    if entry and (edits.takes_a_colour(entry) or entry.kind == "animal"):
        colour = edits.colour_of(entry, sight)
        if is_unmistakable(Word(colour.word, "ADJ")):
            offers[colour.word] = 0.2 * (1 - edits.colours_of(entry, sight)[colour])
    return offers


def _details(sentence: Sentence, hearing: Hearing, must_close: bool) -> Iterator[list[Detail]]:
    """Groups of details, of each of which one at most is used."""
    sight = hearing.sight
    named = [entry for _, entry in edits.things(sentence, sight)]
    yield from _looks(sentence, hearing)
    rooms = (sight.sense(Word(word, "NOUN")) for word in sentence.content)
    in_a_room = any(each and "room" in each.classes for each in rooms)
    if not sentence.has(*word_set("light")):
        times = light.time_and_weather(hearing)
        if in_a_room:
            times.pop("indoors", None)
        yield _phrases("light", times)
    framed = "of" in hearing.options.template_slots[:4]
    if sentence.subject and sentence.subject.start == 0 and sentence.can_be_framed and not framed:
        frames = light.frames(hearing).items()
        yield [Detail("opening", parsed(f"{text} it").words[:-1], doubt) for text, doubt in frames]
    alone = len(named) == 1 and sentence.last_phrase is not None
    if alone or must_close:
        yield _phrases("position", framing.positions(hearing, alone))
    peopled = sight.support(lexicon().roots["person"]) > 0.2 or any(
        each.kind == "person" for each in named
    )
    colours = [
        Detail("shades", (COMMA, Word(text, "ADV")), doubt)
        for text, doubt in light.shades(hearing, peopled).items()
    ]
    if not in_a_room and all(each.kind != "place" for each in named):
        colours += _phrases("backdrop", light.backdrops(hearing))
    yield colours
    for other in others(sentence, hearing):
        yield [
            Detail("other", words, doubt + risk, place=phrase_words(place))
            for words, doubt in _wordings(other.entry, other.words, other.chance, hearing)
            for place, risk in other.places.items()
        ]


def _phrases(role: str, doubts: dict[str, float]) -> list[Detail]:
    return [Detail(role, phrase_words(text), doubt) for text, doubt in doubts.items()]


def _looks(sentence: Sentence, hearing: Hearing) -> Iterator[list[Detail]]:
    named = dict(edits.things(sentence, hearing.sight))
    for phrase, entry in named.items():
        plain = phrase.body == phrase.head and not edits.is_fixed(sentence, phrase)
        if plain and edits.takes_a_colour(entry) and not hearing.looks.is_colourless:
            yield [Detail("colour", *_colour(entry, hearing), position=phrase.head)]
    if all(entry.kind != "clothing" for entry in named.values()):
        yield list(_clothes(sentence, hearing))


def _wordings(
    entry: Entry, words: Words, chance: float, hearing: Hearing
) -> Iterator[tuple[Words, float]]:
    """A thing without its colour and with it."""
    *article, noun = words
    doubt = 0.1 - _FALSEHOOD * math.log(chance + 1e-3)
    yield (*article, noun), doubt
    if noun.tag == "NOUN" and edits.takes_a_colour(entry) and not hearing.looks.is_colourless:
        colour, risk = _colour(entry, hearing)
        yield (*article, *colour, noun), doubt + 1.5 * risk


def _colour(entry: Entry, hearing: Hearing) -> tuple[Words, float]:
    """The matcher lends a thing the colours of its surroundings, so the pixels must agree."""
    colour, chance = next(iter(edits.colours_of(entry, hearing.sight).items()))
    basic = _LOOKS_LIKE.get(colour.word, colour.lineage[-2].word)
    regions = hearing.sight.regions(entry)
    seen = hearing.looks.share_within(regions, basic) if regions else 1
    doubt = 0.1 - math.log(chance) + 5 * max(0, _ENOUGH_PIXELS - seen)
    return (Word(colour.word, "ADJ"),), doubt + _DULL_DOUBT * (basic in ("brown", "gray"))


def _clothes(sentence: Sentence, hearing: Hearing) -> Iterator[Detail]:
    subject, sight = sentence.subject, hearing.sight
    if not subject or sentence.is_plural(subject):
        return
    if sentence.at(subject.end).text in ("and", "of", ",", "wearing"):
        return
    wearer = sight.sense(sentence.head(subject))
    garment = next(
        (each for each in sight.common_things if each.classes & word_set("garment")), None
    )
    if garment and wearer and wearer.kind == "person" and "gathering" not in wearer.classes:
        # That a person wears something is certain, and "in a shirt" says little.
        chance = math.sqrt(sight.entry_presence(garment))
        for words, doubt in _wordings(garment, edits.bare(garment).words, chance, hearing):
            yield Detail(
                "clothes", (_IN, *words), doubt / 2 + 0.5 * all(each.tag != "ADJ" for each in words)
            )
