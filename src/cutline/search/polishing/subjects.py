"""Images that the nearest sentences miss: a subject that none names, a document, or nothing."""

from collections.abc import Iterator

from cutline.english.phrases import Sentence, parsed
from cutline.phrasebook.lexicon import Entry, lexicon
from cutline.phrasebook.sight import Sight
from cutline.search.batching import Search
from cutline.search.polishing import edits
from cutline.search.polishing.drafting import truth
from cutline.search.polishing.judges import Hearing

_MARGIN = 0.01  # By which a sentence on the lead must beat the nearest one in the book.
_CLEAR_WIN = 0.035  # Or else the draft.
_WRITTEN = ("screenshot", "document", "chart", "diagram", "text")
_CLEARLY_WRITTEN = 3.3  # Standard deviations above the lexicon's mean.
_NOTHING_FITS = 0.06  # A cosine that no good caption has, with SigLIP or CLIP.
_CLOSE_UP, _PHOTO = (parsed(f"A {kind} of it").words[:3] for kind in ("close up", "photo"))


def blank_frame(hearing: Hearing) -> Sentence | None:
    looks = hearing.sight.looks
    return parsed(f"A blank {next(iter(looks.palette()))} image") if looks.is_blank else None


def as_a_document(sentence: Sentence, hearing: Hearing) -> Sentence:
    """The matcher reads, and takes the word "pizza" on a page for a pizza."""
    sight = hearing.sight
    kinds = [lexicon().find(word, "picture") for word in _WRITTEN]
    kind = max(kinds, key=lambda each: sight.score(sight.best(each)))
    if not hearing.sight.looks.is_flat or sight.salience[sight.best(kind).row] < _CLEARLY_WRITTEN:
        return sentence
    senses = filter(None, map(sight.sense, sentence.words))
    named = (entry for entry in senses if "photo" not in entry.classes)
    if any(entry.kind == "picture" or entry.word in ("page", "paper") for entry in named):
        return sentence
    called = parsed("An image of text") if kind.word in ("text", "document") else edits.bare(kind)
    return called if hearing.allows(called) else sentence


def with_the_lead(sentence: Sentence, hearing: Hearing) -> Search[Sentence]:
    """A sentence about the image's plain subject, if this one misses it and that one is nearer."""
    sight, lead = hearing.sight, hearing.sight.lead
    to_beat = max(hearing.known.get(sentence, 0), sight.neighbours[0].cosine)
    if lead is None or edits.mentions(sentence, lead, sight) or sight.score(lead) < to_beat - 0.015:
        return sentence
    scenes = [each for whole in _about(lead, sight) for each in (whole, *edits.cuts(whole))]
    merits = {
        each: truth(each, sight) + 0.005 * each.length
        for each in scenes
        if each.length > 4 and edits.mentions(each, lead, sight) and hearing.allows(each)
    }
    merits = dict(sorted(merits.items(), key=lambda item: -item[1])[:3])
    alone = (Sentence(opening + edits.bare(lead).words) for opening in (_CLOSE_UP, _PHOTO))
    merits |= dict.fromkeys(filter(hearing.allows, alone), -0.05)
    if not hearing.careful:
        clear = merits and sight.score(lead) > to_beat + 2 * _MARGIN
        return (yield from hearing.choose(merits, weight=0)) if clear else sentence
    now, *cosines = yield from hearing.cosines([sentence, *merits])
    least = min(max(now, to_beat) + _MARGIN, now + _CLEAR_WIN)
    winners = {
        each: merits[each] for each, cosine in zip(merits, cosines, strict=True) if cosine > least
    }
    return (yield from hearing.choose(winners, weight=10, heard=5)) if winners else sentence


def _about(lead: Entry, sight: Sight) -> Iterator[Sentence]:
    """The book's best sentences on the lead or its general words, made to name it."""
    for entry in [each for each in lead.lineage[:-1] if each.sayable][:3]:
        forms = (form for name in entry.names for form in (name.word, name.plural))
        for sentence, _ in sight.nearest_with(forms, 4):
            for phrase, old in edits.things(sentence, sight):
                if old is entry and (result := edits.renamed(sentence, phrase, lead, sight)):
                    yield result


def unless_nothing_fits(sentence: Sentence, cosine: float, hearing: Hearing) -> Sentence:
    """A short general caption in place of a scene that the image does not bear out."""
    sight = hearing.sight
    chances = [sight.entry_presence(entry) for _, entry in edits.things(sentence, sight)]
    if cosine >= _NOTHING_FITS or min(chances, default=0) > 0.6:
        return sentence
    thing = sight.likeliest(0.3)
    if thing and thing.kind == "person":
        thing = thing.lineage[-1]
    general = parsed("An image with no clear subject")
    if thing and thing.kind != "picture" and thing.word not in ("place", "structure"):
        general = Sentence(_PHOTO + edits.bare(thing).words)
    return general if hearing.allows(general) else sentence
