import numpy as np
import pytest
import torch
from PIL import ImageColor

from cutline.phrasebook.appearance import Appearance


def frame(colour):
    return torch.tensor(ImageColor.getrgb(colour), dtype=torch.uint8)[:, None, None].repeat(
        1, 64, 64
    )


@pytest.mark.parametrize(
    ("colour", "name"),
    [
        *(
            (each, each)
            for each in (
                "black",
                "white",
                "gray",
                "red",
                "orange",
                "yellow",
                "green",
                "blue",
                "purple",
                "pink",
            )
        ),
        ("saddlebrown", "brown"),
        ("navy", "blue"),
    ],
)
def test_css_colours_get_their_names(colour, name):
    looks = Appearance(frame(colour))
    assert looks.is_blank
    assert next(iter(looks.palette().items())) == (name, 1.0)


def test_a_small_red_thing_in_the_snow_is_neither_blank_nor_colourless():
    pixels = frame("white")
    pixels[1:, 20:28, 20:28] = 0
    looks = Appearance(pixels)
    assert (looks.is_blank, looks.is_colourless, looks.is_flat) == (False, False, True)


def test_grey_noise_is_colourless_and_not_flat():
    grey = torch.from_numpy(np.random.default_rng(0).integers(0, 255, (64, 64), dtype=np.uint8))
    looks = Appearance(grey.expand(3, -1, -1))
    assert (looks.is_colourless, looks.is_flat) == (True, False)
