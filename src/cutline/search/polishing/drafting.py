"""Choosing the draft: the sentence that the neighbours agree on and the image bears out."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from cutline.english.phrases import Sentence
from cutline.english.tagging import NOUNS
from cutline.phrasebook.sight import Sight
from cutline.search.polishing import edits

P = dict(
    drafts=16,
    cos=2.0,
    risk=0.25,
    gain=0.02,
    adj=0.03,
    edit=0.01,
    add=0.75,
    keep=4,
    rounds=2,
    ideal=10,
    sibling=0.6,
)


class Draft(NamedTuple):
    sentence: Sentence
    cosine: float  # Until it is scored, that of the sentence which it was made from.
    edits: int = 0


def merit(draft: Draft, sight: Sight) -> float:
    sentence = draft.sentence
    fullness = math.exp(-((sentence.length - P["ideal"]) ** 2) / 72)
    value = (
        sight.agreement(sentence.text) * fullness
        + P["cos"] * draft.cosine
        - P["edit"] * draft.edits
    )
    for phrase in sentence.phrases:
        if sentence.measures(phrase):
            continue
        for word in sentence.words[phrase.body : phrase.end]:
            chance = sight.presence(word)
            if word is sentence.words[phrase.head]:
                entry = sight.sense(word)
                weight = _WEIGHTS.get(entry.kind, 1.0) if entry else 0.3
                value += weight * (P["gain"] * chance - P["risk"] * (1 - chance))
            else:
                value -= P["adj"] * (1 - chance)
    return value


def doubt(sentence: Sentence, sight: Sight) -> float:
    """How many of the sentence's things are expected not to be there."""
    heads = (sentence.words[each.head] for each in sentence.phrases if not sentence.measures(each))
    return sum(1 - sight.presence(head) for head in heads)


_WEIGHTS = {
    "place": 0.4,
    "part": 0.3,
    "structure": 0.6,
    "person": 0.4,
    "plant": 0.5,
    "picture": 0.3,
}


def variants(draft: Draft, sight: Sight) -> Iterator[Draft]:
    sentence = draft.sentence
    changed = [*edits.cuts(sentence), *edits.additions(sentence, sight, P["add"])]
    for result, phrase, old, new in edits.noun_swaps(sentence, sight):
        if not new.is_a(old) and sight.entry_presence(old) < P["sibling"]:
            changed.append(result)
    return (Draft(each, draft.cosine, draft.edits + 1) for each in changed)


def ranked_drafts(sight: Sight) -> list[Draft]:
    pool = {each.sentence: Draft(*each) for each in sight.neighbours[: P["drafts"]]}
    merits = {sentence: merit(draft, sight) for sentence, draft in pool.items()}
    expanded: set[Sentence] = set()
    for _ in range(P["rounds"]):
        best = sorted(merits, key=merits.__getitem__, reverse=True)[: P["keep"]]
        for sentence in best:
            if sentence not in expanded:
                expanded.add(sentence)
                for draft in variants(pool[sentence], sight):
                    if draft.sentence not in pool:
                        pool[draft.sentence] = draft
                        merits[draft.sentence] = merit(draft, sight)
    return [pool[sentence] for sentence in sorted(merits, key=merits.__getitem__, reverse=True)]
