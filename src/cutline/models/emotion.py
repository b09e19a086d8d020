"""Any Hugging Face text classifier, as a judge of how positive or negative a sentence is."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from cutline.errors import CutlineError
from cutline.models.hardware import choose_device, choose_dtype
from cutline.models.loading import load_frozen, load_pretrained
from cutline.options.general import DEFAULT_CLASSIFIER

POLARITIES = ("positive", "negative")
"""The columns of `EmotionClassifier.polarity`."""

# Labels that are neither, such as neutral and surprise, are left out.
_LABELS = (
    re.compile(r"(very )?(pos|positive)|happy|happiness|joy|love|optimism|[45] stars"),
    re.compile(r"(very )?(neg|negative)|sad|sadness|fear|anger|angry|disgust|[12] stars?"),
)
_MAX_TOKENS = 512
_CPU_TOKENS, _GPU_TOKENS = 2048, 65_536


class EmotionClassifier:
    """Probabilities come back as float32 on `device`. `exact` computes in float32 too."""

    def __init__(self, name: str = DEFAULT_CLASSIFIER, device: str = "auto", exact: bool = False):
        self.name = name
        self.device = choose_device(device)
        dtype = choose_dtype(self.device, exact)
        self.model: Any = load_frozen(AutoModelForSequenceClassification, name, self.device, dtype)
        self.tokenizer: Any = load_pretrained(AutoTokenizer, name)
        config = self.model.config
        self.labels: tuple[str, ...] = tuple(config.id2label[i] for i in range(config.num_labels))
        plain = [label.lower().replace("_", " ") for label in self.labels]
        sides = [[bool(side.fullmatch(label)) for label in plain] for side in _LABELS]
        if not all(map(any, sides)):
            raise CutlineError(
                f"the classifier {name} needs a positive label and a negative one, such as joy "
                f"and sadness, but has {', '.join(self.labels)}; name them in its id2label"
            )
        self._sides = torch.tensor(sides, device=self.device)
        self._is_multi_label = config.problem_type == "multi_label_classification"
        # RoBERTa keeps two positions for itself.
        positions = getattr(config, "max_position_embeddings", _MAX_TOKENS + 2) - 2
        self._max_tokens = min(_MAX_TOKENS, positions)
        self._tokens_a_pass = _CPU_TOKENS if self.device.type == "cpu" else _GPU_TOKENS

    def probabilities(self, texts: Sequence[str]) -> Tensor:
        """For each text, the probability of each of `labels`."""
        return self._log_probabilities(texts).exp()

    def polarity(self, texts: Sequence[str]) -> Tensor:
        """For each text, the probabilities of positive and of negative, which sum to 1."""
        by_side = self._log_probabilities(texts)[:, None].masked_fill(~self._sides, -torch.inf)
        return by_side.logsumexp(dim=-1).softmax(dim=-1)

    @torch.no_grad()
    def _log_probabilities(self, texts: Sequence[str]) -> Tensor:
        logits = torch.empty(len(texts), len(self.labels), device=self.device)
        if not texts:
            return logits
        rows = self.tokenizer(list(texts), truncation=True, max_length=self._max_tokens).input_ids
        # Texts of one length go together: no padding, which some classifiers have no token for.
        by_length: dict[int, list[int]] = {}
        for place, row in enumerate(rows):
            by_length.setdefault(len(row), []).append(place)
        can_batch = self.model.config.pad_token_id is not None
        for length, places in by_length.items():
            step = max(1, self._tokens_a_pass // max(1, length)) if can_batch else 1
            for start in range(0, len(places), step):
                batch = places[start : start + step]
                ids = torch.tensor([rows[place] for place in batch], device=self.device)
                logits[batch] = self.model(input_ids=ids).logits.float()
        if self._is_multi_label:
            return torch.nn.functional.logsigmoid(logits)
        return logits.log_softmax(dim=-1)
