"""Pictures of a run's curves, and of where each word of a caption looked."""

import math
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from torch import Tensor

from cutline.storage import replacing
from cutline.training.loop import Epoch, best_epoch

_COLUMNS = 6


def plot_curves(history: Sequence[Epoch], path: Path) -> None:
    panels = {
        "loss": {"training": "train_loss", "validation": "validation_loss"},
        "token accuracy": {"without padding": "accuracy", "with padding": "accuracy_with_padding"},
        "CIDEr": {"validation": "cider"},
    }
    figure = Figure(figsize=(11, 3.3), layout="constrained")
    numbers = [epoch.number for epoch in history]
    for axes, (title, lines) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        for label, name in lines.items():
            axes.plot(numbers, [getattr(epoch, name) for epoch in history], ".-", label=label)
        axes.axvline(best_epoch(history).number, color="grey", linestyle=":", label="kept")
        axes.set(title=title, xlabel="epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend()
    _save(figure, path)


def plot_attention(pixels: Tensor, words: Sequence[str], attention: Tensor, path: Path) -> None:
    """The picture once for each word, lit where it looked. `attention` is [word, region]."""
    rows, side = math.ceil((len(words) + 1) / _COLUMNS), math.isqrt(attention.shape[1])
    figure = Figure(figsize=(2 * _COLUMNS, 2.3 * rows), layout="constrained")
    picture = pixels.permute(1, 2, 0).numpy()
    for place in range(len(words) + 1):
        axes = figure.add_subplot(rows, _COLUMNS, place + 1)
        axes.set_axis_off()
        extent = axes.imshow(picture).get_extent()
        if place:
            weights = attention[place - 1].cpu().view(side, side)
            shade = weights.new_zeros(side, side, 4)
            shade[..., 3] = 0.85 * (1 - weights / weights.max())
            axes.imshow(shade.numpy(), extent=extent, interpolation="bicubic")
            axes.set_title(words[place - 1], parse_math=False)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=100)
