import itertools
import math
from collections import Counter

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.options.decoding import DecodingSettings
from cutline.search.decoding import Prediction, decode

END, WORDS, REGIONS = 0, 4, 3
seeds = st.integers(0, 10_000)
quick = settings(max_examples=20)


def toy(seed, sentence):
    """A model whose logits and attention are a random function of the whole sentence."""
    generator = torch.Generator().manual_seed(hash((seed, *sentence)) % 2**62)
    values = 2 * torch.randn(WORDS + REGIONS, generator=generator)
    return values[:WORDS], values[WORDS:].softmax(0)


def cached(models):
    """It knows each row's past only through `parents`, as a model with a cache does."""
    past = [(seed,) for seed in models]

    def next_words(prefixes):
        nonlocal past
        last = prefixes.tokens[:, -1:].tolist()
        past = [(*past[row], *word) for row, word in zip(prefixes.parents, last, strict=True)]
        assert [each[0] for each in past] == [models[image] for image in prefixes.images]
        outputs = [toy(seed, sentence) for seed, *sentence in past]
        return Prediction(*map(torch.stack, zip(*outputs, strict=True)))

    return next_words


def constant(*shares):
    logits = torch.tensor(shares).log()
    return lambda prefixes: Prediction(logits.expand(len(prefixes.tokens), -1))


def run(next_words, images=1, max_length=6, n=1, seeds=None, restrict=None, **options):
    chosen = DecodingSettings(**{"no_repeat": 0, **options})
    limits = {"end": END, "max_length": max_length, "n": n}
    return decode(next_words, images, chosen, seeds=seeds, restrict=restrict, **limits)


@quick
@given(seeds)
def test_greedy_and_width_one_take_the_likeliest_word_each_time(seed):
    sentence = []
    while len(sentence) < 6 and (word := int(toy(seed, sentence)[0].argmax())) != END:
        sentence.append(word)
    for options in (
        {"decode": "greedy"},
        {"beams": 1},
        {"decode": "sample", "top_k": 1},
        {"decode": "sample", "top_p": 0.0},
    ):
        assert run(cached([seed]), **options)[0][0].tokens == tuple(sentence)


@quick
@given(seeds, st.sampled_from([0.0, 0.7, 2.0]), st.sampled_from([0.0, 0.5]), st.integers(0, 2))
def test_a_wide_beam_is_exhaustive_search(seed, alpha, beta, no_repeat):
    scores = {}
    for length in range(4):
        for sentence in itertools.product(range(1, WORDS), repeat=length):
            runs = [sentence[i : i + no_repeat] for i in range(length - no_repeat + 1)]
            if no_repeat and len(set(runs)) < len(runs):
                continue
            total, coverage = 0.0, 0.0
            for place, word in enumerate((*sentence, END)):
                logits, attention = toy(seed, sentence[:place])
                total += logits.log_softmax(0)[word].item()
                coverage += attention
            penalty = sum(math.log(min(each, 1)) for each in coverage.tolist())
            scores[sentence] = total / (length + 1) ** alpha + beta * penalty
    options = {"length_penalty": alpha, "coverage_penalty": beta, "no_repeat": no_repeat}
    [found] = run(cached([seed]), max_length=4, n=5, beams=200, **options)
    best = sorted(scores, key=scores.get, reverse=True)[:5]
    assert [each.tokens for each in found] == best
    assert [each.score for each in found] == pytest.approx([scores[s] for s in best], abs=1e-4)


@quick
@given(st.lists(seeds, min_size=2, max_size=4), st.sampled_from(["beam", "sample"]))
def test_an_image_decodes_alike_in_any_batch(models, how):
    together = run(cached(models), len(models), n=3, seeds=models, decode=how)
    alone = [run(cached([seed]), n=3, seeds=[seed], decode=how)[0] for seed in models]
    assert together == alone


@pytest.mark.parametrize("how", ["greedy", "beam", "sample"])
def test_a_model_that_never_ends_still_gives_a_sentence(how):
    [[found]] = run(constant(0.0, 0.6, 0.4), decode=how)
    assert len(found.tokens) == 6
    assert not found.ended


def test_attention_follows_each_word():
    for found in run(cached([7]), n=3)[0]:
        for place, looked in enumerate(found.attention):
            assert torch.equal(looked, toy(7, found.tokens[:place])[1])
        assert len(found.attention) == len(found.tokens)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0.5, 0.3, 0.2]),
        ({"temperature": 0.5}, [25 / 38, 9 / 38, 4 / 38]),
        ({"top_k": 2}, [5 / 8, 3 / 8, 0]),
        ({"top_p": 0.6}, [5 / 8, 3 / 8, 0]),
    ],
)
def test_samples_follow_the_stated_distribution(options, expected):
    [found] = run(constant(0.0, 0.5, 0.3, 0.2), max_length=1, n=4000, decode="sample", **options)
    counts = Counter(each.tokens[0] for each in found)
    assert [counts[word] / 4000 for word in (1, 2, 3)] == pytest.approx(expected, abs=0.025)


@pytest.mark.parametrize("how", ["greedy", "beam", "sample"])
def test_a_restriction_holds_and_leaves_the_models_probability_alone(how):
    def restrict(prefixes, scores):
        allowed = torch.arange(3) == (2 if prefixes.tokens.shape[1] < 2 else END)
        return scores.masked_fill(~allowed | (prefixes.images[:, None] == 1), -math.inf)

    [found], impossible = run(constant(0.2, 0.7, 0.1), 2, restrict=restrict, decode=how)
    assert found.tokens == (2, 2)
    assert found.log_probability == pytest.approx(math.log(0.1 * 0.1 * 0.2))
    assert impossible == []
