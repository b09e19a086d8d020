"""A training run, from a data set to a model folder."""

import hashlib
import json
import os
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from cutline.errors import CutlineError
from cutline.options import Options
from cutline.options.training import TrainingSettings, choose_recipe, training_options
from cutline.training.data import Log, Splits, read_splits, read_unlabelled
from cutline.training.distilling import teach, with_sentences
from cutline.training.encoders import Encoder, MatcherEncoder, load_encoder
from cutline.training.fitting import CHECKPOINT, CURVES, claim, fit
from cutline.training.lessons import Lessons, from_images
from cutline.training.loop import Epoch, Trainer, best_epoch
from cutline.training.model import TrainedModel, build_network, probe
from cutline.training.network import Shape
from cutline.training.plots import plot_curves
from cutline.training.text_only import from_sentences, read_corpus, sentence_vectors
from cutline.training.vocabulary import Vocabulary, split_words

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class TrainingResult:
    folder: Path
    history: tuple[Epoch, ...]

    @property
    def best(self) -> Epoch:
        """The epoch whose weights were kept."""
        return best_epoch(self.history)


def _to_standard_error(line: str) -> None:
    tqdm.write(line, file=sys.stderr)


def train(
    data: PathLike | None = None,
    output: PathLike | None = None,
    *,
    log: Log = _to_standard_error,
    **options: Any,
) -> TrainingResult:
    """Train a captioner into the folder `output`, or go on with the run that stopped there.

    The options are the flags of `cutline train`, as keywords. `log` gets each line of the report.
    """
    settings, teacher = training_options(options)
    if not output:
        raise CutlineError("name the folder for the model, as `output`")
    if not data and not settings.text_only:
        raise CutlineError("name the DATA to learn from, or add --text-only")
    folder = Path(output).expanduser()
    with claim(folder, settings.overwrite), torch.random.fork_rng(devices=[]), torch.enable_grad():
        encoder, lessons = _gather(
            Path(data or "").expanduser() if data else None, settings, teacher, log
        )
        return _learn(encoder, lessons, settings, teacher, folder, log)


def _gather(
    data: Path | None, settings: TrainingSettings, teacher: Options | None, log: Log
) -> tuple[Encoder, Lessons]:
    """The files are read before the encoder loads, so that a fault in them shows at once."""

    def load() -> Encoder:
        name, grid, device = settings.encoder_name, settings.grid, settings.device
        return load_encoder(name, grid, device, trainable=settings.finetune, exact=settings.exact)

    validation = {}
    if settings.validation:
        given = read_splits(Path(settings.validation).expanduser(), settings.images, log)
        validation = given.validation or given.train
    if settings.text_only or data is None:
        sentences = read_corpus(data)
        encoder = load()
        vectors = sentence_vectors(sentences, encoder, settings.phrasebook)
        return encoder, from_sentences(vectors, validation, encoder, log)
    if teacher:
        paths = read_unlabelled(data)
        encoder = load()
        splits = Splits(teach(teacher, paths, encoder, log))
    else:
        splits = read_splits(data, settings.images, log)
        encoder = load()
    splits.validation = validation or splits.validation
    regions = settings.arch == "attention" or (settings.arch == "transformer" and not teacher)
    lessons = from_images(splits, encoder, log, regions=regions, live=settings.finetune)
    if teacher and settings.phrasebook and isinstance(encoder, MatcherEncoder) and not regions:
        vectors = sentence_vectors([], encoder, True, teacher.memory)
        lessons = with_sentences(lessons, vectors, encoder.device)
    return encoder, lessons


def _learn(
    encoder: Encoder,
    lessons: Lessons,
    settings: TrainingSettings,
    teacher: Options | None,
    folder: Path,
    log: Log,
) -> TrainingResult:
    captions = [text for texts in lessons.train.captions for text in texts]
    vocabulary = _vocabulary(captions, settings, log)
    recipe = choose_recipe(settings, len(captions), from_text=lessons.memory is not None)
    _, rows, size = lessons.sample.shape
    shape = Shape(
        settings.arch,
        len(vocabulary),
        size,
        rows - 1,
        recipe.width,
        recipe.layers,
        settings.max_length,
    )
    torch.manual_seed(settings.seed)
    network = build_network(shape, recipe.dropout, recipe.noise).to(encoder.device)
    network.calibrate(lessons.sample)
    log(
        f"training {settings.arch} on {len(captions):,} captions with {len(vocabulary):,} words, "
        f"validating on {sum(map(len, lessons.validation.captions)):,}; {encoder.device}"
    )
    tuned = encoder if settings.finetune else None
    trainer = Trainer(
        network,
        vocabulary,
        recipe,
        lessons.train,
        lessons.validation,
        encoder=tuned,
        exact=settings.exact,
    )
    record: dict[str, Any] = {**asdict(recipe), "seed": settings.seed, "captions": len(captions)}
    if teacher:
        kept = ("method", "ban", "include", "length", "neutral")
        record["teacher"] = {name: getattr(teacher, name) for name in kept}
    what = (record, asdict(shape), settings.finetune, lessons.keys)
    run = _digest(*what, settings.encoder_name, lessons.train.captions, lessons.validation.captions)
    history = fit(
        trainer,
        folder,
        run,
        seed=settings.seed,
        patience=settings.patience,
        overwrite=settings.overwrite,
        log=log,
    )
    name = settings.encoder_name
    TrainedModel(
        network,
        vocabulary,
        str(Path(name).resolve()) if Path(name).is_dir() else name,
        settings.grid,
        probe(encoder),
        tuned.state_dict() if tuned else {},
        lessons.memory,
        {**record, "history": [asdict(epoch) for epoch in history]},
    ).save(folder)
    plot_curves(history, folder / CURVES)
    (folder / CHECKPOINT).unlink()
    result = TrainingResult(folder, tuple(history))
    log(f"kept epoch {result.best.number}, with CIDEr {result.best.cider:.1f}, in {folder}")
    return result


def _vocabulary(captions: list[str], settings: TrainingSettings, log: Log) -> Vocabulary:
    vocabulary = Vocabulary.learn(captions, settings.min_count)
    if len(vocabulary) == len(Vocabulary.learn([])):
        raise CutlineError(f"no word is seen {settings.min_count} times: lower --min-count")
    room = settings.max_length - 2
    if cut := sum(len(split_words(caption)) > room for caption in captions):
        log(f"cut {cut} captions to {room} words; --max-length keeps more")
    return vocabulary


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
