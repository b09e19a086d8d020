"""Running the metrics that were asked for. Models and tables load once, and only if needed."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cutline.datasets import CaptionRecord, ImageIndex, find_image_files
from cutline.datasets.instances import read_instances
from cutline.datasets.matching import images_of
from cutline.errors import CutlineError
from cutline.metrics.bleu import bleu_statistics
from cutline.metrics.chair import ObjectWords, chair_statistics
from cutline.metrics.cider import cider_statistics
from cutline.metrics.corpus import Corpus
from cutline.metrics.diversity import distinct_statistics, self_cider_statistics
from cutline.metrics.meteor.score import meteor_statistics
from cutline.metrics.rouge import rouge_statistics
from cutline.metrics.settings import BLEU, CHAIR, NEED_MATCHER, EvaluationSettings
from cutline.metrics.spice import spice_command, spice_statistics
from cutline.metrics.statistics import Statistics

if TYPE_CHECKING:
    from cutline.metrics.clipscore import ClipScorer
    from cutline.models.emotion import EmotionClassifier


class Scorer:
    """Scores systems that have captioned the same images as `first`, in the same order."""

    def __init__(self, settings: EvaluationSettings, first: Corpus) -> None:
        self._settings = settings
        self._first = first
        if settings.wants("SPICE"):
            spice_command()

    def statistics(self, corpus: Corpus) -> dict[str, Statistics]:
        """Every metric asked for but Vocab, which is no sum over images. Quick ones go first."""
        wants = self._settings.wants
        found: dict[str, Statistics] = {}
        moods = self._moods(corpus) if wants("Sentiment") else []
        if wants(*BLEU):
            found |= bleu_statistics(corpus.ngrams)
        if wants("CIDEr"):
            found["CIDEr"] = cider_statistics(corpus.ngrams)
        if wants("ROUGE-L"):
            found["ROUGE-L"] = rouge_statistics(corpus.tokens, corpus.reference_tokens)
        for name in wants("Div-1", "Div-2"):
            found[name] = distinct_statistics(corpus.every_tokens, int(name[-1]))
        if wants("Self-CIDEr"):
            documents = corpus.reference_tokens or corpus.every_tokens
            found["Self-CIDEr"] = self_cider_statistics(corpus.every_tokens, documents)
        if wants(*CHAIR):
            found |= chair_statistics(corpus.tokens, corpus.reference_tokens, *self._objects)
        if wants("METEOR"):
            found["METEOR"] = meteor_statistics(corpus.tokens, corpus.reference_tokens)
        if wants(*NEED_MATCHER):
            references = corpus.references if wants("RefCLIPScore") else []
            found |= self._clip_scorer.statistics(corpus.captions, references)
        if wants("Sentiment"):
            from cutline.metrics.sentiment import sentiment_statistics

            found["Sentiment"] = sentiment_statistics(corpus.captions, moods, self._classifier)
        if wants("SPICE"):
            found["SPICE"] = spice_statistics(corpus.tokens, corpus.reference_tokens)
        return {name: found[name] for name in self._settings.metrics if name in found}

    def _moods(self, corpus: Corpus) -> list[str]:
        moods = [self._settings.sentiment or group[0].sentiment for group in corpus.results]
        if None in moods:
            raise CutlineError(
                f"{corpus.source}: sentiment accuracy needs the mood that each caption should "
                "have: give --sentiment, or a sentiment field in each result"
            )
        return [mood for mood in moods if mood]

    @cached_property
    def _objects(self) -> tuple[list[set[str]], ObjectWords]:
        instances, synonyms = str(self._settings.instances), str(self._settings.synonyms)
        words = ObjectWords(synonyms)
        objects, ids = read_instances(instances)
        if unknown := set().union(*objects.values()) - words.classes:
            raise CutlineError(
                f"{synonyms}: no line starts with {min(unknown)!r}, a class in {instances}"
            )
        keys = self._first.keys
        matched = ImageIndex(ids, instances).match(images_of(keys))
        _require_all([key for key in keys if key.image not in matched], f"{instances}: no entry")
        return [objects[matched[key.image]] for key in keys], words

    @cached_property
    def _clip_scorer(self) -> "ClipScorer":
        files = self._image_files()
        from cutline.metrics.clipscore import ClipScorer

        return ClipScorer(files, self._settings.matcher, self._settings.device)

    def _image_files(self) -> list[Path]:
        """Each image's file, by its name in the references or else by that in the results."""
        folder, keys = str(self._settings.images), self._first.keys
        files = find_image_files(keys, folder)
        pairs = zip(keys, self._first.results, strict=True)
        if others := {group[0]: key for key, group in pairs if key.image not in files}:
            found = find_image_files(others, folder)
            files |= {key.image: found[r.image] for r, key in others.items() if r.image in found}
        _require_all([key for key in keys if key.image not in files], f"{folder}: no file")
        return [files[key.image] for key in keys]

    @cached_property
    def _classifier(self) -> "EmotionClassifier":
        from cutline.models.emotion import EmotionClassifier

        return EmotionClassifier(self._settings.classifier, self._settings.device, exact=True)


def _require_all(missing: list[CaptionRecord], problem: str) -> None:
    if missing:
        raise CutlineError(
            f"{problem} for {len(missing):,} of the images scored, such as {missing[0].image}"
        )
