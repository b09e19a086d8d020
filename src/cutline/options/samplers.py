"""Settings of the samplers. One that is not given takes the method's own default."""

from dataclasses import dataclass

from cutline.errors import CutlineError
from cutline.options.fields import changed_fields, option
from cutline.options.recipes import Recipe, default_recipe, settings_of


@dataclass(frozen=True, kw_only=True)
class SamplerSettings:
    SECTION = "samplers (each method has its own defaults: see docs/samplers.md)"

    start: str | None = option(
        None, "what the search starts from", choices=("masks", "sampled", "draft")
    )
    grounded: bool | None = option(None, "also propose, and favour, the image's own words")
    order: str | None = option(
        None, "the order of a sweep", choices=("sequential", "shuffle", "span", "random")
    )
    prompt: str | None = option(None, "what the models read before the caption", metavar="TEXT")
    sweeps: int | None = option(None, "passes over the whole sentence", low=1, high=10_000)
    stop_early: bool | None = option(None, "stop when a sweep changes nothing")
    candidates: int | None = option(
        None, "words proposed for each slot", low=1, high=10_000, metavar="K"
    )
    screen: int | None = option(
        None, "score only the N likeliest to match; 0 scores all", low=0, high=10_000, metavar="N"
    )
    lm_temperature: float | None = option(None, "of the language model", low=0.001, high=100)
    fluency_weight: float | None = option(None, "weight of the language model", low=0, high=1000)
    image_weight: float | None = option(None, "weight of the matcher", low=0, high=1000)
    emotion_weight: float | None = option(None, "weight of --sentiment", low=0, high=1000)
    classifier: str | None = option(None, "the model that reads the sentiment", metavar="MODEL")
    margin: float | None = option(None, "cosine by which a change must win", low=0, high=1)
    plausibility: float | None = option(
        None, "cosine given for each nat of a word's log-probability", low=0, high=1
    )
    grounding: float | None = option(None, "cosine given to the image's own words", low=0, high=1)

    growth: bool | None = option(None, "begin with a short sentence, and insert words")
    blur: bool | None = option(None, "begin with a blurred image")
    stage_sweeps: tuple[int, ...] = option(
        (), "sweeps in each early stage (repeatable)", low=1, high=10_000, metavar="N"
    )
    stage_share: tuple[float, ...] = option(
        (), "share of the words in each early stage (repeatable)", low=0, high=1, metavar="SHARE"
    )
    blur_kernel: tuple[int, ...] = option(
        (), "odd width of each early stage's blur (repeatable)", low=1, high=255, metavar="PIXELS"
    )
    blur_sigma: tuple[float, ...] = option(
        (), "spread of each early stage's blur (repeatable)", low=0.01, high=255, metavar="PIXELS"
    )

    gradient_steps: int | None = option(
        None, "leapfrog steps a sweep (hmc), or cache updates a token (zerocap)", low=0, high=1000
    )
    step_size: float | None = option(None, "the size of those steps", low=0, high=1000)
    mass: float | None = option(None, "hmc: the mass of a word", low=1e-6, high=1e6)
    refresh: float | None = option(
        None, "hmc: share of the momentum drawn anew for each trajectory", low=0, high=1
    )
    filter_mass: float | None = option(
        None, "hmc: probability that the adaptive filter keeps", low=0, high=1
    )

    max_tokens: int | None = option(None, "zerocap: the longest caption", low=1, high=60)
    match_temperature: float | None = option(None, "zerocap: of the matcher", low=1e-4, high=100)
    norm_exponent: float | None = option(
        None, "zerocap: power of its norm that divides a gradient", low=0, high=1
    )
    fusion: float | None = option(None, "zerocap: weight of the shifted model", low=0, high=1)
    end_factor: float | None = option(None, "zerocap: favours the full stop", low=0.01, high=100)

    def unused_settings(self, method: str) -> list[str]:
        """The flags given that the method has no use for."""
        used = settings_of(method)
        return [
            each.flag for each in changed_fields(self, SamplerSettings) if each.name not in used
        ]

    def recipe(self, method: str, exact: bool) -> Recipe:
        """Every setting's value: as given, or else the method's default."""
        given = {
            each.name: getattr(self, each.name) for each in changed_fields(self, SamplerSettings)
        }
        recipe = default_recipe(method, exact, given)
        if exact and recipe.screen:
            raise CutlineError(
                "--exact contradicts --screen: the published searches screen nothing"
            )
        if recipe.start == "draft" and recipe.growth:
            raise CutlineError("--start draft contradicts --growth: a draft has all its words")
        if len(recipe.prompt) > 200 or not recipe.prompt.isprintable():
            raise CutlineError("--prompt takes plain text of 200 letters at most")
        _check_stages(recipe)
        return recipe


def _check_stages(recipe: Recipe) -> None:
    stages = len(recipe.stage_sweeps)
    for flag, values, used in (
        ("--stage-share", recipe.stage_share, recipe.growth),
        ("--blur-kernel", recipe.blur_kernel, recipe.blur),
        ("--blur-sigma", recipe.blur_sigma, recipe.blur),
    ):
        if used and len(values) != stages:
            raise CutlineError(
                f"{flag} needs one value for each early stage: it has {len(values)}, "
                f"and --stage-sweeps has {stages}"
            )
    if any(width % 2 == 0 for width in recipe.blur_kernel):
        raise CutlineError("--blur-kernel must be odd")
    if list(recipe.stage_share) != sorted(recipe.stage_share):
        raise CutlineError("--stage-share must not fall from one stage to the next")
