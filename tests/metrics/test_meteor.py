import random
from importlib.resources import files

import numpy as np
import pytest
from pycocoevalcap.meteor.meteor import Meteor

from cutline import CutlineError, errors, evaluate
from cutline.metrics.meteor.score import meteor_statistics
from cutline.metrics.tokenizer import tokenize_all, tokenize_groups

ODD = ["", "a t-shirt's logo, 3.5 in.", "Main St. at 5 p.m. (café) ||| 1,000 o'clock 😀", "vs. 2"]


def test_every_image_agrees_with_the_java_program(java):
    text = (files("cutline") / "phrasebook/sentences/people.txt").read_text(encoding="utf-8")
    pool = [line for line in text.split("\n") if line and not line.startswith("#")]
    draw = random.Random(0)
    starts = [draw.randrange(len(pool) - 8) for _ in range(400)]
    said = [pool[start] + " " + draw.choice(ODD) * (start % 5 == 0) for start in starts]
    groups = [[*pool[start + 1 : start + 5], draw.choice(ODD[1:])] for start in starts]
    candidates = tokenize_all([*said, "", "a dog runs", "two mice ran"])
    references = tokenize_groups([*groups, ["a dog"], ["a dog runs"], ["two mouse running"]])
    total, per_image = Meteor().compute_score(
        dict(enumerate(references)), {i: [text] for i, text in enumerate(candidates)}
    )
    ours = meteor_statistics(candidates, references)
    assert ours.per_image() == pytest.approx(100 * np.array(per_image), abs=1e-6)
    assert ours.total() == pytest.approx(100 * total, abs=1e-6)


def test_without_the_tables_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    with pytest.raises(CutlineError, match=r"pip install .*meteor"):
        evaluate({1: "a dog"}, {1: "a dog"}, metrics="METEOR")
