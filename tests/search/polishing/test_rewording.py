"""Saying less, and saying it in other words, on real photos."""

import re

import pytest

import cutline
from cutline.english.phrases import parsed
from cutline.phrasebook.lexicon import lexicon
from cutline.search.polishing.edits import renamed
from cutline.search.polishing.hedging import actions, itemised, without_verb


@pytest.fixture(scope="module")
def seen(photos):
    captioner = cutline.Captioner()
    seen = [captioner.read(path) for path in photos]
    captioner.method.sights(seen)
    return seen


def caption(photo, **options):
    return cutline.Captioner(**options).caption_photos([photo])[0]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("A woman stirring her coffee at a table.", "A woman with coffee at a table."),
        ("A man dropping the spoon.", "A man with a spoon."),
        ("A man tossing a cup with a spoon.", "A man with a cup and a spoon."),
        ("A cup is sitting on a saucer.", "A cup on a saucer."),
        ("A woman feeding a giraffe indoors.", "A woman indoors."),
    ],
)
def test_a_verb_gives_way_to_the_things_that_are_there(seen, given, expected):
    sentence = parsed(given)
    assert without_verb(sentence, actions(sentence)[0], seen[1].sight).text == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("A cat behind a cup on a table.", "A cat with a cup on a table."),
        ("A cat on the handle of a spoon.", "A cat with a spoon."),
        ("A spoon leaning against a cup on a table.", "A spoon and a cup on a table."),
    ],
)
def test_things_can_be_listed_with_no_word_on_how_they_stand(seen, given, expected):
    assert [each.text for each in itemised(parsed(given), seen[1].sight)] == [expected]


@pytest.mark.parametrize("which", range(4))
@pytest.mark.parametrize("length", [18, 24, 30])
def test_a_long_caption_names_no_part_of_the_frame_twice(seen, which, length):
    text = caption(seen[which], length=length).text
    for word in ("left", "right", "foreground", "frame", "setting"):
        assert len(re.findall(rf"\b{word}\b", text)) <= 1, text


def test_a_required_word_takes_the_users_letter_case_where_it_stands(seen):
    text = caption(seen[0], edit="A Siamese cat with an American flag.", include="american").text
    assert text.lower().count("american") == 1


def test_a_name_is_an_owner_before_it_is_a_stranger(seen):
    for length in range(5, 13):
        text = caption(seen[2], include="Biscuit", length=length).text
        assert not re.search("(with|near) Biscuit\\b(?!')", text), text


def test_the_verb_of_a_second_clause_stays(seen):
    sentence = parsed("A man smiling while a woman stirs coffee.")
    assert without_verb(sentence, actions(sentence)[-1], seen[1].sight) is None


@pytest.mark.parametrize("which", range(4))
def test_a_ban_on_a_word_that_is_not_said_changes_nothing(seen, which):
    plain = caption(seen[which]).text
    others = {"dog", "table", "woman", "sky", "with"} - set(re.findall(r"\w+", plain))
    assert caption(seen[which], ban=sorted(others)).text == plain


def test_whichever_word_is_banned_the_subject_stays(seen):
    for word in re.findall(r"\w+", caption(seen[1]).text):
        result = caption(seen[1], ban=word, traced=True)
        assert re.search("coffee|espresso|cup", result.text.lower()), word
        for text in (result.text, *(step.sentence for step in result.trace)):
            assert not re.search(rf"\b{word}\b", text, re.IGNORECASE)


@pytest.mark.parametrize("template", ["A photo of ...", "There is a _ ...", "... in the _"])
@pytest.mark.parametrize("length", [22, 27])
def test_a_long_template_is_a_caption_with_details(seen, template, length):
    text = caption(seen[1], template=template, length=length).text
    assert re.search(r"cup of (coffee|espresso)", text)
    assert re.search(
        "nearby|in the picture|on the (left|right)|in the (fore|back)ground|shades of", text
    )


def test_the_mood_of_a_painting_is_its_own(seen):
    text = caption(seen[1], edit="A painting of a cup of coffee.", emotion="awe").text
    assert re.fullmatch(r"An? [\w-]+ painting of a cup of coffee\.", text)


def test_a_required_verb_that_needs_an_object_gets_one(seen):
    text = caption(seen[3], edit="A woman standing next to a helmet.", include="holding").text
    assert re.search(r"holding (an?|the|her) \w+", text)


@pytest.mark.parametrize("which", range(4))
def test_a_required_next_is_next_to_something(seen, which):
    assert re.search(r"\bnext to \w", caption(seen[which], include="next").text)


@pytest.mark.parametrize("word", ["beside", "across", "under", "front"])
def test_a_required_preposition_leads_to_something(seen, word):
    assert re.search(rf"\b{word} \w", caption(seen[1], include=word).text)


def test_a_required_size_takes_the_place_of_its_opposite(seen):
    text = caption(seen[1], edit="A large cup.", include="small").text
    assert "small" in text and "small large" not in text


def test_a_name_is_one_of_several_and_not_one_more(seen):
    text = caption(seen[0], edit="Cats on a couch.", include="Biscuit").text
    assert text.startswith("Cats, including Biscuit")


def test_what_a_cup_holds_stays_singular(seen):
    sentence, espresso = parsed("A cup of coffee."), lexicon().find("espresso", "drink")
    result = renamed(sentence, sentence.phrases[1], espresso, seen[1].sight)
    assert result.text == "A cup of espresso."
