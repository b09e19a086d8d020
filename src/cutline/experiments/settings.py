"""The experiments by name, and their settings. Light to import, for the command's help."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from cutline.options import Options
from cutline.options.fields import check_fields, option
from cutline.options.general import DEFAULT_CLASSIFIER, DEFAULT_MASKED_LM, DEFAULT_MATCHER
from cutline.options.recipes import settings_of
from cutline.options.training import RESNET


class Experiment(NamedTuple):
    title: str
    limit: int | None = None  # Timings take one image at a time, so they have a limit of their own.


# `paper-part` is the function `part` of the module `paper`.
EXPERIMENTS = {
    "emotion-table": Experiment("Scores on COCO and SentiCap"),
    "emotion-truncation": Experiment("Score against truncated length"),
    "emotion-speed": Experiment("Time against K", 20),
    "emotion-embedding": Experiment("Images and captions in the matcher's space", 20),
    "emotion-ablation": Experiment("Emotion, blur and growth, each switched off"),
    "hamiltonian-accuracy": Experiment("Accuracy by method on COCO"),
    "hamiltonian-diversity": Experiment("Diversity by method on COCO"),
    "hamiltonian-genome": Experiment("Accuracy and diversity on Visual Genome", 5000),
    "hamiltonian-grid": Experiment("Sampler by language model"),
    "hamiltonian-speed": Experiment("Time and matcher calls by sampler", 20),
    "hamiltonian-length": Experiment("Time and score against length", 20),
    "hamiltonian-sweeps": Experiment("Time and score against sweeps", 20),
    "lstm-conditioning": Experiment("The baseline LSTM against the conditioned one"),
    "lstm-decoding": Experiment("Decoding strategies"),
}


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    SECTION = "models, by name or folder"

    matcher: str = option(DEFAULT_MATCHER, "SigLIP or CLIP, for the searches", metavar="MODEL")
    judge: str | None = option(None, "for CLIPScore (default: the matcher)", metavar="MODEL")
    classifier: str = option(DEFAULT_CLASSIFIER, "guides the mood", metavar="MODEL")
    sentiment_judge: str | None = option(
        None, "for sentiment accuracy (default: the classifier)", metavar="MODEL"
    )
    bert: str = option(DEFAULT_MASKED_LM, "the emotion paper's", metavar="MODEL")
    roberta: str = option("FacebookAI/roberta-base", "the Hamiltonian paper's", metavar="MODEL")
    muppet: str = option("facebook/muppet-roberta-base", "its second", metavar="MODEL")
    gpt2: str = option("openai-community/gpt2-medium", "ZeroCap's", metavar="MODEL")
    resnet: str = option(RESNET, "the LSTMs' encoder", metavar="MODEL")


@dataclass(frozen=True, kw_only=True)
class ReproduceSettings(ModelSettings):
    SECTION = "size of the run"

    limit: int | None = option(
        None, "images from each data set (default: all, or as listed above)", low=2, metavar="N"
    )
    exact: bool = option(False, "search as published: every candidate, in float32")
    screen: int | None = option(
        None, "candidates that the matcher scores at a slot; 0 for all", low=0, metavar="N"
    )
    sweeps: int = option(10, "in the Hamiltonian paper's experiments", low=1, high=10_000)
    n: int = option(5, "captions for each image, where diversity is measured", low=2, high=20)
    epochs: int | None = option(None, "of an LSTM that has yet to be trained", low=1)
    device: str = option("auto", "cpu, cuda, cuda:1 or mps")
    seed: int = option(0, "of the searches, the training and the intervals", low=0, high=2**32 - 1)

    def __post_init__(self) -> None:
        check_fields(self)
        self.options(method="gibbs")  # Refuses a bad device, or a contradiction, before any work.

    def options(self, **own: Any) -> Options:
        """A row's own options, with those that every row shares."""
        shared = {"device": self.device, "seed": self.seed, "exact": self.exact}
        if "model" not in own:
            shared["matcher"] = self.matcher
        if "screen" in settings_of(own.get("method", "")):
            shared["screen"] = self.screen
        if own.get("sentiment") and "method" in own:
            shared["classifier"] = self.classifier
        given: dict[str, Any] = shared | own
        return Options(**given)
