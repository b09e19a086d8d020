"""A caption word by word: how much the image supports each, and what could stand in its place.

Words are numbered from 0, as `supported_words` lists them. A phrase such as "next to" is one word.
"""

from collections.abc import Collection, Iterator
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from cutline.english.phrases import NounPhrase, Sentence, parsed
from cutline.english.tagging import NOUNS, VERBS, Word, tagged
from cutline.english.words import folded
from cutline.errors import CutlineError
from cutline.phrasebook.corpus import plain
from cutline.phrasebook.lexicon import QUALITIES, Entry, lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.polishing.people import is_tactless
from cutline.search.rules import Rules

LONGEST_CAPTION = 2000
_VISIBLE = (*NOUNS, *VERBS, "ADJ")
_SCORED = 12  # Each alternative costs a pass through the matcher.
_NEAR_KIN = 4
_DOUBTFUL = 0.5


class SupportedWord(NamedTuple):
    text: str
    support: float | None  # From 0 to 1. None for a word that names nothing visible.
    is_punctuation: bool


class Alternative(NamedTuple):
    word: str | None  # None where the word is left out, with whatever depends on it.
    text: str
    gain: float  # In the matcher's cosine, over the caption as it stands.


def supported_words(text: str, sight: Sight) -> list[SupportedWord]:
    """Works for any caption, whoever wrote it."""
    sentence = _sentence(text)
    measures = {each.head for each in sentence.phrases if sentence.measures(each)}
    return [
        SupportedWord(
            written.text,
            round(sight.presence(word), 3) if word.tag in _VISIBLE and at not in measures else None,
            word.tag == "PUNCT",
        )
        for at, (word, written) in enumerate(zip(sentence.words, tagged(text), strict=True))
    ]


def confidence_in(text: str, sight: Sight) -> float:
    """What the default method would report, had it written these words."""
    return sight.confidence(text, *_cosines([text], sight))


def alternatives(text: str, position: int, sight: Sight, rules: Rules) -> list[Alternative]:
    """The caption with another word at this position, the best match for the image first."""
    sentence = _sentence(text, [position])
    was_obedient = rules.allows(text)

    def is_fit(word: str | None, changed: Sentence) -> bool:
        obeys = rules.allows(changed.text) if was_obedient else not rules.bars(word or "")
        return obeys and changed.text != sentence.text and not is_tactless(changed, sight)

    swaps = ((word, each) for word, each in _swaps(sentence, position, sight) if is_fit(word, each))
    offers: dict[str, str | None] = {_text(each): word for word, each in islice(swaps, _SCORED)}
    if (shorter := _without(sentence, position)) and is_fit(None, shorter):
        offers.setdefault(_text(shorter), None)
    now, *cosines = _cosines([text, *offers], sight)
    found = [
        Alternative(word, changed, round(cosine - now, 4))
        for (changed, word), cosine in zip(offers.items(), cosines, strict=True)
    ]
    return sorted(found, key=lambda each: -each.gain)


def template_keeping(text: str, locked: Collection[int]) -> str:
    """A `template` that holds the words at these positions and leaves the rest open."""
    _sentence(text, locked)
    words = [(at in locked, word.text) for at, word in enumerate(tagged(text)) if folded(word.text)]
    runs = groupby(words, key=lambda each: each[0])
    return " ".join(" ".join(word for _, word in run) if kept else "..." for kept, run in runs)


def _sentence(text: str, positions: Collection[int] = ()) -> Sentence:
    if len(text) > LONGEST_CAPTION:
        raise CutlineError(f"a caption may have {LONGEST_CAPTION:,} letters at most")
    if not folded(text):
        raise CutlineError("the caption has no word in it")
    sentence = parsed(text)
    for position in positions:
        if not 0 <= position < (count := len(sentence.words)):
            raise CutlineError(f"the caption has words 0 to {count - 1}, and no word {position}")
    return sentence


def _text(sentence: Sentence) -> str:
    return sentence.text[:-1] if sentence.words[-1].tag == "PUNCT" else sentence.text


def _cosines(texts: list[str], sight: Sight) -> list[float]:
    return (sight.matcher.embed_texts([plain(text) for text in texts]) @ sight.vector).tolist()


def _swaps(sentence: Sentence, at: int, sight: Sight) -> Iterator[tuple[str, Sentence]]:
    """Each new word with its sentence, the most promising first."""
    word = sentence.words[at]
    phrase = next((each for each in sentence.phrases if each.head == at), None)
    if phrase and not sentence.measures(phrase):
        named = {sight.sense(each) for each in sentence.words}
        for entry in dict.fromkeys(_things_for(word, sight)):
            name = entry.names[0]
            if entry not in named and (changed := sentence.with_noun(phrase, name)):
                yield name.plural if sentence.is_plural(phrase) else name.word, changed
        return
    quality = lexicon().qualities.get(word.text.lower())
    if quality and quality.kind == "action" and sentence.at(at + 1).tag not in ("ADP", "END"):
        quality = None  # The lexicon's verbs take no object.
    kin = [each.word for each in _relatives(quality, sight)] if quality else []
    taken = {each.text for each in sentence.words if each.tag != "ADP"}
    said = _said_in_its_place(sentence, at, sight)
    for new in dict.fromkeys([*kin[: _SCORED - _NEAR_KIN], *said]):
        changed = sentence.spliced(at, at + 1, [Word(new, word.tag)])
        if new not in taken and _is_idiomatic(changed, at, sight):
            yield new, changed


def _is_idiomatic(sentence: Sentence, at: int, sight: Sight) -> bool:
    """Whether the phrasebook knows the verb with its preposition: no one is "holding behind"."""
    return all(
        sight.book.pair_counts[verb.text.split()[-1], link.text.split()[0]]
        for verb, link in pairwise(map(sentence.at, (at - 1, at, at + 1)))
        if verb.tag in VERBS and link.tag == "ADP"
    )


def _things_for(word: Word, sight: Sight) -> list[Entry]:
    """Its relatives and, where the word is in doubt, what the image does show."""
    old = sight.sense(word)
    kin = _relatives(old, sight) if old else []
    if old and (old.kind == "person" or sight.presence(word) > _DOUBTFUL):
        return kin
    seen = [each for each in sight.likely_words if each.kind not in QUALITIES]
    return [*sorted(seen[: 2 * _NEAR_KIN], key=sight.score)[-_NEAR_KIN:], *kin, *seen]


def _relatives(entry: Entry, sight: Sight) -> list[Entry]:
    """Its general word, then the image's favourites among its kinds and in ever wider circles."""
    found = [entry.general] if entry.general and entry.general.parent else []
    for circle in entry.lineage:
        members = lexicon().entries[circle.rows.start : circle.rows.stop]
        others = (each for each in members if each is not entry and each not in found)
        found += sorted(others, key=sight.score, reverse=True)[:_NEAR_KIN]
    return found


def _said_in_its_place(sentence: Sentence, at: int, sight: Sight) -> Iterator[str]:
    """Words that the image's nearest sentences use in the same way."""
    if (use := _use(sentence, at, sight)) is not None:
        for neighbour, _ in sight.neighbours:
            for position, word in enumerate(neighbour.words):
                if word.tag == sentence.words[at].tag and _use(neighbour, position, sight) == use:
                    yield word.text


def _use(sentence: Sentence, at: int, sight: Sight) -> object:
    """What a word is used with: the type of thing that follows it or, for a verb, that acts."""

    def type_of(phrase: NounPhrase | None) -> str | None:
        entry = phrase and sight.sense(sentence.words[phrase.head])
        return entry.kind if entry else None

    word, following = sentence.words[at], sentence.at(at + 1)
    if word.tag in VERBS:
        actor = next((each for each in reversed(sentence.phrases) if each.head < at), None)
        return type_of(actor), following.tag in ("ADP", "ADV", "END")
    if word.tag in (*_VISIBLE, "ADP") and word.text != "of":
        phrase = next((each for each in sentence.phrases if each.head >= at), None)
        return type_of(phrase) if phrase and phrase.head > at else None
    return None


def _without(sentence: Sentence, at: int) -> Sentence | None:
    spans = [*(each[-2:] for each in sentence.modifier_spans()), *sentence.optional_spans()]
    around = [(end - start, start, end) for start, end in spans if start <= at < end]
    return sentence.spliced(*min(around)[1:]) if around else None
