"""What holds for every masked method."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import cutline
from cutline import Captioner
from cutline.english.vocabulary import word_classes
from cutline.english.words import words_of
from cutline.errors import CutlineError, ImageError
from cutline.search.rules import Rules, listed
from cutline.search.sampling.chains import Chain, Slot, Visit

METHODS = ["gibbs", "progressive", "hmc", "mh"]
QUICK = {"candidates": 6, "screen": 0, "sweeps": 1}
CONTROLS = st.fixed_dictionaries(
    {},
    optional={
        "ban": st.lists(st.sampled_from(["a", "an", "cat", "on the"]), max_size=2),
        "include": st.lists(
            st.sampled_from(["Biscuit", "red sofa", "sofa", "apple", "next to", "x-ray", "Zoë"]),
            max_size=2,
        ),
        "length": st.sampled_from(["3", "5-7", "12", "30"]),
        "template": st.sampled_from(["A _ dog ...", "... on ... sofa", "_ _ _", "... a ... _ mat"]),
        "neutral": st.booleans(),
        "exact": st.booleans(),
        "order": st.sampled_from(["shuffle", "span", "random"]),
    },
)


@settings(max_examples=40)
@given(st.sampled_from(METHODS), CONTROLS)
def test_hard_controls_hold(tiny_captioner, photo, method, controls):
    try:
        captioner = tiny_captioner(method, **QUICK, **controls)
    except CutlineError:
        assume(False)
    assume("template" not in controls or len(" ".join(controls.get("include", ())).split()) < 2)
    assert Rules(captioner.options).allows(captioner.caption(photo).text)


def test_required_phrases_share_words_with_the_template(tiny_captioner, photo):
    controls = {"template": "... on ... sofa", "include": ["red sofa", "Biscuit"], "length": 4}
    assert (
        tiny_captioner("gibbs", **QUICK, **controls).caption(photo).text == "Biscuit on red sofa."
    )


def test_controls_that_leave_no_room_are_an_error(tiny_captioner, photo):
    with pytest.raises(ImageError, match="obeys all the controls"):
        tiny_captioner("gibbs", template="_ on _", include="red sofa", **QUICK).caption(photo)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("lm", ["bert", "roberta"])
def test_five_captions_differ_and_each_has_its_trace(tiny_captioner, photo, method, lm):
    options = {"n": 5, "length": 5, "sweeps": 2, "screen": 3, "traced": True}
    ranked = tiny_captioner(method, lm, **options).caption(photo).ranked
    assert len({caption.text for caption in ranked}) == 5
    assert all(caption.trace and 0 <= caption.confidence <= 1 for caption in ranked)


@pytest.mark.parametrize("method", METHODS)
def test_a_caption_depends_on_the_seed_and_not_on_the_batch(tiny_captioner, photos, method):
    options = {**QUICK, "exact": True, "order": "shuffle", "length": 6}
    together = [each.text for each in tiny_captioner(method, **options).caption_many(photos[:3])]
    assert tiny_captioner(method, **options).caption(photos[2]).text == together[2]
    assert tiny_captioner(method, seed=1, **options).caption(photos[2]).text != together[2]


@pytest.mark.parametrize("method", METHODS)
def test_parts_of_speech(tiny_captioner, photo, method):
    tags = ["DET", "ADJ", "NOUN", "VERB", "ADP", "DET", "NOUN"]
    words = words_of(tiny_captioner(method, pos=" ".join(tags), **QUICK).caption(photo).text)
    assert all(tag in word_classes(word.lower()) for word, tag in zip(words, tags, strict=True))


@pytest.mark.parametrize("lm", ["bert", "roberta"])
def test_no_barred_word_is_on_offer(tiny_captioner, photo, lm):
    captioner = tiny_captioner(
        "gibbs", lm, ban=["cat", "red wooden sofa"], neutral=True, exact=True
    )
    slots = [Slot("red"), Slot(), Slot("sofas")]
    visit = Visit(Chain(captioner.read(photo), slots), slots[1])
    [pool] = captioner.method.proposer([visit], 100_000)
    offered = set(pool.words)
    assert {"catcher", "leather", "person"} <= offered
    assert not {"cat", "cats", "wooden", "woman", "idiot"} & offered
    assert not any(listed("offensive").find(word) for word in offered)


@pytest.mark.parametrize("method", METHODS)
def test_a_grounded_search_from_a_draft_keeps_the_subject(photo, method):
    options = {"start": "draft", "grounded": True, "screen": 2, "sweeps": 1, "traced": True}
    steps = {"gradient_steps": 1} if method == "hmc" else {}
    stages = {"stage_sweeps": (1,)} if method == "progressive" else {}
    caption = Captioner(method=method, **options, **steps, **stages).caption(photo)
    assert {"cat", "kitten", "tabby"} & set(words_of(caption.text))
    assert caption.trace
    assert not any("_" in step.sentence for step in caption.trace)


def test_grounding_offers_words_that_the_language_model_cannot_spell(photo):
    captioner = Captioner(method="gibbs", grounded=True, candidates=5)
    slots = [Slot("two"), Slot(), Slot("eating"), Slot("leaves")]
    chain = Chain(captioner.read(photo), slots, image_words=("giraffes", "running"))
    [pool] = captioner.method.proposer([Visit(chain, slots[1])], 5)
    assert len(captioner.method.words.pieces("giraffes")) > 1
    assert pool.fluency[pool.find("giraffes")] > pool.fluency[pool.find("running")]


def test_a_draft_keeps_a_word_that_it_repeats(tiny_captioner, photo, monkeypatch):
    draft = "A black sheep among white sheep."
    monkeypatch.setattr("cutline.search.sampling.sampler.drafts_for", lambda *_: [[draft]])
    assert tiny_captioner("gibbs", start="draft", margin=1).caption(photo).text == draft


def test_auto_takes_the_mood_from_the_image(tiny_captioner, photo, monkeypatch):
    monkeypatch.setattr("cutline.phrasebook.sight.Sight.sentiment", lambda _: "negative")
    auto, negative = (
        tiny_captioner("gibbs", sentiment=mood, length=3, traced=True, **QUICK).caption(photo)
        for mood in ("auto", "negative")
    )
    assert auto.trace == negative.trace
    assert "mood" in auto.trace[0].scores


@pytest.mark.parametrize(
    ("words", "barred", "offered"),
    [(["a", ""], {"men", "two", "of"}, {"man"}), (["", "men"], {"a", "an"}, {"two", "the"})],
)
def test_the_indefinite_article_takes_no_plural(tiny_captioner, photo, words, barred, offered):
    captioner = tiny_captioner("gibbs")
    slots = [Slot(word) for word in (*words, "waiting")]
    visit = Visit(Chain(captioner.read(photo), slots), slots[words.index("")])
    [pool] = captioner.method.proposer([visit], 100_000)
    assert offered <= set(pool.words)
    assert barred.isdisjoint(pool.words)


def test_a_thing_that_a_draft_invents_gives_way_to_one_of_its_type(photos, monkeypatch):
    draft = "A cup of coffee on a table next to a laptop."
    monkeypatch.setattr("cutline.search.sampling.sampler.drafts_for", lambda *_: [[draft]])
    text = cutline.caption(photos[1], method="gibbs", start="draft").text
    assert re.fullmatch(r"A cup of \w+ on a table next to a (spoon|saucer|teaspoon|plate)\.", text)
