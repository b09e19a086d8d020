import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from cutline.experiments.claims import FAILED, HELD, NOT_RUN, UNCLEAR, above, higher
from cutline.experiments.runs import Made
from cutline.experiments.scores import OWN_MEASURES, Scores, average, wilson
from cutline.metrics.evaluation import compare
from cutline.metrics.statistics import ratio


def seconds(**rows):
    statistics = {row: {"Seconds": average(values)} for row, values in rows.items()}
    return Scores({row: dict(enumerate(x)) for row, x in rows.items()}, 0, statistics)


def test_intervals_and_differences_are_those_of_compare():
    references = {x: [f"a dog number {x} runs", f"dog {x} on grass"] for x in range(12)}
    systems = {
        "first": dict.fromkeys(references, "a dog runs"),
        "second": {x: f"a dog number {x - x % 2}" for x in references},
    }
    both = compare(systems, references)
    scores = Scores({}, 0, {row: each.statistics for row, each in both.evaluations.items()})
    for metric in ("CIDEr", "BLEU-2"):
        found, expected = scores.difference(metric, "second", "first"), both.differences["second"]
        assert found.interval == pytest.approx(expected[metric].interval)
        assert found.difference == pytest.approx(expected[metric].difference)
        bounds = both.evaluations["second"].intervals[metric]
        assert scores.estimate("second", metric).interval == pytest.approx(bounds)


def test_one_image_in_six_against_a_claim_leaves_it_open():
    scores = seconds(slow=[9, 9, 9, 9, 9, 1], quick=[2] * 6)
    # Of the 64 ways to swap the rows, 4 part them as far.
    assert scores.difference("Seconds", "slow", "quick").p_value == pytest.approx(4 / 64, abs=0.008)
    assert higher(scores, "Seconds", "slow", "quick").verdict == UNCLEAR


def test_the_verdicts():
    scores = seconds(slow=[4, 5, 6, 7] * 2, quick=[3, 3, 4, 5] * 2, mixed=[5, 4, 7, 6.5] * 2)
    assert higher(scores, "Seconds", "slow", "quick").verdict == HELD
    assert higher(scores, "Seconds", "quick", "slow").verdict == FAILED
    assert higher(scores, "Seconds", "slow", "mixed").verdict == UNCLEAR
    assert higher(scores, "Seconds", "slow", "absent").verdict == NOT_RUN
    assert higher(scores, "Seconds", "slow", "quick", times=1.2).verdict == HELD
    assert higher(scores, "Seconds", "slow", "quick", times=2).verdict == FAILED


@given(st.lists(st.floats(1, 100), min_size=2, max_size=5))
def test_five_images_decide_nothing(gaps):
    scores = seconds(slow=gaps, quick=[0] * len(gaps))
    assert higher(scores, "Seconds", "slow", "quick").verdict == UNCLEAR


@given(st.integers(1, 500).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_wilson_agrees_with_scipy(trial):
    hits, count = trial
    expected = binomtest(hits, count).proportion_ci(method="wilson")
    assert wilson(hits / count, count) == pytest.approx([100 * x for x in expected], abs=1e-4)


@pytest.mark.parametrize(
    ("hits", "count", "verdict"), [(6, 6, UNCLEAR), (200, 200, HELD), (3, 6, FAILED)]
)
def test_a_few_successes_do_not_beat_a_published_share(hits, count, verdict):
    scores = Scores({}, 0, {"ours": {"Sentiment": ratio([x < hits for x in range(count)], 1)}})
    assert above(scores, "Sentiment", "ours", 96.1).verdict == verdict


def test_repeats_and_unique_captions():
    texts = ["A man and a man.", "A dog and a cat.", "A dog and a cat.", "A dog."]
    made = [Made([text], 0, 0) for text in texts]
    found = {name: OWN_MEASURES[name](made).total() for name in ("Repeats", "Unique", "Words")}
    assert found == {"Repeats": 25, "Unique": 50, "Words": 4.25}
