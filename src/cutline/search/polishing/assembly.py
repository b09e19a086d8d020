"""Choosing the details that bring a caption to a length, and putting them in order."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cutline.english.phrases import Sentence
from cutline.english.tagging import NOUNS, Word, Words
from cutline.english.words import words_of
from cutline.search.polishing import edits
from cutline.search.rules import Rules, fits_template

# In the order that they are said.
_AFTER = ("position", "light", "backdrop", "other", "shades", "closing")
_SAID_ONCE = {"left", "right", "setting"}  # Which are not always tagged as nouns.
_FALSEHOOD = 11  # The doubt of a wrong word, for each nat.
_AND, COMMA, WITH = Word("and", "CCONJ"), Word(",", "PUNCT"), Word("with", "ADP")


def doubt_of(chance: float) -> float:
    """Of a detail with this chance of being true. A phrase that only fills has 3 or more."""
    return -_FALSEHOOD * math.log(chance + 1e-4)


class Detail(NamedTuple):
    role: str  # Where it goes: "opening", "inline", "clothes", or one of `_AFTER`.
    words: Words
    doubt: float  # That it is true, or that it is of use.
    position: int = 0  # Where an inline one goes.
    place: Words = ()  # Where another thing is.
    closes: bool = False  # Whether it is the ending that a template asks for.


def least_doubtful(
    sentence: Sentence,
    offers: Iterable[Sequence[Detail]],
    low: int,
    high: int,
    rules: Rules,
    closing: Sequence[str],
    link: Word,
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
            for detail in (each for each in allowed if _goes_with(each, chosen)):
                length = sentence.length + _added_length((*chosen, detail))
                state = (length, closed or detail.closes)
                if length <= high and doubt + detail.doubt < best.get(state, (math.inf,))[0]:
                    best[state] = (doubt + detail.doubt, (*chosen, detail))
    for (length, closed), (doubt, chosen) in best.items():
        if length >= low and closed == bool(closing):
            yield assembled(sentence, chosen, link), doubt


def _goes_with(detail: Detail, chosen: Sequence[Detail]) -> bool:
    """Whether it repeats no noun, though things in the very same place are listed together."""
    after = [each for each in (*chosen, detail) if each.role in _AFTER]
    if len(after) > 1 and any(each.closes and each.role == "position" for each in after):
        return False  # It would be moved away from the thing that it places.
    nouns = _nouns(detail.words + detail.place)
    return all(
        nouns.isdisjoint(_nouns(each.words + each.place * (each.place != detail.place)))
        for each in chosen
    )


@lru_cache(maxsize=2000)
def _nouns(words: Words) -> frozenset[str]:
    nouns = {word.text for word in words if word.tag in NOUNS}
    return frozenset(nouns | Sentence(words).content & _SAID_ONCE)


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
        if detail.role == "inline":
            sentence = sentence.spliced(detail.position, detail.position, detail.words)
        elif detail.role == "other":
            by_place[detail.place].append(detail.words)
    parts = {detail.role: detail.words for detail in details}
    if "clothes" in parts:
        sentence = edits.dressed(sentence, parts["clothes"][1:])
    last = next((each for each in reversed(details) if each.closes), None)
    places = sorted(by_place, key=lambda place: last is not None and place == last.place)
    groups = [listed(by_place[place]) + place for place in places]
    pause = (COMMA,) if sentence.length > 5 or "backdrop" in parts or link != WITH else ()
    order = sorted(_AFTER, key=lambda role: last is not None and role == last.role)
    comes_first = parts.keys().isdisjoint(order[: order.index("other")])
    ending = sentence.last_phrase
    if ending and sentence.link(ending) == link.text and comes_first:
        lead = listed([(), *groups])  # The list that the sentence has begun goes on.
    else:
        lead = (*pause, link, *listed(groups)) if groups else ()
    parts["other"] = lead if groups else ()
    after = (word for role in order for word in parts.get(role, ()))
    return Sentence((*parts.get("opening", ()), *sentence.words, *after))


def listed(items: Sequence[Words]) -> Words:
    *first, last = items
    words = [word for item in first for word in (*item, COMMA)]
    return (*words[:-1], _AND, *last) if first else last
