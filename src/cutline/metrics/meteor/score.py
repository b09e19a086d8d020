"""From alignments to the score, with the parameters of METEOR 1.5's English ranking task."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from cutline.metrics.meteor.alignment import align, count_chunks
from cutline.metrics.meteor.matching import Match, MatchFinder
from cutline.metrics.meteor.normalizer import normalize
from cutline.metrics.meteor.tables import Tables
from cutline.metrics.statistics import Floats, Statistics

_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75
_STAGE_WEIGHTS = (1.0, 0.6, 0.8, 0.6)

# Weighted: the candidate's matches and length, the reference's matches and length.
# Then the chunks, and the words matched on both sides.
_Row = tuple[float, float, float, float, float, float]


def meteor_statistics(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> Statistics:
    """Each tokenized candidate counts against the reference that scores it best."""
    tables = Tables()
    said = [normalize(text, tables.abbreviations) for text in candidates]
    truths = [[normalize(text, tables.abbreviations) for text in group] for group in references]
    finder = MatchFinder(tables, said, chain.from_iterable(truths))

    def weights(words: list[str]) -> list[float]:
        return [1 - _DELTA if word in tables.function_words else _DELTA for word in words]

    rows = [
        _best_row(weights(words), list(map(weights, group)), list(finder.matches(words, group)))
        for words, group in zip(said, truths, strict=True)
    ]
    return Statistics(np.array(rows), _scores)


def _best_row(
    ours: list[float], references: list[list[float]], matches: list[list[list[Match]]]
) -> _Row:
    """Aligning is the costly step, so references that cannot win are not aligned."""
    bounds = [_upper_bound(ours, *pair) for pair in zip(references, matches, strict=True)]
    rows: dict[int, _Row] = {}
    best = 0.0
    for number in sorted(range(len(bounds)), key=bounds.__getitem__, reverse=True):
        if bounds[number] + 1e-9 >= best:
            rows[number] = _row(ours, references[number], matches[number])
            best = max(best, _score(rows[number]))
    return next(rows[number] for number in sorted(rows) if _score(rows[number]) == best)


def _upper_bound(ours: list[float], theirs: list[float], matches: list[list[Match]]) -> float:
    """The score if every word had its best match, and all stood in one chunk."""
    our_best, their_best = [0.0] * len(ours), [0.0] * len(theirs)
    for place, options in enumerate(matches):
        for stage, length, start, count in options:
            for word in range(start, start + count):
                our_best[word] = max(our_best[word], _STAGE_WEIGHTS[stage] * ours[word])
            for word in range(place, place + length):
                their_best[word] = max(their_best[word], _STAGE_WEIGHTS[stage] * theirs[word])
    unmatched = our_best.count(0) + their_best.count(0)
    matched = len(ours) + len(theirs) - unmatched
    return _score((sum(our_best), sum(ours), sum(their_best), sum(theirs), unmatched > 0, matched))


def _row(ours: list[float], theirs: list[float], matches: list[list[Match]]) -> _Row:
    alignment = align(matches)
    our_matches = their_matches = matched = 0.0
    for place, (stage, length, start, count) in alignment:
        our_matches += _STAGE_WEIGHTS[stage] * sum(ours[start : start + count])
        their_matches += _STAGE_WEIGHTS[stage] * sum(theirs[place : place + length])
        matched += length + count
    chunks = count_chunks(alignment)
    if chunks == 1 and matched == len(ours) + len(theirs):
        chunks = 0
    return our_matches, sum(ours), their_matches, sum(theirs), chunks, matched


def _score(row: Sequence[float]) -> float:
    our_matches, our_length, their_matches, their_length, chunks, matched = row
    if min(our_matches, their_matches, matched) < 1e-9:
        return 0.0
    precision, recall = our_matches / our_length, their_matches / their_length
    penalty: float = _GAMMA * (2 * chunks / matched) ** _BETA
    return 100 * (1 - penalty) / ((1 - _ALPHA) / precision + _ALPHA / recall)


def _scores(sums: Floats) -> Floats:
    return np.array([_score(row) for row in sums.tolist()])
