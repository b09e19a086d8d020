"""Settings of a training run, and the recipe that each architecture starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from cutline.errors import CutlineError
from cutline.options.combined import Options
from cutline.options.controls import Controls
from cutline.options.fields import build_options, check_fields, declarations, flag_for, option
from cutline.options.general import DEFAULT_MATCHER, FIRST_SIGLIP, METHODS

RESNET = "microsoft/resnet-18"

_DOCUMENT: dict[str, Any] = {
    "encoder": RESNET,
    "width": 512,
    "layers": 1,
    "dropout": 0.0,
    "noise": 0.0,
    "epochs": 3,
    "batch_size": 16,
    "learning_rate": 1e-3,
    "weight_decay": 0.01,
    "label_smoothing": 0.0,
    "schedule": "constant",
}
_TUNED: dict[str, Any] = {
    "encoder": FIRST_SIGLIP,
    "width": 256,
    "layers": 2,
    "dropout": 0.1,
    "noise": 0.5,
    "epochs": 8,
    "batch_size": 80,
    "learning_rate": 2e-3,
    "weight_decay": 0.1,
    "label_smoothing": 0.1,
    "schedule": "linear",
}
# A blend of sentence vectors is vaguer than any one of them, and noise prepares the model for it.
_FROM_TEXT = {"noise": 2.0, "dropout": 0.0, "epochs": 8}
_LARGE_CORPUS, _LARGE_CORPUS_EPOCHS = 60_000, 4
RECIPES = {
    "lstm": _DOCUMENT,
    "conditioned-lstm": _DOCUMENT,
    "attention": {**_TUNED, "encoder": RESNET, "layers": 1},
    "transformer": _TUNED,
}
_FEWEST_STEPS, _FEWEST_STEPS_AN_EPOCH, _MOST_EPOCHS = 400, 20, 100


@dataclass(frozen=True, kw_only=True)
class RecipeSettings:
    SECTION = "recipe (the defaults depend on --arch)"

    width: int | None = option(None, "size of word vectors and hidden states", low=8, high=4096)
    layers: int | None = option(None, "layers of the transformer", low=1, high=48)
    epochs: int | None = option(None, "most passes over the data", low=1)
    batch_size: int | None = option(None, "captions in a step", low=1)
    learning_rate: float | None = option(None, "AdamW's step size", low=0.0)
    weight_decay: float | None = option(None, "AdamW's weight decay", low=0.0)
    schedule: str | None = option(
        None, "linear warms the step size up, then lowers it", choices=("constant", "linear")
    )
    dropout: float | None = option(None, "share of units dropped", low=0.0, high=0.9)
    noise: float | None = option(None, "noise on the features, in standard deviations", low=0.0)
    label_smoothing: float | None = option(None, "weight spread over all words", low=0.0, high=0.9)


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(RecipeSettings):
    SECTION = "training"

    arch: str = option("transformer", "the decoder", choices=tuple(RECIPES))
    encoder: str | None = option(
        None,
        "the image model, by name or folder (default: SigLIP for the transformer, SigLIP 2 for "
        "--text-only and --distill, else ResNet-18)",
        metavar="MODEL",
    )
    finetune: bool = option(False, "train the encoder too (slow without a GPU)")
    text_only: bool = option(False, "learn from sentences alone; with no DATA, the phrasebook's")
    phrasebook: bool = option(True, "with --text-only or --distill, learn the phrasebook too")
    distill: str | None = option(
        None, "learn from this method's captions for the images in DATA", choices=METHODS
    )
    images: str | None = option(None, "where the images are, if not beside DATA", metavar="DIR")
    validation: str | None = option(
        None, "captioned images to validate on, in place of a part of DATA", metavar="DATA"
    )
    grid: int = option(4, "regions along each side of the image", low=1, high=32)
    max_length: int = option(40, "tokens in a caption, start and end included", low=3, high=512)
    min_count: int | None = option(
        None, "keep words seen this often (default: enough to cover 98% of the text)", low=1
    )
    patience: int = option(3, "stop after this many epochs in which nothing improved", low=1)
    overwrite: bool = option(False, "replace the model or the unfinished run in DIR")
    exact: bool = option(False, "compute in float32 throughout")
    device: str = option("auto", "cpu, cuda, cuda:1 or mps")
    seed: int = option(0, "the seed of all random choices", low=0, high=2**32 - 1)

    def __post_init__(self) -> None:
        check_fields(self)
        Options(device=self.device)  # Checks its form.
        if self.text_only and (self.distill or self.finetune):
            raise CutlineError("--text-only uses no images: drop --distill and --finetune")
        if self.text_only and self.arch == "attention":
            raise CutlineError("--arch attention needs image regions, which --text-only has not")
        if self.arch == "lstm" and (self.finetune or self.text_only or self.distill):
            raise CutlineError("--arch lstm never sees the image: use conditioned-lstm")
        if self.arch != "transformer" and self.layers not in (None, 1):
            raise CutlineError("--layers is for --arch transformer; the LSTMs have one")
        if self.arch == "transformer" and (self.width or 0) % 4:
            raise CutlineError("--width must be a multiple of 4, the number of attention heads")

    @property
    def encoder_name(self) -> str:
        shares_space = self.text_only or self.distill
        return self.encoder or (DEFAULT_MATCHER if shares_space else RECIPES[self.arch]["encoder"])


@dataclass(frozen=True, kw_only=True)
class TeacherSettings(Controls):
    SECTION = "the teacher of --distill, which also takes the controls below"

    effort: str = option("normal", "how hard `polish` works", choices=("fast", "normal"))
    memory: str | None = option(None, "draft from these captions, one a line", metavar="FILE")


def training_options(given: Mapping[str, Any]) -> tuple[TrainingSettings, Options | None]:
    """The run's settings, and the teacher's options if it has a teacher."""
    names = {declared.name for declared in declarations(TeacherSettings)}
    taught = {name: value for name, value in given.items() if name in names}
    settings = build_options(TrainingSettings, {x: given[x] for x in given if x not in names})
    if not settings.distill:
        if taught:
            raise CutlineError(
                f"{flag_for(min(taught))} is for the teacher of --distill; to control a trained "
                "model, give it to `cutline caption`"
            )
        return settings, None
    shared = {name: getattr(settings, name) for name in ("device", "exact", "seed")}
    return settings, Options(method=settings.distill, **shared, **taught)


@dataclass(frozen=True)
class Recipe:
    """`RecipeSettings` with nothing left open."""

    width: int
    layers: int
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    schedule: str
    dropout: float
    noise: float
    label_smoothing: float


def choose_recipe(settings: TrainingSettings, captions: int, from_text: bool = False) -> Recipe:
    """The user's choices over the architecture's. A small data set gets enough steps to learn."""
    usual = RECIPES[settings.arch] | (_FROM_TEXT if from_text else {})
    if from_text and captions >= _LARGE_CORPUS:
        usual["epochs"] = _LARGE_CORPUS_EPOCHS
    given = {name: getattr(settings, name) for name in Recipe.__dataclass_fields__}
    chosen: dict[str, Any] = {name: usual[name] if x is None else x for name, x in given.items()}
    recipe = Recipe(**chosen)
    size = settings.batch_size or min(
        recipe.batch_size, max(16, captions // _FEWEST_STEPS_AN_EPOCH)
    )
    enough = min(_MOST_EPOCHS, _FEWEST_STEPS * size // max(captions, size))
    return replace(recipe, batch_size=size, epochs=settings.epochs or max(recipe.epochs, enough))
