"""How much the captions of one image differ from each other."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from cutline.errors import CutlineError
from cutline.metrics.cider import rarity, weighted
from cutline.metrics.ngrams import MAX_ORDER, Counts, count_ngrams
from cutline.metrics.statistics import Floats, Statistics, divide, mean

Groups = Sequence[Sequence[str]]
"""The tokenized captions of each image."""


def vocabulary_size(groups: Groups) -> int:
    return len({word for group in groups for caption in group for word in caption.split()})


def distinct_statistics(groups: Groups, order: int) -> Statistics:
    """Div-n: an image's distinct n-grams over its words."""
    _require_several(groups, f"Div-{order}")
    shares = []
    for group in groups:
        captions = [caption.split() for caption in group]
        grams = {
            tuple(words[start : start + order])
            for words in captions
            for start in range(len(words) - order + 1)
        }
        shares.append(len(grams) / max(1, sum(map(len, captions))) if len(group) > 1 else np.nan)
    return mean(shares)


def self_cider_statistics(groups: Groups, documents: Groups) -> Statistics:
    """Self-CIDEr (Wang and Chan 2019), with n-grams weighed by their rarity in `documents`."""
    _require_several(groups, "Self-CIDEr")
    if len(documents) < 2:
        raise CutlineError("Self-CIDEr needs at least two images, to weigh n-grams by rarity")
    sizes = [len(group) for group in groups]
    said = sum(sizes)
    image_of_document = np.repeat(np.arange(len(documents)), [len(each) for each in documents])
    _, orders = count_ngrams([*chain.from_iterable(groups), *chain.from_iterable(documents)])
    firsts = np.cumsum([0, *sizes])
    kernels = [np.zeros((size, size)) for size in sizes]
    for counts in orders:
        ours, theirs = counts.split(said)
        values, norms = weighted(ours, rarity(theirs, image_of_document, len(documents)), said)
        units = divide(values, norms[ours.sentence])
        edges = np.searchsorted(ours.sentence, firsts)
        for image, kernel in enumerate(kernels):
            entries = slice(edges[image], edges[image + 1])
            kernel += _cosines(ours, units, entries, firsts[image], len(kernel)) / MAX_ORDER
    return mean([_spread(kernel) for kernel in kernels])


def _cosines(counts: Counts, units: Floats, entries: slice, first: int, size: int) -> Floats:
    grams, columns = np.unique(counts.gram[entries], return_inverse=True)
    vectors = np.zeros((size, len(grams)))
    vectors[counts.sentence[entries] - first, columns] = units[entries]
    return vectors @ vectors.T


def _spread(kernel: Floats) -> float:
    """0 where the captions all lie along one direction, 1 where they share nothing."""
    if len(kernel) < 2:
        return np.nan
    eigenvalues = np.linalg.eigvalsh(kernel)
    roots = np.sqrt(eigenvalues[eigenvalues > 1e-12])
    return float(np.log(roots.sum() / roots[-1]) / np.log(len(kernel))) if len(roots) else 0.0


def _require_several(groups: Groups, metric: str) -> None:
    if all(len(group) < 2 for group in groups):
        raise CutlineError(
            f"{metric} compares the captions of one image, and no image has more than one; "
            "`cutline caption -n 5` writes several"
        )
