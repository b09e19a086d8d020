"""Made-up data sets and small models, for the experiments and for the manual's examples."""

import json

import numpy as np
import pytest
from PIL import Image

COLOURS = {"red": (220, 20, 20), "green": (20, 220, 20), "blue": (20, 20, 220)}


def _paint(path, number):
    colour = list(COLOURS)[number % 3]
    noise = np.random.default_rng(number).integers(-20, 20, (32, 32, 3))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((noise + COLOURS[colour]).astype(np.uint8)).save(path)
    return [f"A {colour} square .", f"A {colour} square on the wall ."]


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def _coco(root):
    images = [{"id": x, "file_name": f"{x:012}.jpg"} for x in range(1, 7)]
    captions = [
        {"image_id": image["id"], "caption": text}
        for image in images
        for text in _paint(root / "val2017" / image["file_name"], image["id"])
    ]
    _write(root / "annotations/captions_val2017.json", {"images": images, "annotations": captions})
    _write(
        root / "annotations/instances_val2017.json",
        {
            "images": images,
            "categories": [{"id": 1, "name": "dog"}, {"id": 2, "name": "cat"}],
            "annotations": [{"image_id": image["id"], "category_id": 1} for image in images],
        },
    )
    _write(root / "synonyms.txt", "dog, puppy\ncat, kitten\n")


def _senticap(root):
    entries = []
    for number in range(11, 15):
        name = f"COCO_val2014_{number:012}.jpg"
        _paint(root / "coco/val2014" / name, number)
        split = "train" if number == 14 else "test"
        for mood, text in ((1, "a lovely square"), (0, "an ugly square"))[: 1 + (number > 11)]:
            sentences = [{"raw": text, "sentiment": mood}]
            entries.append({"filename": name, "split": split, "sentences": sentences})
    _write(root / "senticap_dataset/data/senticap_dataset.json", {"images": entries})


def _genome(root):
    entries = []
    for number, folder in ((1, "images/VG_100K"), (2, "images2/VG_100K_2"), (3, "elsewhere")):
        phrases = _paint(root / folder / f"{number}.jpg", number + 20)
        regions = [{"region_id": 9, "image_id": number, "phrase": each} for each in phrases]
        entries.append({"id": number, "regions": regions})
    _write(root / "region_descriptions.json", entries)


def _flickr8k(root):
    names = [f"{number}_ab.jpg" for number in range(30)]
    lines = [
        f"{name}#{place}\t{text}"
        for number, name in enumerate(names)
        for place, text in enumerate(_paint(root / "Flicker8k_Dataset" / name, number))
    ]
    _write(root / "Flickr8k_text/Flickr8k.token.txt", "\n".join(lines))
    for split, part in (("train", names[:15]), ("dev", names[15:18]), ("test", names[18:])):
        _write(root / f"Flickr8k_text/Flickr_8k.{split}Images.txt", "\n".join(part))


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    """Plain squares, laid out as the four data sets are when they are downloaded."""
    root = tmp_path_factory.mktemp("downloads")
    _coco(root / "coco")
    _senticap(root)
    _genome(root / "vg")
    _flickr8k(root / "flickr")
    return root


@pytest.fixture(scope="session")
def tiny(tiny_clip, tiny_lms, tmp_path_factory):
    """Settings with small random models, and no Muppet."""
    from transformers import AutoModelForSequenceClassification

    from benchmarks.random_models import save_lm
    from cutline.options.general import DEFAULT_CLASSIFIER

    shape = {"dim": 16, "hidden_dim": 16, "n_heads": 2, "n_layers": 1}
    folder = tmp_path_factory.mktemp("classifier")
    return {
        **tiny_lms,
        "matcher": tiny_clip,
        "classifier": save_lm(
            folder, AutoModelForSequenceClassification, DEFAULT_CLASSIFIER, **shape
        ),
        "muppet": str(tmp_path_factory.mktemp("empty")),
        "device": "cpu",
        "limit": 2,
        "sweeps": 1,
        "screen": 3,
        "n": 2,
    }
