from functools import cache

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer, CLIPImageProcessorPil, SiglipImageProcessorPil

from cutline.errors import CutlineError
from cutline.models.library import matcher_for
from cutline.models.matcher import Matcher
from cutline.options import Options
from cutline.options.general import DEFAULT_MASKED_LM, DEFAULT_MATCHER, FIRST_SIGLIP

TEXTS = ["a cat", "A ginger cat's whiskers, close-up.", "two giraffes " * 50]
WORDS = st.sampled_from(["a", "dog", "Café", "it's", "on", "zygomorphic", ".", "12", "x-ray", "猫"])
PHRASES = st.lists(WORDS, max_size=5).map(" ".join)


@pytest.fixture(scope="module", params=[DEFAULT_MATCHER, FIRST_SIGLIP, "clip"])
def pair(request, tiny_clip):
    """Our matcher, and the same weights as transformers runs them."""
    name = tiny_clip if request.param == "clip" else request.param
    return Matcher(name, "cpu", exact=True), AutoModel.from_pretrained(name).eval()


@pytest.fixture(scope="module")
def clip(tiny_clip):
    return Matcher(tiny_clip, "cpu", exact=True)


their_tokenizer = cache(AutoTokenizer.from_pretrained)


def their_tokens(matcher, texts):
    texts = [" ".join(text.lower().split()) for text in texts]
    padding, most = ("max_length", 64) if matcher.family == "siglip" else (True, 77)
    return their_tokenizer(matcher.name)(
        texts, padding=padding, truncation=True, max_length=most, return_tensors="pt"
    )


@torch.no_grad()
def test_text_vectors_equal_those_of_transformers(pair):
    matcher, model = pair
    theirs = model.get_text_features(**their_tokens(matcher, TEXTS)).pooler_output
    torch.testing.assert_close(matcher.embed_texts(TEXTS), normalize(theirs), atol=2e-5, rtol=0)


@torch.no_grad()
def test_image_vectors_equal_those_of_transformers(pair, photo):
    matcher, model = pair
    image = Image.open(photo).convert("RGB").crop((0, 0, 300, 300))
    processor = {"siglip": SiglipImageProcessorPil, "clip": CLIPImageProcessorPil}[matcher.family]
    theirs = model.get_image_features(**processor()(image, return_tensors="pt")).pooler_output
    ours = matcher.embed_images(matcher.prepare(image)[None])
    torch.testing.assert_close(ours, normalize(theirs), atol=2e-5, rtol=0)


@given(st.lists(PHRASES | st.text(st.characters(categories="LNPSZ"), max_size=30), min_size=1))
def test_tokenizing_word_by_word_changes_nothing(pair, texts):
    matcher, _ = pair
    assert matcher.tokenize(texts)[0].tolist() == their_tokens(matcher, texts).input_ids.tolist()


@settings(max_examples=25)
@given(st.lists(st.tuples(PHRASES, st.lists(WORDS, min_size=1, max_size=60), PHRASES), min_size=1))
def test_sharing_a_prefix_is_exact(clip, families):
    whole = [f"{before} {word} {after}" for before, words, after in families for word in words]
    if (clip.tokenize(whole)[1] < 76).all():
        shared = clip.embed_variants(families)
        torch.testing.assert_close(shared, clip.embed_new_texts(whole), atol=1e-5, rtol=0)


def test_variants_longer_than_the_context_are_embedded(clip):
    vectors = clip.embed_variants([("a dog " * 50, ["red", "blue"], "on a mat " * 50)])
    assert vectors.shape[0] == 2
    assert vectors.isfinite().all()


def test_the_fast_precision_stays_close(pair):
    exact, _ = pair
    fast = matcher_for(Options(matcher=exact.name, device="cpu"))
    family = [("image of a", ["cat", "giraffe"], "on a sofa")]
    assert (fast.embed_variants(family) * exact.embed_variants(family)).sum(1).min() > 0.998


def test_another_kind_of_model_is_refused():
    with pytest.raises(CutlineError, match="bert model, not SigLIP or CLIP"):
        Matcher(DEFAULT_MASKED_LM)
