from collections import Counter
from dataclasses import replace
from itertools import product

import pytest
import torch

TOY = ["cat", "dog", "red", "boat"]


@pytest.mark.parametrize("screen", [0, 8])
def test_converges_to_a_distribution_that_can_be_enumerated(
    tiny_captioner, photo, monkeypatch, screen
):
    """Two slots of four words, under a language model whose conditionals come from one joint."""
    weight = 0.7
    captioner = tiny_captioner(
        "mh", template="_ and _", exact=True, candidates=4, image_weight=weight, sweeps=30
    )
    method = captioner.method
    method.recipe = replace(method.recipe, screen=screen)  # A tilt must not move the target.
    words, joint = method.words, torch.randn(4, 4, generator=torch.Generator().manual_seed(1))
    tokens = [words.token_of[word] for word in TOY]

    def conditionals(sentences, slots):
        logits = torch.full((len(slots), max(tokens) + 1), -torch.inf)
        for row, (*_, first, _, second) in zip(logits, sentences, strict=True):
            if first:
                row[tokens] = joint[TOY.index(first)]
            else:
                row[tokens] = joint[:, TOY.index(second or "cat")]
        return logits

    allowed = torch.ones(max(tokens) + 1, dtype=torch.bool)
    monkeypatch.setattr(words, "logits", conditionals)
    monkeypatch.setattr(method.proposer.permits, "tokens", lambda *_: allowed)
    monkeypatch.setattr(
        method.screen, "promises", lambda _, pools: [0.01 * (pool.words == "red") for pool in pools]
    )

    seen = captioner.read(photo)
    [image] = method.see([seen])
    pairs = list(product(TOY, TOY))
    cosines = method.matcher.embed_texts([f"image of {a} and {b}" for a, b in pairs]) @ image
    target = (joint.flatten() + weight * method.matcher.scale * cosines).softmax(0)

    groups = method.search([replace(seen, seed=seed) for seed in range(120)])
    counts = Counter(each.words[::2] for [chain] in groups for each in chain.visited[5:])
    found = torch.tensor([counts[pair] for pair in pairs]) / counts.total()
    assert (found - target).abs().sum() / 2 < 0.05
    assert (joint.flatten().softmax(0) - target).abs().sum() / 2 > 0.2  # The image mattered.


def test_the_trace_has_every_draw_and_a_rejection_keeps_the_word(tiny_captioner, photo):
    captioner = tiny_captioner("mh", length=4, screen=5, sweeps=1, traced=True)
    caption = captioner.caption(photo)
    assert [step.slot for step in caption.trace] == [1] * 5 + [2] * 5 + [3] * 5
    assert {step.accepted for step in caption.trace} == {True, False}
    last = [step for step in caption.trace if step.accepted][-1]
    assert caption.text[:-1].split()[1:] == last.sentence.split()[1:]
