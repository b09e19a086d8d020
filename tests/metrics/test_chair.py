import json

import pytest

from cutline import CutlineError, evaluate
from cutline.metrics.chair import ObjectWords

SYNONYMS = """person, man, baby, passenger
dog, puppy
hot dog
elephant
train
bus
knife
toilet
chair, seat
skis, ski
"""


@pytest.fixture
def files(tmp_path):
    instances = {
        "images": [{"id": n, "file_name": f"{n:012}.jpg"} for n in (1, 2, 3)],
        "categories": [{"id": 1, "name": "person"}, {"id": 18, "name": "dog"}],
        "annotations": [{"image_id": 1, "category_id": 1}, {"image_id": 2, "category_id": 18}],
    }
    (tmp_path / "instances.json").write_text(json.dumps(instances))
    (tmp_path / "synonyms.txt").write_text(SYNONYMS)
    return {"instances": tmp_path / "instances.json", "synonyms": tmp_path / "synonyms.txt"}


@pytest.mark.parametrize(
    ("tokens", "classes"),
    [
        ("men with puppies and knives on buses", ["person", "dog", "knife", "bus"]),
        ("a dog eats hot dogs", ["dog", "hot dog"]),
        ("baby elephants by a passenger train", ["elephant", "train"]),
        ("train tracks under blue skies", []),
        ("a toilet with its seat up", ["toilet"]),
        ("a seat on skis", ["chair", "skis"]),
    ],
)
def test_mentions(files, tokens, classes):
    assert ObjectWords(files["synonyms"]).mentions(tokens) == classes


def test_counts_worked_by_hand(files):
    results = {1: "A man on a bus, with a dog and a puppy.", 2: "A dog.", 3: "Fog."}
    references = {1: "A bus.", 2: "A dog on a chair.", 3: "Mist."}
    scores = evaluate(results, references, metrics="CHAIR", **files)
    assert dict(scores) == pytest.approx({"CHAIRs": 100 / 3, "CHAIRi": 40, "Recall": 75})
    assert scores.to_json(per_image=True)["per_image"]["3"]["CHAIRi"] is None
    assert evaluate(results, metrics="CHAIR", **files)["CHAIRi"] == pytest.approx(60)


def test_an_image_or_class_that_the_files_lack_is_named(files):
    with pytest.raises(CutlineError, match="no entry for 1 of the images scored, such as 4"):
        evaluate({1: "A man.", 4: "A dog."}, metrics="CHAIR", **files)
    files["synonyms"].write_text("person, man")
    with pytest.raises(CutlineError, match="no line starts with 'dog'"):
        evaluate({1: "A man."}, metrics="CHAIR", **files)
