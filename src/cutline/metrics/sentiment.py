"""Sentiment accuracy: the share of captions that a classifier finds to have the mood asked for."""

from collections.abc import Sequence

from cutline.metrics.statistics import Statistics, mean
from cutline.models.emotion import POLARITIES, EmotionClassifier


def sentiment_statistics(
    captions: Sequence[str], wanted: Sequence[str], classifier: EmotionClassifier
) -> Statistics:
    """An empty caption has no mood, whatever the classifier makes of it."""
    found = classifier.polarity(captions).argmax(dim=1).tolist()
    judged = zip(captions, found, wanted, strict=True)
    return mean([float(bool(text) and POLARITIES[side] == mood) for text, side, mood in judged])
