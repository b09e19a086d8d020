"""CIDEr-D (Vedantam et al. 2015), which the field reports as CIDEr."""

import numpy as np

from cutline.errors import CutlineError
from cutline.metrics.ngrams import MAX_ORDER, Counts, NgramTable, distinct
from cutline.metrics.statistics import Floats, Integers, Statistics, divide, mean

_SIGMA = 6.0


def cider_statistics(table: NgramTable) -> Statistics:
    if table.images < 2:
        raise CutlineError(
            "CIDEr needs at least two images: it weighs n-grams by their rarity among the "
            "images scored, so one image alone always gets 0; try --metrics BLEU,ROUGE-L"
        )
    image = table.image_of_reference
    similarity = np.zeros(len(image))
    informative = False
    for candidates, references, shared, partner in table.overlaps:
        weight = rarity(references, image, table.images)
        informative |= bool(weight[references.gram].any())
        ours, our_norms = weighted(candidates, weight, table.images)
        theirs, their_norms = weighted(references, weight, len(image))
        clipped = np.minimum(ours[partner], theirs[shared]) * theirs[shared]
        products = np.bincount(references.sentence[shared], clipped, len(image))
        similarity += divide(products, our_norms[image] * their_norms)
    if not informative:
        raise CutlineError(
            "CIDEr needs images whose references differ: it weighs n-grams by their rarity, "
            "and these references have the same words for every image"
        )
    # The COCO scorer measures length in bigrams, which differs only for an empty sentence.
    gap = np.maximum(table.candidate_lengths, 1)[image] - np.maximum(table.reference_lengths, 1)
    similarity *= np.exp(-(gap**2) / (2 * _SIGMA**2))
    return mean(10 * np.bincount(image, similarity) / table.references_per_image / MAX_ORDER)


def rarity(documents: Counts, image_of_sentence: Integers, images: int) -> Floats:
    """The inverse document frequency of each n-gram, an image's sentences being one document."""
    pairs = distinct(image_of_sentence[documents.sentence] * documents.kinds + documents.gram)
    frequency = np.bincount(pairs % documents.kinds, minlength=documents.kinds)
    weight: Floats = np.log(images / np.maximum(frequency, 1))
    return weight


def weighted(counts: Counts, weight: Floats, sentences: int) -> tuple[Floats, Floats]:
    """The tf-idf value of each entry, and the norm of each sentence."""
    values = counts.times * weight[counts.gram]
    return values, np.sqrt(np.bincount(counts.sentence, values**2, sentences))
