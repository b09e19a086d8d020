"""Settings of the decoding."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class DecodingSettings:
    SECTION = "decoding"
