"""Controls on the default method, checked by means that share no code with its rules."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import cutline
from cutline.models.emotion import EmotionClassifier
from cutline.options.controls import EMOTIONS
from cutline.search.polishing.moods import vocabulary

FORMS = {
    "cat": "cats?",
    "cup": "cups?",
    "sitting": "sit|sits|sat|sitting",
    "close up": "close[ -]ups?",
    "table": "tables?",
    "with": "with",
    "of": "of",
}
TEMPLATES = {
    "A _ ... on the _": r"A \S+ (\S+ )*on the \S+\.",
    "A photo of ...": r"A photo of.*",
    "There is a _ _ the _": r"There is a \S+ \S+ the \S+\.",
    "... at night": r".* at night\.",
}


@pytest.fixture(scope="module")
def seen(photos):
    """Photos that keep their vectors from one captioner to the next."""
    return [cutline.Captioner().read(path) for path in photos]


def caption(photo, **options):
    [result] = cutline.Captioner(**options).caption_photos([photo])
    assert isinstance(result, cutline.Caption), result
    return result


@settings(max_examples=80)
@given(
    which=st.integers(0, 3),
    ban=st.lists(st.sampled_from(list(FORMS)), max_size=3),
    include=st.lists(
        st.sampled_from(["Biscuit", "red", "window", "sleeping", "zorblax", "New York"]), max_size=2
    ),
    length=st.none() | st.integers(3, 30),
    template=st.none() | st.sampled_from(list(TEMPLATES)),
    neutral=st.booleans(),
)
def test_hard_controls_hold_together(seen, which, ban, include, length, template, neutral):
    options = {"ban": ban, "include": include, "length": length, "template": template}
    try:
        cutline.Captioner(**options)
    except cutline.CutlineError:
        assume(False)
    text = caption(seen[which], **options, neutral=neutral, effort="fast").text
    assert not any(re.search(rf"\b({FORMS[word]})\b", text, re.IGNORECASE) for word in ban)
    assert all(
        re.search(rf"\b{word}\b", text[0].lower() + text[1:] + " " + text) for word in include
    )
    assert length in (None, len(text.split()))
    assert not re.search(r"\b(a|an|the|with|of|and)\.$", text)
    assert template is None or re.fullmatch(TEMPLATES[template], text)
    assert not (neutral and re.search(r"\b(wo)?m[ae]n\b|\b(his|her|boy|girl)\b", text))


def test_a_name_takes_the_place_of_its_bearer(seen):
    text = caption(seen[0], include="Biscuit").text
    assert "Biscuit" in text
    assert "cat" not in text


def test_a_town_follows_in(seen):
    assert caption(seen[1], include="Paris").text.endswith(" in Paris.")


def test_a_ban_on_the_subject_leaves_a_true_caption(seen):
    assert re.search("kitten|animal|tabby", caption(seen[0], ban="cat").text)


def test_parts_of_speech(seen):
    text = caption(seen[0], pos="DET ADJ NOUN VERB ADP DET NOUN").text
    assert re.fullmatch(r"An? \w+ (cat|kitten) \w+(ing|s) (at|on|in|to|into) (a|the) \w+\.", text)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("A dog looking at the camera.", r"A (tabby )?cat looking at the camera\."),
        ("a cat looking at the camera", "a cat looking at the camera"),
        ("A bus parked by a pizza in the snow.", ".*cat.*"),
    ],
)
def test_an_edit_changes_only_what_is_wrong(seen, given, expected):
    assert re.fullmatch(expected, caption(seen[0], edit=given).text)


@pytest.mark.parametrize("mood", ["positive", "negative", *EMOTIONS])
def test_a_mood_is_carried_and_the_subject_kept(seen, mood):
    options = {"emotion": mood} if mood in EMOTIONS else {"sentiment": mood}
    text = caption(seen[1], **options, effort="fast").text
    assert re.search("coffee|espresso", text)
    assert text != caption(seen[1], effort="fast").text
    if mood not in EMOTIONS:
        assert (EmotionClassifier().polarity([text])[0, 0] > 0.5) == (mood == "positive")


@pytest.mark.parametrize(
    "options", [{}, {"length": 6}, {"template": "A _ ... the _"}, {"include": "Biscuit"}]
)
def test_five_captions_differ_and_are_ranked(seen, options):
    ranked = caption(seen[0], n=5, **options).ranked
    assert len({each.text for each in ranked}) == 5
    confidences = [each.confidence for each in ranked]
    assert confidences == sorted(confidences, reverse=True)


@pytest.mark.parametrize(
    "form", [{"pos": "DET ADJ NOUN VERB"}, {"template": "A _ _ in _"}, {"length": 3}]
)
def test_a_negative_mood_never_lands_on_a_person(seen, form):
    for emotion in ("disgust", "fear", "sadness"):
        text = caption(seen[3], emotion=emotion, effort="fast", **form).text.lower()
        people = "astronaut|person|woman|man"
        assert not re.search(rf"({'|'.join(vocabulary(emotion))}) ({people})", text)


def test_a_template_with_no_blank_is_the_caption(seen):
    assert caption(seen[1], template="A cat").text == "A cat."


def test_an_occasion_is_not_taken_for_a_name(seen):
    assert caption(seen[0], include="Christmas").text == (
        f"{caption(seen[0]).text[:-1]} at Christmas."
    )


def test_the_colours_of_a_portrait_are_said_of_its_setting(seen):
    assert "shades" not in caption(seen[3], length=30).text
