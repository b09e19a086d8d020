"""The things in an image that its caption has not named: how sure each is, how many, and where."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cutline.english.phrases import Sentence
from cutline.english.tagging import Word, Words
from cutline.english.vocabulary import word_set
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.sight import Sight, is_scene, is_unremarked, sigmoid
from cutline.search.polishing import edits, framing
from cutline.search.polishing.boxes import Boxed, area, cells_in
from cutline.search.polishing.claims import plural_chance
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.people import may_be_someone

_MOST = 8
_LEAST_AREA = 0.004  # Of the frame. A smaller box is seldom right, or worth a word.
_ALIVE = ("person", "animal")
_OTHER = Word("other", "ADJ")


class Other(NamedTuple):
    entry: Entry
    words: Words  # With its article or its number.
    chance: float
    places: dict[str, float]  # Each with its chance.


def others(sentence: Sentence, hearing: Hearing) -> list[Other]:
    """The likeliest first. What the detector has boxed is told from its boxes."""
    sight = hearing.sight
    phrases = dict(edits.things(sentence, sight))
    named = list(dict.fromkeys([*phrases.values(), *filter(None, [hearing.subject])]))
    crowded = any(
        entry.kind == "person" and (sentence.is_plural(phrase) or "gathering" in entry.classes)
        for phrase, entry in phrases.items()
    )
    found = list(_boxed(named, crowded, hearing))
    for entry in unnamed_things([*named, *(each.entry for each in found)], sight):
        implied = edits.implies(sentence, entry)
        if not implied and not any(entry.is_related(each) for each in hearing.boxes):
            several = sight.book.usage.comes_in_numbers(entry) and plural_chance(entry, sight) > 0.8
            words = edits.bare(entry, several).words
            chance = chance_besides(named, entry, sight)
            found.append(Other(entry, words, chance, framing.places(entry, sight)))
    if any(word.tag == "NAME" for word in sentence.words):  # It may stand for any one of these.
        found = [each for each in found if each.entry.kind not in _ALIVE or each.words[0] == _OTHER]
    found = [each for each in found if not may_be_someone(each.entry, sight)]
    return sorted(found, key=lambda each: -each.chance)[:_MOST]


def chance_besides(named: Sequence[Entry], entry: Entry, sight: Sight) -> float:
    """That a thing is there, and is none of those that a caption has named.

    This and the boxes' chance are logistic regressions', on a model's marking of 1,600 such things.
    """
    log_odds = 0.63 * sight.log_odds(entry) + 1.3 * is_unremarked(entry)
    log_odds -= 28 * sight.contrasts["close"] + 0.3
    if layout := sight.layout:
        # A word that suits the whole image better than any part of it is only its theme.
        local = layout.peaks.item(entry.row) - sight.salience.item(entry.row)
        overlap = max((layout.overlap(entry, each) for each in named), default=0)
        log_odds += 0.4 * local - 2.9 * overlap - 1.1
    return sigmoid(log_odds)


def unnamed_things(named: Sequence[Entry], sight: Sight) -> list[Entry]:
    """The likeliest things that are neither named yet nor a second name for a named one."""
    found: list[Entry] = []
    likeliest = sorted(
        sight.common_things[:40], key=lambda each: -sight.log_odds(each) - 2 * is_unremarked(each)
    )
    for entry in likeliest:
        belongs = entry.kind in ("picture", "clothing") or entry.classes & {"vehicle part", "meal"}
        surrounds = is_scene(entry) or (entry.classes & {"building", "sky"} and sight.outdoors < 0)
        if belongs or surrounds or entry.is_vague or entry.word in word_set("two-faced"):
            continue
        if entry.kind == "person":
            entry = entry.lineage[-1]
        if not any(_may_be_the_same(entry, other, sight) for other in (*named, *found)):
            found.append(entry)
        if len(found) == _MOST:
            break
    return found


def _may_be_the_same(first: Entry, second: Entry, sight: Sight) -> bool:
    both_alive = first.kind == second.kind and first.kind in _ALIVE
    if is_scene(second):  # It is spread over all that is in it.
        return first.is_related(second) or sight.resembles(first, second)
    return both_alive or first.is_related(second) or sight.confuses(first, second)


def _boxed(named: Sequence[Entry], crowded: bool, hearing: Hearing) -> Iterator[Other]:
    sight = hearing.sight
    for entry, boxed in hearing.boxes.items():
        if entry.kind == "clothing" or max(map(area, boxed.boxes)) < _LEAST_AREA:
            continue
        kin = [each for each in named if _is_boxed_as(each, entry, boxed, sight)]
        if entry.kind == "person" and len(kin) == 1 and not crowded:
            yield from _bystanders(boxed)
        elif not kin:
            # The detector takes any round thing for a clock, unless the matcher has a say.
            sureness = math.log(boxed.chance / (1.0001 - boxed.chance))
            chance = sigmoid(0.36 * sureness + 0.5 * sight.log_odds(entry) - 1)
            yield Other(
                entry, _counted(entry, boxed), chance, framing.places(entry, sight, boxed.boxes)
            )


def _is_boxed_as(named: Entry, entry: Entry, boxed: Boxed, sight: Sight) -> bool:
    """Whether the boxes may be around a thing that the caption calls something else."""
    if named.is_related(entry) or named.word.split()[-1] == entry.word.split()[-1]:
        return True
    alike = named.kind == entry.kind or "toy" in named.classes
    siblings = named.general is entry.general and entry.general not in (None, entry.lineage[-1])
    if alike and (entry.kind in _ALIVE or siblings):
        return True
    if sight.layout and alike:
        alike = bool(sight.layout.extent(named)[cells_in(boxed.boxes) > 1e-4].sum() > 0.5)
    return alike or sight.resembles(named, entry)


def _bystanders(boxed: Boxed) -> Iterator[Other]:
    """The people besides the one that a caption is about, who is taken to be the largest."""
    subject, *rest = sorted(boxed.boxes, key=area, reverse=True)
    if len(rest) > 1:
        words = (_OTHER, Word("people", "NOUNS"))
        behind = all(2 * area(each) < area(subject) for each in rest)
        places = {"in the background": 0.97} if behind else {}
        yield Other(lexicon().roots["person"], words, 0.93, places)


def _counted(entry: Entry, boxed: Boxed) -> Words:
    count = len(boxed.boxes)
    words = edits.bare(entry, plural=count > 1).words
    if count == 1 or not entry.names[0].countable:
        return words
    if count == 2:
        return (Word("two", "NUM"), *words) if boxed.countable else words
    return (Word("several", "ADJ"), *words)
