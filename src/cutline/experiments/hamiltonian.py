"""The experiments of "Zero-Shot Image Captioning Method Based on the Hamiltonian Monte Carlo".

Our copy of the paper lacks its tables and figures, so its only values are those in its text.
"""

from collections.abc import Callable, Iterable
from typing import Any

from cutline.experiments.claims import higher
from cutline.experiments.data import ImageSet
from cutline.experiments.scores import Scores
from cutline.experiments.study import Study
from cutline.search.sampling.layouts import FREE_WORDS

_SAMPLERS = ("gibbs", "mh", "hmc")
_ACCURACY = ("BLEU-4", "METEOR", "CIDEr", "SPICE", "CLIPScore")
_DIVERSITY = ("Vocab", "Self-CIDEr")
_LENGTHS, _SWEEPS = (5, 10, 15), (1, 2, 5, 10)
_SPEED_UP, _FEWER_CALLS = 1.5, 2


def _sampler(study: Study, method: str, **changes: Any) -> dict[str, Any]:
    settings = study.settings
    return {"method": method, "lm": settings.roberta, "sweeps": settings.sweeps, **changes}


def _methods(study: Study, **changes: Any) -> dict[str, dict[str, Any]]:
    return {
        "zerocap": {"method": "zerocap", "lm": study.settings.gpt2, **changes},
        "gibbs, shuffled": _sampler(study, "gibbs", order="shuffle", **changes),
        **{method: _sampler(study, method, **changes) for method in _SAMPLERS},
        "polish": changes,
    }


def _accuracy(study: Study, images: ImageSet) -> None:
    scores = study.table(images, _methods(study), _ACCURACY)
    for rival in ("zerocap", "gibbs", "mh"):
        for metric in ("CIDEr", "CLIPScore"):
            study.claim(f"It beats {rival} on {metric}", higher(scores, metric, "hmc", rival))
    study.claim(
        "Retrieval does better still (`polish` stands in for MeaCap)",
        higher(scores, "CIDEr", "polish", "hmc"),
    )


def _diversity(study: Study, images: ImageSet) -> None:
    scores = study.table(images, _methods(study, n=study.settings.n), _DIVERSITY)
    study.report.note(f"Diversity is over {study.settings.n} captions for each image.")
    for rival in ("zerocap", "gibbs", "mh"):
        study.claim(f"It is more diverse than {rival}", higher(scores, "Self-CIDEr", "hmc", rival))
    study.claim(
        "Shuffling makes gibbs more diverse",
        higher(scores, "Self-CIDEr", "gibbs, shuffled", "gibbs"),
    )


def accuracy(study: Study) -> None:
    """Its Table 1."""
    _accuracy(study, study.data.coco())


def diversity(study: Study) -> None:
    """Its Table 2."""
    _diversity(study, study.data.coco())


def genome(study: Study) -> None:
    """An image's region descriptions are its references."""
    images = study.data.genome()
    _accuracy(study, images)
    _diversity(study, images)


def grid(study: Study) -> None:
    """Its Table 3."""
    models = {"RoBERTa": study.settings.roberta, "Muppet": study.settings.muppet}
    rows = {
        f"{method}, {name}": _sampler(study, method, lm=lm)
        for name, lm in models.items()
        for method in _SAMPLERS
    }
    scores = study.table(study.data.coco(), rows, [*_ACCURACY, "Vocab"])
    for name in models:
        for rival in ("gibbs", "mh"):
            study.claim(
                f"With {name}, it beats {rival}",
                higher(scores, "CIDEr", f"hmc, {name}", f"{rival}, {name}"),
            )
    study.claim("Muppet helps it", higher(scores, "CIDEr", "hmc, Muppet", "hmc, RoBERTa"))
    study.claim(
        "The sampler counts for more than the language model",
        higher(scores, "BLEU-4", "hmc, RoBERTa", "gibbs, Muppet"),
    )


def speed(study: Study) -> None:
    """The times of its Figure 3, and the two ratios in its text."""
    images, costs = study.data.coco(), ["Seconds", "Sentences"]
    rows = {method: _sampler(study, method) for method in _SAMPLERS}
    scores = study.score(images, study.captions(images, rows, timed=True), costs)
    ratios = {"Speed over gibbs": "Seconds", "Saving over gibbs": "Sentences"}
    for row, measured in scores.statistics.items():
        gibbs = scores.statistics["gibbs"]
        scores.counts[row] = {x: gibbs[y].total() / measured[y].total() for x, y in ratios.items()}
    paper = {"hmc": dict(zip(ratios, (_SPEED_UP, _FEWER_CALLS), strict=True))}
    study.show(images, scores, list(rows), [*costs, *ratios], paper)
    study.claim("It is 1.5 times as fast", higher(scores, "Seconds", "gibbs", "hmc", _SPEED_UP))
    study.claim(
        "It halves the matcher's work", higher(scores, "Sentences", "gibbs", "hmc", _FEWER_CALLS)
    )
    study.claim("It is faster than mh", higher(scores, "Seconds", "mh", "hmc"))


def _against(
    study: Study, unit: str, values: Iterable[int], changes: Callable[[int], dict[str, Any]]
) -> tuple[Scores, dict[int, str]]:
    """Time and score for each sampler at each value, and the names of the rows of `hmc`."""
    values = sorted(values)
    lines = {x: {value: f"{x}, {unit} = {value}" for value in values} for x in _SAMPLERS}
    rows = {
        row: _sampler(study, method, **changes(value))
        for method, line in lines.items()
        for value, row in line.items()
    }
    scores = study.table(study.data.coco(), rows, ["Seconds", "Sentences", "CLIPScore"])
    study.plot(scores, lines, unit, "Seconds", "CLIPScore")
    first, last = lines["hmc"][values[0]], lines["hmc"][values[-1]]
    study.claim(f"Its time rises with the {unit}", higher(scores, "Seconds", last, first))
    study.claim(f"Its score rises with the {unit}", higher(scores, "CLIPScore", last, first))
    return scores, lines["hmc"]


def length(study: Study) -> None:
    """Its Figures 4 and 5. `--length` counts the prompt's article, and the paper does not."""
    scores, rows = _against(
        study, "words", _LENGTHS, lambda words: {} if words == FREE_WORDS else {"length": words + 1}
    )
    for words, row in rows.items():
        study.claim(
            f"It is faster than gibbs at {words} words",
            higher(scores, "Seconds", row.replace("hmc", "gibbs"), row),
        )


def sweeps(study: Study) -> None:
    """Its Figure 5."""
    most = max(2, study.settings.sweeps)
    _against(
        study, "sweeps", {min(each, most) for each in (*_SWEEPS, most)}, lambda n: {"sweeps": n}
    )
