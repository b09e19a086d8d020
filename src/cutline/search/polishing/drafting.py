"""Choosing the draft: the sentence that the neighbours agree on and the image bears out."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cutline.english.phrases import Sentence
from cutline.phrasebook.sight import Sight
from cutline.search.batching import Search
from cutline.search.polishing import edits
from cutline.search.polishing.additions import additions
from cutline.search.polishing.claims import claims, is_framed
from cutline.search.polishing.hedging import generalised, hedged, itemised, uncounted
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.wording import rewordings, within_the_rules

COSINE_WEIGHT = 3.5
_RISK, _GAIN = 0.35, 0.1  # For each nat of doubt, and for each thing that is there.
# A solid thing that is not there misleads a reader more than any other wrong word.
_SOLID = ("object", "furniture", "food", "vehicle", "animal")
_INVENTING, _LIKELY = 0.4, 0.7
_EDIT_COST, _HEDGE_EDITS = 0.01, 2
_ADDED_COST, _SHORT_COST, _RIVAL_COST = 0.06, 0.025, 0.25
_USUAL_LENGTH = 10
_DRAFTS, _EXPANDED, _ROUNDS = 16, 4, 2
# What naming a thing of each type is worth, against an object.
_WORTH = {"place": 0.6, "part": 0.3, "structure": 0.7, "plant": 0.7, "picture": 0.3}


class Draft(NamedTuple):
    sentence: Sentence
    cosine: float  # That of the book's sentence which it was made from.
    edits: int = 0


def truth(sentence: Sentence, sight: Sight) -> float:
    """Credit for the things named that are there, less the risk that any word is wrong."""
    value = 0.0
    for chance, thing in claims(sentence, sight):
        value += _RISK * math.log(chance)
        if thing:
            value += _GAIN * chance * _WORTH.get(thing.kind, 1)
        if thing and thing.kind in _SOLID:
            value -= _INVENTING * max(0, _LIKELY - sight.entry_presence(thing))
    return value


def merit(sentence: Sentence, sight: Sight, any_length: bool = False) -> float:
    fullness = 1 if any_length else math.exp(-((sentence.length - _USUAL_LENGTH) ** 2) / 72)
    return sight.agreement(sentence.text) * fullness + truth(sentence, sight)


def ranked_drafts(hearing: Hearing) -> list[Draft]:
    """The nearest sentences that the rules allow, and small changes to the best, best first."""
    sight = hearing.sight
    pool: dict[Draft, float] = {}
    seen: set[Sentence] = set()

    def add(draft: Draft) -> None:
        if draft.sentence not in seen:
            seen.add(draft.sentence)
            extra = COSINE_WEIGHT * draft.cosine - _EDIT_COST * draft.edits
            pool[draft] = merit(draft.sentence, sight) + extra

    wanted = _DRAFTS + 4 * (hearing.options.n - 1)
    for sentence, cosine in _nearest_first(sight):
        if mended := within_the_rules(sentence, hearing):
            add(Draft(mended, cosine))
        if len(pool) == wanted:
            break
    expanded: set[Draft] = set()
    for _ in range(_ROUNDS):
        for draft in sorted(pool, key=pool.__getitem__, reverse=True)[:_EXPANDED]:
            if draft not in expanded:
                expanded.add(draft)
                for changed, size in _variants(draft.sentence, sight):
                    if hearing.allows(changed):
                        add(Draft(changed, draft.cosine, draft.edits + size))
    return sorted(pool, key=pool.__getitem__, reverse=True)


def reworded_best(
    sentence: Sentence, rivals: Sequence[Sentence], hearing: Hearing
) -> Search[Sentence | None]:
    """The best way to say a finished caption with no banned word. A short one gains a phrase,
    and one that would lose too much gives way to a rival."""
    costs = dict(islice(rewordings(sentence, hearing).items(), _EXPANDED))
    if sentence in costs:
        return sentence
    sight, merits = hearing.sight, {}
    for result, cost in (dict.fromkeys(rivals[:_EXPANDED], _RIVAL_COST) | costs).items():
        for each in filter(hearing.allows, (result, *additions(result, sight))):
            extra = _ADDED_COST * (each != result) + _SHORT_COST * max(0, 7 - each.length)
            merits[each] = merit(each, sight) / 2 + truth(each, sight) / 2 - cost - extra
    return (yield from hearing.choose(merits, COSINE_WEIGHT, heard=2)) if merits else None


def _nearest_first(sight: Sight) -> Iterator[tuple[Sentence, float]]:
    yield from sight.neighbours
    yield from sight.nearest(400)[len(sight.neighbours) :]


def _variants(sentence: Sentence, sight: Sight) -> Iterator[tuple[Sentence, int]]:
    """Each with the number of edits that it counts as."""
    yield from (
        (cut, 1) for cut in (*edits.cuts(sentence), *uncounted(sentence, sight)) if cut.length > 4
    )
    yield from ((each, 1) for each in additions(sentence, sight))
    if is_framed(sentence) and sentence.length > 7:
        yield sentence.spliced(0, 3), 0
    for plainer in (*hedged(sentence, sight), *itemised(sentence, sight)):
        fuller = additions(plainer, sight) if plainer.length < 7 else ()
        yield from ((each, _HEDGE_EDITS) for each in (plainer, *fuller) if each.length > 4)
    yield from ((each, 1) for each in generalised(sentence, sight))
    for result, _, old, new in edits.noun_swaps(sentence, sight):
        near = new.kind in ("animal", "food", "vehicle") or new.parent is old.parent
        clear = sight.entry_presence(old) < 0.6 and sight.entry_presence(new) > 0.85
        if near and clear and not new.is_a(old):
            yield result, 1
