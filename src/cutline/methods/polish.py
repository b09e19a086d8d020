"""The default method: draft from the phrasebook, polish word by word, then meet the controls."""

from collections.abc import Sequence

from cutline.english.phrases import Sentence, parsed
from cutline.methods.base import MatcherMethod, Photo
from cutline.options import Options
from cutline.results import Caption
from cutline.search.batching import Search, run_together
from cutline.search.polishing import subjects
from cutline.search.polishing.appearance import appearance
from cutline.search.polishing.drafting import COSINE_WEIGHT, Draft, merit, ranked_drafts
from cutline.search.polishing.judges import Hearing, Judges
from cutline.search.polishing.people import without_gender
from cutline.search.polishing.repairing import repaired
from cutline.search.polishing.shaping import shaped
from cutline.search.polishing.sharpening import sharpened
from cutline.search.polishing.wording import around_barred_words

_LENDERS = 16  # Drafts whose words the controls may borrow.
_OVERLAPS = (0.4, 0.7, 0.99)  # The share of words that two captions may have in common, in turn.


class Polish(MatcherMethod):
    def __init__(self, options: Options):
        super().__init__(options)
        self.judges = Judges(options)

    def __call__(self, photos: Sequence[Photo]) -> list[list[Caption]]:
        hearings = [
            Hearing(self.judges, sight, appearance(photo.pixels), photo.seed)
            for photo, sight in zip(photos, self.sights(photos), strict=True)
        ]
        return run_together([captions(hearing) for hearing in hearings])


def captions(hearing: Hearing) -> Search[list[Caption]]:
    drafts = ranked_drafts(hearing)
    best = (yield from _edited(hearing)) or (yield from _polished(drafts, hearing))
    lenders = [] if hearing.options.edit and best else [each.sentence for each in drafts[:_LENDERS]]
    first = yield from shaped([best.sentence, *lenders] if best else [], hearing)
    if first is None:
        return []
    found = {first: best.cosine if best else 0.0}
    hearing.careful = False
    for most in _OVERLAPS:
        for draft in drafts:
            if len(found) < hearing.options.n and _differs(draft.sentence, found, most):
                other = yield from shaped([draft.sentence], hearing, taken=list(found))
                if other and _differs(other, found, (1 + most) / 2):
                    found[other] = draft.cosine
    if not hearing.steps or (hearing.steps[-1].sentence, hearing.steps[-1].accepted) != (
        first.text,
        True,
    ):
        hearing.note(first, None, True)
    sight, ceiling, results = hearing.sight, 1.0, []
    for sentence, cosine in found.items():
        ceiling = min(ceiling, sight.confidence(sentence.text, hearing.known.get(sentence, cosine)))
        trace = tuple(hearing.steps) if sentence is first else ()
        results.append(Caption(_as_written(sentence, hearing.options.edit), ceiling, trace=trace))
    return results


def _polished(drafts: list[Draft], hearing: Hearing) -> Search[Draft | None]:
    if (blank := subjects.blank_frame(hearing)) and hearing.allows(blank):
        return Draft(blank, 1.0)
    if not drafts:
        return None
    heard = drafts[: 5 if hearing.careful else 1]
    merits = {each.sentence: merit(each.sentence, hearing.sight) for each in heard}
    sentence = yield from hearing.choose(merits, COSINE_WEIGHT, heard=5)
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


def _differs(sentence: Sentence, others: dict[Sentence, float], most: float) -> bool:
    words = sentence.content
    return all(len(words & each.content) <= most * len(words | each.content) for each in others)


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
