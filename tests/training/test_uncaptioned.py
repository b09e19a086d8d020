"""Learning with no captioned images, through the real SigLIP."""

import pytest
from PIL import Image

import cutline
from cutline import CutlineError
from cutline.training.text_only import read_corpus

SUBJECTS = ["cat", "cup of coffee", "rocket", "astronaut"]
FORMS = ["A {}.", "One {}", "The {} up close", "A photo of the {}", "This {}", "A fine {}"]
QUICK = {"width": 32, "learning_rate": 0.01, "epochs": 25, "patience": 25, "noise": 0.5}


def test_sentences_alone_teach_it_to_caption_photos(photos, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(x.format(y) for x in FORMS for y in SUBJECTS))
    cutline.train(tmp_path / "text.txt", tmp_path / "m", text_only=True, phrasebook=False, **QUICK)
    captions = cutline.Captioner(model=tmp_path / "m").caption_many(photos)
    for subject, caption in zip(SUBJECTS, captions, strict=True):
        assert subject.split()[-1] in caption.text.lower()


def test_a_corpus_holds_each_sentence_once(tmp_path):
    (tmp_path / "text.txt").write_bytes("\ufeffA dog.\r\n\r\na dog\r\n...\r\nA cat\r\n".encode())
    assert read_corpus(tmp_path / "text.txt") == ["a dog", "a cat"]


def test_text_only_needs_a_matcher(small, tmp_path):
    with pytest.raises(CutlineError, match="SigLIP or CLIP"):
        cutline.train(None, tmp_path / "m", text_only=True, **small)


@pytest.mark.parametrize("phrasebook", [False, True])
def test_a_student_writes_as_its_teacher_does_under_the_same_controls(phrasebook, photos, tmp_path):
    memory = tmp_path / "memory.txt"
    memory.write_text("\n".join(x.format(y) for x in FORMS for y in SUBJECTS))
    options = {"memory": memory, "effort": "fast"}
    cat_and_rocket = photos[::2]
    for number in range(8):
        image = Image.open(cat_and_rocket[number % 2]).convert("RGB")
        image.crop((number, 0, *image.size)).save(tmp_path / f"{number}.jpg")
    cutline.train(
        tmp_path,
        tmp_path / "m",
        distill="polish",
        ban="orange",
        phrasebook=phrasebook,
        **options,
        **QUICK,
    )
    student = cutline.Captioner(model=tmp_path / "m")
    cat, rocket = student.caption_many(cat_and_rocket)
    assert "cat" in cat.text.lower()
    teacher = cutline.Captioner(ban="orange", **options)
    assert rocket.text in [teacher.caption(tmp_path / f"{at}.jpg").text for at in (1, 3, 5, 7)]
    assert student.method.options.ban == ("orange",)
    assert ("coffee" in student.method.model.vocabulary.ids) == phrasebook
