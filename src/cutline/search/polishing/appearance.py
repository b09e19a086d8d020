"""What the pixels settle, where the matcher only guesses: a blank frame, grey, a flat page."""

from typing import NamedTuple

import torch
from PIL import ImageColor
from torch import Tensor

_COLOURS = {
    "black": ("black",),
    "white": ("white",),
    "gray": ("gray", "silver", "#444"),
    "red": ("red", "darkred"),
    "orange": ("darkorange",),
    "yellow": ("yellow", "khaki"),
    "green": ("green", "lime", "lightgreen", "olive"),
    "blue": ("blue", "navy", "skyblue", "dodgerblue", "cyan", "teal"),
    "purple": ("purple", "blueviolet"),
    "pink": ("pink", "hotpink", "magenta"),
    "brown": ("saddlebrown", "tan"),
}


class Appearance(NamedTuple):
    blank: str | None = None  # The colour of a frame with nothing in it.
    colourless: bool = False
    flat: bool = False  # Mostly one exact colour, as a page or a screen is and a photo is not.


def appearance(pixels: Tensor) -> Appearance:
    colours = pixels[:, ::2, ::2].flatten(1).int()
    middle = colours.median(dim=1).values
    distances = (colours - middle[:, None]).abs().amax(0)
    tints = colours.amax(0) - colours.amin(0)
    return Appearance(
        blank=_colour_name(middle) if int((distances > 12).sum()) < 4 else None,
        colourless=float((tints > 20).float().mean()) < 0.005,
        flat=float((distances <= 2).float().mean()) > 0.5,
    )


def _colour_name(colour: Tensor) -> str:
    def distance(name: str) -> float:
        shades = torch.tensor([ImageColor.getrgb(shade) for shade in _COLOURS[name]])
        return float((shades - colour).square().sum(1).min())

    return min(_COLOURS, key=distance)
