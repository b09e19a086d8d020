"""Training steps of the conditioned LSTM against a plain padded float32 loop.

python -m benchmarks.training_epoch DATA/flickr8k [--steps 600] [--exact]

Both start from the same weights and take the same batches in turn. A whole epoch is the default.
`--exact` keeps Cutline in float32, as on a processor with no fast bfloat16.
"""

import argparse
import time
from itertools import islice
from pathlib import Path

import torch
from torch.nn import functional

from benchmarks.training_plain import PlainLstm, pooled_features
from cutline.options.training import TrainingSettings, choose_recipe
from cutline.training.batches import Batch, Rows
from cutline.training.data import read_splits
from cutline.training.encoders import load_encoder
from cutline.training.loop import Examples, Trainer
from cutline.training.model import build_network
from cutline.training.network import Shape
from cutline.training.vocabulary import PAD, Vocabulary

_STEPS_A_TURN = 25


def plain_loss(model: PlainLstm, examples: Examples, batch: Batch, length: int) -> torch.Tensor:
    """Summed over the tokens of a batch that is padded to `length`."""
    inputs, targets = (functional.pad(x, (0, length - x.shape[1]), value=PAD) for x in batch[:2])
    logits = model(examples.features(batch.images), inputs)[0].flatten(0, 1)
    return functional.cross_entropy(logits, targets.flatten(), ignore_index=PAD, reduction="sum")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--exact", action="store_true")
    args = parser.parse_args()

    settings = TrainingSettings(arch="conditioned-lstm")
    splits = read_splits(args.data, None, print)
    encoder = load_encoder(settings.encoder_name, settings.grid, "cpu")
    train, validation = (
        Examples(list(part.values()), pooled_features(encoder, part).__getitem__)
        for part in (splits.train, splits.validation)
    )
    captions = [text for texts in train.captions for text in texts]
    vocabulary, recipe = Vocabulary.learn(captions), choose_recipe(settings, len(captions))
    features = train.features(torch.arange(len(train.captions)))
    torch.manual_seed(0)
    network = build_network(
        Shape(
            settings.arch,
            len(vocabulary),
            features.shape[2],
            0,
            recipe.width,
            1,
            settings.max_length,
        )
    )
    network.calibrate(features)
    trainer = Trainer(network, vocabulary, recipe, train, validation, exact=args.exact)
    plain = PlainLstm(network)
    optimizer = torch.optim.AdamW(plain.parameters(), lr=recipe.learning_rate)

    def plain_step(batch: Batch) -> None:
        optimizer.zero_grad()
        loss = plain_loss(plain, train, batch, settings.max_length - 1)
        (loss / (batch.targets != PAD).sum()).backward()
        optimizer.step()

    seconds, steps = {"plain": 0.0, "cutline": 0.0}, 0
    batches = islice(trainer.rows.shuffled(recipe.batch_size), args.steps)
    while turn := list(islice(batches, _STEPS_A_TURN)):
        steps += len(turn)
        for name, step in (("plain", plain_step), ("cutline", trainer.step)):
            started = time.perf_counter()
            for batch in turn:
                step(batch)
            seconds[name] += time.perf_counter() - started

    held = list(Rows(validation.captions, vocabulary, settings.max_length).in_order(128))
    with torch.no_grad():
        total = sum(plain_loss(plain, validation, x, x.inputs.shape[1]).item() for x in held)
    losses = {
        "plain": total / sum(int((batch.targets != PAD).sum()) for batch in held),
        "cutline": trainer.teacher_forced()[0],
    }
    for name, spent in seconds.items():
        print(f"{name:8} {1000 * spent / steps:6.1f} ms a step, validation loss {losses[name]:.3f}")
    print(f"{seconds['plain'] / seconds['cutline']:.1f}x over {steps} steps")


if __name__ == "__main__":
    main()
