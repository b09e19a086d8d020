"""A short text for each score that says how it was made."""

from pathlib import Path

from cutline.metrics.corpus import Corpus
from cutline.metrics.settings import (
    BLEU,
    CHAIR,
    DIVERSITY,
    NEED_MATCHER,
    NEED_REFERENCES,
    EvaluationSettings,
)


def signature(metric: str, corpus: Corpus, settings: EvaluationSettings) -> str:
    synonyms = Path(settings.synonyms or "").name
    truth = "instances+references" if corpus.references else "instances"
    method = {
        **dict.fromkeys(BLEU, "corpus|length:closest"),
        "METEOR": "version:1.5|language:en|task:rank|norm:yes",
        "ROUGE-L": "beta:1.2",
        "CIDEr": "CIDEr-D|sigma:6|df:references",
        "SPICE": "version:1.0|parser:corenlp-3.6.0",
        **dict.fromkeys(NEED_MATCHER, f"matcher:{settings.matcher}|prefix:A photo depicts|w:2.5"),
        **dict.fromkeys(CHAIR, f"truth:{truth}|synonyms:{synonyms}"),
        "Self-CIDEr": f"kernel:CIDEr|df:{'references' if corpus.references else 'results'}",
        "Sentiment": f"classifier:{settings.classifier}|mood:{settings.sentiment or 'per-image'}",
    }
    parts = [method[metric]] if metric in method else []
    if metric not in (*NEED_MATCHER, "Sentiment"):
        parts.append("tokens:ptb-3.4.1")
    if metric in NEED_REFERENCES:
        parts.append(f"references:{_span([len(group) for group in corpus.references])}")
    if metric in DIVERSITY:
        parts.append(f"captions:{_span([len(group) for group in corpus.results])}")
    return "|".join([*parts, f"images:{len(corpus.results)}"])


def _span(counts: list[int]) -> str:
    return "-".join(map(str, sorted({min(counts), max(counts)})))
