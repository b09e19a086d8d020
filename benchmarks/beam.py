"""Batched beam search against a plain loop over images and beams, both in float32.

python -m benchmarks.beam DATA/flickr8k MODEL [--images 1000] [--beams 5]

MODEL is the folder of a conditioned LSTM. The images are those of the validation split.
"""

import argparse
import math
import time
from pathlib import Path

import torch

from benchmarks.training_plain import PlainLstm, pooled_features
from cutline.options.controls import Controls
from cutline.options.decoding import DecodingSettings
from cutline.search.rules import Rules
from cutline.training.data import read_splits
from cutline.training.model import TrainedModel
from cutline.training.vocabulary import END, MARKS, PAD, START, UNKNOWN
from cutline.training.writing import Writer

_BATCH = 128


def plain_beam(
    model: PlainLstm,
    features: torch.Tensor,
    settings: DecodingSettings,
    barred: torch.Tensor,
    most: int,
) -> list[int]:
    """`barred` holds what is added to the scores of the first word, then of the later ones."""
    beams, finished = [(0.0, [START], None)], []
    while beams:
        candidates = []
        for total, tokens, state in beams:
            logits, after = model(features[None], torch.tensor([tokens[-1:]]), state)
            scores = logits[0, 0].log_softmax(0) + barred[int(len(tokens) > 1)]
            if len(tokens) > most:
                candidates.append((total + float(scores[END]), [*tokens, END], after))
                continue
            for score, word in zip(*(x.tolist() for x in scores.topk(settings.beams)), strict=True):
                candidates.append((total + score, [*tokens, word], after))
        candidates.sort(key=lambda candidate: -candidate[0])
        kept = candidates[: settings.beams - len(finished)]
        finished += [each for each in kept if each[1][-1] == END]
        beams = [each for each in kept if each[1][-1] != END]
    best = max(finished, key=lambda each: each[0] / (len(each[1]) - 1) ** settings.length_penalty)
    return best[1][1:-1]


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--images", type=int, default=1000)
    parser.add_argument("--beams", type=int, default=5)
    args = parser.parse_args()

    model, rules = TrainedModel.load(args.model), Rules(Controls())
    images = list(read_splits(args.data, None, print).validation)[: args.images]
    features = pooled_features(model.load_encoder("cpu"), images)
    settings = DecodingSettings(beams=args.beams, no_repeat=0)
    writer = Writer(model.network, model.vocabulary, rules)

    started = time.perf_counter()
    ours = [each[0].found.tokens for x in features.split(_BATCH) for each in writer(x, settings)]
    batched = time.perf_counter() - started

    words = model.vocabulary.words
    barred = torch.zeros(2, len(words))
    barred[
        :, [PAD, START, UNKNOWN, *(at for at, x in enumerate(words) if rules.bars(x))]
    ] = -math.inf
    barred[0, [END, *(at for at, word in enumerate(words) if word in MARKS)]] = -math.inf
    plain = PlainLstm(model.network).eval()
    # oneDNN repacks the LSTM's weights at every call, which would slow a one-word step unfairly.
    with torch.backends.mkldnn.flags(enabled=False):
        started = time.perf_counter()
        theirs = [
            plain_beam(plain, image, settings, barred, writer.steering.most) for image in features
        ]
        looped = time.perf_counter() - started

    same = sum(list(a) == b for a, b in zip(ours, theirs, strict=True))
    print(f"plain {looped:.1f} s, cutline {batched:.2f} s: {looped / batched:.1f}x")
    print(f"{same} of {len(ours)} captions are the same")


if __name__ == "__main__":
    main()
