"""The samplers against Gibbs captioning as published.

python -m benchmarks.samplers clip [--device cuda --images 128 --timed-sweeps 10]
python -m benchmarks.samplers siglip PHOTO...
python -m benchmarks.samplers cosine CACHE PHOTO...
python -m benchmarks.samplers coco CACHE DATA/coco [--runs gibbs ...]

`clip` and `siglip` time. `cosine` and `coco` judge, and keep their captions in the folder CACHE.
"""

import argparse
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
import torch
from transformers import AutoTokenizer

import cutline
from benchmarks.plain_gibbs import PROMPT, PlainGibbs
from benchmarks.random_models import save_clip
from cutline import Captioner
from cutline.english.words import as_sentence
from cutline.options.general import DEFAULT_MASKED_LM
from cutline.search.sampling.wordlist import whole_words

WORDS, SWEEPS = 10, 10
RUNS = {
    "gibbs": {"method": "gibbs"},
    "progressive": {"method": "progressive"},
    "hmc": {"method": "hmc", "lm": DEFAULT_MASKED_LM},
    "hmc-still": {"method": "hmc", "lm": DEFAULT_MASKED_LM, "gradient_steps": 1, "step_size": 1e-6},
    "mh": {"method": "mh", "lm": DEFAULT_MASKED_LM},
    "grounded": {"method": "gibbs", "grounded": True},
    "from-draft": {"method": "gibbs", "start": "draft"},
    "draft": {"effort": "fast"},
}


def plain_twin(captioner: Captioner) -> PlainGibbs:
    """The plain version, with the same models and the same barred words."""
    method = captioner.method
    lm, allowed = method.words.lm, method.proposer.permits.tokens()
    barred = lm.tokenizer.convert_ids_to_tokens((~allowed)[: len(lm.tokenizer)].nonzero()[:, 0])
    return PlainGibbs(method.matcher.name, lm.name, barred, str(method.matcher.device))


def clock() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def step_times(owner: object, name: str, run: Callable[[], object]) -> np.ndarray:
    """Seconds for each step of a run that calls `owner.name` once a step."""
    marks, original = [clock()], getattr(owner, name)

    def marking(*given: object) -> object:
        result = original(*given)
        marks.append(clock())
        return result

    setattr(owner, name, marking)
    run()
    marks[-1] = clock()
    setattr(owner, name, original)
    return np.diff(marks)


def all_sweeps(steps: np.ndarray) -> float:
    """Sweeps after the first cost alike, so those that were not run count as the last that was."""
    return steps.sum() + (SWEEPS - len(steps) // WORDS) * steps[-WORDS:].sum()


def time_clip(args: argparse.Namespace) -> None:
    """CLIP B/32's shapes with random weights: every candidate, and no sweep skipped."""
    tokenizer = AutoTokenizer.from_pretrained(args.lm)
    noise = np.random.default_rng(0).integers(0, 256, (args.images, 224, 224, 3), dtype=np.uint8)
    with TemporaryDirectory() as folder:
        matcher = save_clip(Path(folder), filter(None, whole_words(tokenizer, len(tokenizer))))
        same = {"method": "gibbs", "matcher": matcher, "lm": args.lm, "device": args.device}
        same |= {"stop_early": False, "screen": 0}
        exact = Captioner(**same, exact=True, sweeps=args.timed_sweeps)
        plain, vector = plain_twin(exact), exact.method.see([exact.read(noise[0])])[0]
        plain.caption(vector, words=1, sweeps=1)
        steps = step_times(
            plain, "embed_texts", lambda: plain.caption(vector, sweeps=args.timed_sweeps)
        )
        print(f"plain: {(baseline := all_sweeps(steps)):.2f} s an image", flush=True)
        for name, captioner in (("--exact", exact), ("--screen 0", Captioner(**same))):
            seconds = _time_search(captioner, noise) / args.images
            print(f"{name}: {seconds:.3f} s an image, {baseline / seconds:.1f}x", flush=True)


def _time_search(captioner: Captioner, images: np.ndarray) -> float:
    method = captioner.method
    method.matcher.embed_variants([(PROMPT, ["dog"] * 20, "")])
    photos = list(map(captioner.read, images))
    return all_sweeps(step_times(method, "choose", lambda: method.search(photos)))


def time_siglip(args: argparse.Namespace) -> None:
    """Every sentence costs SigLIP the same, so one step of the plain version gives its total."""
    captioner = Captioner(method="gibbs", device=args.device)
    plain, vector = plain_twin(captioner), captioner.method.see([captioner.read(args.photos[0])])[0]
    plain.caption(vector, words=1, candidates=2, sweeps=1)
    [step] = step_times(plain, "embed_texts", lambda: plain.caption(vector, words=1, sweeps=1))
    print(f"plain: {(baseline := step * WORDS * SWEEPS):.0f} s an image", flush=True)
    for name in args.runs or ["gibbs", "progressive"]:
        rows = caption_rows(Captioner(**RUNS[name], device=args.device), args.photos)
        seconds, sentences = (fmean(row[key] for row in rows) for key in ("seconds", "sentences"))
        print(f"{name}: {seconds:.1f} s and {sentences:.0f} sentences, {baseline / seconds:.0f}x")


def caption_rows(captioner: Captioner, photos: Sequence[Path]) -> list[dict]:
    matcher = captioner.method.matcher
    matcher.forget()
    sentences, started = matcher.sentences_embedded, clock()
    captions = list(captioner.caption_many(photos))
    cost = {"seconds": clock() - started, "sentences": matcher.sentences_embedded - sentences}
    return [
        {"text": each.text} | {k: v / len(photos) for k, v in cost.items()} for each in captions
    ]


def plain_rows(photos: Sequence[Path]) -> list[dict]:
    """The plain search, but through Cutline's text tower: in float32 it takes half an hour."""
    captioner = Captioner(method="gibbs")
    matcher, plain = captioner.method.matcher, plain_twin(captioner)
    plain.embed_texts = matcher.embed_texts  # Embeds no sentence twice, as `--screen 0` does not.
    rows = []
    for vector in captioner.method.see(list(map(captioner.read, photos))):
        before = matcher.sentences_embedded
        text = as_sentence(plain.caption(vector)[0].removeprefix("image of"))
        rows.append({"text": text, "sentences": matcher.sentences_embedded - before})
    return rows


def cached_rows(cache: Path, name: str, photos: Sequence[Path]) -> list[dict]:
    """Saved after every batch, so that a stopped run goes on from there."""
    cache.mkdir(parents=True, exist_ok=True)
    path = cache / f"{name}.json"
    rows = json.loads(path.read_text()) if path.exists() else {}
    missing = [photo for photo in photos if photo.name not in rows]
    size = 1 if name == "plain" else 7
    for batch in (missing[at : at + size] for at in range(0, len(missing), size)):
        made = (
            plain_rows(batch) if name == "plain" else caption_rows(Captioner(**RUNS[name]), batch)
        )
        rows |= {photo.name: row for photo, row in zip(batch, made, strict=True)}
        path.write_text(json.dumps(rows, indent=1))
    return [rows[photo.name] for photo in photos]


def judge_cosine(args: argparse.Namespace) -> None:
    captioner = Captioner(method="gibbs")
    images = captioner.method.see(list(map(captioner.read, args.photos)))
    for name in ["plain", *(args.runs or ["gibbs", "progressive", "hmc"])]:
        rows = cached_rows(args.cache, name, args.photos)
        vectors = captioner.method.matcher.embed_texts([f"image of {row['text']}" for row in rows])
        cosines = (vectors * images).sum(1).tolist()
        sentences = fmean(row["sentences"] for row in rows)
        print(f"{name}: cosine {fmean(cosines):.4f}, {sentences:.0f} sentences an image")
        for row, cosine in zip(rows, cosines, strict=True):
            print(f"  {cosine:.4f} {row['text']}", flush=True)


def judge_coco(args: argparse.Namespace) -> None:
    photos = sorted((args.coco / "images").glob("*.jpg"))[args.first :: 5][: args.images]
    for name in args.runs or ["gibbs", "grounded", "draft", "from-draft"]:
        rows = cached_rows(args.cache, name, photos)
        scores = cutline.evaluate(
            {photo.name: row["text"] for photo, row in zip(photos, rows, strict=True)},
            args.coco / "captions.json",
            metrics=["CIDEr", "CHAIR"],
            instances=args.coco / "instances.json",
            synonyms=args.coco / "synonyms.txt",
        )
        figures = ", ".join(f"{metric} {score:.1f}" for metric, score in scores.items())
        sentences = fmean(row["sentences"] for row in rows)
        print(f"{name}: {len(rows)} images, {figures}, {sentences:.0f} sentences", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    commands = parser.add_subparsers(required=True)
    runs = {"clip": time_clip, "siglip": time_siglip, "cosine": judge_cosine, "coco": judge_coco}
    clip, siglip, cosine, coco = (commands.add_parser(name) for name in runs)
    for command, run in zip((clip, siglip, cosine, coco), runs.values(), strict=True):
        command.set_defaults(run=run)
    for command in (clip, siglip):
        command.add_argument("--device", default="cpu")
    for command in (cosine, coco):
        command.add_argument("cache", type=Path)
    for command in (siglip, cosine):
        command.add_argument("photos", type=Path, nargs="+")
    for command in (siglip, cosine, coco):
        command.add_argument("--runs", nargs="+", choices=RUNS)
    clip.add_argument("--lm", default=DEFAULT_MASKED_LM)
    clip.add_argument("--images", type=int, default=1)
    clip.add_argument("--timed-sweeps", type=int, default=2, help="of the float32 runs")
    coco.add_argument("coco", type=Path)
    coco.add_argument("--first", type=int, default=0, help="1 to 4 give photos to tune on")
    coco.add_argument("--images", type=int)
    args = parser.parse_args()
    with torch.no_grad():
        args.run(args)


if __name__ == "__main__":
    main()
