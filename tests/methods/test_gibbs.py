from collections import Counter

import pytest
import torch

from benchmarks.samplers import plain_twin
from cutline import Captioner
from cutline.english.words import as_sentence, words_of

QUICK = {"candidates": 12, "screen": 0, "traced": True}


def assert_agrees_with_the_plain_version(captioner, photo, words):
    options = captioner.options
    [vector] = captioner.method.see([captioner.read(photo)])
    best, _, steps = plain_twin(captioner).caption(
        vector, words, options.candidates, options.sweeps
    )
    [[chain]] = captioner.method.search([captioner.read(photo)])
    ours = [step.sentence.replace(" _", "").replace(" .", ".") for step in chain.trace]
    assert ours == [step.strip().removeprefix("image of ") for step in steps]
    return best


@pytest.mark.parametrize("lm", ["bert", "roberta"])
def test_exact_picks_the_words_of_the_plain_version(tiny_captioner, photo, lm):
    options = {"exact": True, "traced": True, "candidates": 40, "sweeps": 3}
    captioner = tiny_captioner("gibbs", lm, stop_early=False, **options)
    best = assert_agrees_with_the_plain_version(captioner, photo, 10)
    expected = as_sentence(best.strip().removeprefix("image of"))
    assert captioner.caption(photo).text == expected
    assert tiny_captioner("gibbs", lm, **options).caption(photo).text == expected


def test_exact_picks_them_with_real_siglip_and_bert(photo, monkeypatch):
    monkeypatch.setattr("cutline.search.sampling.layouts.FREE_WORDS", 3)
    options = {"candidates": 4, "sweeps": 2, "stop_early": False, "traced": True, "device": "cpu"}
    assert_agrees_with_the_plain_version(Captioner(method="gibbs", exact=True, **options), photo, 3)


def test_real_models_name_the_subject(photo):
    caption = Captioner(method="gibbs", length=5, sweeps=2, screen=5).caption(photo)
    assert {"cat", "kitten", "kitty"} & set(words_of(caption.text))


@pytest.mark.parametrize("order", ["sequential", "shuffle", "span", "random"])
def test_orders(tiny_captioner, photo, order):
    captioner = tiny_captioner("gibbs", order=order, sweeps=3, stop_early=False, **QUICK)
    trace = captioner.caption(photo).trace
    first, second, third = ([step.slot for step in trace[at : at + 10]] for at in (0, 10, 20))
    assert sorted(first) == list(range(1, 11))
    assert (first == sorted(first)) == (order in ("sequential", "span"))
    assert (first == second == third) == (order != "random")
    masked = Counter(step.sentence.count("_") for step in trace[10:])
    assert masked == ({0: 10, 1: 10} if order == "span" else {0: 20})


def test_stopping_early_saves_steps_and_changes_nothing(tiny_captioner, photo):
    early, full = (
        tiny_captioner("gibbs", length=4, stop_early=stop, **QUICK).caption(photo)
        for stop in (True, False)
    )
    assert early.text == full.text
    assert len(early.trace) < len(full.trace) == 30


def test_the_screen_limits_what_the_matcher_reads(tiny_captioner, photo):
    trace = tiny_captioner("gibbs", screen=3, sweeps=2, traced=True).caption(photo).trace
    assert {step.scores["scored"] for step in trace} == {3, 4}  # And the word that was there.


def test_a_step_records_its_scores(tiny_captioner, photo):
    captioner = tiny_captioner("gibbs", sweeps=1, **QUICK)
    caption = captioner.caption(photo)
    last = caption.trace[-1]
    [image] = captioner.method.see([captioner.read(photo)])
    [text] = captioner.method.matcher.embed_texts([f"image of {last.sentence}"])
    assert last.scores["cosine"] == pytest.approx(float(torch.dot(image, text)), abs=0.01)
    assert last.accepted
    assert last.scores["fluency"] <= 0 < last.scores["total"]
    assert not tiny_captioner("gibbs", sweeps=1, candidates=3).caption(photo).trace
