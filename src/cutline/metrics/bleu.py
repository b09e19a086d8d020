"""Corpus BLEU (Papineni et al. 2002) with the closest reference length."""

from functools import partial

import numpy as np

from cutline.metrics.ngrams import MAX_ORDER, NgramTable
from cutline.metrics.statistics import Floats, Integers, Statistics

# The COCO scorer adds these above and below each fraction; they decide scores of single images.
_ABOVE, _BELOW = 1e-15, 1e-9


def bleu_statistics(table: NgramTable) -> dict[str, Statistics]:
    """BLEU-1 to BLEU-4."""
    columns = [table.candidate_lengths, _closest_lengths(table)]
    for extra, (candidates, references, shared, partner) in enumerate(table.overlaps):
        allowed = np.zeros_like(candidates.times)
        np.maximum.at(allowed, partner, references.times[shared])
        clipped = np.minimum(candidates.times, allowed)
        columns.append(np.bincount(candidates.sentence, clipped, table.images))
        columns.append(np.maximum(table.candidate_lengths - extra, 0))
    rows = np.column_stack(columns).astype(np.float64)
    return {
        f"BLEU-{order}": Statistics(rows[:, : 2 + 2 * order], partial(_bleu, order=order))
        for order in range(1, MAX_ORDER + 1)
    }


def _closest_lengths(table: NgramTable) -> Integers:
    """For each image, the reference length nearest the candidate's; the shorter on a tie."""
    lengths, image = table.reference_lengths, table.image_of_reference
    distance = np.abs(lengths - table.candidate_lengths[image])
    firsts = np.cumsum(table.references_per_image) - table.references_per_image
    closest: Integers = lengths[np.lexsort((lengths, distance, image))[firsts]]
    return closest


def _bleu(sums: Floats, order: int) -> Floats:
    fractions = (sums[:, 0::2] + _ABOVE) / (sums[:, 1::2] + _BELOW)
    brevity = np.exp(np.minimum(0, 1 - 1 / fractions[:, 0]))
    score: Floats = 100 * brevity * fractions[:, 1:].prod(axis=1) ** (1 / order)
    return score
