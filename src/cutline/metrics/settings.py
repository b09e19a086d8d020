"""What to score and how. Light to import, for the command's help."""

import re
from dataclasses import dataclass

from cutline.errors import CutlineError
from cutline.options.fields import check_fields, option
from cutline.options.general import DEFAULT_CLASSIFIER, FIRST_SIGLIP

PUBLISHED_MATCHER = "openai/clip-vit-base-patch32"

BLEU = ("BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4")
CHAIR = ("CHAIRs", "CHAIRi", "Recall")
DIVERSITY = ("Vocab", "Div-1", "Div-2", "Self-CIDEr")
NEED_REFERENCES = (*BLEU, "METEOR", "ROUGE-L", "CIDEr", "SPICE", "RefCLIPScore")
NEED_MATCHER = ("CLIPScore", "RefCLIPScore")
METRICS = (*NEED_REFERENCES[:-1], *NEED_MATCHER, *CHAIR, *DIVERSITY, "Sentiment")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


_NAMES: dict[str, tuple[str, ...]] = {
    **{_plain(name): (name,) for name in METRICS},
    "bleu": BLEU,
    "chair": CHAIR,
    "diversity": DIVERSITY,
    "rouge": ("ROUGE-L",),
    "ciderd": ("CIDEr",),
    "sentimentaccuracy": ("Sentiment",),
}
_CHOICES = (
    "BLEU (or BLEU-1 to BLEU-4), METEOR, ROUGE-L, CIDEr, SPICE, CLIPScore, RefCLIPScore, CHAIR, "
    "Diversity (or Vocab, Div-1, Div-2, Self-CIDEr), Sentiment"
)


@dataclass(frozen=True, kw_only=True)
class EvaluationSettings:
    SECTION = "scoring"

    metrics: tuple[str, ...] = option(
        (), f"any of {_CHOICES}, with commas (default: BLEU,ROUGE-L,CIDEr)", metavar="NAMES"
    )
    images: str | None = option(None, "the folder of images, for CLIPScore", metavar="DIR")
    instances: str | None = option(None, "COCO object annotations, for CHAIR", metavar="FILE")
    synonyms: str | None = option(None, "CHAIR's object words, a line a class", metavar="FILE")
    sentiment: str | None = option(
        None,
        "the mood the captions should have; those labelled otherwise are left out",
        choices=("positive", "negative"),
    )
    skip_unmatched: bool = option(False, "leave out results that have no reference")
    matcher: str = option(FIRST_SIGLIP, "SigLIP or CLIP, for CLIPScore", metavar="MODEL")
    classifier: str = option(DEFAULT_CLASSIFIER, "the judge of sentiment", metavar="MODEL")
    device: str = option("auto", "cpu, cuda, cuda:1 or mps")
    resamples: int = option(
        1000, "bootstrap draws; 0 for no intervals", low=0, high=100_000, metavar="N"
    )
    seed: int = option(0, "the seed of the bootstrap", low=0, high=2**32 - 1)

    def __post_init__(self) -> None:
        check_fields(self)
        object.__setattr__(self, "metrics", self._metrics_asked_for())
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", self.device):
            raise CutlineError(f"--device must be cpu, cuda, cuda:N or mps, not {self.device!r}")
        if self.wants(*NEED_MATCHER) and not self.images:
            raise CutlineError("CLIPScore needs the images: give their folder with --images")
        if self.wants(*CHAIR) and not (self.instances and self.synonyms):
            raise CutlineError(
                "CHAIR needs both --instances (COCO's object annotations) and --synonyms "
                "(the list of object words that was published with CHAIR)"
            )

    def wants(self, *names: str) -> list[str]:
        return [name for name in names if name in self.metrics]

    def _metrics_asked_for(self) -> tuple[str, ...]:
        typed = [name.strip() for names in self.metrics for name in names.split(",")]
        typed = list(filter(None, typed))
        if not typed:
            typed = ["BLEU", "ROUGE-L", "CIDEr", *(["CHAIR"] if self.instances else [])]
        if unknown := [name for name in typed if _plain(name) not in _NAMES]:
            raise CutlineError(f"unknown metric {unknown[0]!r}: the metrics are {_CHOICES}")
        asked = {metric for name in typed for metric in _NAMES[_plain(name)]}
        return tuple(metric for metric in METRICS if metric in asked)
