import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from cutline import CutlineError, evaluate
from cutline.metrics import quick
from cutline.metrics.bleu import bleu_statistics
from cutline.metrics.cider import cider_statistics
from cutline.metrics.ngrams import NgramTable
from cutline.metrics.rouge import rouge_statistics

sentences = st.lists(st.sampled_from(["a", "b", "c", "d", "1\xa01/2"]), max_size=9).map(" ".join)
images = st.tuples(sentences, st.lists(sentences, min_size=1, max_size=4))
PUBLISHED = {
    "magic_mscoco.json": [56.820, 35.764, 21.417, 12.878, 17.362, 39.879, 49.289],
    "magic_flickr30k.json": [44.498, 24.080, 12.367, 6.427, 13.081, 31.566, 20.372],
}


def for_oracle(corpus):
    return {i: row[1] for i, row in enumerate(corpus)}, {i: [r[0]] for i, r in enumerate(corpus)}


def assert_agrees(statistics, total, per_image):
    assert statistics.total() == pytest.approx(100 * total, abs=1e-9)
    assert statistics.per_image() == pytest.approx(100 * np.array(per_image), abs=1e-9)


@given(st.lists(images, min_size=1, max_size=5))
def test_bleu_and_rouge_agree_with_pycocoevalcap(corpus):
    candidates, references = zip(*corpus, strict=True)
    ours = bleu_statistics(NgramTable(candidates, references)).values()
    for each in zip(ours, *Bleu(4).compute_score(*for_oracle(corpus), verbose=0), strict=True):
        assert_agrees(*each)
    rouge = rouge_statistics(candidates, references)
    assert_agrees(rouge, *Rouge().compute_score(*for_oracle(corpus)))


@given(st.lists(images, min_size=2, max_size=5))
def test_cider_agrees_with_pycocoevalcap(corpus):
    assume(len({frozenset(" ".join(group).split()) for _, group in corpus}) > 1)
    ours = cider_statistics(NgramTable(*zip(*corpus, strict=True)))
    assert_agrees(ours, *Cider().compute_score(*for_oracle(corpus)))


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_scores(shared, name):
    scores = evaluate(shared / "results" / name, metrics="BLEU,METEOR,ROUGE-L,CIDEr", resamples=0)
    assert list(scores.values()) == pytest.approx(PUBLISHED[name], abs=0.0006)


def test_plain_calls_tokenize_their_captions():
    said = ["A dog runs far.", "Two cats sit still!"]
    references = [["a dog runs far"], ["two cats sit still"]]
    assert quick.cider(said, references) == pytest.approx(1000)
    assert quick.bleu(said, references) == pytest.approx([100] * 4)


@pytest.mark.parametrize(("count", "cause"), [(1, "at least two images"), (2, "references differ")])
def test_cider_says_why_it_would_be_zero(count, cause):
    with pytest.raises(CutlineError, match=cause):
        quick.cider(["a dog"] * count, [["a dog"]] * count)
