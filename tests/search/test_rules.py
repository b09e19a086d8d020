import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.options import Options
from cutline.search.batching import ask, run_together
from cutline.search.rules import Rules, fits_template


@pytest.mark.parametrize(
    ("options", "text", "allowed"),
    [
        ({"ban": "cat"}, "Two CATS on a bed.", False),
        ({"ban": "cat"}, "The cat's bowl.", False),
        ({"ban": "cat"}, "A cat-shaped cake.", False),
        ({"ban": "cat"}, "A catcher at the plate.", True),
        ({"ban": "café"}, "A table in a cafe.", False),
        ({"ban": "hot dog"}, "Two hot-dogs on a plate.", False),
        ({"ban": "hot dog"}, "A dog on a hot day.", True),
        ({"ban": "sit on"}, "A dog sitting on a rug.", False),
        ({"include": "Biscuit"}, "A biscuit on a plate.", False),
        ({"include": "dog"}, "Two dogs on a rug.", False),
        ({"include": "C++"}, "A book on C++ on a desk.", True),
        ({"length": 4}, "A dog, running fast.", True),
        ({"length": 4}, "A dog with a.", False),
        ({"neutral": True}, "A person holding her hat.", False),
        ({"neutral": True}, "A person by a manhole.", True),
        ({}, "An ugly dog.", False),
        ({}, "A Maine coon and a blue tit.", True),
        ({"ban": "coon"}, "A Maine coon.", False),
    ],
)
def test_what_the_rules_allow(options, text, allowed):
    assert Rules(Options(**options)).allows(text) is allowed


@given(
    st.lists(st.sampled_from("ab"), max_size=7),
    st.lists(st.sampled_from(["a", "b", "_", "..."]), max_size=5),
)
def test_templates_match_as_a_regular_expression_does(words, slots):
    pattern = "".join({"_": ".", "...": ".*"}.get(slot, slot) for slot in slots)
    assert fits_template(words, slots) == bool(re.fullmatch(pattern, "".join(words)))


def test_searches_share_model_calls_and_get_their_own_answers():
    calls = []

    def double(numbers):
        calls.append(list(numbers))
        return [2 * number for number in numbers]

    def search(numbers):
        first = yield from ask(double, numbers)
        return (yield from ask(double, first[:1]))

    assert run_together([search([1, 2]), search([]), search([3])]) == [[4], [], [12]]
    assert calls == [[1, 2, 3], [2, 6]]
