"""What each token of a language model adds to a sentence's vector, guessed without the matcher.

Embedding a whole vocabulary takes minutes, but the phrasebook's vectors are at hand. A ridge
regression finds them from the sum of the language model's embeddings of their tokens, and then
speaks for every token.
"""

from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional

from cutline.models.causal import CausalLM
from cutline.models.masked import MaskedLM
from cutline.models.matcher import Matcher
from cutline.phrasebook.book import book_for
from cutline.phrasebook.corpus import plain

_RIDGE = 100.0
_SHRINKAGE = 5.0  # A token's own residual counts for half once this many sentences have it.
_REDUNDANCY = 0.3  # How much a word loses for saying what the sentence says already.


def word_gains(
    matcher: Matcher, lm: MaskedLM | CausalLM, images: Tensor, contexts: list[str]
) -> Tensor:
    """For each image and sentence, the cosine that each token would add."""
    wanted = images - _REDUNDANCY * matcher.embed_texts(contexts)
    return wanted @ _token_vectors(matcher, lm).T


@lru_cache(maxsize=2)
def _token_vectors(matcher: Matcher, lm: MaskedLM | CausalLM) -> Tensor:
    book, device = book_for(matcher), matcher.device
    texts = [f" {plain(text)}" for text in book.texts]
    rows = lm.tokenizer(texts, add_special_tokens=False, return_attention_mask=False).input_ids
    sizes = torch.tensor(list(map(len, rows)), device=device)
    tokens = torch.tensor([token for row in rows for token in row], device=device)
    table = lm.model.get_input_embeddings().weight.float()
    table = functional.normalize(table - table.mean(0))

    features = _sums(table, tokens, sizes)
    features -= features.mean(0)
    targets = book.vectors - book.vectors.mean(0)
    gram = features.T @ features + _RIDGE * torch.eye(table.shape[1], device=device)
    vectors = table @ (gram.cpu().inverse().to(device) @ (features.T @ targets))

    residuals = targets - _sums(vectors, tokens, sizes)
    sentences = torch.arange(len(rows), device=device).repeat_interleave(sizes)
    counts = tokens.bincount(minlength=len(table))
    own = _sums(residuals - residuals.mean(0), sentences[tokens.argsort(stable=True)], counts)
    return vectors + own / (counts[:, None] + _SHRINKAGE)


def _sums(table: Tensor, rows: Tensor, sizes: Tensor) -> Tensor:
    """The sum of each run of rows."""
    return functional.embedding_bag(rows, table, sizes.cumsum(0) - sizes, mode="sum")
