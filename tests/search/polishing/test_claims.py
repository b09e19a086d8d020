import math

import pytest

import cutline
from cutline.english.phrases import parsed
from cutline.search.polishing.claims import claims
from cutline.search.polishing.hedging import uncounted


@pytest.fixture(scope="module")
def cat(photo):
    captioner = cutline.Captioner()
    return captioner.method.sights([captioner.read(photo)])[0]


def chance(text, sight):
    return math.prod(each.chance for each in claims(parsed(text), sight))


@pytest.mark.parametrize(
    "wrong",
    [
        "A close up of a horse.",
        "A close up of a cat juggling.",
        "A close up of a purple cat.",
        "A close up of three cats.",
        "A close up of a cat under a piano.",
    ],
)
def test_a_wrong_word_of_any_kind_makes_a_sentence_less_likely(cat, wrong):
    assert chance(wrong, cat) < 0.7 * chance("A close up of a cat.", cat)


def test_a_count_can_go_but_not_after_between():
    sentence = parsed("Two zebras standing between two trees.")
    assert [each.text for each in uncounted(sentence)] == ["Zebras standing between two trees."]
