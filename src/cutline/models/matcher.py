"""SigLIP or CLIP: images and sentences as unit vectors in one space."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache
from PIL import Image, ImageOps
from torch import Tensor
from torch.nn import functional
from transformers import AutoConfig, AutoModel

from cutline.errors import CutlineError
from cutline.models.hardware import choose_device, choose_dtype
from cutline.models.loading import load_frozen, load_pretrained
from cutline.models.packing import Variants, packed_passes
from cutline.models.tokens import Tokens
from cutline.models.towers import encode, fold_quick_gelu, pool_patches
from cutline.options.general import DEFAULT_MATCHER

_PIXEL_MEAN_AND_SPREAD = {
    "siglip": ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5)),
    "clip": ((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)),
}
_REMEMBERED_SENTENCES = 20_000
_HUGE_VOCABULARY = 100_000
# Tokens in one pass. On a CPU, more than this falls out of the cache and runs slower.
_CPU_TOKENS, _GPU_TOKENS = 1600, 65_536


class Matcher:
    """Vectors come back as float32 on `device`. `exact` computes in float32 too."""

    def __init__(self, name: str = DEFAULT_MATCHER, device: str = "auto", exact: bool = False):
        self.name = name
        self.device = choose_device(device)
        self.dtype = choose_dtype(self.device, exact)
        config = load_pretrained(AutoConfig, name)
        self.family: str = config.model_type
        if self.family not in _PIXEL_MEAN_AND_SPREAD:
            raise CutlineError(f"--matcher {name} is a {self.family} model, not SigLIP or CLIP")
        vocabulary = config.text_config.vocab_size
        self.model: Any = self._load(vocabulary > _HUGE_VOCABULARY)
        fold_quick_gelu(self.model)
        self.tokens: Tokens = load_pretrained(Tokens, name, size=vocabulary)
        self.image_size: int = config.vision_config.image_size
        self.scale = float(self.model.logit_scale.float().exp())
        self.sentences_embedded = 0
        self._context: int = config.text_config.max_position_embeddings
        self._tokens_a_pass = _CPU_TOKENS if self.device.type == "cpu" else _GPU_TOKENS
        self._remembered: LRUCache[str, Tensor] = LRUCache(_REMEMBERED_SENTENCES)

    def _load(self, huge_vocabulary: bool) -> Any:
        """A huge table of tokens stays mapped from its file, so only the rows in use are read."""
        if not huge_vocabulary or self.device.type != "cpu":
            return load_frozen(AutoModel, self.name, self.device, self.dtype)
        # The table has a mapping of its own, or it would keep the converted weights' pages too.
        model, twin = (
            load_frozen(AutoModel, self.name, self.device, torch.float32) for _ in range(2)
        )
        del model.text_model.embeddings.token_embedding
        model.to(self.dtype)
        model.text_model.embeddings.token_embedding = twin.text_model.embeddings.token_embedding
        return model

    @cached_property
    def fingerprint(self) -> str:
        """Tells matchers apart by their weights, wherever they were loaded from."""
        sample = torch.cat([weights.flatten()[:64] for weights in self.model.parameters()])
        return hashlib.sha256(sample.signbit().cpu().numpy().tobytes()).hexdigest()[:16]

    def prepare(self, image: Image.Image) -> Tensor:
        """An RGB image as the model takes it: bytes of shape (3, size, size). Thread-safe."""
        size = (self.image_size, self.image_size)
        if self.family == "clip":
            image = ImageOps.fit(image, size, Image.Resampling.BICUBIC)
        else:
            image = image.resize(size, Image.Resampling.BICUBIC)
        return torch.from_numpy(np.array(image)).permute(2, 0, 1)

    @torch.no_grad()
    def embed_images(self, pixels: Tensor) -> Tensor:
        """One vector for each image in a stack of prepared ones (values from 0 to 255)."""
        return torch.cat([self.see(part)[0] for part in self._passes(pixels)])

    @torch.no_grad()
    def image_features(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors, and the last layer's patches as (image, patch, feature), row by row."""
        vectors, patches = zip(*map(self.see, self._passes(pixels)), strict=True)
        return torch.cat(vectors), torch.cat(patches)

    def _passes(self, pixels: Tensor) -> Sequence[Tensor]:
        positions = self.model.vision_model.embeddings.num_positions
        return tuple(pixels.split(max(1, self._tokens_a_pass // positions)))

    def see(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors and patches in one pass, through which gradients can flow."""
        mean, spread = torch.tensor(_PIXEL_MEAN_AND_SPREAD[self.family], device=self.device)
        scaled = (pixels.to(self.device) / 255 - mean[:, None, None]) / spread[:, None, None]
        tower = self.model.vision_model
        hidden = tower.embeddings(scaled.to(self.dtype)).contiguous()
        if self.family == "clip":
            hidden = encode(tower.encoder.layers, tower.pre_layrnorm(hidden))
            hidden = tower.post_layernorm(hidden)
            return _unit(self.model.visual_projection(hidden[:, 0])), hidden[:, 1:]
        hidden = tower.post_layernorm(encode(tower.encoder.layers, hidden))
        return _unit(pool_patches(tower.head, hidden)), hidden

    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        """One vector for each sentence. None that was met lately is embedded again."""
        known = {text: self._remembered[text] for text in texts if text in self._remembered}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            vectors = self.embed_new_texts(new)
            known.update((text, row.clone()) for text, row in zip(new, vectors, strict=True))
            self._remembered.update(known)
        return torch.stack([known[text] for text in texts])

    def forget(self) -> None:
        """Drop the remembered sentences, so that a timing owes nothing to an earlier one."""
        self._remembered.clear()

    @torch.no_grad()
    def embed_new_texts(self, texts: Sequence[str]) -> Tensor:
        """The same, for sentences that will not come again."""
        self.sentences_embedded += len(texts)
        ids, ends = self.tokenize(texts)
        rows = max(1, self._tokens_a_pass // ids.shape[1])
        table = self.model.text_model.embeddings.token_embedding
        passes = zip(ids.split(rows), ends.split(rows), strict=True)
        return torch.cat([self.embed_tokens(table(part), last) for part, last in passes])

    @torch.no_grad()
    def embed_variants(self, families: Sequence[tuple[str, Sequence[str], str]]) -> Tensor:
        """For each (before, words, after), the vector of each sentence "before word after".

        CLIP reads left to right, so what comes before the word is computed once for many.
        """
        if self.family != "clip":
            return self.embed_texts(
                [
                    " ".join(filter(None, (before, word, after)))
                    for before, words, after in families
                    for word in words
                ]
            )
        self.sentences_embedded += sum(len(words) for _, words, _ in families)
        variants = (
            Variants(
                self.tokens.of_start(before),
                map(self.tokens.of_word, words),
                [*self.tokens.of_rest(after), self.tokens.closing],
            )
            for before, words, after in families
        )
        tower = self.model.text_model
        vectors = []
        for part in packed_passes(variants, self._tokens_a_pass, self.device):
            positions = part.positions.clamp(max=self._context - 1)
            hidden = tower.embeddings.token_embedding(part.ids)
            hidden += tower.embeddings.position_embedding(positions)
            hidden = encode(tower.encoder.layers, hidden, visible=part.visible, pooled=part.ends)
            vectors.append(self._project(hidden.flatten(0, 1)[part.sentences]))
        return torch.cat(vectors)

    def tokenize(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Token ids, and the position in each row that is pooled.

        SigLIP pools the last of its padded positions, so its padding cannot be trimmed.
        """
        opened = map(self.tokens.of_start, texts)
        rows = [[*row[: self._context - 1], self.tokens.closing] for row in opened]
        width = max(map(len, rows)) if self.family == "clip" else self._context
        ids = [row + [self.tokens.padding] * (width - len(row)) for row in rows]
        ends = [len(row) - 1 for row in (rows if self.family == "clip" else ids)]
        return torch.tensor(ids, device=self.device), torch.tensor(ends, device=self.device)

    def embed_tokens(self, tokens: Tensor, ends: Tensor) -> Tensor:
        """Sentence vectors from token embeddings, through which gradients can flow."""
        tower = self.model.text_model
        hidden = tower.embeddings(inputs_embeds=tokens.to(self.dtype))
        width = tokens.shape[1]
        earlier = torch.ones(1, width, width, dtype=torch.bool, device=self.device).tril()
        visible = earlier if self.family == "clip" else None
        hidden = encode(tower.encoder.layers, hidden, visible=visible, pooled=ends[:, None])
        return self._project(hidden[:, 0])

    def _project(self, pooled: Tensor) -> Tensor:
        tower = self.model.text_model
        head = self.model.text_projection if self.family == "clip" else tower.head
        return _unit(head(tower.final_layer_norm(pooled)))


def _unit(vectors: Tensor) -> Tensor:
    return functional.normalize(vectors.float(), dim=-1)
