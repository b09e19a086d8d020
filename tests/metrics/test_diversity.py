from collections import Counter

import numpy as np
import pytest

from cutline import Caption, CutlineError, evaluate


def test_counts_worked_by_hand():
    results = {1: ["A dog runs.", "A dog sits."], 2: Caption("a cat", 1, (Caption("a cat", 1),))}
    scores = evaluate(results, metrics="Vocab,Div-1,Div-2")
    expected = {"Vocab": 5, "Div-1": 50 * (4 / 6 + 2 / 4), "Div-2": 50 * (3 / 6 + 1 / 4)}
    assert dict(scores) == pytest.approx(expected)


def test_self_cider_runs_from_identical_to_disjoint():
    results = {"same": ["a b c d"] * 3, "apart": ["e f g h", "i j k l", "m n o p"]}
    scores = evaluate(results, metrics="Self-CIDEr").per_image
    assert [row["Self-CIDEr"] for row in scores.values()] == pytest.approx([0, 100])


def test_self_cider_agrees_with_its_definition():
    captions = ["a dog runs on grass", "a dog sits on a bed", "the dog runs on grass"]
    references = {1: ["a dog runs", "a pup on grass"], 2: ["a cat on a bed"], 3: ["the bus"]}

    def grams(text, n):
        return Counter(zip(*(text.split()[i:] for i in range(n)), strict=False))

    kernel = np.zeros((3, 3))
    for n in range(1, 5):
        known = list({gram for text in captions for gram in grams(text, n)})
        seen = [sum(any(g in grams(t, n) for t in r) for r in references.values()) for g in known]
        vectors = np.array([[grams(text, n)[gram] for gram in known] for text in captions])
        vectors = vectors * np.log(3 / np.maximum(seen, 1))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        kernel += vectors @ vectors.T
    roots = np.sqrt(np.linalg.svd(kernel, compute_uv=False))
    scores = evaluate({1: captions, 2: "x", 3: "y"}, references, metrics="Self-CIDEr")
    assert scores["Self-CIDEr"] == pytest.approx(-100 * np.log(roots[0] / roots.sum()) / np.log(3))


def test_one_caption_an_image_is_refused():
    with pytest.raises(CutlineError, match="no image has more than one"):
        evaluate({1: "a dog", 2: "a cat"}, metrics="Div-1")
