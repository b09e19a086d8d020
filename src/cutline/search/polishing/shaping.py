"""Taking a finished sentence through the controls: words in, then mood and length, then form."""

from collections.abc import Sequence

from cutline.english.phrases import Sentence, parsed
from cutline.search.batching import Search
from cutline.search.polishing import moods
from cutline.search.polishing.drafting import merit
from cutline.search.polishing.forms import Form, Path
from cutline.search.polishing.inclusion import including
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.lengths import fitted
from cutline.search.polishing.patterns import patterned
from cutline.search.polishing.templates import filled, fixed_content

_ANY_LENGTH = (1, 1000)
_FINALISTS, _SEAMS_HEARD = 5, 2
_MOOD_STEPS = (  # How many words each way of giving a mood adds, and its steps.
    (1, [moods.with_adjective]),
    (moods.CLOSING_LENGTH, [moods.with_closing]),
    (1 + moods.CLOSING_LENGTH, [moods.with_adjective, moods.with_closing]),
)


def shaped(sentences: Sequence[Sentence], hearing: Hearing) -> Search[list[Sentence]]:
    """Ways for the first sentence to obey the controls, best first. The others lend their words."""
    if not sentences:
        return (yield from _word_by_word([], None, hearing))
    options, mood = hearing.options, moods.wanted_mood(hearing)
    sentence, *others = sentences
    for text in (*options.include, *fixed_content(options.template_slots)):
        sentence, *elsewhere = yield from including(text, sentence, hearing)
        others = [*elsewhere, *others]
    if options.template or options.pos:
        return (yield from _in_form([sentence, *others], mood, hearing))
    low, high = options.word_range or _ANY_LENGTH
    result = (
        (yield from _with_mood([sentence, *others], mood, low, high, hearing)) if mood else None
    )
    result = result or (yield from fitted([sentence, *others], low, high, hearing))
    if result and hearing.rules.allows(result.text):
        return [result]
    return (yield from _word_by_word([sentence, *others], mood, hearing))


def _in_form(
    sentences: list[Sentence], mood: str | None, hearing: Hearing
) -> Search[list[Sentence]]:
    """In whole phrases where that can be done, and word by word where it cannot."""
    sources = _with_adjectives(sentences, mood, hearing) if mood else []
    merits = (patterned if hearing.options.pos else filled)(sources or sentences, hearing)
    if sources and mood:
        merits = {each: merits[each] for each in merits if each.content & moods.vocabulary(mood)}
    if not merits:
        return (yield from _word_by_word(sentences, mood, hearing))
    ranked = sorted(merits, key=merits.__getitem__, reverse=True)
    return [(yield from hearing.choose(merits, weight=5)), *ranked]


def _with_adjectives(sentences: list[Sentence], mood: str, hearing: Hearing) -> list[Sentence]:
    offers = (
        each for sentence in sentences[:6] for each in moods.with_adjective(sentence, mood, hearing)
    )
    ranked = (each for each, _ in sorted(offers, key=lambda offer: -offer[1]))
    return [each for each in ranked if not hearing.rules.bars(each.text)][:12]


def _with_mood(
    sentences: list[Sentence], mood: str, low: int, high: int, hearing: Hearing
) -> Search[Sentence | None]:
    """Try an adjective, then a closing phrase, then both, until the mood is unmistakable."""
    first = None
    for room, steps in _MOOD_STEPS:
        sentence = yield from fitted(sentences, low - room, high - room, hearing)
        convincing = False
        for step in steps:
            offers = list(step(sentence, mood, hearing)) if sentence else []
            sentence, convincing = yield from moods.most_fitting(offers, mood, hearing)
        if convincing:
            return sentence
        first = first or sentence
    return first


def _moody_paths(sentences: list[Sentence], mood: str, hearing: Hearing) -> list[Path]:
    """Those that hold a mood's word, and have every such word on a thing that may bear it."""
    sources, vocabulary = _with_adjectives(sentences, mood, hearing), moods.vocabulary(mood)
    if not sources:
        return []
    wanted = [*hearing.options.include, min(sources[0].content & vocabulary)]
    paths = []
    for path in Form(sources, hearing).written(wanted):
        read = parsed(Sentence(path.words).text)
        if not any(
            moods.is_misplaced(read, word, mood, hearing.sight)
            for word in read.content & vocabulary
        ):
            paths.append(path)
    return paths


def _word_by_word(
    sentences: list[Sentence], mood: str | None, hearing: Hearing
) -> Search[list[Sentence]]:
    required = hearing.options.include
    paths = _moody_paths(sentences, mood, hearing) if mood else []
    paths = paths or Form(sentences, hearing).written(required)
    merits: dict[Sentence, float] = {}
    seams = {}
    for path in reversed(paths):
        sentence = Sentence(path.words)
        read = parsed(sentence.text)
        tactless = not hearing.allows(read)
        if not tactless or hearing.options.template or required:  # The user's own words may be.
            merits[sentence] = (
                0.08 * path.score + merit(read, hearing.sight, any_length=True) - tactless
            )
        seams[sentence] = path.seams
    ranked = sorted(merits, key=merits.__getitem__, reverse=True)
    if hearing.careful:
        # Where borrowed runs of words meet, the language model says whether they belong together.
        places = [
            (each, max(0, at - 1))
            for each in ranked[:_FINALISTS]
            for at in seams[each][-_SEAMS_HEARD:]
        ]
        for (sentence, _), fit in zip(places, (yield from hearing.fits(places)), strict=True):
            merits[sentence] += 0.05 * min(0, fit + 3)
    finalists = {each: merits[each] for each in ranked[:_FINALISTS]}
    return [(yield from hearing.choose(finalists, weight=5, heard=2)), *ranked] if ranked else []
