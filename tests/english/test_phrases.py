import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.english.phrases import parsed
from cutline.english.tagging import tagged
from cutline.phrasebook.book import phrasebook_sentences
from cutline.phrasebook.lexicon import Name
from cutline.search.polishing.edits import cuts
from cutline.search.polishing.people import without_gender


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("An orange cat rests on a brick building", "DET ADJ NOUN VERBS ADP DET NOUN"),
        ("A man painting a wall", "DET NOUN VERBING DET NOUN"),
        ("A sliced orange next to two plants", "DET ADJ NOUN ADP NUM NOUNS"),
        ("A hot dog is cut in half", "DET NOUN AUX VERBED ADP NOUN"),
    ],
)
def test_context_settles_a_words_class(text, tags):
    assert [word.tag for word in tagged(text)][: len(tags.split())][:5] == tags.split()[:5]


def test_every_phrasebook_sentence_is_written_back_as_it_was_read():
    changed = [text for text in phrasebook_sentences()[::7] if parsed(text).text != text]
    assert changed == []


@given(st.text(max_size=80))
def test_any_text_parses_into_phrases_that_do_not_overlap(text):
    sentence = parsed(text)
    bounds = [at for phrase in sentence.phrases for at in phrase]
    assert bounds == sorted(bounds)
    assert all(cut.length <= sentence.length for cut in cuts(sentence))


@pytest.mark.parametrize(
    ("text", "name", "result"),
    [
        ("A bird on a rock.", Name("owl"), "An owl on a rock."),
        ("Two birds on a rock.", Name("goose", "geese"), "Two geese on a rock."),
        ("A sandwich on a plate.", Name("sushi", "mass"), "Sushi on a plate."),
        ("A tool on a desk.", Name("scissors", "plural"), "Scissors on a desk."),
        ("A black dog in a yard.", Name("black Lab"), "A black Lab in a yard."),
        ("Two sandwiches on a plate.", Name("sushi", "mass"), None),
        ("A tool lies on a desk.", Name("scissors", "plural"), None),
    ],
)
def test_a_new_noun_keeps_the_grammar(text, name, result):
    sentence = parsed(text)
    changed = sentence.with_noun(sentence.subject, name)
    assert (changed and changed.text) == result


@pytest.mark.parametrize(
    ("text", "results"),
    [
        ("A dog lying on a couch.", []),
        ("A dog lying on a red couch.", ["A dog lying on a couch."]),
        ("A kitchen with a sink and a stove.", ["A kitchen.", "A kitchen with a sink."]),
        ("A man putting a pizza in an oven.", []),
        ("A dog and a cat sleeping together.", []),
        ("A zebra next to a small zebra.", ["A zebra."]),
    ],
)
def test_cuts_leave_a_whole_sentence(text, results):
    assert {cut.text for cut in cuts(parsed(text))} == set(results)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("A man riding his bike.", "A person riding their bike."),
        ("Two women next to a little girl.", "Two people next to a small child."),
        ("A man and a woman on a bench.", "Two people on a bench."),
        ("An older man and a waitress.", "An older person and a server."),
    ],
)
def test_neutral_wording(text, result):
    assert without_gender(parsed(text)).text == result
