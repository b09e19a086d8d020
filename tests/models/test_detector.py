import re

import pytest
import skimage
from PIL import Image

import cutline
from cutline.models.detector import Detection, Detector
from cutline.phrasebook.lexicon import lexicon
from cutline.search.polishing.boxes import boxed_things
from cutline.search.polishing.framing import places


def sure(detections):
    return {each.label: each for each in detections if each.chance > 0.9}


def test_things_are_found_where_they_were_put(photos):
    cat, astronaut = (Image.open(photos[at]).convert("RGB").resize((300, 300)) for at in (0, 3))
    pair = Image.new("RGB", (700, 300), "white")
    pair.paste(cat, (0, 0))
    pair.paste(astronaut, (400, 0))
    found, mirrored = map(sure, Detector().detect([pair, pair.transpose(Image.FLIP_LEFT_RIGHT)]))
    captioner = cutline.Captioner()
    [sight] = captioner.method.sights([captioner.read(pair)])

    def side(box):
        chances = places(lexicon().find("cat", "animal"), sight, [box])
        return [each for each in ("left", "right") if chances[f"on the {each}"] > 0.8]

    assert [side(found["cat"]), side(found["person"])] == [["left"], ["right"]]
    assert side(mirrored["cat"]) == ["right"]


@pytest.mark.parametrize("size", [(1, 1), (5000, 2), (3, 900)])
def test_a_blank_image_of_any_shape_holds_nothing(size):
    assert sure(Detector().detect([Image.new("RGB", size, "gray")])[0]) == {}


def test_a_thing_boxed_twice_counts_once():
    boxes = [
        Detection("car", 0.99, 0.1, 0.1, 0.3, 0.3),
        Detection("car", 0.95, 0.12, 0.1, 0.3, 0.28),
        Detection("car", 0.97, 0.6, 0.1, 0.8, 0.3),
        Detection("mouse", 0.97, 0.6, 0.6, 0.8, 0.8),
    ]
    things = {
        entry.word: (entry.kind, len(each.boxes)) for entry, each in boxed_things(boxes).items()
    }
    assert things == {"car": ("vehicle", 2), "mouse": ("object", 1)}


def test_a_long_caption_adds_a_thing_at_the_edge_and_says_which_edge(photos):
    scene = Image.fromarray(skimage.data.stereo_motorcycle()[0])
    scene.paste(Image.open(photos[3]).convert("RGB").resize((170, 170)))
    assert "person" not in cutline.caption(scene).text
    text = cutline.caption(scene, length="26-30").text
    assert re.search(r"motorcycle.*person[\w ]* on the left", text)


def test_only_long_captions_need_the_detector(photo, tmp_path):
    assert cutline.caption(photo, length=12, detector=tmp_path).text
    assert cutline.caption(photo, length=20, detector=tmp_path, effort="fast").text
    with pytest.raises(cutline.CutlineError, match=f"cannot load the model {tmp_path}"):
        cutline.caption(photo, length=20, detector=tmp_path)
