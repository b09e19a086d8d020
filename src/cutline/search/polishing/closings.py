"""Ending a caption as a template asks, as "on the _" does."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from cutline.english.phrases import Sentence, is_countable, phrase_words
from cutline.english.tagging import Word
from cutline.english.vocabulary import word_set
from cutline.options.controls import BLANKS
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.search.polishing import edits
from cutline.search.polishing.colours import colour_of

_POSITIONS = (
    "nearby",
    "picture",
    "center",
    "frame",
    "background",
    "foreground",
    "left",
    "right",
    "side",
)
_ARTICLES = ("a", "an", "the")
_SETTINGS = ("place", "structure", "furniture")
_THE = Word("the", "DET")
_CLOSINGS = 4


def with_the(sentence: Sentence, sight: Sight) -> Iterator[tuple[Sentence, float]]:
    """The sentence, with "the" for one of its articles, and ending on "the" and one noun."""
    yield sentence, 0
    worn = {each.start for each, entry in edits.things(sentence, sight) if entry.kind == "clothing"}
    for at, word in enumerate(sentence.words):
        if word.text in ("a", "an") and at not in worn:
            yield sentence.spliced(at, at + 1, [_THE]), 0.03
    last = sentence.last_phrase
    if last and last.start and (entry := sight.sense(head := sentence.head(last))):
        if entry.kind in ("part", "clothing") or sentence.words[last.start].tag == "POSSESSIVE":
            return
        short = edits.last_word_of(entry) if head.tag == "NOUN" else None
        noun = Word(short.word, "NOUN") if short else head
        yield sentence.spliced(last.start, last.end, [_THE, noun]), 0.04


def closed(
    body: Sentence, closing: Sequence[str], sight: Sight
) -> Iterator[tuple[Sentence, float]]:
    blanks = [at for at, slot in enumerate(closing) if slot in BLANKS]
    if blanks and (
        body.words[-1].tag == "ADV" or body.words[-1].text in {*word_set("light"), *_POSITIONS}
    ):
        return
    things = dict(edits.things(body, sight))
    placed = any(
        body.link(phrase) in edits.AROUND and each.kind in _SETTINGS
        for phrase, each in things.items()
    )
    placed = placed or edits.subject_kind(body, sight) == "place"
    if blanks and placed and closing[0].lower() in edits.AROUND:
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
    blanks = [at for at, slot in enumerate(closing) if slot in BLANKS]
    if not blanks:
        return [([], 0)]
    link, article = closing[0].lower(), closing[blanks[0] - 1].lower()
    nouns: dict[str, tuple[list[str], float]] = {}
    afloat = any(each.classes & {"water", "boat", "sky"} for each in named)
    if article == "the" and len(blanks) == 1 and link == "on" and not afloat:
        nouns["ground" if sight.outdoors > 0 else "floor"] = ([], 0.45)
    for entry in sight.common_things[:30]:
        if " " in entry.word or entry.kind == "person" or entry.is_vague:
            continue
        if any(entry.is_related(each) or sight.resembles(entry, each) for each in named):
            continue
        usual = sight.book.usage.takes(link, entry.word)
        # Anything can be beside anything, but only its own setting can be around or under it.
        holds = link not in edits.AROUND or _is_said_of(named, link, entry, sight)
        if holds and usual > 0.1 and (article not in ("a", "an") or is_countable(entry.word)):
            lead = [] if article in _ARTICLES else ["a" if is_countable(entry.word) else "the"]
            modifiers = [*lead, colour_of(entry, sight)[0]][: len(blanks) - 1]
            if len(modifiers) == len(blanks) - 1 and (modifiers or not lead or lead == ["the"]):
                nouns[entry.word] = (
                    modifiers,
                    0.7 * (1 - sight.entry_presence(entry)) + 0.1 * (1 - usual),
                )
    offers = [([*modifiers, noun], cost) for noun, (modifiers, cost) in nouns.items()]
    return sorted(offers, key=lambda offer: offer[1])[:_CLOSINGS]


def _is_said_of(named: Sequence[Entry], link: str, setting: Entry, sight: Sight) -> bool:
    """Whether a sentence near the image puts the caption's subject in this setting."""
    if setting.kind not in _SETTINGS or not named:
        return False
    for sentence, _ in sight.neighbours:
        found = list(edits.things(sentence, sight))
        if (
            found
            and found[0][1].is_related(named[0])
            and any(entry is setting and sentence.link(phrase) == link for phrase, entry in found)
        ):
            return True
    return False
