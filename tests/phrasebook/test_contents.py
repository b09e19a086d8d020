"""The text files that a contributor edits, and the vectors that ship with them."""

import re
from collections import Counter

import pytest
import torch
from safetensors import safe_open

from cutline.english.vocabulary import dictionary
from cutline.english.words import word_lists
from cutline.models.library import matcher_for
from cutline.options import Options
from cutline.options.controls import EMOTIONS
from cutline.phrasebook.book import phrasebook_sentences, shipped_texts
from cutline.phrasebook.corpus import plain
from cutline.phrasebook.lexicon import lexicon
from cutline.phrasebook.vectors import SHIPPED, stored_vectors, text_keys
from cutline.search.polishing.moods import adjectives
from cutline.search.rules import listed


def test_sentences_are_many_distinct_and_harmless():
    sentences = phrasebook_sentences()
    assert len(sentences) >= 15_000
    assert [text for text, count in Counter(map(plain, sentences)).items() if count > 1] == []
    assert [text for text in sentences if not re.fullmatch(r"[A-Z0-9][^.]+\.", text)] == []
    for name in ("offensive", "sensitive"):
        assert list(filter(listed(name).find, sentences)) == []


def test_the_lexicon_is_a_large_and_harmless_tree():
    entries = lexicon().entries
    assert len(entries) >= 8000
    assert all(entry.lineage[-1] is lexicon().roots[entry.kind] for entry in entries)
    for name in ("offensive", "sensitive"):
        assert [entry.word for entry in entries if listed(name).find(entry.word)] == []


def test_synonyms_agree_on_being_countable():
    mixed = [each for each in lexicon().entries if len({n.countable for n in each.names}) > 1]
    assert mixed == []


@pytest.mark.parametrize(
    "mood", ["negative", *(name for name, side in EMOTIONS.items() if side == "negative")]
)
def test_no_negative_mood_has_a_word_for_a_person(mood):
    personal = (each for each in lexicon().entries if each.kind in ("person", "part", "clothing"))
    assert not any(adjectives(mood, entry) for entry in personal)


def test_mood_classes_are_in_the_lexicon():
    classes = {name for entry in lexicon().entries for name in entry.classes} | {"scene", "thing"}
    assert {key.split(" ", 1)[1] for key in word_lists("phrasebook/moods.txt")} <= classes


def test_the_dictionary_knows_nearly_every_word_of_the_phrasebook():
    known = {part for phrase in dictionary() for part in phrase.split()}
    words = [
        word for text in phrasebook_sentences() for word in plain(text).replace(",", "").split()
    ]
    assert sum(word not in known for word in words) < 0.005 * len(words)


@pytest.mark.parametrize("name", list(shipped_texts()))
def test_shipped_vectors_are_not_stale(name):
    texts, matcher = shipped_texts()[name], matcher_for(Options(device="cpu"))
    with safe_open(SHIPPED / f"{name}.safetensors", "pt") as file:
        assert file.get_tensor("keys").tolist() == text_keys(texts), (
            "run: python -m cutline.phrasebook"
        )
        assert file.metadata()["matcher"] == matcher.fingerprint
    some = slice(None, None, len(texts) // 6)
    stored = stored_vectors(texts, matcher, name)[some]
    assert torch.linalg.vecdot(stored, matcher.embed_new_texts(texts[some])).min() > 0.998


def test_shipped_vectors_stay_under_40_megabytes():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 40e6
