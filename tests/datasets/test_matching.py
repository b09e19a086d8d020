from itertools import product

import pytest

from cutline.datasets import CaptionRecord, ImageIndex, find_image_files
from cutline.errors import CutlineError

SPELLINGS = ["139", "000000000139.jpg", "COCO_val2014_000000000139.jpg", r"C:\val\139.JPG"]


def match(held, asked):
    return ImageIndex(held, "references").match(asked)


@pytest.mark.parametrize(("held", "asked"), list(product(SPELLINGS, repeat=2)))
def test_every_spelling_finds_every_other(held, asked):
    assert match([held, "1390.jpg"], [asked, "13"]) == {asked: held}


def test_an_id_beats_a_file_name_that_looks_like_it():
    held = {"1.jpg": "2", "2.jpg": "1"}
    assert match(held, ["1"]) == {"1": "2.jpg"}
    assert match(held, ["1.jpg"]) == {"1.jpg": "1.jpg"}


def test_a_named_image_finds_its_bare_id_but_not_another_file_with_that_id():
    assert match(["7"], {"dog.jpg": "7"}) == {"dog.jpg": "7"}
    assert match({"cat.jpg": "7"}, {"dog.jpg": "7"}) == {}


def test_folders_keep_equal_names_apart():
    held = ["cats/1.jpg", "dogs/1.jpg", "dogs/2.jpg"]
    asked = ["/data/dogs/1.jpg", "cats/2.jpg"]
    assert match(held, asked) == {"/data/dogs/1.jpg": "dogs/1.jpg"}
    assert match(["val2014/1.jpg"], ["images/1.jpg"]) == {"images/1.jpg": "val2014/1.jpg"}


def test_accents_match_however_the_file_system_spells_them():
    assert match(["cafe\u0301.jpg"], ["café.jpg"]) == {"café.jpg": "cafe\u0301.jpg"}


@pytest.mark.parametrize(
    ("held", "asked"),
    [
        (["a/1.jpg", "b/1.jpg"], ["1.jpg"]),
        (["1.jpg"], ["a/1.jpg", "b/1.jpg"]),
        (["a.jpg", "a.png"], ["a"]),
    ],
)
def test_ambiguous_names_are_refused(held, asked):
    with pytest.raises(CutlineError, match="could be"):
        match(held, asked)


def test_files_are_found_at_any_depth(tmp_path):
    (tmp_path / "val").mkdir()
    for name in ("val/000000000139.JPG", "val/139.txt", "._140.jpg"):
        (tmp_path / name).touch()
    records = [CaptionRecord("139", "a"), CaptionRecord("140", "b")]
    assert find_image_files(records, tmp_path) == {"139": tmp_path / "val/000000000139.JPG"}
    with pytest.raises(CutlineError, match="no such folder"):
        find_image_files(records, tmp_path / "absent")
