"""Gibbs captioning as published (ConZIC), written plainly on transformers alone.

It is the oracle for `--method gibbs --exact` and the peer that the samplers are timed against:
float32, one image at a time, every candidate decoded to text and encoded whole.
"""

from collections.abc import Collection

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

PROMPT = "image of a"
TEMPERATURE, FLUENCY_WEIGHT, IMAGE_WEIGHT = 0.1, 0.02, 2.0


class PlainGibbs:
    """`barred` holds the tokens that no slot may take, as the language model spells them."""

    def __init__(self, matcher: str, lm: str, barred: Collection[str], device: str = "cpu"):
        self.device = device
        self.matcher = AutoModel.from_pretrained(matcher, dtype=torch.float32).to(device).eval()
        self.matcher_tokenizer = AutoTokenizer.from_pretrained(matcher)
        self.lm = AutoModelForMaskedLM.from_pretrained(lm, dtype=torch.float32).to(device).eval()
        self.tokenizer = AutoTokenizer.from_pretrained(lm)
        self.barred = torch.zeros(self.lm.config.vocab_size, dtype=torch.bool, device=device)
        self.barred[self.tokenizer.convert_tokens_to_ids(list(barred))] = True
        self.full_stop = self.tokenizer.convert_tokens_to_ids(".")

    def embed_texts(self, texts: list[str]) -> Tensor:
        is_siglip = self.matcher.config.model_type == "siglip"
        padding = {"padding": "max_length", "max_length": 64} if is_siglip else {"padding": True}
        batch = self.matcher_tokenizer(texts, return_tensors="pt", **padding).to(self.device)
        return normalize(self.matcher.get_text_features(**batch).pooler_output, dim=-1)

    @torch.no_grad()
    def caption(
        self, image: Tensor, words: int = 10, candidates: int = 200, sweeps: int = 10
    ) -> tuple[str, float, list[str]]:
        """The best end-of-sweep sentence, its cosine, and the sentence after every step."""
        mask = self.tokenizer.mask_token_id
        *opening, closing = self.tokenizer(" " + PROMPT).input_ids
        ids = torch.tensor([*opening, *[mask] * words, closing], device=self.device)
        slots = range(len(opening), len(opening) + words)
        steps, best, best_cosine = [], "", -1.0
        for _ in range(sweeps):
            for slot in slots:
                ids[slot] = mask
                logits = self.lm(input_ids=ids[None]).logits[0, slot] / TEMPERATURE
                self.barred[self.full_stop] = slot != slots[-1]
                # Ranked by logit, because at this temperature most probabilities round to zero.
                top = logits.masked_fill(self.barred, -torch.inf).topk(candidates).indices
                rows = ids.repeat(candidates, 1)
                rows[:, slot] = top
                texts = self.tokenizer.batch_decode(rows, skip_special_tokens=True)
                cosines = self.embed_texts(texts) @ image
                matches = (self.matcher.logit_scale.exp() * cosines).softmax(0)
                winner = int(
                    (FLUENCY_WEIGHT * logits.softmax(0)[top] + IMAGE_WEIGHT * matches).argmax()
                )
                ids[slot] = top[winner]
                steps.append(texts[winner])
            if cosines[winner] > best_cosine:
                best, best_cosine = texts[winner], float(cosines[winner])
        return best, best_cosine, steps
