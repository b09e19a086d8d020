import math

import pytest

import cutline
from cutline.english.phrases import parsed
from cutline.search.polishing.claims import claims, link_chance
from cutline.search.polishing.hedging import generalised, uncounted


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


def test_a_sentence_that_says_nothing_is_not_the_safest(cat):
    assert chance("A close up of something.", cat) < chance("A close up of a cat.", cat)
    assert chance("A photo of a cat.", cat) < chance("A cat.", cat)


def test_an_exact_preposition_claims_more_than_with(cat):
    assert chance("A cat behind a box.", cat) < chance("A cat with a box.", cat)


@pytest.mark.parametrize("text", ["A cat near water in a river.", "A river near a pond."])
def test_one_place_under_two_names_is_doubted(cat, text):
    sentence = parsed(text)
    assert link_chance(sentence, sentence.phrases[-1], cat) < 0.5


def test_a_wider_word_for_an_animals_parent_is_no_person(cat):
    wider = generalised(parsed("A kitten nursing from an adult."), cat)
    assert not any(each.has("person") for each in wider)


def test_a_count_can_go_but_not_after_between(cat):
    sentence = parsed("Two zebras standing between two trees.")
    texts = [each.text for each in uncounted(sentence, cat)]
    assert texts == ["Zebras standing between two trees."]
