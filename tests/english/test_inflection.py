import pytest

from cutline.english.inflection import indefinite_article, plural, present_participle
from cutline.english.vocabulary import word_family


@pytest.mark.parametrize(
    "phrase",
    [
        "an apple",
        "an hour",
        "an umbrella",
        "an SUV",
        "an X-ray",
        "an orange",
        "an unmade",
        "an 18-wheeler",
        "a unicycle",
        "a uniform",
        "a ukulele",
        "a ewe",
        "a European",
        "a one-way",
        "a USB",
        "a horse",
        "a utensil",
    ],
)
def test_the_article_follows_the_sound(phrase):
    article, word = phrase.split()
    assert indefinite_article(word) == article


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("bus", "buses"),
        ("puppy", "puppies"),
        ("toy", "toys"),
        ("kitchen knife", "kitchen knives"),
        ("woman", "women"),
        ("ottoman", "ottomans"),
        ("bird of prey", "birds of prey"),
        ("sheep", "sheep"),
    ],
)
def test_plurals(one, many):
    assert plural(one) == many


def test_participles():
    verbs = ["sit", "ride", "lie", "ski", "see", "open", "row", "squat"]
    forms = ["sitting", "riding", "lying", "skiing", "seeing", "opening", "rowing", "squatting"]
    assert list(map(present_participle, verbs)) == forms


@pytest.mark.parametrize(
    ("word", "inside", "outside"),
    [
        ("cat", {"cats"}, {"catcher", "cater", "cattle"}),
        ("cats", {"cat"}, set()),
        ("ran", {"run", "runs", "running"}, {"runner"}),
        ("sitting", {"sit", "sits", "sat"}, set()),
        ("mice", {"mouse"}, set()),
        ("men", {"man"}, set()),
        ("big", {"bigger", "biggest"}, set()),
        ("zorblaxes", {"zorblax"}, set()),
    ],
)
def test_a_family_is_the_inflections_of_any_form(word, inside, outside):
    family = word_family(word)
    assert inside <= family
    assert not outside & family
