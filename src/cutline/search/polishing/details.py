"""True things to add to a caption that must be long: colours, clothes, other things, the light."""

from collections.abc import Iterator, Sequence

from cutline.english.phrases import Sentence, parsed, phrase_words
from cutline.english.tagging import Word, Words
from cutline.english.vocabulary import word_set
from cutline.phrasebook.lexicon import lexicon
from cutline.phrasebook.sight import Sight, is_scene
from cutline.search.polishing import edits, framing, light
from cutline.search.polishing.assembly import (
    COMMA,
    WITH,
    Detail,
    doubt_of,
    least_doubtful,
    listed,
)
from cutline.search.polishing.company import chance_besides, others, unnamed_things
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.looks import looks, wordings

# The doubt that a true detail is of use: a vague place, a named thing's, a close-up's depth.
_NEARBY, _WHERE, _SHALLOW = 0.8, 0.5, 2.5
_NOT_PLACED = ("clothing", "part", "picture", "food", "drink")
_FRONT = Word("foreground", "NOUN")
_LONGER_WAYS = {"{} side": 0.3, "{} of the frame": 0.9, "{} side of the frame": 1.1}


def lengthened(
    sentence: Sentence, low: int, high: int, hearing: Hearing, closing: Sequence[str] = ()
) -> Iterator[tuple[Sentence, float]]:
    """The sentence with details, at each length in the range, and their doubt."""
    sentence = sentence.as_a_phrase()  # Details are phrases, which cannot be joined to a clause.
    offers = _details(sentence, hearing, bool(closing))
    link = _link(sentence, hearing)
    return least_doubtful(sentence, offers, low, high, hearing.rules, closing, link)


def _link(sentence: Sentence, hearing: Hearing) -> Word:
    """What joins other things to the sentence: "with", unless that is banned."""
    holds = edits.subject_kind(sentence, hearing.sight) == "place"
    links = ["featuring"] * holds + ["plus"]
    links = ["with", *(each for each in links if not sentence.has(each))]
    allowed = (Word(each, "ADP") for each in links if not hearing.rules.bars(each))
    return next(allowed, Word("and", "CCONJ"))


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
                0.3 * sum(1 - chance_besides(named, each, sight) for each in rest[:count]),
            )


def _details(sentence: Sentence, hearing: Hearing, must_close: bool) -> Iterator[list[Detail]]:
    """Groups of details, of each of which one at most is used."""
    sight = hearing.sight
    named = [entry for _, entry in edits.things(sentence, sight)]
    yield from looks(sentence, hearing, at_length=True)
    rooms = (sight.sense(Word(word, "NOUN")) for word in sentence.content)
    in_a_room = any(each and "room" in each.classes for each in rooms)
    if sentence.content.isdisjoint(word_set("light")):
        times = light.time_and_weather(hearing)
        if in_a_room:
            times.pop("indoors", None)
        yield _phrases("light", times)
    framed = "of" in hearing.options.template_slots[:4]
    if sentence.subject and sentence.subject.start == 0 and sentence.can_be_framed and not framed:
        frames = light.frames(hearing).items()
        yield [Detail("opening", parsed(f"{text} it").words[:-1], doubt) for text, doubt in frames]
    yield from _whereabouts(sentence, hearing)
    if must_close:
        yield _phrases("closing", {"in the picture": 4})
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
            Detail("other", words, doubt + risk, place=place)
            for words, doubt in wordings(other.entry, other.words, other.chance, sight)
            for place, risk in (_places(other.places) | {phrase_words("nearby"): _NEARBY}).items()
        ]


def _whereabouts(sentence: Sentence, hearing: Hearing) -> Iterator[list[Detail]]:
    """Where the things are that a sentence has named: the last, and those that it lists."""
    sight = hearing.sight
    shallow = _SHALLOW * (light.close_up_chance(sight) > 0.5)
    named = dict(edits.things(sentence, sight))
    for phrase, entry in named.items():
        is_listed = sentence.link(phrase) == "with" and sentence.at(phrase.end).text == "and"
        if not is_listed and phrase != sentence.last_phrase:
            continue
        # After "a surfer in the water", "on the left" is read as being about the surfer.
        if sentence.link(phrase) in edits.AROUND or edits.is_fixed(sentence, phrase):
            entry = next(iter(named.values()))
        if not is_scene(entry) and entry.kind not in _NOT_PLACED:
            role = "inline" if is_listed else "position"
            yield [
                Detail(role, place, _WHERE + risk + shallow * (_FRONT in place), phrase.end)
                for place, risk in _places(framing.places(entry, sight)).items()
            ]


def _places(chances: dict[str, float]) -> dict[Words, float]:
    doubts = {place: doubt_of(chance) for place, chance in chances.items() if chance > 0.6}
    for place, doubt in list(doubts.items()):
        if place.startswith("on "):
            doubts |= {way.format(place): doubt + more for way, more in _LONGER_WAYS.items()}
        elif place == "in the center":
            doubts |= {place: doubt + 0.4, f"{place} of the frame": doubt + 1.3}
    return {phrase_words(place): doubt for place, doubt in doubts.items()}


def _phrases(role: str, doubts: dict[str, float]) -> list[Detail]:
    return [Detail(role, phrase_words(text), doubt) for text, doubt in doubts.items()]
