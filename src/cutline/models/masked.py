"""A masked language model, such as BERT or RoBERTa."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForMaskedLM, AutoTokenizer

from cutline.models.hardware import choose_device, choose_dtype
from cutline.models.loading import load_frozen, load_pretrained
from cutline.options.general import DEFAULT_MASKED_LM

_ROWS_A_PASS = 128


class MaskedLM:
    def __init__(self, name: str = DEFAULT_MASKED_LM, device: str = "auto", exact: bool = False):
        self.name = name
        self.device = choose_device(device)
        self.dtype = choose_dtype(self.device, exact)
        self.model: Any = load_frozen(AutoModelForMaskedLM, name, self.device, self.dtype)
        self.tokenizer: Any = load_pretrained(AutoTokenizer, name)

    def logits_at(self, rows: Tensor, slots: Tensor, **inputs: Tensor) -> Tensor:
        """Float32 scores over the vocabulary at each (row, slot), and at no other position."""
        projection = self.model.get_output_embeddings()
        with projection.register_forward_pre_hook(lambda _, given: (given[0][rows, slots],)):
            logits: Tensor = self.model(**inputs).logits
        return logits.float()

    @torch.no_grad()
    def fit(self, gaps: Sequence[tuple[str, str, str]]) -> list[float]:
        """For each (before, words, after), the mean log-probability of the words' tokens."""
        passes = (gaps[at : at + _ROWS_A_PASS] for at in range(0, len(gaps), _ROWS_A_PASS))
        return [score for part in passes for score in self._fit(part)]

    def _fit(self, gaps: Sequence[tuple[str, str, str]]) -> list[float]:
        texts = [f"{before} {words} {after}".strip() for before, words, after in gaps]
        batch = self.tokenizer(
            texts, padding=True, truncation=True, return_offsets_mapping=True, return_tensors="pt"
        )
        starts = torch.tensor([len(before) + bool(before) for before, _, _ in gaps])[:, None]
        ends = starts + torch.tensor([len(words) for _, words, _ in gaps])[:, None]
        token_ends = batch["offset_mapping"][..., 1]
        hidden = ((token_ends > starts) & (token_ends <= ends)).to(self.device)
        ids = batch["input_ids"].to(self.device)
        rows, slots = hidden.nonzero(as_tuple=True)
        logits = self.logits_at(
            rows,
            slots,
            input_ids=ids.masked_fill(hidden, self.tokenizer.mask_token_id),
            attention_mask=batch["attention_mask"].to(self.device),
        )
        scores = logits.log_softmax(-1).gather(1, ids[rows, slots, None])[:, 0]
        totals = scores.new_zeros(len(gaps)).index_add_(0, rows, scores)
        means: list[float] = (totals / hidden.sum(1).clamp(min=1)).tolist()
        return means
