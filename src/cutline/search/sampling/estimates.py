"""What each word of a language model would add to a cosine, guessed without the matcher.

The phrasebook's vectors ship with the package. A ridge regression from the language model's
embeddings of a text's tokens to its cosine with an image then speaks for the whole vocabulary,
which would take minutes to embed.
"""

from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from cutline.models.matcher import Matcher
from cutline.phrasebook.book import book_for, plain

_RIDGE = 10.0
_SHRINKAGE = 5.0  # A token's own residual counts for half once this many texts have it.


class WordEstimates:
    def __init__(self, matcher: Matcher, lm: Any):
        book = book_for(matcher)
        texts, self._vectors = map(plain, book.texts), book.vectors
        rows = lm.tokenizer([f" {text}" for text in texts], add_special_tokens=False).input_ids
        device = matcher.device
        sizes = torch.tensor(list(map(len, rows)), device=device)
        self._tokens = torch.tensor([token for row in rows for token in row], device=device)
        self._texts = torch.arange(len(rows), device=device).repeat_interleave(sizes)
        table = lm.model.get_input_embeddings().weight.float()
        self.table = functional.normalize(table - table.mean(0))
        sums = functional.embedding_bag(
            self._tokens, self.table, sizes.cumsum(0) - sizes, mode="sum"
        )
        self._features = sums - sums.mean(0)
        gram = (self._features.T @ self._features).cpu()
        self._inverse = (gram + _RIDGE * torch.eye(len(gram))).inverse().to(device)
        self._counts = self._tokens.bincount(minlength=len(table))[:, None]

    def gains(self, images: Tensor) -> Tensor:
        """For each vector of the matcher, a figure for each token."""
        cosines = self._vectors @ images.T
        cosines -= cosines.mean(0)
        weights = self._inverse @ (self._features.T @ cosines)
        residuals = (cosines - self._features @ weights)[self._texts]
        gains = self.table @ weights
        unexplained = torch.zeros_like(gains).index_add_(0, self._tokens, residuals)
        return (gains + unexplained / (self._counts + _SHRINKAGE)).T


word_estimates = lru_cache(maxsize=2)(WordEstimates)
