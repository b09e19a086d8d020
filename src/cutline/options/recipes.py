"""The samplers' defaults: the papers' settings, and ours where a paper gives none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Recipe:
    """`SamplerSettings` with every value filled in. Those here are the defaults of `gibbs`."""

    start: str = "masks"
    grounded: bool = False
    order: str = "sequential"
    prompt: str = "Image of a"
    sweeps: int = 10
    stop_early: bool = True
    candidates: int = 200
    screen: int = 12
    lm_temperature: float = 0.1
    fluency_weight: float = 0.02
    image_weight: float = 2.0
    emotion_weight: float = 5.0
    classifier: str | None = None
    margin: float = 0.0
    plausibility: float = 0.0
    grounding: float = 0.02

    growth: bool = False
    blur: bool = False
    stage_sweeps: tuple[int, ...] = ()
    stage_share: tuple[float, ...] = (0.5, 0.8)
    blur_kernel: tuple[int, ...] = (11, 3)
    blur_sigma: tuple[float, ...] = (5.0, 0.5)

    gradient_steps: int = 5
    step_size: float = 0.3
    mass: float = 1.0
    refresh: float = 1.0
    filter_mass: float = 0.9

    max_tokens: int = 15
    match_temperature: float = 0.01
    norm_exponent: float = 0.9
    fusion: float = 0.99
    end_factor: float = 1.01


_EARLY_SWEEPS = (2, 3)
_ENERGY = {"start": "sampled", "lm_temperature": 1.0, "fluency_weight": 1.0, "image_weight": 10.0}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "gibbs": {"screen": 24},
    "progressive": {
        "candidates": 600,
        "screen": 40,
        "stage_sweeps": _EARLY_SWEEPS,
        "sweeps": 1,
        "lm_temperature": 0.2,
        "fluency_weight": 0.001,
        "image_weight": 15.0,
        "emotion_weight": 1.0,
        "growth": True,
        "blur": True,
    },
    "mh": {**_ENERGY, "stop_early": False},
    "hmc": {
        **_ENERGY,
        "image_weight": 20.0,
        "screen": 40,
        "gradient_steps": 4,
        "step_size": 0.02,
    },
    "zerocap": {"candidates": 512, "fluency_weight": 0.2},
}
_GROUNDED = {"plausibility": 0.003, "screen": 6}
_FROM_A_DRAFT = {"prompt": "", "growth": False, "blur": False, "stop_early": True, "screen": 3}
_CAUTIOUS = {"margin": 0.04, "plausibility": 0.005, "grounding": 0.06}

_EVERY = {"prompt", "candidates", "screen"}
_MASKED = _EVERY | {
    *("start", "grounded", "order", "sweeps", "stop_early", "lm_temperature", "image_weight"),
    *("emotion_weight", "classifier", "margin", "plausibility", "grounding"),
}
_STAGED = {"growth", "blur", "stage_sweeps", "stage_share", "blur_kernel", "blur_sigma"}
_GRADIENTS = {"fluency_weight", "gradient_steps", "step_size"}
_ZEROCAP = {"max_tokens", "match_temperature", "norm_exponent", "fusion", "end_factor"}
_USED = {
    "gibbs": _MASKED | {"fluency_weight"},
    "progressive": _MASKED | _STAGED | {"fluency_weight"},
    "mh": _MASKED,
    "hmc": _MASKED | _STAGED | _GRADIENTS | {"mass", "refresh", "filter_mass"},
    "zerocap": _EVERY | _GRADIENTS | _ZEROCAP,
}
SAMPLERS = tuple(_USED)


def settings_of(method: str) -> set[str]:
    return _USED.get(method, set())


def default_recipe(method: str, exact: bool, given: Mapping[str, Any]) -> Recipe:
    staged = method == "hmc" and (given.get("growth") or given.get("blur"))
    return Recipe(
        **{
            **_DEFAULTS[method],
            **({"stage_sweeps": _EARLY_SWEEPS, "sweeps": 5} if staged else {}),
            **(_GROUNDED if given.get("grounded") else {}),
            **(_FROM_A_DRAFT | _CAUTIOUS if given.get("start") == "draft" else {}),
            **({"screen": 0} if exact else {}),
            **given,
        }
    )
