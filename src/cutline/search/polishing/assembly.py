"""Choosing the details that bring a caption to a length, and putting them in order."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cutline.english.phrases import Sentence
from cutline.english.tagging import NOUNS, Word, Words
from cutline.english.words import words_of
from cutline.search.polishing import edits
from cutline.search.rules import Rules, fits_template

_AFTER = ("position", "light", "backdrop", "other", "shades")  # In the order that they are said.
_AND, COMMA, WITH = Word("and", "CCONJ"), Word(",", "PUNCT"), Word("with", "ADP")


class Detail(NamedTuple):
    role: str  # Where it goes: "opening", "colour", "clothes", "other", or one of `_AFTER`.
    words: Words
    doubt: float  # Minus the logarithm of the chance that it is true, or that it is of use.
    position: int = 0  # Of the noun that a colour goes before.
    place: Words = ()  # Where another thing is.
    closes: bool = False  # Whether it is the ending that a template asks for.


def least_doubtful(
    sentence: Sentence,
    offers: Iterable[Sequence[Detail]],
    low: int,
    high: int,
    rules: Rules,
    closing: Sequence[str],
) -> Iterator[tuple[Sentence, float]]:
    """For lengths in the range, the sentence with the least doubtful details that reach them.

    One at most is taken from each group of offers. With `closing`, the slots of a template,
    the last detail fits those.
    """
    best: dict[tuple[int, bool], tuple[float, tuple[Detail, ...]]]
    best = {(sentence.length, False): (0.0, ())}
    for choices in offers:
        allowed = [
            each._replace(closes=bool(closing) and _fits(each, closing))
            for each in choices
            if not rules.bars(Sentence(each.words + each.place).text)
            and _nouns(each.words).isdisjoint(sentence.content)
        ]
        for (_, closed), (doubt, chosen) in list(best.items()):
            said = {noun for each in chosen if not each.place for noun in _nouns(each.words)}
            for detail in (
                each for each in allowed if said.isdisjoint(_nouns(each.words + each.place))
            ):
                length = sentence.length + _added_length((*chosen, detail))
                state = (length, closed or detail.closes)
                if length <= high and doubt + detail.doubt < best.get(state, (math.inf,))[0]:
                    best[state] = (doubt + detail.doubt, (*chosen, detail))
    link = _AND if rules.bars("with") else WITH
    for (length, closed), (doubt, chosen) in best.items():
        if length >= low and closed == bool(closing):
            yield assembled(sentence, chosen, link), doubt


def _nouns(words: Words) -> set[str]:
    return {word.text for word in words if word.tag in NOUNS}


def _fits(detail: Detail, closing: Sequence[str]) -> bool:
    ending = detail.place or (detail.words if detail.role in _AFTER else ())
    return fits_template(words_of(Sentence(ending).text), closing)


def _added_length(details: Sequence[Detail]) -> int:
    places = [detail.place for detail in details if detail.role == "other"]
    distinct = set(places)
    joints = min(2, len(distinct)) + sum(places.count(place) > 1 for place in distinct)
    parts = (*(detail.words for detail in details), *distinct)
    return joints + sum(
        word.text.count(" ") + 1 for words in parts for word in words if word != COMMA
    )


def assembled(sentence: Sentence, details: Sequence[Detail], link: Word = WITH) -> Sentence:
    by_place: dict[Words, list[Words]] = defaultdict(list)
    for detail in sorted(details, key=lambda each: -each.position):
        if detail.role == "colour":
            sentence = sentence.spliced(detail.position, detail.position, detail.words)
        elif detail.role == "other":
            by_place[detail.place].append(detail.words)
    parts = {detail.role: detail.words for detail in details}
    if "clothes" in parts:
        sentence = edits.dressed(sentence, parts["clothes"][1:])
    last = next((each for each in reversed(details) if each.closes), None)
    places = sorted(by_place, key=lambda place: last is not None and place == last.place)
    groups = [listed(by_place[place]) + place for place in places]
    pause = (COMMA,) if sentence.length > 5 or "backdrop" in parts else ()
    ending = sentence.last_phrase
    if ending and sentence.link(ending) == "with" and parts.keys().isdisjoint(_AFTER[:3]):
        lead = listed([(), *groups])  # The list that the sentence has begun goes on.
    else:
        lead = (*pause, link, *listed(groups)) if groups else ()
    parts["other"] = lead if groups else ()
    order = sorted(_AFTER, key=lambda role: last is not None and role == last.role)
    after = (word for role in order for word in parts.get(role, ()))
    return Sentence((*parts.get("opening", ()), *sentence.words, *after))


def listed(items: Sequence[Words]) -> Words:
    *first, last = items
    words = [word for item in first for word in (*item, COMMA)]
    return (*words[:-1], _AND, *last) if first else last
