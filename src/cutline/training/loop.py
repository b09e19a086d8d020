"""One epoch of training, and validation."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from cutline.errors import CutlineError
from cutline.metrics.quick import cider
from cutline.options.controls import Controls
from cutline.options.decoding import DecodingSettings
from cutline.options.training import Recipe
from cutline.progress import progress
from cutline.search.rules import Rules
from cutline.training.batches import Batch, Rows
from cutline.training.network import Network, mixed_precision
from cutline.training.vocabulary import Vocabulary
from cutline.training.writing import Writer

_WARM_UP_SHARE = 0.05
_ENCODER_STEP_SIZE = 1e-5
_WEIGHTS_AVERAGED = 32
_VALIDATION_BATCH = 128
_MOST_DECODED = 1000


@dataclass(frozen=True)
class Examples:
    captions: list[list[str]]  # For each image.
    features: Callable[[Tensor], Tensor]  # Of the images at these places.


@dataclass(frozen=True)
class Epoch:
    """Losses are in nats a token. Only `cider` comes from free decoding."""

    number: int
    train_loss: float
    validation_loss: float
    accuracy: float
    accuracy_with_padding: float  # Padding up to the length limit is counted as right.
    cider: float
    seconds: float

    def __str__(self) -> str:
        return (
            f"epoch {self.number}: loss {self.train_loss:.3f}, validation loss "
            f"{self.validation_loss:.3f}, token accuracy {self.accuracy:.1%} "
            f"({self.accuracy_with_padding:.1%} with padding), CIDEr {self.cider:.1f}, "
            f"{self.seconds:.0f} s"
        )


class Trainer:
    """Trains `network`, and `encoder` too if one is given. Both are on their device already."""

    def __init__(
        self,
        network: Network,
        vocabulary: Vocabulary,
        recipe: Recipe,
        train: Examples,
        validation: Examples,
        *,
        encoder: nn.Module | None = None,
        exact: bool = False,
    ) -> None:
        self.network, self.vocabulary, self.recipe = network, vocabulary, recipe
        self.train, self.validation, self.exact = train, validation, exact
        self.device = network.mean.device
        layout = (vocabulary, network.shape.max_length)
        # Fine-tuning pays for each image in a batch, so it keeps an image's captions together.
        self.rows = Rows(train.captions, *layout, network.captions_a_row, by_image=bool(encoder))
        self._validation_rows = Rows(validation.captions, *layout, network.captions_a_row)

        self.trained = nn.ModuleDict({"network": network})
        groups: list[dict[str, Any]] = [{"params": network.parameters()}]
        self._step_sizes = [recipe.learning_rate]
        if encoder:
            self.trained["encoder"] = encoder
            groups.append({"params": encoder.parameters(), "weight_decay": 0.0})
            self._step_sizes.append(_ENCODER_STEP_SIZE)
        self._average: list[Tensor] = []
        self.optimizer = torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)

    def _predict(self, examples: Examples, batch: Batch) -> tuple[Tensor, Tensor]:
        features = examples.features(batch.images).to(self.device)
        with mixed_precision(self.device, self.exact):
            logits, targets = self.network(features, Batch(*(x.to(self.device) for x in batch)))
        return logits, targets

    def step(self, batch: Batch, pace: float = 1.0) -> Tensor:
        for group, size in zip(self.optimizer.param_groups, self._step_sizes, strict=True):
            group["lr"] = size * pace
        logits, targets = self._predict(self.train, batch)
        loss, gradient = cross_entropy(logits.detach(), targets, self.recipe.label_smoothing)
        logits.backward(gradient)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss

    def train_epoch(self, number: int) -> float:
        """The mean loss of epoch `number`, counted from 1."""
        self.network.train()
        steps = self.rows.steps(self.recipe.batch_size)
        batches = self.rows.shuffled(self.recipe.batch_size)
        total = torch.zeros((), device=self.device)
        stride, samples = max(1, steps // _WEIGHTS_AVERAGED), 0
        with progress(batches, label=f"epoch {number}", unit="step", total=steps) as bar:
            bar.leave = False
            for done, batch in enumerate(bar, 1):
                elapsed = (number - 1 + (done - 0.5) / steps) / self.recipe.epochs
                total += self.step(batch, self._pace(elapsed))
                if self.recipe.schedule == "constant" and (steps - done) % stride == 0:
                    samples += 1
                    self._add_to_average(1 / samples)
                if done % 20 == 0 or done == steps:
                    bar.set_postfix(loss=f"{_finite(float(total)) / done:.3f}", refresh=False)
        return float(total) / steps

    def _add_to_average(self, share: float) -> None:
        weights = [each.detach() for each in self.network.parameters()]
        if share == 1:
            self._average = [each.clone() for each in weights]
        for mean, each in zip(self._average, weights, strict=True):
            mean.lerp_(each, share)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Put the last epoch's mean weights in place for a while.

        At a constant step size the weights circle a minimum, and their mean lies nearer to it.
        """

        def swap() -> None:
            for mean, weights in zip(self._average, self.network.parameters(), strict=False):
                mean.data, weights.data = weights.data, mean.data

        swap()
        try:
            yield
        finally:
            swap()

    def _pace(self, elapsed: float) -> float:
        if self.recipe.schedule == "constant":
            return 1.0
        return min(elapsed / _WARM_UP_SHARE, (1 - elapsed) / (1 - _WARM_UP_SHARE))

    @torch.no_grad()
    def teacher_forced(self) -> tuple[float, float, float]:
        """Validation loss, and token accuracy without and with padding."""
        self.network.eval()
        loss = right = tokens = 0.0
        for batch in self._validation_rows.in_order(_VALIDATION_BATCH):
            logits, targets = self._predict(self.validation, batch)
            loss += float(functional.cross_entropy(logits.float(), targets, reduction="sum"))
            right += float((logits.argmax(-1) == targets).sum())
            tokens += len(targets)
        places = self._validation_rows.captions * (self.network.shape.max_length - 1)
        return _finite(loss) / tokens, right / tokens, (right + places - tokens) / places

    @torch.no_grad()
    def free_cider(self) -> float:
        self.network.eval()
        references = self.validation.captions[:_MOST_DECODED]
        writer = Writer(self.network, self.vocabulary, Rules(Controls()))
        texts: list[str] = []
        for images in torch.arange(len(references)).split(_VALIDATION_BATCH):
            features = self.validation.features(images).to(self.device)
            found = writer(features, DecodingSettings())
            texts += (each[0].text if each else "" for each in found)
        try:
            return cider(texts, references)
        except CutlineError:  # Every image has the same references. The loss then picks the epoch.
            return 0.0


def cross_entropy(logits: Tensor, targets: Tensor, smoothing: float) -> tuple[Tensor, Tensor]:
    """The plain loss, and the gradient of the smoothed one.

    Autograd would fill five arrays of this size on the way, a quarter of a CPU's step.
    """
    shares = logits.softmax(-1, dtype=torch.float32)
    right = (torch.arange(len(targets), device=targets.device), targets)
    loss = -shares[right].clamp_min(1e-30).log().mean()
    shares[right] -= 1 - smoothing
    if smoothing:
        shares -= smoothing / logits.shape[1]
    return loss, shares.div_(len(targets)).to(logits.dtype)


def _finite(loss: float) -> float:
    if not math.isfinite(loss):
        raise CutlineError("the loss is no longer a number: lower --learning-rate")
    return loss


def best_epoch(history: Iterable[Epoch]) -> Epoch:
    return max(history, key=lambda epoch: (epoch.cider, -epoch.validation_loss))


def has_stalled(history: list[Epoch], patience: int) -> bool:
    """Neither CIDEr nor the loss has improved lately. Alone, each would stop too soon."""
    lowest = min(history, key=lambda epoch: epoch.validation_loss)
    return len(history) - max(lowest.number, best_epoch(history).number) >= patience
