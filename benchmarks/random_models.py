"""Models with random weights, for shapes whose trained weights a test or a timing does not need."""

import json
from collections.abc import Iterable
from pathlib import Path

import torch
from tokenizers import pre_tokenizers, trainers
from transformers import AutoConfig, AutoTokenizer, CLIPConfig, CLIPModel, CLIPTokenizer

CLIP_VOCABULARY = 49_408


def save_clip(
    folder: Path, words: Iterable[str], vocabulary: int = CLIP_VOCABULARY, **shape: int
) -> str:
    """CLIP B/32, or another `shape`, with CLIP's kind of tokenizer fitted to the words."""
    trained = CLIPTokenizer().backend_tokenizer
    marks = ["<|startoftext|>", "<|endoftext|>"]
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    trainer = trainers.BpeTrainer(
        vocab_size=vocabulary - len(marks),
        special_tokens=[letter + "</w>" for letter in letters],
        initial_alphabet=letters,
        end_of_word_suffix="</w>",
        show_progress=False,
    )
    trained.train_from_iterator(words, trainer)
    model = json.loads(trained.to_str())["model"]
    ids = {token: number for number, token in enumerate([*sorted(model["vocab"]), *marks])}
    tokenizer = CLIPTokenizer(vocab=ids, merges=list(map(tuple, model["merges"])))
    ends = {"bos_token_id": tokenizer.bos_token_id, "eos_token_id": tokenizer.eos_token_id}
    config = CLIPConfig(
        text_config={**shape, **ends, "vocab_size": vocabulary},
        vision_config=shape,
        logit_scale_init_value=4.6052,  # 100, where training leaves it.
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        CLIPModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def save_lm(folder: Path, kind: type, name: str, **shape: float) -> str:
    """A language model with the tokenizer of `name`, and its shape but for `shape`."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        kind.from_config(AutoConfig.from_pretrained(name, **shape)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return str(folder)
