"""Taking a finished sentence through the controls: words in, then mood and length, then form."""

from collections.abc import Sequence

from cutline.english.phrases import Sentence
from cutline.english.words import words_of
from cutline.search.batching import Search
from cutline.search.polishing import moods
from cutline.search.polishing.drafting import merit
from cutline.search.polishing.forms import in_form
from cutline.search.polishing.inclusion import including
from cutline.search.polishing.judges import Hearing
from cutline.search.polishing.lengths import fitted


def shaped(
    sentences: Sequence[Sentence], hearing: Hearing, taken: Sequence[Sentence] = ()
) -> Search[Sentence | None]:
    """The first sentence made to obey the controls. The others lend their words where it cannot."""
    options, mood = hearing.options, moods.wanted_mood(hearing)
    if not sentences:
        return (yield from _formed([], [], hearing, taken))
    sentence, *others = sentences
    for text in options.include:
        sentence = yield from including(text, sentence, hearing)
    low, high = (
        (len(options.pos_tags),) * 2 if options.pos_tags else options.length_range or (1, 1000)
    )
    result = None
    if mood:
        result = yield from _with_mood([sentence, *others], mood, low, high, hearing)
    result = result or (yield from fitted([sentence, *others], low, high, hearing))
    if result and hearing.rules.allows(result.text) and not options.pos:
        return result
    added = set(words_of(result.text)) - set(words_of(sentence.text)) if result and mood else set()
    moody = sorted(added & moods.vocabulary(mood))[:1] if mood else []
    return (yield from _formed([*filter(None, [result]), sentence, *others], moody, hearing, taken))


def _with_mood(
    sentences: list[Sentence], mood: str, low: int, high: int, hearing: Hearing
) -> Search[Sentence | None]:
    """Try an adjective, then a closing phrase, then both, until the mood is unmistakable."""
    first = None
    ways = (
        (1, [moods.with_adjective]),
        (moods.CLOSING_LENGTH, [moods.with_closing]),
        (1 + moods.CLOSING_LENGTH, [moods.with_adjective, moods.with_closing]),
    )
    for room, steps in ways:
        sentence = yield from fitted(sentences, low - room, high - room, hearing)
        convincing = False
        for step in steps:
            offers = list(step(sentence, mood, hearing)) if sentence else []
            sentence, convincing = yield from moods.most_fitting(offers, mood, hearing)
        if convincing:
            return sentence
        first = first or sentence
    return first


def _formed(
    sentences: Sequence[Sentence], moody: list[str], hearing: Hearing, taken: Sequence[Sentence]
) -> Search[Sentence | None]:
    required = list(hearing.options.include)
    scores = (moody and in_form(sentences, required + moody, hearing)) or in_form(
        sentences, required, hearing
    )
    merits = {
        sentence: 0.08 * score
        + merit(sentence, hearing.sight, any_length=True)
        - (not hearing.allows(sentence))
        for sentence, score in scores.items()
        if all(sentence.text != other.text for other in taken)
    }
    return (yield from hearing.choose(merits, weight=5, heard=4)) if merits else None
