"""Models by name, loaded once however many captioners use them."""

from functools import lru_cache

from cutline.models.detector import Detector
from cutline.models.emotion import EmotionClassifier
from cutline.models.masked import MaskedLM
from cutline.models.matcher import Matcher
from cutline.options import Options
from cutline.options.general import DEFAULT_CLASSIFIER, DEFAULT_MASKED_LM

_matcher = lru_cache(maxsize=2)(Matcher)
_masked_lm = lru_cache(maxsize=2)(MaskedLM)
_detector = lru_cache(maxsize=1)(Detector)
_classifier = lru_cache(maxsize=1)(EmotionClassifier)


def matcher_for(options: Options) -> Matcher:
    return _matcher(options.matcher, options.device, options.exact)


def masked_lm_for(options: Options, default: str = DEFAULT_MASKED_LM) -> MaskedLM:
    return _masked_lm(options.lm or default, options.device, options.exact)


def detector_for(options: Options) -> Detector:
    return _detector(options.detector, options.device, options.exact)


def classifier_for(options: Options) -> EmotionClassifier:
    return _classifier(options.classifier or DEFAULT_CLASSIFIER, options.device, options.exact)
