"""ROUGE-L (Lin 2004) as the COCO scorer has it: best precision and best recall, taken apart."""

from collections.abc import Sequence

from cutline.metrics.statistics import Statistics, mean

_BETA = 1.2


def rouge_statistics(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> Statistics:
    return mean([_rouge(*pair) for pair in zip(candidates, references, strict=True)])


def _rouge(candidate: str, references: Sequence[str]) -> float:
    words = candidate.split(" ")
    places: dict[str, int] = {}
    for place, word in enumerate(words):
        places[word] = places.get(word, 0) | 1 << place
    precision = recall = 0.0
    for reference in references:
        other = reference.split(" ")
        common = _longest_common_subsequence(places, len(words), other)
        precision = max(precision, common / len(words))
        recall = max(recall, common / len(other))
    if not precision:
        return 0.0
    return (1 + _BETA**2) * precision * recall / (recall + _BETA**2 * precision)


def _longest_common_subsequence(places: dict[str, int], length: int, other: list[str]) -> int:
    """Bit-parallel: one integer holds a row of the usual table, a zero bit for each step up."""
    row = every_bit = (1 << length) - 1
    for bits in filter(None, map(places.get, other)):
        matches = row & bits
        row = (row + matches) | (row - matches)
    return length - (row & every_bit).bit_count()
