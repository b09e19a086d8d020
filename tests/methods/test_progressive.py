import pytest
import torch
from PIL import Image

from cutline import Captioner
from cutline.models.emotion import POLARITIES, EmotionClassifier
from cutline.search.sampling.blur import gaussian_blur

QUICK = {"candidates": 8, "screen": 0, "traced": True, "stop_early": False}


def free_words(step):
    return len(step.sentence.split()) - 1  # The first is the prompt's article.


def test_grows_from_five_to_eight_to_ten_by_inserting_masks(tiny_captioner, photo):
    trace = tiny_captioner("progressive", **QUICK).caption(photo).trace
    assert list(map(free_words, trace)) == [5] * 10 + [8] * (3 + 24) + [10] * (2 + 10)
    short, grown = trace[9].sentence.split(), trace[10].sentence.split()
    del grown[trace[10].slot]
    assert [word for word in grown if word != "_"] == short


def test_growth_can_be_switched_off(tiny_captioner, photo):
    trace = tiny_captioner("progressive", growth=False, **QUICK).caption(photo).trace
    assert list(map(free_words, trace)) == [10] * 60


@pytest.mark.parametrize("blur", [True, False])
def test_each_stage_sees_its_own_image(tiny_captioner, photo, blur):
    captioner = tiny_captioner("progressive", blur=blur, exact=True, **QUICK)
    trace, matcher = captioner.caption(photo).trace, captioner.method.matcher
    sharp = Image.open(photo).convert("RGB")
    blurred = [gaussian_blur(sharp, 11, 5), gaussian_blur(sharp, 3, 0.5)] if blur else [sharp] * 2
    images = matcher.embed_images(
        torch.stack([matcher.prepare(each) for each in (*blurred, sharp)])
    )
    for image, step in zip(images, (trace[9], trace[36], trace[-1]), strict=True):
        [text] = matcher.embed_texts([f"image of {step.sentence}"])
        assert step.scores["cosine"] == pytest.approx(float(image @ text), abs=1e-5)


def test_the_score_is_equation_two(tiny_captioner, photo):
    options = {**QUICK, "candidates": 1, "length": 3, "exact": True}
    assert "mood" not in tiny_captioner("progressive", **options).caption(photo).trace[-1].scores
    step = tiny_captioner("progressive", sentiment="negative", **options).caption(photo).trace[-1]
    mood = float(EmotionClassifier(exact=True).polarity([step.sentence])[0, 1])
    fluency = float(torch.tensor(step.scores["fluency"]).exp())
    assert step.scores["total"] == pytest.approx(0.001 * fluency + 15 + mood, abs=1e-4)


@pytest.mark.parametrize("sentiment", POLARITIES)
def test_real_models_reach_the_mood(photo, sentiment):
    options = {"length": 4, "screen": 4, "candidates": 100, "stage_sweeps": (1, 1)}
    caption = Captioner(method="progressive", sentiment=sentiment, **options).caption(photo)
    assert EmotionClassifier().polarity([caption.text])[0, POLARITIES.index(sentiment)] > 0.5
