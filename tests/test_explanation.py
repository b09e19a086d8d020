import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline import Captioner, CutlineError
from cutline.english.words import package_lines, words_of
from cutline.explanation import alternatives, confidence_in, supported_words, template_keeping
from cutline.methods.base import MatcherMethod
from cutline.options import Options
from cutline.phrasebook.corpus import plain
from cutline.search.rules import Rules, fits_template

SENTENCES = st.sampled_from(package_lines("phrasebook/sentences/daily-life.txt"))


@pytest.fixture(scope="module")
def sights(photos):
    return MatcherMethod(Options()).sights([Captioner().read(path) for path in photos])


@pytest.fixture(scope="module")
def cat(sights):
    return sights[0]


def offered(text, position, sight, **controls):
    return alternatives(text, position, sight, Rules(Options(**controls)))


def test_what_is_there_is_supported_and_what_is_not_is_not(sights):
    text = "A cat next to a cup, near a rocket."
    for sight, present in zip(sights, ("cat", "cup", "rocket"), strict=False):
        support = {word.text: word.support for word in supported_words(text, sight)}
        assert support.pop(present) > 0.7
        assert [support.pop(word) for word in ("A", "next to", "a", ",", "near")] == [None] * 5
        assert max(support.values()) < 0.35


def test_a_true_caption_gets_more_confidence(cat):
    assert confidence_in("A tabby cat.", cat) > 0.5 > confidence_in("A bus on a bridge.", cat)


@given(st.text("aA dog,.!<b>'é-_ ", max_size=30).filter(lambda text: "o" in text))
def test_the_words_spell_the_caption(cat, text):
    spelt = "".join(word.text for word in supported_words(text, cat))
    assert spelt.replace(" ", "") == text.strip().removesuffix(".").replace(" ", "")


def test_a_wrong_noun_is_offered_the_right_one_first(cat, sights):
    best = offered("A dog with green eyes.", 1, cat)[0]
    assert "cat" in best.word or "tabby" in best.word
    assert best.gain > 0
    assert "rocket" in [each.word for each in offered("A sandwich at dusk.", 1, sights[2])]


def test_alternatives_are_ranked_by_the_matcher(cat):
    found = offered("A cat with blue eyes.", 3, cat)
    vectors = cat.matcher.embed_texts([plain(each.text) for each in found])
    cosines = (vectors @ cat.vector).tolist()
    assert cosines == pytest.approx(sorted(cosines, reverse=True), abs=2e-4)
    assert {"A cat with green eyes.", "A cat with eyes."} <= {each.text for each in found}


def test_articles_and_numbers_agree(cat):
    assert "An orange cat." in [each.text for each in offered("A purple cat.", 1, cat)]
    assert "Two cats on a sofa." in [each.text for each in offered("Two dogs on a sofa.", 1, cat)]


def test_a_verb_suits_its_preposition(cat):
    verbs = {each.word for each in offered("A cat standing under a table.", 2, cat)}
    assert "lying" in verbs
    assert not verbs & {"staring", "galloping", "perching"}


def test_alternatives_obey_the_controls(cat, sights):
    found = offered("A dog on a sofa.", 1, cat, ban="cat", length=5)
    assert found
    assert all("cat" not in words_of(x.text) and len(words_of(x.text)) == 5 for x in found)
    people = [each.word for each in offered("A person in a suit.", 1, sights[3], neutral=True)]
    assert "astronaut" in people
    assert not {"woman", "man", "lady", "girl"} & set(people)


def test_no_person_is_offered_an_animals_name(sights):
    for text in ("A woman smiling.", "A dog smiling."):
        for each in offered(text, 1, sights[3]):
            words = supported_words(each.text, sights[3])
            assert not {"monkey", "ape", "gorilla", "pig", "cat"} & {word.text for word in words}


@settings(max_examples=6)
@given(SENTENCES, st.data())
def test_any_word_gets_distinct_changed_captions(cat, text, data):
    position = data.draw(st.integers(0, len(supported_words(text, cat)) - 1))
    texts = [each.text for each in offered(text, position, cat)]
    assert len({text, *texts}) == len(texts) + 1


def test_each_run_of_unlocked_words_is_one_gap():
    text = "A small dog next to a red sofa, asleep."
    assert template_keeping(text, [2, 3, 6]) == "... dog next to ... sofa ..."
    assert template_keeping(text, [6, 8]) == "... sofa asleep"
    assert template_keeping(text, []) == "..."


@given(SENTENCES, st.sets(st.integers(0, 1)))
def test_a_caption_fits_its_own_locks(text, locked):
    slots = Options(template=template_keeping(text, locked)).template_slots
    assert fits_template(words_of(text), slots)


@pytest.mark.parametrize(
    ("text", "position", "message"),
    [("...", 0, "no word in it"), ("A cat.", 2, "no word 2"), ("cat " * 600, 0, "at most")],
)
def test_bad_requests_name_their_cause(cat, text, position, message):
    with pytest.raises(CutlineError, match=message):
        offered(text, position, cat)
