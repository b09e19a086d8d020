"""What the samplers take from the phrasebook: drafts, the image's words, and confidence."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import cache

from cutline.english.tagging import Word
from cutline.english.words import words_of
from cutline.methods.base import MatcherMethod, Photo
from cutline.models.library import detector_for
from cutline.options import Options
from cutline.options.controls import Controls
from cutline.phrasebook.corpus import plain
from cutline.phrasebook.lexicon import lexicon
from cutline.phrasebook.sight import Sight
from cutline.results import Caption, Step
from cutline.search.polishing.boxes import boxed_things, corrected
from cutline.search.sampling.permits import FUNCTION_WORDS

_LEXICON_WORDS, _LEXICON_CERTAINTY = 12, 0.3
_DOUBTED = 0.35
_NEIGHBOURS, _NEIGHBOUR_TEMPERATURE = 24, 0.04

Found = tuple[str, tuple[Step, ...]]


def drafts_for(options: Options, photos: Sequence[Photo]) -> list[list[str]]:
    """Up to `n` sentences for each photo, which obey the controls: those of `--effort fast`."""
    from cutline.methods import polish

    shared = [each.name for each in fields(Controls)] + ["matcher", "memory", "device", "exact"]
    writer = polish.build(
        Options(effort="fast", **{name: getattr(options, name) for name in shared})
    )
    return [
        [each.text for each in ranked if writer.rules.allows(each.text)][: options.n]
        for ranked in writer(photos)
    ]


def second_opinion(sight: Sight, photo: Photo, options: Options) -> Sight:
    """The matcher wrote the draft, so it takes a detector to find what the draft has invented."""
    detector = detector_for(options)
    [found] = detector.detect([photo.image])
    return corrected(sight, boxed_things(found), detector.labels)


def image_words(sight: Sight) -> dict[str, float]:
    """The image's lexicon words and those of its nearest sentences, with how sure each is."""
    neighbours = sight.nearest(_NEIGHBOURS)
    cosines = sight.vector.new_tensor([each.cosine for each in neighbours])
    shares: dict[str, float] = defaultdict(float)
    for share, (sentence, _) in zip(
        (cosines / _NEIGHBOUR_TEMPERATURE).softmax(0).tolist(), neighbours, strict=True
    ):
        for word in dict.fromkeys(words_of(sentence.text.lower())):
            shares[word] += share
    words = {word: share**0.5 for word, share in shares.items()}
    for name in sight.words(_LEXICON_WORDS):
        for word in name.lower().split():
            words[word] = max(words.get(word, 0), _LEXICON_CERTAINTY)
    return {word: certainty for word, certainty in words.items() if word.isalpha()}


def doubted_words(sight: Sight, before: Sight, words: Sequence[str]) -> set[str]:
    """The nouns that a second opinion has turned against."""

    def chance(word: str, opinion: Sight) -> float:
        entry = opinion.sense(Word(word, "NOUN"))
        return opinion.entry_presence(entry) if entry else 1

    return {word for word in words if chance(word, sight) < min(_DOUBTED, chance(word, before))}


def support_for(sight: Sight, words: dict[str, float]) -> Callable[[str], float]:
    """From 1 for a word that is surely the image's, to -1 for a thing that is surely absent."""

    @cache
    def support(word: str) -> float:
        senses = lexicon().senses.get(word, ())
        chance = max((sight.entry_presence(entry) for entry, _ in senses), default=0.5)
        return words.get(word, 0.0) - (0 if word in FUNCTION_WORDS else 1 - chance)

    return support


def as_captions(
    method: MatcherMethod, photos: Sequence[Photo], found: Sequence[Sequence[Found]]
) -> list[list[Caption]]:
    """With the confidence that the default method would give the same words."""
    texts = [plain(text) for ranked in found for text, _ in ranked]
    vectors = iter(method.matcher.embed_texts(texts) if texts else ())
    return [
        [
            Caption(text, sight.confidence(text, float(next(vectors) @ sight.vector)), trace=trace)
            for text, trace in ranked
        ]
        for sight, ranked in zip(method.sights(photos), found, strict=True)
    ]
