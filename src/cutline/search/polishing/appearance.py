"""What the pixels settle, where the matcher only guesses: a blank frame, a flat page, colours."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from cutline.models.regions import REGIONS_A_SIDE

_NAMES = (
    "black",
    "gray",
    "white",
    "brown",
    "red",
    "orange",
    "yellow",
    "green",
    "blue",
    "purple",
    "pink",
)
_HUES = {
    12: "red",
    40: "orange",
    65: "yellow",
    170: "green",
    255: "blue",
    310: "purple",
    342: "pink",
    361: "red",
}


class Appearance:
    def __init__(self, pixels: Tensor):
        self._pixels = np.ascontiguousarray(pixels[:, ::2, ::2].permute(1, 2, 0).numpy())
        colours = self._pixels.reshape(-1, 3).T.astype(np.int16)
        distances = np.abs(colours - np.median(colours, axis=1, keepdims=True)).max(0)
        self.is_blank = bool((distances > 12).sum() < 4)
        # Mostly one exact colour, as a page or a screen is and a photo is not.
        self.is_flat = bool((distances <= 2).mean() > 0.5)
        self.is_colourless = bool((np.ptp(colours, axis=0) > 20).mean() < 0.005)
        self.brightness = float(colours.mean()) / 255

    @cached_property
    def _named(self) -> NDArray[np.intp]:
        """Each pixel's colour, as its place in `_NAMES`."""
        hue, saturation, value = np.moveaxis(
            np.array(Image.fromarray(self._pixels).convert("HSV")) / 255, 2, 0
        )
        by_hue = np.array([_NAMES.index(name) for name in _HUES.values()])
        named = by_hue[np.searchsorted(list(_HUES), hue * 360)]
        warm = (hue * 360 > 8) & (hue * 360 < 52)
        exceptions = {
            "black": value < 0.17,
            "white": (saturation < 0.12) & (value > 0.82),
            "gray": saturation < 0.16,
            "brown": warm & ((value < 0.7) | (saturation < 0.45)),
            "pink": (named == _NAMES.index("red")) & (saturation < 0.4) & (value > 0.7),
        }
        return np.select(list(exceptions.values()), list(map(_NAMES.index, exceptions)), named)

    def palette(self, top: float = 1.0) -> dict[str, float]:
        """The share of each colour, the commonest first, in the frame or its upper part."""
        return _shares(self._named[: max(1, round(top * len(self._named)))])

    def surround(self) -> dict[str, float]:
        """The same along the top and down both sides, where the background shows."""
        edge, side = max(1, len(self._named) // 8), self._named[: len(self._named) * 2 // 3]
        strips = (self._named[:edge], side[:, :edge], side[:, -edge:])
        return _shares(np.concatenate([strip.ravel() for strip in strips]))

    def share_within(self, regions: Sequence[int], colour: str) -> float:
        """The most that a colour fills of any of these cells of the matcher's grid."""
        rows = np.array_split(self._named, REGIONS_A_SIDE)
        cells = (
            np.array_split(rows[row], REGIONS_A_SIDE, axis=1)[column]
            for row, column in (divmod(region, REGIONS_A_SIDE) for region in regions)
        )
        return max(_shares(cell)[colour] for cell in cells)


def _shares(named: NDArray[np.intp]) -> dict[str, float]:
    shares = np.bincount(named.ravel(), minlength=len(_NAMES)) / max(1, named.size)
    return {_NAMES[at]: float(shares[at]) for at in np.argsort(-shares, kind="stable")}
