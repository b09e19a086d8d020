"""Mask, propose and rescore: a change stays only if the matcher prefers it by a margin."""

from collections.abc import Iterator
from typing import NamedTuple

from cutline.english.phrases import Sentence
from cutline.english.tagging import VERBS, Word
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.search.batching import Search
from cutline.search.polishing import edits
from cutline.search.polishing.colours import recoloured
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.looks import telling_details

# Margins, in cosine. A noun's falls as its word alone gains, but never below the least.
_NOUN_MARGIN, _LEAST_MARGIN = 0.022, 0.002
_LEAD_MARGIN, _PLAINLY_THERE = -0.008, 0.65
_COLOUR_MARGIN, _ACTION_MARGIN = 0.012, 0.012
_DETAIL_MARGIN, _DOUBT_MARGIN = 0.0, 0.004
_ROOM_FOR_DETAIL = 11  # Words.
_TRIED_A_ROUND, _ROUNDS = 4, 3
_SENSE_LOST = 3.0  # The most log-probability that a change may cost the verbs and prepositions.


class Proposal(NamedTuple):
    sentence: Sentence
    margin: float  # The gain in cosine that it must bring.
    promise: float  # The gain that its words alone suggest.
    doubtful: bool = False  # Whether the language model must agree that it makes sense.


def proposals(sentence: Sentence, hearing: Hearing) -> Iterator[Proposal]:
    sight = hearing.sight
    top = sight.score(sight.ranked[0])
    for result, phrase, old, new in edits.noun_swaps(sentence, sight):
        promise = sight.score(new) - sight.score(old)
        if old.is_a(new):
            if new is old.general and _cannot_tell(old, new, sight):
                yield Proposal(result, -_LEAST_MARGIN, promise)
        # Away from the subject, a rare word wins by accident unless it stands out.
        elif promise > 0.005 and (phrase == sentence.subject or sight.score(new) > top - 0.01):
            margin = max(_LEAST_MARGIN, _NOUN_MARGIN / (1 + (new is sight.lead)) - promise / 2)
            yield Proposal(result, margin, promise, doubtful=not new.is_a(old))
    # The matcher often prefers "a bird" in a sentence though it plainly sees a hawk.
    if (lead := sight.lead) and sight.entry_presence(lead) > _PLAINLY_THERE:
        for phrase, old in edits.things(sentence, sight):
            exact = lead is not old and lead.is_a(old) and old.names[0].countable
            if not exact or edits.is_fixed(sentence, phrase):
                continue
            if named := edits.renamed(sentence, phrase, lead, sight):
                yield Proposal(named, _LEAD_MARGIN, sight.score(lead) - sight.score(old))
    for result in recoloured(sentence, sight, doubted=0.2):
        yield Proposal(result, _COLOUR_MARGIN, _COLOUR_MARGIN / 2)
    if sentence.length <= _ROOM_FOR_DETAIL:
        for result, doubt in telling_details(sentence, hearing):
            yield Proposal(result, _DETAIL_MARGIN + _DOUBT_MARGIN * doubt, _COLOUR_MARGIN / 2)
    for result in edits.action_swaps(sentence, sight):
        yield Proposal(result, _ACTION_MARGIN, 0, doubtful=True)


def _cannot_tell(exact: Entry, general: Entry, sight: Sight) -> bool:
    doubted = not exact.members or sight.entry_presence(exact) < 0.5
    return exact.kind in edits.ALIKE and doubted and sight.share(exact, general) < 0.3


def sharpened(sentence: Sentence, hearing: Hearing) -> Search[Sentence]:
    """Take the best winning change, again and again, until none wins."""
    settled: set[frozenset[Word]] = set()
    for _ in range(_ROUNDS):
        offered = (each for each in proposals(sentence, hearing) if hearing.allows(each.sentence))
        fresh = (each for each in offered if _change(sentence, each) not in settled)
        tried = sorted(fresh, key=lambda each: each.margin - each.promise)[:_TRIED_A_ROUND]
        winner, lost = yield from best_change(sentence, tried, hearing)
        if winner is None:
            break
        settled.update(_change(sentence, each) for each in (winner, *lost))
        sentence = winner.sentence
    return sentence


def best_change(
    sentence: Sentence, tried: list[Proposal], hearing: Hearing
) -> Search[tuple[Proposal | None, list[Proposal]]]:
    """The proposal that most exceeds its margin and makes sense, and those that failed."""
    if not hearing.careful:
        sure = (each for each in tried if not each.doubtful and each.promise > 2 * abs(each.margin))
        return next(sure, None), []
    if not tried:
        return None, []
    now, *cosines = yield from hearing.cosines([sentence, *(each.sentence for each in tried)])
    gains = {each: cosine - now for each, cosine in zip(tried, cosines, strict=True)}
    winner, lost = None, []
    for each in sorted(tried, key=lambda each: each.margin - gains[each]):
        fails = gains[each] <= each.margin
        if not fails and winner is None and each.doubtful:
            fails = not (yield from _makes_sense(sentence, each.sentence, hearing))
        if fails:
            lost.append(each)
        elif winner is None:
            winner = each
        scores = {"image": now + gains[each], "gain": gains[each], "margin": each.margin}
        hearing.note(
            each.sentence, _first_difference(sentence, each.sentence), each is winner, **scores
        )
    return winner, lost


def _change(sentence: Sentence, proposal: Proposal) -> frozenset[Word]:
    return frozenset(sentence.words) ^ frozenset(proposal.sentence.words)


def _first_difference(before: Sentence, after: Sentence) -> int:
    pairs = zip(before.words, after.words, strict=False)
    same = next((at for at, (old, new) in enumerate(pairs) if old != new), len(before.words))
    return Sentence(after.words[:same]).length


def _makes_sense(before: Sentence, after: Sentence, hearing: Hearing) -> Search[bool]:
    """Who can do what: the verbs and prepositions must stay about as likely as they were."""
    old, new = (
        [(each, at) for at, word in enumerate(each.words) if word.tag in (*VERBS, "ADP")][:3]
        for each in (before, after)
    )
    fits = yield from hearing.fits(old + new)
    return sum(fits[len(old) :]) > sum(fits[: len(old)]) - _SENSE_LOST
