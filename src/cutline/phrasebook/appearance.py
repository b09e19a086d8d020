"""What the pixels settle, where the matcher only guesses: a blank frame, a flat page, colours."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from cutline.phrasebook.layout import SIDE, Scores

COLOURS = (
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
        """Each pixel's colour, as its place in `COLOURS`."""
        hue, saturation, value = np.moveaxis(
            np.array(Image.fromarray(self._pixels).convert("HSV")) / 255, 2, 0
        )
        by_hue = np.array([COLOURS.index(name) for name in _HUES.values()])
        named = by_hue[np.searchsorted(list(_HUES), hue * 360)]
        warm = (hue * 360 > 8) & (hue * 360 < 52)
        exceptions = {
            "black": value < 0.17,
            "white": (saturation < 0.12) & (value > 0.82),
            "gray": saturation < 0.16,
            "brown": warm & ((value < 0.7) | (saturation < 0.45)),
            "pink": (named == COLOURS.index("red")) & (saturation < 0.4) & (value > 0.7),
        }
        return np.select(list(exceptions.values()), list(map(COLOURS.index, exceptions)), named)

    def palette(self) -> dict[str, float]:
        """The share of each colour in the frame, the commonest first."""
        return _shares(self._named)

    def surround(self) -> dict[str, float]:
        """The same along the top and down both sides, where the background shows."""
        edge, side = max(1, len(self._named) // 8), self._named[: len(self._named) * 2 // 3]
        strips = (self._named[:edge], side[:, :edge], side[:, -edge:])
        return _shares(np.concatenate([strip.ravel() for strip in strips]))

    @cached_property
    def cells(self) -> Scores:
        """The share of each of `COLOURS` in each cell of a layout."""
        lines = np.arange(len(self._named)) * SIDE // len(self._named)
        places = (lines[:, None] * SIDE + lines) * len(COLOURS) + self._named
        counts = np.bincount(places.ravel(), minlength=SIDE**2 * len(COLOURS)).reshape(SIDE**2, -1)
        shares: Scores = counts / counts.sum(1, keepdims=True).clip(min=1)
        return shares


def _shares(named: NDArray[np.intp]) -> dict[str, float]:
    shares = np.bincount(named.ravel(), minlength=len(COLOURS)) / max(1, named.size)
    return {COLOURS[at]: float(shares[at]) for at in np.argsort(-shares, kind="stable")}
