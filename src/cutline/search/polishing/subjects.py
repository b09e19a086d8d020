"""Images that the nearest sentences miss: a subject that none names, a document, or nothing."""

from collections.abc import Callable

from torch import Tensor

from cutline.english.phrases import A, Sentence, parsed
from cutline.english.tagging import Word
from cutline.phrasebook.lexicon import lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.batching import Search
from cutline.search.polishing import edits
from cutline.search.polishing.drafting import doubt
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.sharpening import Q, about_the_lead

_CLOSE_UP = (A, Word("close up", "NOUN"), Word("of", "ADP"))
_PHOTO = (A, Word("photo", "NOUN"), Word("of", "ADP"))


def with_the_lead(
    sentence: Sentence, hearing: Hearing, allowed: Callable[[Sentence], bool]
) -> Search[Sentence]:
    """A sentence about the image's plain subject, if this one misses it and that one is nearer."""
    sight = hearing.sight
    lead = sight.lead
    if lead is None or edits.mentions(sentence, lead, sight):
        return sentence
    best_known = max(hearing.known.get(sentence, 0), sight.neighbours[0].cosine)
    if sight.score(lead) < best_known - 0.015:
        return sentence
    scenes = [each for whole in about_the_lead(lead, sight) for each in (whole, *edits.cuts(whole))]
    scenes = [
        each
        for each in dict.fromkeys(scenes)
        if edits.mentions(each, lead, sight) and each.length > 4 and allowed(each)
    ]
    scenes.sort(key=lambda each: doubt(each, sight) - 0.02 * each.length)
    alone = edits.bare(lead.names[0]).words
    plain = [Sentence((*opening, *alone)) for opening in (_CLOSE_UP, _PHOTO)]
    tried = [*scenes[:3], *filter(allowed, plain)]
    cosines = yield from hearing.cosines(tried)
    margins = [Q["lead"] + 0.01 * (each in plain) + 0.02 * doubt(each, sight) for each in tried]
    gains = [cosine - best_known - margin for cosine, margin in zip(cosines, margins, strict=True)]
    for each, cosine, gain in zip(tried, cosines, gains, strict=True):
        wins = gain > 0 and gain == max(gains)
        hearing.note(each, None, wins, image=cosine)
        sentence = each if wins else sentence
    return sentence
