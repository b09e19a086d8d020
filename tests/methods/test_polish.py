"""The default method, with the real models."""

import re
import textwrap
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import cutline
from benchmarks.random_models import save_clip


@pytest.fixture(scope="module")
def plain(photos):
    return list(cutline.Captioner().caption_many(photos))


def test_it_names_the_subject(plain):
    subjects = ["cat", "coffee|espresso", "rocket|tower|launch", "astronaut|space suit"]
    for caption, subject in zip(plain, subjects, strict=True):
        assert re.search(subject, caption.text)
        assert re.fullmatch(r"[A-Z].+\.", caption.text)
        assert 0 < caption.confidence < 1


def test_a_caption_depends_on_neither_the_batch_nor_the_kind_of_input(photos, plain):
    image = Image.open(photos[1])
    for source in (str(photos[1]), photos[1].read_bytes(), image, np.array(image)):
        assert cutline.caption(source).text == plain[1].text


def test_a_bad_image_takes_its_place_and_the_rest_go_on(photo, tmp_path, plain):
    (tmp_path / "empty.jpg").touch()
    error, caption = cutline.Captioner().caption_many([tmp_path / "empty.jpg", photo])
    assert isinstance(error, cutline.ImageError)
    assert "empty.jpg" in str(error)
    assert caption.text == plain[0].text


def test_fast_effort_embeds_no_sentence(photos):
    captioner = cutline.Captioner(effort="fast")
    matcher = captioner.method.matcher
    matcher.forget()
    before = matcher.sentences_embedded
    assert "cat" in next(captioner.caption_many(photos)).text
    assert matcher.sentences_embedded == before


@pytest.mark.parametrize("colour", ["white", "black", "blue"])
def test_a_blank_frame_is_called_so(colour):
    assert cutline.caption(Image.new("RGB", (300, 200), colour)).text == f"A blank {colour} image."


@pytest.mark.parametrize(
    ("text", "size"),
    [("PIZZA\nRECIPE", 110), (textwrap.fill("A golden retriever needs a walk. " * 30, 55), 22)],
)
def test_writing_is_not_taken_for_what_it_says(text, size):
    page = Image.new("RGB", (640, 480), "white")
    ImageDraw.Draw(page).multiline_text((30, 40), text, "black", ImageFont.load_default(size))
    caption = cutline.caption(page).text
    assert re.search("text|page|document|screenshot", caption)
    assert not re.search("pizza|dog|retriever", caption)


def test_noise_gets_no_invented_scene():
    noise = np.random.default_rng(0).integers(0, 255, (200, 200, 3), dtype=np.uint8)
    assert re.search("noise|pixels|static|pattern|no clear subject", cutline.caption(noise).text)


def test_tags_and_trace(photo, plain):
    caption = cutline.caption(photo, tags=True, traced=True)
    assert "cat" in caption.tags
    assert caption.text == plain[0].text == caption.trace[-1].sentence


def test_a_missing_model_says_what_to_do(photo, tmp_path):
    with pytest.raises(cutline.CutlineError, match="must hold a Hugging Face model"):
        cutline.caption(photo, matcher=tmp_path)
    with pytest.raises(cutline.CutlineError, match="not SigLIP or CLIP"):
        cutline.caption(photo, matcher="google-bert/bert-base-uncased")


def test_another_matcher_builds_its_vectors_once(photo, tmp_path, monkeypatch):
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))
    shape = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    clip = save_clip(tmp_path / "clip", ["a photo of a cat"], vocabulary=600, **shape)
    (tmp_path / "mine.txt").write_text("a cat on a rug\na dog in a park\n")
    captioner = cutline.Captioner(matcher=clip, memory=tmp_path / "mine.txt", length=12, tags=True)
    assert len(captioner.caption(photo).text.split()) == 12
    cached = {path.name.split("-")[0] for path in (tmp_path / "cache" / "vectors").iterdir()}
    assert cached == {"memory", "lexicon", "contrasts"}


def test_a_close_call_is_a_person():
    admiral = Path(matplotlib.get_data_path(), "sample_data", "grace_hopper.jpg")
    assert not re.search(r"\bman\b", cutline.caption(admiral).text)
