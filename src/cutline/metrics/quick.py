"""Plain numbers from captions in memory, on the 0-100 scale, for validation during training."""

from collections.abc import Sequence

from cutline.errors import CutlineError
from cutline.metrics.bleu import bleu_statistics
from cutline.metrics.cider import cider_statistics
from cutline.metrics.ngrams import NgramTable
from cutline.metrics.tokenizer import tokenize_all, tokenize_groups


def cider(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """CIDEr of one raw caption for each image against that image's raw references."""
    return cider_statistics(_table(candidates, references)).total()


def bleu(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> list[float]:
    """BLEU-1 to BLEU-4, from the same arguments as `cider`."""
    return [score.total() for score in bleu_statistics(_table(candidates, references)).values()]


def _table(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> NgramTable:
    if not candidates or len(candidates) != len(references) or not all(references):
        raise CutlineError("scoring needs captions, and one or more references for each")
    groups = [[group] if isinstance(group, str) else group for group in references]
    return NgramTable(tokenize_all(candidates), tokenize_groups(groups))
