"""The options that every method has."""

from dataclasses import dataclass

from cutline.options.fields import option

DEFAULT_MATCHER = "google/siglip2-base-patch16-224"
FIRST_SIGLIP = "google/siglip-base-patch16-224"  # Half the download, where no phrasebook is read.
DEFAULT_MASKED_LM = "google-bert/bert-base-uncased"
DEFAULT_CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
DEFAULT_DETECTOR = "facebook/detr-resnet-50"
FILE_OPTIONS = ("memory", "model", "matcher", "lm", "detector")  # Each may name a file or folder.
METHODS = ("polish", "gibbs", "progressive", "hmc", "mh", "zerocap")


@dataclass(frozen=True, kw_only=True)
class GeneralSettings:
    SECTION = "method and models"

    method: str = option("polish", "how to search for the caption", choices=METHODS)
    model: str | None = option(None, "use a captioner made by `cutline train`", metavar="DIR")
    effort: str = option("normal", "how hard `polish` works", choices=("fast", "normal"))
    memory: str | None = option(None, "draft from these captions, one a line", metavar="FILE")
    matcher: str = option(DEFAULT_MATCHER, "SigLIP or CLIP, by name or folder", metavar="MODEL")
    lm: str | None = option(None, "the language model, by name or folder", metavar="MODEL")
    detector: str = option(
        DEFAULT_DETECTOR, "DETR with ResNet-50, to check for things", metavar="MODEL"
    )
    device: str = option("auto", "cpu, cuda, cuda:1 or mps")
    seed: int = option(0, "the seed of all random choices", low=0, high=2**32 - 1)
    exact: bool = option(False, "compute in float32, and search as the method was published")
    tags: bool = option(False, "add keywords from the lexicon")
    traced: bool = option(False, "keep every step of the search")
