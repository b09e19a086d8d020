"""The experiments of "Image Captioning with Neural Networks", on Flickr8k."""

from typing import Any

from cutline.errors import CutlineError
from cutline.experiments.claims import FAILED, HELD, Finding, higher
from cutline.experiments.study import Study
from cutline.training.loop import Epoch, best_epoch
from cutline.training.model import DESCRIPTION, TrainedModel
from cutline.training.run import train

_TOKEN_ACCURACY, _ROUGHLY = 60, 5  # The document says "~60%".
_STRATEGIES: dict[str, dict[str, Any]] = {
    "greedy": {"decode": "greedy"},
    "sampling": {"decode": "sample"},
    "beam 3": {"beams": 3},
    "beam 5": {"beams": 5},
    "beam 5, not normalised": {"beams": 5, "length_penalty": 0.0},
}


def _trained(study: Study, arch: str) -> tuple[dict[str, Any], Epoch]:
    """A model's options and its best epoch. One that is in the output folder is used as it is."""
    settings, folder = study.settings, study.folder / "models" / arch
    if not (folder / DESCRIPTION).exists():
        shared = {name: getattr(settings, name) for name in ("epochs", "exact", "device", "seed")}
        train(study.data.flickr8k_folder(), folder, arch=arch, encoder=settings.resnet, **shared)
    model = TrainedModel.load(folder)
    if model.network.shape.arch != arch:
        raise CutlineError(f"{folder}: holds a {model.network.shape.arch}, not a {arch}; move it")
    best = best_epoch(Epoch(**epoch) for epoch in model.record["history"])
    study.report.models["encoder"] = model.encoder_name
    study.report.note(
        f"models/{arch} learned {model.record['captions']:,} captions; epoch {best.number} of "
        f"{len(model.record['history'])} was kept."
    )
    return {"model": str(folder), "no_repeat": 0}, best  # The document bars no repeats.


def conditioning(study: Study) -> None:
    images = study.data.flickr8k()
    models = {"baseline": _trained(study, "lstm")}
    models["conditioned"] = _trained(study, "conditioned-lstm")
    rows = {row: options | _STRATEGIES["beam 3"] for row, (options, _) in models.items()}
    metrics = ["BLEU-1", "BLEU-4", "CIDEr", "Vocab"]
    scores = study.score(images, study.captions(images, rows), metrics)
    accuracies = ["Token accuracy", "With padding"]
    for row, (_, best) in models.items():
        shares = (100 * best.accuracy, 100 * best.accuracy_with_padding)
        scores.counts[row] |= dict(zip(accuracies, shares, strict=True))
    paper = {"conditioned": {"Token accuracy": _TOKEN_ACCURACY}}
    study.show(images, scores, list(rows), [*metrics, *accuracies], paper)
    study.report.note("Token accuracy is on the whole validation split, given the true prefix.")
    study.claim("Conditioning helps", higher(scores, "CIDEr", "conditioned", "baseline"))
    bare, padded = (scores.counts["conditioned"][each] for each in accuracies)
    is_near = min(abs(bare - _TOKEN_ACCURACY), abs(padded - _TOKEN_ACCURACY)) <= _ROUGHLY
    study.claim(
        "Token accuracy is about 60%",
        Finding(HELD if is_near else FAILED, f"{bare:.1f}%, or {padded:.1f}% counting padding"),
    )


def decoding(study: Study) -> None:
    images = study.data.flickr8k()
    model, _ = _trained(study, "conditioned-lstm")
    rows = {row: model | strategy for row, strategy in _STRATEGIES.items()}
    scores = study.table(images, rows, ["BLEU-4", "CIDEr", "Words", "Repeats", "Unique", "Vocab"])
    plain = "beam 5, not normalised"
    for claim, metric, more, less in (
        ("Beam search is more fluent than greedy, as BLEU-4 sees it", "BLEU-4", "beam 5", "greedy"),
        ("Beam search repeats itself less than greedy", "Repeats", "greedy", "beam 5"),
        ("Beam search is more varied than greedy", "Unique", "beam 5", "greedy"),
        ("Without length normalisation, captions are shorter", "Words", "beam 5", plain),
        ("Without length normalisation, they repeat more", "Repeats", plain, "beam 5"),
    ):
        study.claim(claim, higher(scores, metric, more, less))
