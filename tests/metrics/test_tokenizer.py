import random

import pytest

from cutline.datasets import read_records, read_sentences
from cutline.errors import CutlineError
from cutline.metrics.tokenizer import tokenize_all

WORDS = """a A I b x n t s d o O l y D The dog Dog man's don't cannot gonna St Mr no No etc
U.S p.m. www com jpg 1 12 90 555 1234 3.5 1/2 1,000 's 'S n't 're 'em 'n' tis ill
é café 中文 😀 ❤️ ° € £ ½ ² “ ” \u2018 \u2019 — … &amp; &quot; &lt; AT Wash fig"""
PIECES = [*WORDS.split(), *"..,,''\"\"--/()[]{}!?:;&#$%@*+=<>_|\\~^`\t\xa0", *" " * 45]


@pytest.mark.parametrize(
    ("caption", "tokens"),
    [
        ("A man's dog doesn't run.", "a man 's dog does n't run"),
        ('A "STOP" sign (red), on Main St.', "a stop sign -lrb- red -rrb- on main st."),
        ("A black/white t-shirt -- $5.50!", "a black/white t-shirt $ 5.50"),
        ("Café 😀 ||| two\r\nlines\u2028here", "café | | | two lines here"),
        ("...", ""),
    ],
)
def test_known_tokens(caption, tokens):
    assert tokenize_all([caption, "next"]) == [tokens, "next"]


def test_the_next_caption_decides_a_last_initial():
    assert tokenize_all(["Plan B.", "The end"])[0] == "plan b"
    assert tokenize_all(["Plan B.", "Two dogs"])[0] == "plan b."


def test_random_text_agrees_with_stanfords_tokenizer(oracle_tokens):
    draw = random.Random(0)
    captions = ["".join(draw.choices(PIECES, k=draw.randint(1, 9))).strip() for _ in range(10_000)]
    assert tokenize_all([*captions, "end"]) == oracle_tokens([*captions, "end"])


def test_every_public_caption_agrees_with_stanfords_tokenizer(shared, oracle_tokens):
    files = [
        "coco/captions.json",
        "flickr8k/captions.txt",
        "senticap/*.json",
        "results/*",
        "peers/*",
    ]
    captions = [r.text for name in files for path in shared.glob(name) for r in read_records(path)]
    captions += [text for path in shared.glob("corpus/*") for text in read_sentences(path)]
    assert len(captions) > 230_000
    pairs = zip(tokenize_all(captions), oracle_tokens(captions), strict=True)
    assert [pair for pair in pairs if pair[0] != pair[1]] == []


@pytest.mark.parametrize("caption", ["a dog " * 4000, "a," * 600])
def test_text_past_the_limits_is_refused(caption):
    with pytest.raises(CutlineError, match="over"):
        tokenize_all([caption])
