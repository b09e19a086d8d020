"""All options together, and which method honours which."""

import re
from dataclasses import dataclass
from pathlib import Path

from cutline.errors import CutlineError
from cutline.options.controls import Controls
from cutline.options.decoding import DecodingSettings
from cutline.options.fields import changed_fields, check_fields
from cutline.options.general import DEFAULT_DETECTOR, GeneralSettings
from cutline.options.recipes import SAMPLERS
from cutline.options.samplers import SamplerSettings

_WORDS = {"ban", "include", "length", "neutral", "n"}
_MASKED = _WORDS | {"template", "pos", "sentiment"}
HONOURED_CONTROLS = {
    "polish": _MASKED | {"edit", "emotion"},
    **dict.fromkeys(("gibbs", "progressive", "hmc", "mh"), _MASKED),
    "zerocap": _WORDS,
    "trained": _WORDS,
}


@dataclass(frozen=True, kw_only=True)
class Options(GeneralSettings, Controls, SamplerSettings, DecodingSettings):
    def __post_init__(self) -> None:
        given: object = self.length
        if isinstance(given, int):
            object.__setattr__(self, "length", str(given))
        elif isinstance(given, tuple | list):
            object.__setattr__(self, "length", "-".join(map(str, given)))
        check_fields(self)
        self.settle_controls()
        self._check_places()
        self._check_method()

    @property
    def method_name(self) -> str:
        return "trained" if self.model else self.method

    def _check_places(self) -> None:
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", self.device):
            raise CutlineError(
                f"--device must be auto, cpu, cuda, cuda:N or mps, not {self.device!r}"
            )
        for flag, path in (("--memory", self.memory), ("--model", self.model)):
            if path is not None and not (path and Path(path).exists()):
                raise CutlineError(f"{flag} {path}: no such file or folder")

    def _check_method(self) -> None:
        name = self.method_name
        if self.model and self.method != "polish":
            raise CutlineError(f"--model contradicts --method {self.method}: choose one")
        honoured = HONOURED_CONTROLS[name]
        refused = [
            each.flag for each in changed_fields(self, Controls) if each.name not in honoured
        ]
        if name not in ("trained", "zerocap"):
            refused += [each.flag for each in changed_fields(self, DecodingSettings)]
        refused += self.unused_settings(name)
        if name in ("trained", "zerocap") and self.memory:
            refused.append("--memory")
        if name == "zerocap" and self.attention:
            refused.append("--attention")
        if name != "polish" and self.effort != "normal":
            refused.append("--effort")
        if name != "polish" and self.start != "draft" and self.detector != DEFAULT_DETECTOR:
            refused.append("--detector")
        if refused:
            chosen = "--model" if self.model else f"--method {name}"
            raise CutlineError(f"{chosen} cannot honour {', '.join(refused)}")
        if name in SAMPLERS:
            self.recipe(name, self.exact)  # Refuses settings that contradict each other.
