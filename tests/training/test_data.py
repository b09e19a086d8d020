import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline import CutlineError
from cutline.training.data import held_out, read_splits
from cutline.training.encoders import load_encoder
from cutline.training.lessons import from_images
from cutline.training.vocabulary import END, START, UNKNOWN, Vocabulary, join_words, split_words


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


def coco(number, text):
    images = [{"id": number, "file_name": f"{number:012}.jpg"}]
    return {"images": images, "annotations": [{"image_id": number, "id": 9, "caption": text}]}


def karpathy(name, split, text):
    return {"filename": name, "split": split, "sentences": [{"raw": text}]}


LAYOUTS = {
    "flickr8k": {
        "Flickr8k_text/Flickr8k.token.txt": "a.jpg#0\tone\nb.jpg#0\ttwo\nc.jpg#0\tthree\n",
        "Flickr8k_text/Flickr_8k.trainImages.txt": "\ufeffa.jpg\r\n",
        "Flickr8k_text/Flickr_8k.devImages.txt": "b.jpg\n",
        "Flickr8k_text/Flickr_8k.testImages.txt": "c.jpg\n",
        **{f"Flicker8k_Dataset/{name}.jpg": "" for name in "abc"},
    },
    "coco": {
        "annotations/captions_train2017.json": coco(1, "one"),
        "annotations/captions_val2017.json": coco(2, "two"),
        "annotations/instances_val2017.json": {},
        "train2017/000000000001.jpg": "",
        "val2017/000000000002.jpg": "",
    },
    "karpathy": {
        "dataset_coco.json": {
            "images": [karpathy("a.jpg", "restval", "one"), karpathy("b.jpg", "val", "two")]
        },
        "val2014/a.jpg": "",
        "val2014/b.jpg": "",
    },
    "sidecars": {"train/a.jpg": "", "train/a.txt": "one", "val/a.jpg": "", "val/a.txt": "two"},
    "tables": {
        "train.csv": "image;caption\na.jpg;one",
        "valid.csv": "image;caption\nb.jpg;two",
        "photos/a.jpg": "",
        "photos/b.jpg": "",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_data_set_is_read_as_it_was_downloaded(layout, tmp_path):
    lay_out(tmp_path, LAYOUTS[layout])
    splits = read_splits(tmp_path, None, print)
    assert [*splits.train.values(), *splits.validation.values()] == [["one"], ["two"]]
    assert len(splits.train) == 1


@pytest.mark.parametrize("layout", ["flickr8k", "coco", "karpathy"])
def test_naming_the_caption_file_finds_its_images_too(layout, tmp_path):
    lay_out(tmp_path, LAYOUTS[layout])
    splits = read_splits(tmp_path / next(iter(LAYOUTS[layout])), None, print)
    assert list(splits.train.values()) == [["one"]]


def test_the_real_flickr8k(shared):
    lines = []
    splits = read_splits(shared / "flickr8k", None, lines.append)
    assert list(map(len, (splits.train, splits.validation, splits.test))) == [6000, 1000, 1000]
    assert "5 captions whose image is missing" in lines[0]
    assert "91 images" in lines[1]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.jpg": ""}, "holds no captions"),
        ({"a.jpg": "", "old.csv": "", "new.csv": ""}, "new.csv or old.csv"),
        ({"labels.csv": "image,caption\na.jpg,one"}, "--images"),
    ],
)
def test_a_folder_that_cannot_be_read_says_why(files, message, tmp_path):
    lay_out(tmp_path, files)
    with pytest.raises(CutlineError, match=message):
        read_splits(tmp_path, None, print)


def test_copies_of_a_picture_stay_on_one_side(squares, small, tmp_path):
    for image in squares.glob("*.png"):
        for copy in "ab":
            shutil.copy(image, tmp_path / f"{copy}{image.name}")
            (tmp_path / f"{copy}{image.stem}.txt").write_text(image.stem)
    splits, encoder = read_splits(tmp_path, None, print), load_encoder(small["encoder"], 2)
    lessons = from_images(splits, encoder, print, regions=False, live=False)
    train, held = ({x[0] for x in part.captions} for part in (lessons.train, lessons.validation))
    assert (len(train), len(held), train & held) == (27, 3, set())


@given(st.permutations(list("abcdefghijklmnopqrstuvwxyz")))
def test_the_held_out_part_ignores_order(keys):
    assert held_out(keys, "images") == held_out(sorted(keys), "images")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A dog 's ball , red .", "a dog's ball, red"),
        ('"Café" sign (3.5 m). It\u2019s B&W!', "café sign 3.5 m. it's b&w"),
        ("एक कुत्ता", "एक कुत्ता"),
        ("<EOS> - ...", "eos"),
    ],
)
def test_words(text, expected):
    assert join_words(split_words(text)) == expected


@given(st.text(alphabet="aB1 .,'-\"&"))
def test_written_text_splits_into_the_same_words(text):
    words = split_words(text)
    assert split_words(join_words(words)) == words


def test_rare_words_go_only_where_there_is_text_to_spare():
    assert "rare" in Vocabulary.learn(["a rare dog"]).ids
    vocabulary = Vocabulary.learn(["a rare dog"] + ["a dog"] * 100)
    assert vocabulary.encode("a rare dog", 40) == [START, 4, UNKNOWN, 5, END]
    assert vocabulary.encode("a rare dog", 3) == [START, 4, UNKNOWN]
