"""CHAIR (Rohrbach et al. 2018): objects that a caption names and the image lacks."""

import re
from collections.abc import Iterator, Sequence

from cutline.datasets.reading import PathLike, read_text
from cutline.errors import CutlineError
from cutline.metrics.statistics import Statistics, ratio

_IRREGULAR_PLURALS = [
    ("man$", "men"), ("child$", "children"), ("mouse$", "mice"), ("goose$", "geese"),
    ("fe?$", "ves"), ("(?<![aeiou])y$", "ies"), ("(?<=[sxzho])$", "es"), ("bus$", "busses"),
]  # fmt: skip
_ANIMALS = ("bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe")
# CHAIR reads each of these phrases as one word: a baby elephant is no person, a track no train.
_READ_AS = {
    **{f"{age} {kind}": kind for age in ("baby", "adult") for kind in (*_ANIMALS, "animal", "cub")},
    "passenger jet": "jet",
    "passenger train": "train",
    "toilet seat": "toilet",
    "train track": "",
    "home plate": "",
}


def _forms(phrase: str) -> Iterator[str]:
    yield phrase + "s"
    yield from (re.sub(ending, plural, phrase) for ending, plural in _IRREGULAR_PLURALS)


class ObjectWords:
    """The words for each class of object: a line of the file for each, the class's name first."""

    def __init__(self, synonyms: PathLike) -> None:
        classes: dict[str, str] = {}
        for line in read_text(synonyms).lower().split("\n"):
            cells = (" ".join(cell.replace('"', "").split()) for cell in re.split("[,;\t]", line))
            phrases = list(filter(None, cells))
            classes.update((phrase, phrases[0]) for phrase in phrases)
        if not classes:
            raise CutlineError(f"{synonyms}: holds no object words")
        self.classes = set(classes.values())
        meanings = {phrase: classes.get(word, "") for phrase, word in _READ_AS.items()} | classes
        plurals = {form: kind for phrase, kind in meanings.items() for form in _forms(phrase)}
        self._meanings = plurals | meanings
        self._longest = max(phrase.count(" ") for phrase in meanings) + 1

    def mentions(self, tokens: str) -> list[str]:
        """The class of each object that a tokenized caption names, repeats included."""
        words, start = tokens.split(), 0
        found: list[str] = []
        while start < len(words):
            for length in range(self._longest, 0, -1):
                if (phrase := " ".join(words[start : start + length])) in self._meanings:
                    found.append(phrase)
                    break
            start += length
        if any(self._meanings[phrase] == "toilet" and "toilet" in phrase for phrase in found):
            found = [phrase for phrase in found if phrase not in ("seat", "seats")]
        return [kind for phrase in found if (kind := self._meanings[phrase])]


def chair_statistics(
    candidates: Sequence[str],
    references: Sequence[Sequence[str]],
    annotated: Sequence[set[str]],
    words: ObjectWords,
) -> dict[str, Statistics]:
    """An object is present if it is annotated, or if a reference names it."""
    rows = []
    for image, (candidate, objects) in enumerate(zip(candidates, annotated, strict=True)):
        present = objects.union(*map(words.mentions, references[image] if references else ()))
        named = words.mentions(candidate)
        absent = sum(kind not in present for kind in named)
        rows.append((absent, len(named), len(present.intersection(named)), len(present)))
    invented, mentioned, recalled, existing = zip(*rows, strict=True)
    return {
        "CHAIRs": ratio([count > 0 for count in invented], 1),
        "CHAIRi": ratio(invented, mentioned),
        "Recall": ratio(recalled, existing),
    }
