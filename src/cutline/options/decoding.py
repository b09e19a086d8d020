"""Settings of the methods that write left to right."""

from dataclasses import dataclass

from cutline.options.fields import option

DEFAULT_BEAMS = 3


@dataclass(frozen=True, kw_only=True)
class DecodingSettings:
    SECTION = "decoding (trained models and zerocap)"

    decode: str = option("beam", "how words are chosen", choices=("greedy", "sample", "beam"))
    beams: int | None = option(
        None, f"beam width (default: {DEFAULT_BEAMS}, and 5 for zerocap)", low=1, high=1000
    )
    temperature: float = option(1.0, "below 1 samples safer words, above 1 bolder", low=0.001)
    top_k: int | None = option(None, "sample from the K likeliest words", low=1, metavar="K")
    top_p: float = option(
        1.0, "sample from the likeliest words that sum to P", low=0.0, high=1.0, metavar="P"
    )
    length_penalty: float = option(
        0.7, "rank sentences by log-probability / length ** this", low=0.0, high=5.0
    )
    coverage_penalty: float = option(
        0.0, "weight against sentences that leave image regions unseen", low=0.0
    )
    no_repeat: int = option(
        3, "never write the same run of N tokens twice; 0 allows it", low=0, metavar="N"
    )
    attention: str | None = option(
        None, "with --model, save here a picture of where each word looked", metavar="DIR"
    )
