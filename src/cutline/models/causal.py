"""A left-to-right language model, such as GPT-2, whose cache of keys and values is a tensor."""

import inspect
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from cutline.errors import CutlineError
from cutline.models.hardware import choose_device
from cutline.models.loading import load_frozen, load_pretrained

DEFAULT_CAUSAL_LM = "openai-community/gpt2-medium"


class CausalLM:
    """Always in float32: GPT-2's logits lie near -100, where bfloat16 moves in steps of 0.5."""

    def __init__(self, name: str = DEFAULT_CAUSAL_LM, device: str = "auto"):
        self.name = name
        self.device = choose_device(device)
        self.tokenizer: Any = load_pretrained(AutoTokenizer, name)
        if self.tokenizer.mask_token:
            raise CutlineError(f"--lm {name} is a masked model: zerocap needs one such as GPT-2")
        self.model: Any = load_frozen(AutoModelForCausalLM, name, self.device, torch.float32)
        # transformers renamed this argument within the releases that are supported.
        is_renamed = "cache" in inspect.signature(self.model.forward).parameters
        self._cache_argument = "cache" if is_renamed else "past_key_values"

    def read(self, tokens: Tensor, past: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits of the next token, and the cache with these tokens added.

        A cache is (row, layer, key or value, head, position, feature). Gradients reach it.
        """
        cache = DynamicCache()
        if past is not None:
            for layer, pair in enumerate(past.unbind(1)):
                keys, values = pair.unbind(1)
                cache.update(keys, values, layer)
        logits = self.model(
            input_ids=tokens, logits_to_keep=1, **{self._cache_argument: cache}
        ).logits
        layers: list[Any] = list(cache.layers)
        pairs = [torch.stack([layer.keys, layer.values], 1).detach() for layer in layers]
        return logits[:, -1], torch.stack(pairs, 1)
