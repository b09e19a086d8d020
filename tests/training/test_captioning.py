import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import cutline
from cutline import CutlineError


@pytest.fixture(scope="module")
def red(squares):
    return squares / "red0.png"


def words(caption):
    return caption.text.lower().replace(",", "").rstrip(".").split()


@settings(max_examples=25)
@given(
    ban=st.sampled_from([[], ["red"], ["squares"], ["red square"], ["man"]]),
    include=st.sampled_from([[], ["wall"], ["Rex"], ["blue", "New York"], ["the wall", "wall"]]),
    length=st.sampled_from([None, 4, 7, 12]),
    decode=st.sampled_from(["greedy", "beam", "sample"]),
)
def test_the_controls_always_hold(model, red, ban, include, length, decode):
    caption = cutline.caption(
        red, model=model, ban=ban, include=include, length=length, decode=decode
    )
    text = " ".join(words(caption))
    assert not any(phrase.removesuffix("s") in text for phrase in ban)
    assert all(phrase.lower() in text and phrase[1:] in caption.text for phrase in include)
    assert length in (None, len(words(caption)))
    assert 0 < caption.confidence <= 1


def test_a_required_word_goes_where_the_model_would_put_it(model, red):
    assert cutline.caption(red, model=model, include="wall").text == "A red square on the wall."


def test_a_banned_phrase_leaves_its_words_free(model, red):
    text = cutline.caption(red, model=model, ban="red square").text
    assert text == "The man's square is red, and flat."


@pytest.mark.parametrize("decode", ["beam", "sample"])
def test_several_captions_differ(model, red, decode):
    ranked = cutline.caption(red, model=model, n=3, decode=decode).ranked
    assert len({each.text for each in ranked}) == 3


def test_attention_is_drawn_for_each_image(model, squares, red, tmp_path):
    captioner = cutline.Captioner(model=model, attention=tmp_path, coverage_penalty=0.1)
    list(captioner.caption_many([red, squares / "red3.png"]))
    pictures = list(tmp_path.glob("*red*.png"))
    assert [Image.open(picture).width for picture in pictures] == [1200, 1200]


def edit(folder, **changes):
    path = folder / "captioner.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "captioner.json").unlink(), "not a finished model"),
        (lambda folder: (folder / "captioner.json").write_text("[]"), "damaged"),
        (lambda folder: (folder / "captioner.safetensors").write_bytes(b"\x80\x04."), "damaged"),
        (lambda folder: edit(folder, vocabulary=["a"]), "damaged"),
        (lambda folder: edit(folder, format_version=2), "newer Cutline"),
    ],
)
def test_a_damaged_model_is_named(model, red, tmp_path, damage, message):
    damage(shutil.copytree(model, tmp_path / "m"))
    with pytest.raises(CutlineError, match=message):
        cutline.caption(red, model=tmp_path / "m")


def test_another_encoder_under_the_same_name_is_refused(model, red, make_encoder, tmp_path):
    edit(shutil.copytree(model, tmp_path / "m"), encoder=make_encoder(tmp_path / "other", seed=1))
    with pytest.raises(CutlineError, match="not the encoder"):
        cutline.caption(red, model=tmp_path / "m")
