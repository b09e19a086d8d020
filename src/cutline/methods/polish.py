"""The default method: draft from the phrasebook, polish word by word, then meet the controls."""

from collections.abc import Sequence
from itertools import islice

from cutline.english.phrases import Sentence, parsed
from cutline.methods.base import MatcherMethod, Photo
from cutline.options import Options
from cutline.results import Caption
from cutline.search.batching import Search, run_together
from cutline.search.polishing import subjects
from cutline.search.polishing.drafting import (
    COSINE_WEIGHT,
    Draft,
    merit,
    ranked_drafts,
    reworded_best,
)
from cutline.search.polishing.judges import Hearing, Judges
from cutline.search.polishing.people import without_gender
from cutline.search.polishing.repairing import repaired
from cutline.search.polishing.shaping import shaped
from cutline.search.polishing.sharpening import sharpened
from cutline.search.polishing.wording import around_barred_words, within_the_rules

_HEARD = 3  # Drafts that the matcher chooses between.
_LENDERS = 16  # Drafts whose words the controls may borrow.
_LONG = 15  # Words, from which a caption needs more things than the matcher can be sure of.
_OVERLAPS = (0.4, 0.7, 0.99)  # The share of words that two captions may have in common, in turn.


class Polish(MatcherMethod):
    def __init__(self, options: Options):
        super().__init__(options)
        self.judges = Judges(options, self.rules)

    def __call__(self, photos: Sequence[Photo]) -> list[list[Caption]]:
        hearings = [
            Hearing(self.judges, sight, photo.seed)
            for photo, sight in zip(photos, self.sights(photos), strict=True)
        ]
        return run_together(list(map(captions, hearings, photos)))


def captions(hearing: Hearing, photo: Photo) -> Search[list[Caption]]:
    if hearing.careful and (hearing.options.word_range or (0,))[0] >= _LONG:
        yield from hearing.look_closer(photo.image)
    edited = yield from _edited(hearing)
    needs_drafts = not edited or hearing.options.n > 1
    best, drafts = (yield from _drafted(hearing)) if needs_drafts else (None, [])
    best = edited or best
    lenders = (
        []
        if edited or hearing.sight.looks.is_blank
        else [each.sentence for each in drafts[:_LENDERS]]
    )
    ways = yield from shaped([best.sentence, *lenders] if best else [], hearing)
    if not ways:
        return []
    hearing.conclude(ways[0])
    found = yield from _with_others(ways, drafts, hearing)
    results: list[Caption] = []
    for sentence in found:
        cosine = hearing.known.get(sentence, best.cosine if best else 0.0)
        confidence = min(
            [hearing.sight.confidence(sentence.text, cosine)]
            + [each.confidence for each in results]
        )
        trace = () if results else tuple(hearing.steps)
        results.append(
            Caption(_as_written(sentence, hearing.options.edit), confidence, trace=trace)
        )
    return results


def _with_others(
    ways: list[Sentence], drafts: list[Draft], hearing: Hearing
) -> Search[list[Sentence]]:
    """The best caption, then up to `n` in all, as unlike one another as the drafts allow."""
    found, wanted = ways[:1], hearing.options.n
    hearing.careful = False
    shapes: dict[Sentence, list[Sentence]] = {}
    for most in _OVERLAPS:
        for sentence in (each.sentence for each in drafts if len(found) < wanted):
            if not _differs(sentence, found, most):
                continue
            if sentence not in shapes and len(ways) == 1 and len(shapes) < 8 * wanted:
                shapes[sentence] = yield from shaped([sentence], hearing)
            found += islice(
                (each for each in shapes.get(sentence, ways) if _differs(each, found, most + 0.1)),
                1,
            )
    return found


def _drafted(hearing: Hearing) -> Search[tuple[Draft | None, list[Draft]]]:
    """The caption and the drafts. Bans come last, so that they change the words, not the facts."""
    free = hearing.without_bans()
    drafts = ranked_drafts(free)
    best = yield from _polished(drafts, free)
    if best and (subject := best.sentence.subject):
        hearing.subject = hearing.sight.sense(best.sentence.head(subject))
    if not hearing.options.ban:
        return best, drafts
    wanted = _LENDERS + 4 * (hearing.options.n - 1)
    reworded = (
        each._replace(sentence=sentence)
        for each in drafts[:wanted]
        if (sentence := within_the_rules(each.sentence, hearing))
    )
    drafts = list(reworded)
    rivals = [each.sentence for each in drafts]
    if best and (sentence := (yield from reworded_best(best.sentence, rivals, hearing))):
        return best._replace(sentence=sentence), drafts
    drafts = drafts or ranked_drafts(hearing)
    return (yield from _polished(drafts, hearing)), drafts


def _polished(drafts: list[Draft], hearing: Hearing) -> Search[Draft | None]:
    if (blank := subjects.blank_frame(hearing)) and hearing.allows(blank):
        return Draft(blank, 1.0)
    if not drafts:
        return None
    heard = drafts[: _HEARD if hearing.careful else 1]
    merits = {each.sentence: merit(each.sentence, hearing.sight) for each in heard}
    sentence = yield from hearing.choose(merits, COSINE_WEIGHT, heard=_HEARD)
    sentence = yield from sharpened(sentence, hearing)
    sentence = yield from subjects.with_the_lead(sentence, hearing)
    cosine = hearing.known.get(sentence, drafts[0].cosine)
    sentence = subjects.unless_nothing_fits(sentence, cosine, hearing)
    return Draft(subjects.as_a_document(sentence, hearing), cosine)


def _edited(hearing: Hearing) -> Search[Draft | None]:
    if hearing.options.edit is None:
        return None
    given = parsed(hearing.options.edit)
    sentence = yield from repaired(given, hearing)
    if sentence is None:
        return None
    [cosine] = yield from hearing.cosines([sentence])
    reworded = around_barred_words(
        without_gender(sentence) if hearing.options.neutral else sentence, hearing
    )
    return Draft(reworded, cosine) if reworded else None


def _differs(sentence: Sentence, others: list[Sentence], most: float) -> bool:
    words = sentence.content
    overlaps = (len(words & each.content) / len(words | each.content) for each in others if words)
    return all(overlap <= min(most, 0.99) for overlap in overlaps)


def _as_written(sentence: Sentence, given: str | None) -> str:
    """A user's caption keeps its own capital and full stop, or its lack of them."""
    if given is None:
        return sentence.text
    given = " ".join(given.split())
    if sentence == parsed(given):
        return given
    text = sentence.text if given.endswith(".") else sentence.text[:-1]
    return (
        text[0].lower() + text[1:]
        if given[0].islower() and sentence.words[0].text[0].islower()
        else text
    )


def build(options: Options) -> Polish:
    return Polish(options)
