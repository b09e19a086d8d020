"""Mask, propose and rescore: a change stays only if the matcher prefers it by a margin."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from cutline.english.phrases import Sentence
from cutline.english.tagging import VERBS, Word
from cutline.phrasebook.lexicon import Entry
from cutline.phrasebook.sight import Sight
from cutline.search.batching import Search
from cutline.search.polishing import edits
from cutline.search.polishing.judges import Hearing

Q = dict(
    exact=0.015,
    other=0.015,
    general=-0.002,
    colour=0.015,
    action=0.012,
    lead=0.01,
    per=4,
    rounds=3,
    sense=3.0,
    ahead=0.005,
)


class Proposal(NamedTuple):
    sentence: Sentence
    margin: float  # The gain in cosine that it must bring.
    promise: float  # The gain that its words alone suggest.
    doubtful: bool = False  # Whether the language model must agree that it makes sense.


def proposals(sentence: Sentence, sight: Sight) -> Iterator[Proposal]:
    for result, phrase, old, new in edits.noun_swaps(sentence, sight):
        promise = sight.score(new) - sight.score(old)
        if old.is_a(new):
            if sight.share(old, new) < 0.2 and old.general and old.general.general:
                yield Proposal(result, Q["general"], promise)
        elif promise > Q["ahead"]:
            exact = new.is_a(old)
            yield Proposal(result, Q["exact" if exact else "other"], promise, not exact)
    for result in edits.colourings(sentence, sight):
        yield Proposal(result, Q["colour"], Q["colour"] - 0.005)
    for result, _ in edits.action_swaps(sentence, sight):
        yield Proposal(result, Q["action"], 0, doubtful=True)


def sharpened(
    sentence: Sentence, hearing: Hearing, allowed: Callable[[Sentence], bool]
) -> Search[Sentence]:
    """Take the best winning change, again and again, until none wins."""
    lost: set[frozenset[Word]] = set()
    for _ in range(Q["rounds"]):
        offered = [
            each
            for each in proposals(sentence, hearing.sight)
            if _change(sentence, each) not in lost and allowed(each.sentence)
        ]
        tried = sorted(offered, key=lambda each: each.margin - each.promise)[: Q["per"]]
        if not tried:
            break
        now, *cosines = yield from hearing.cosines([sentence, *(each.sentence for each in tried)])
        gains = {
            each: cosine - now - each.margin for each, cosine in zip(tried, cosines, strict=True)
        }
        winner = None
        for each in sorted(tried, key=gains.__getitem__, reverse=True):
            wins = gains[each] > 0 and winner is None
            if wins and each.doubtful:
                wins = yield from makes_sense(sentence, each.sentence, hearing)
                gains[each] *= wins
            if wins:
                winner = each.sentence
            if gains[each] <= 0 or wins:
                lost.add(_change(sentence, each))
            slot = _first_difference(sentence, each.sentence)
            hearing.note(
                each.sentence, slot, wins, image=hearing.known[each.sentence], margin=each.margin
            )
        if winner is None:
            break
        sentence = winner
    return sentence


def _change(sentence: Sentence, proposal: Proposal) -> frozenset[Word]:
    return frozenset(sentence.words) ^ frozenset(proposal.sentence.words)


def _first_difference(before: Sentence, after: Sentence) -> int:
    pairs = zip(before.words, after.words, strict=False)
    same = next((at for at, (old, new) in enumerate(pairs) if old != new), len(before.words))
    return sum(len(word.text.split()) for word in after.words[:same] if word.tag != "PUNCT")


def makes_sense(before: Sentence, after: Sentence, hearing: Hearing) -> Search[bool]:
    """Who can do what: the verbs and links must stay about as likely as they were."""
    old, new = _links(before)[:3], _links(after)[:3]
    fits = yield from hearing.fits([(before, at) for at in old] + [(after, at) for at in new])
    return sum(fits[len(old) :]) > sum(fits[: len(old)]) - Q["sense"]


def _links(sentence: Sentence) -> list[int]:
    return [at for at, word in enumerate(sentence.words) if word.tag in (*VERBS, "ADP")]


def about_the_lead(lead: Entry, sight: Sight) -> Iterator[Sentence]:
    """The book's best sentences on the lead or its general words, made to name it."""
    for entry in [each for each in lead.lineage[:-1] if each.sayable][:3]:
        forms = {
            form.lower().split()[-1] for name in entry.names for form in (name.word, name.plural)
        }
        rows = [row for form in sorted(forms) for row in sight.book.rows_with.get(form, ())]
        for sentence, _ in sight.nearest(4, rows) if rows else ():
            for phrase, old in edits.things(sentence, sight):
                if old is entry and (result := edits.renamed(sentence, phrase, lead, sight)):
                    yield result
