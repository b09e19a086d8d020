import shutil

import pytest

from cutline.errors import CutlineError
from cutline.experiments.data import Data


def data(root, limit=None):
    return Data(root, limit, print)


def test_the_downloaded_layouts(downloads):
    found = data(downloads)
    coco = found.coco(objects=True)
    assert len(coco.files) == 6
    assert coco.references["000000000003.jpg"] == ["A red square .", "A red square on the wall ."]
    assert coco.scoring["instances"].endswith("instances_val2017.json")
    assert len(found.senticap("positive").files) == 3
    assert list(found.senticap("negative").references.values()) == [["an ugly square"]] * 2
    assert sorted(found.flickr8k().files) == [f"{number}_ab.jpg" for number in range(18, 30)]


def test_visual_genome_takes_no_coco_image_with_the_same_number(downloads):
    genome = data(downloads).genome()
    assert {name: file.parent.name for name, file in genome.files.items()} == {
        "1": "VG_100K",
        "2": "VG_100K_2",
    }
    assert len(genome.references) == 3


def test_the_folder_may_be_the_data_set_itself_or_hold_links(downloads, tmp_path):
    for name in ("val2017", "annotations"):
        (tmp_path / name).symlink_to(downloads / "coco" / name)
    assert list(data(tmp_path).coco().files) == list(data(downloads / "coco").coco().files)
    assert data(tmp_path).coco().folder == str(downloads / "coco/val2017")
    assert len(data(downloads / "flickr").flickr8k().files) == 12


def test_a_higher_limit_keeps_the_images_of_a_lower_one(downloads):
    assert list(data(downloads, 5).coco().files)[:3] == list(data(downloads, 3).coco().files)


def test_what_is_missing_or_ambiguous_is_named(downloads, tmp_path):
    with pytest.raises(CutlineError, match=r"no region_descriptions\.json \(Visual Genome\)"):
        data(tmp_path).genome()
    shutil.copytree(downloads / "coco/annotations", tmp_path / "first")
    with pytest.raises(CutlineError, match="a folder named val2017"):
        data(tmp_path).coco()
    (tmp_path / "val2017").mkdir()
    with pytest.raises(CutlineError, match="holds 0 of the captioned images"):
        data(tmp_path).coco()
    shutil.copytree(downloads / "coco/annotations", tmp_path / "second")
    with pytest.raises(CutlineError, match=r"both .*first.* and .*second"):
        data(tmp_path).coco()


def test_the_public_subsets(shared):
    found = data(shared)
    assert len(found.coco(objects=True).files) == len(data(shared / "coco").coco().files) == 278
    assert [len(found.senticap(mood).files) for mood in ("positive", "negative")] == [47, 32]
    assert len(found.flickr8k().files) == 1000
