"""Where things are and what colour, on pictures that are put together to have one answer."""

import numpy as np
import pytest
import skimage
from PIL import Image

import cutline
from cutline.phrasebook.layout import ACROSS, DOWN, SIDE
from cutline.phrasebook.lexicon import lexicon
from cutline.search.polishing.colours import colour_of, colours_of
from cutline.search.polishing.framing import places

CAT, CUP = lexicon().find("cat", "animal"), lexicon().find("cup", "object")


def sight_of(image):
    captioner = cutline.Captioner()
    return captioner.method.sights([captioner.read(image)])[0]


@pytest.fixture(scope="module")
def collage(photos):
    """A cat at the top left, and a cup at the bottom right."""
    image = Image.new("RGB", (448, 448), "gray")
    for path, corner in zip(photos, [(0, 0), (224, 224)], strict=False):
        image.paste(Image.open(path).convert("RGB").resize((224, 224)), corner)
    return image


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_thing_lies_where_it_was_put(collage, mirrored):
    sight = sight_of(collage.transpose(Image.FLIP_LEFT_RIGHT) if mirrored else collage)
    left = (ACROSS < 0.5) != mirrored
    assert sight.layout.extent(CAT)[left & (DOWN < 0.5)].sum() > 0.8
    assert sight.layout.extent(CUP)[~left & (DOWN > 0.5)].sum() > 0.8
    assert sight.layout.overlap(CAT, CUP) < 0.2
    sides = [places(CAT, sight)[f"on the {side}"] > 0.5 for side in ("left", "right")]
    assert sides == [not mirrored, mirrored]


def test_the_words_share_out_the_frame(collage):
    layout = sight_of(collage).layout
    filled = sum(layout.areas[root.row] for root in lexicon().roots.values() if root.sayable)
    assert 0.8 * SIDE**2 < filled <= SIDE**2 + 0.1
    assert layout.areas[CAT.row] > 20 * layout.areas[lexicon().find("bus", "vehicle").row]


@pytest.mark.parametrize(
    ("channels", "colour"), [([0, 1, 2], "red"), ([1, 0, 2], "green"), ([2, 1, 0], "blue")]
)
def test_a_repainted_thing_has_its_new_colour(channels, colour):
    pixels = np.ascontiguousarray(skimage.data.stereo_motorcycle()[0][..., channels])
    assert colour_of(lexicon().find("motorcycle", "vehicle"), sight_of(pixels))[0] == colour


def test_a_blank_border_gives_a_thing_neither_its_colour_nor_its_side():
    page = Image.new("RGB", (700, 400), "white")
    page.paste(Image.fromarray(skimage.data.stereo_motorcycle()[0]).resize((280, 200)), (0, 100))
    sight, motorcycle = sight_of(page), lexicon().find("motorcycle", "vehicle")
    assert colours_of(motorcycle, sight)["white"] < 0.2
    assert places(motorcycle, sight)["on the left"] > 0.9
