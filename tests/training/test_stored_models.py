"""Tiny models with random weights, as format 1 stored them. They must write the same for good."""

from pathlib import Path

import pytest
import torch

from cutline.options.controls import Controls
from cutline.options.decoding import DecodingSettings
from cutline.search.rules import Rules
from cutline.training.model import TrainedModel
from cutline.training.writing import Writer


@pytest.mark.parametrize(
    ("name", "text", "log_probability"),
    [
        ("attention", "a a dog a a", -11.756),
        ("transformer", "a a a runs runs", -8.19),
        ("student", "sits sits sits dog sits", -11.326),
    ],
)
def test_format_1_still_opens(name, text, log_probability):
    model = TrainedModel.load(Path(__file__).with_name("format-1") / name)
    features = model.inputs(torch.arange(20.0).view(1, 5, 4).sin())
    writer = Writer(model.network, model.vocabulary, Rules(Controls()))
    [[written]] = writer(features, DecodingSettings(length_penalty=2.0))
    assert written.text == text
    assert written.found.log_probability == pytest.approx(log_probability, abs=0.002)


def test_a_model_that_learned_from_text_does_not_echo_its_words():
    model = TrainedModel.load(Path(__file__).with_name("format-1") / "student")
    features = model.inputs(torch.arange(20.0).view(1, 5, 4).sin())
    [[written]] = model.writer(Rules(Controls()))(features, DecodingSettings(length_penalty=2.0))
    content = [word for word in written.words if word != "a"]
    assert len(set(content)) == len(content) > 0
