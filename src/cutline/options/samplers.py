"""Settings of the samplers."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SamplerSettings:
    SECTION = "samplers"
