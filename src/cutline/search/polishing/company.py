"""The things in an image that its caption has not named: how sure each is, how many, and where."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cutline.english.phrases import Sentence
from cutline.english.tagging import Word, Words
from cutline.english.vocabulary import word_set
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.sight import Sight, sigmoid
from cutline.search.polishing import edits, framing
from cutline.search.polishing.boxes import Boxed, area
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.people import may_be_someone

_MOST = 8
_LEAST_AREA = 0.004  # Of the frame. A smaller box is seldom right, or worth a word.
_ALIVE = ("person", "animal")


class Other(NamedTuple):
    entry: Entry
    words: Words  # With its article or its number.
    chance: float
    places: dict[str, float]  # Each with its doubt.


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
        implied = any(word.startswith(entry.word) for word in sentence.content)  # By "snowy".
        if not implied and not any(entry.is_related(each) for each in hearing.boxes):
            words = edits.bare(entry, sight.book.usage.comes_in_numbers(entry)).words
            found.append(
                Other(entry, words, sight.incidental_chance(entry), framing.places(entry, sight))
            )
    found = [each for each in found if not may_be_someone(each.entry, sight)]
    return sorted(found, key=lambda each: -each.chance)[:_MOST]


def unnamed_things(named: Sequence[Entry], sight: Sight) -> list[Entry]:
    """The likeliest things that are neither named yet nor a second name for a named one."""
    found: list[Entry] = []
    for entry in sorted(sight.common_things[:40], key=sight.incidental_chance, reverse=True):
        is_scene = entry.kind == "place" and entry.word not in word_set("scenery")
        belongs = entry.kind in ("picture", "clothing") or entry.classes & {"vehicle part", "meal"}
        if is_scene or belongs or edits.is_vague(entry) or entry.word in word_set("two-faced"):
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
            chance = sigmoid(0.4 * sureness + 0.5 * sight.log_odds(entry) + 0.3)
            yield Other(entry, _counted(entry, boxed), chance, framing.box_places(boxed.boxes))


def _is_boxed_as(named: Entry, entry: Entry, boxed: Boxed, sight: Sight) -> bool:
    """Whether the boxes may be around a thing that the caption calls something else."""
    if named.is_related(entry) or named.word.split()[-1] == entry.word.split()[-1]:
        return True
    alike = named.kind == entry.kind or "toy" in named.classes
    siblings = named.general is entry.general and entry.general not in (None, entry.lineage[-1])
    if alike and (entry.kind in _ALIVE or siblings):
        return True
    regions = sight.regions(named)
    return sight.resembles(named, entry) or (alike and (not regions or boxed.covers(regions)))


def _bystanders(boxed: Boxed) -> Iterator[Other]:
    """The people besides the one that a caption is about, who is taken to be the largest."""
    subject, *rest = sorted(boxed.boxes, key=area, reverse=True)
    if len(rest) > 1:
        words = (Word("other", "ADJ"), Word("people", "NOUNS"))
        behind = all(2 * area(each) < area(subject) for each in rest)
        places = {"in the background" if behind else "nearby": 0.05}
        yield Other(lexicon().roots["person"], words, 0.95, places)


def _counted(entry: Entry, boxed: Boxed) -> Words:
    count = len(boxed.boxes)
    words = edits.bare(entry, plural=count > 1).words
    if count == 1 or not entry.names[0].countable:
        return words
    if count == 2:
        return (Word("two", "NUM"), *words) if boxed.countable else words
    return (Word("several", "ADJ"), *words)
