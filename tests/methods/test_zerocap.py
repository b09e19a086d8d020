import pytest
import torch

from cutline import Captioner
from cutline.english.words import words_of
from cutline.errors import CutlineError
from cutline.models.causal import CausalLM
from cutline.options.recipes import Recipe
from cutline.search.rules import Rules
from cutline.search.zerocap.shifting import shifted_logits

QUICK = {"candidates": 16, "gradient_steps": 1, "beams": 2, "max_tokens": 5}


@pytest.fixture(scope="module")
def lm(tiny_lms):
    return CausalLM(tiny_lms["gpt2"], "cpu")


def test_reading_through_the_cache_equals_reading_whole(lm):
    tokens = torch.tensor([[5, 50, 500, 5000], [7, 70, 700, 7000]])
    logits, _ = lm.read(tokens[:, -1:], lm.read(tokens[:, :-1])[1])
    torch.testing.assert_close(logits, lm.model(tokens).logits[:, -1], atol=1e-4, rtol=0)


def test_shifting_moves_each_row_toward_its_own_target(lm):
    tokens, wanted = torch.tensor([[5, 50, 500]] * 2), torch.tensor([[11], [22]])
    past = lm.read(tokens[:, :-1])[1]
    before = lm.read(tokens[:, -1:], past)[0].log_softmax(-1)
    target = torch.zeros_like(before).scatter_(1, wanted, 1)

    def gain(**settings):
        logits = shifted_logits(
            lm, tokens[:, -1:], past, before, lambda _: target, Recipe(**settings)
        )
        return (logits.log_softmax(-1) - before).gather(1, wanted)

    assert gain(gradient_steps=0).abs().max() < 1e-5
    assert (gain(gradient_steps=5) > gain(gradient_steps=1)).all()
    assert (gain(gradient_steps=1) > 0).all()
    assert (gain(fluency_weight=20.0) < gain(fluency_weight=0.0)).all()


@pytest.mark.parametrize(
    "controls",
    [
        {"exact": True, "n": 3},
        {"ban": ["a", "the"], "neutral": True, "decode": "sample"},
        {"length": 7},
        {"include": ["Biscuit", "red sofa"], "length": "4-5", "prompt": ""},
    ],
)
def test_controls_hold(tiny_captioner, photos, controls):
    captioner = tiny_captioner("zerocap", **QUICK, **controls)
    for caption in captioner.caption_many(photos[:2]):
        assert len({each.text for each in caption.ranked}) == controls.get("n", 1)
        assert all(Rules(captioner.options).allows(each.text) for each in caption.ranked)


def test_the_batch_changes_nothing(tiny_captioner, photos):
    captioner = tiny_captioner("zerocap", exact=True, **QUICK)
    together = [each.text for each in captioner.caption_many(photos[:2])]
    assert together == [captioner.caption(photo).text for photo in photos[:2]]


def test_real_models_name_the_subject_and_trace_each_token(photo):
    options = {"lm": "distilbert/distilgpt2", "beams": 2, "max_tokens": 3, "traced": True}
    caption = Captioner(method="zerocap", **options).caption(photo)
    assert {"cat", "kitten"} & set(words_of(caption.text.lower()))
    kept = [step for step in caption.trace if step.accepted]
    assert [step.slot for step in kept] == list(range(len(kept)))
    assert all(caption.text.lower().startswith(step.sentence.lower()) for step in kept)
    assert kept[0].scores["shifted"] > kept[0].scores["fluency"]


def test_a_masked_model_is_refused(tiny_captioner, photo):
    with pytest.raises(CutlineError, match="is a masked model"):
        tiny_captioner("zerocap", "bert").caption(photo)
