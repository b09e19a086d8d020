"""The experiments of "Zero-Shot Image Caption Inference System Based on Pretrained Models"."""

import random
from typing import Any

import numpy as np
import torch

from cutline.experiments.claims import above, higher
from cutline.experiments.figures import dimensions
from cutline.experiments.scores import average
from cutline.experiments.study import Study
from cutline.jobs.images import open_image
from cutline.models.library import matcher_for

# Its Table 2.
_COCO_METRICS = ("BLEU-4", "METEOR", "CIDEr", "RefCLIPScore", "CLIPScore")
_COCO = {
    row: dict(zip(_COCO_METRICS, figures, strict=False))
    for row, figures in {
        "progressive": (1.14, 8.8, 12.0, 83, 91),
        "zerocap": (2.6, 11.5, 14.6, 79, 87),
        "ClipCap": (32.15, 27.1, 108.35, 81, 77),
        "MAGIC": (12.9, 17.22, 48.33, 74, 74),
        "GRIT": (42.4, 30.6, 144.2, 77, 82),
        "LEMON": (42.6, 31.4, 145.5),
    }.items()
}
_SENTICAP_METRICS = ("BLEU-3", "METEOR", "Sentiment", "CLIPScore")
_SENTICAP = {
    "positive": {
        "progressive": (1.87, 6.89, 96.8, 95),
        "StyleNet": (12.1, 12.1, 45.2),
        "MSCap": (16.2, 16.8, 92.5),
        "MemCap": (17.0, 16.6, 96.1),
    },
    "negative": {
        "progressive": (1.69, 3.3, 98.9, 88),
        "StyleNet": (10.6, 10.9, 56.6),
        "MSCap": (15.4, 16.2, 93.4),
        "MemCap": (18.1, 15.7, 98.9),
    },
}
_CANDIDATES = (200, 300, 400, 500, 600)
_TRUNCATIONS = range(3, 11)
_PLOTTED_IMAGES, _PLOTTED_DIMENSIONS = 3, 30


def _progressive(study: Study, **changes: Any) -> dict[str, Any]:
    return {"method": "progressive", "lm": study.settings.bert, **changes}


def _with_zerocap(study: Study, **changes: Any) -> dict[str, dict[str, Any]]:
    zerocap = {"method": "zerocap", "lm": study.settings.gpt2}
    return {"progressive": _progressive(study, **changes), "zerocap": zerocap}


def table(study: Study) -> None:
    coco, moods = study.data.coco(), {mood: study.data.senticap(mood) for mood in _SENTICAP}
    scores = study.table(coco, _with_zerocap(study) | {"polish": {}}, _COCO_METRICS, _COCO)
    for metric in ("CLIPScore", "RefCLIPScore"):
        study.claim(
            f"It beats ZeroCap on {metric}", higher(scores, metric, "progressive", "zerocap")
        )
    study.claim("It trails ZeroCap on CIDEr", higher(scores, "CIDEr", "zerocap", "progressive"))
    for mood, images in moods.items():
        paper = {
            row: dict(zip(_SENTICAP_METRICS, figures, strict=False))
            for row, figures in _SENTICAP[mood].items()
        }
        rows = {"progressive": _progressive(study, sentiment=mood), "polish": {"sentiment": mood}}
        scores = study.table(images, rows, _SENTICAP_METRICS, paper)
        study.claim(
            f"Its {mood} captions have their mood as often as MemCap's",
            above(scores, "Sentiment", "progressive", paper["MemCap"]["Sentiment"]),
        )


def truncation(study: Study) -> None:
    """Its Figure 7a. As there, the article that ends the prompt is not counted as a word."""
    images = study.data.senticap("positive")
    whole = study.captions(images, _with_zerocap(study, sentiment="positive"))
    lines = {row: {n: f"{row}, {n} words" for n in _TRUNCATIONS} for row in whole}
    cut = {
        label: {
            name: made._replace(texts=[" ".join(made.texts[0].rstrip(".").split()[: words + 1])])
            for name, made in whole[row].items()
        }
        for row, labels in lines.items()
        for words, label in labels.items()
    }
    scores = study.score(images, cut, ["CLIPScore"])
    study.show(images, scores, list(cut), ["CLIPScore"])
    study.plot(scores, lines, "words kept", "CLIPScore")
    longest = "progressive, 10 words"
    study.claim(
        "The score rises with length", higher(scores, "CLIPScore", longest, "progressive, 3 words")
    )
    study.claim("It ends above ZeroCap", higher(scores, "CLIPScore", longest, "zerocap, 10 words"))
    for measured in scores.statistics.values():
        each = measured["CLIPScore"].per_image()
        measured["Variance"] = average((each - each.mean()) ** 2)
    scores.caveats["Variance"] = scores.caveats.get("CLIPScore", "")
    study.claim("It varies less", higher(scores, "Variance", "zerocap, 10 words", longest))


def speed(study: Study) -> None:
    """Its Figure 7b."""
    by_k = {k: f"progressive, K = {k}" for k in _CANDIDATES}
    rows = {row: _progressive(study, candidates=k) for k, row in by_k.items()}
    rows["no growth, K = 600"] = _progressive(study, growth=False)
    rows["zerocap"] = _with_zerocap(study)["zerocap"]
    scores = study.table(study.data.coco(), rows, ["Seconds", "Sentences"])
    lines = {"progressive": by_k, "zerocap": dict.fromkeys(by_k, "zerocap")}
    study.plot(scores, lines, "K", "Seconds", "Sentences")
    study.claim("Time rises with K", higher(scores, "Seconds", by_k[600], by_k[200]))
    study.claim("It is faster than ZeroCap", higher(scores, "Seconds", "zerocap", by_k[600]))
    study.claim("Growth saves time", higher(scores, "Seconds", "no growth, K = 600", by_k[600]))


def embedding(study: Study) -> None:
    """Its Figure 6, and the cosines over all dimensions, which that figure stands for."""
    images = study.data.coco()
    made = study.captions(images, _with_zerocap(study))
    names = list(next(iter(made.values())))
    texts = {row: [each[name].texts[0] for name in names] for row, each in made.items()}
    texts["reference"] = [images.references[name][0] for name in names]
    judge = matcher_for(study.settings.options(matcher=study.judge))
    pixels = torch.stack([judge.prepare(open_image(images.files[name])) for name in names])
    vectors = {"image": judge.embed_images(pixels)}
    vectors |= {row: judge.embed_texts(each) for row, each in texts.items()}

    metrics = {"Cosine to the image": "image", "Cosine to the reference": "reference"}
    scores = study.score(images, made, list(metrics))
    for row in texts:
        scores.statistics[row] = {
            metric: average(100 * np.array((vectors[row] * vectors[target]).sum(1).tolist()))
            for metric, target in metrics.items()
        }
    study.show(images, scores, list(texts), list(metrics))
    size = vectors["image"].shape[1]
    shown = random.Random(study.settings.seed).sample(range(size), min(size, _PLOTTED_DIMENSIONS))
    study.report.figure = dimensions(names[:_PLOTTED_IMAGES], vectors, shown)
    for metric, target in metrics.items():
        study.claim(
            f"It is nearer the {target} than ZeroCap is",
            higher(scores, metric, "progressive", "zerocap"),
        )


def ablation(study: Study) -> None:
    """The paper has none. The emotion is the image's own, as its introduction asks."""
    images = study.data.coco(objects=True)
    rows = {
        "all three": _progressive(study, sentiment="auto"),
        "no emotion": _progressive(study),
        "no blur": _progressive(study, sentiment="auto", blur=False),
        "no growth": _progressive(study, sentiment="auto", growth=False),
    }
    metrics = ["Invented", "Named", "CHAIRs", "Recall", "CIDEr", "CLIPScore"]
    scores = study.score(images, study.captions(images, rows), [*metrics, "CHAIRi"])
    for row, measured in scores.statistics.items():
        invented, named = measured["CHAIRi"].rows.sum(0)
        scores.counts[row] = {"Invented": float(invented), "Named": float(named)}
    study.show(images, scores, list(rows), metrics)
    for claim, metric, more, less in (
        ("Emotion leaves fewer invented objects", "CHAIRs", "no emotion", "all three"),
        ("Emotion raises CLIPScore", "CLIPScore", "all three", "no emotion"),
        ("Blur gives better captions", "CIDEr", "all three", "no blur"),
        ("Growth gives better captions", "CIDEr", "all three", "no growth"),
    ):
        study.claim(claim, higher(scores, metric, more, less))
