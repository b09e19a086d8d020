"""The full training runs, each timed and then scored by `cutline.evaluate`.

python -m benchmarks.training DATA RUN -o DIR [--split test]

DATA holds `flickr8k`, `coco` and `corpus`. A model that is already in DIR is only scored. The time
includes any features that were not cached yet.
"""

import argparse
import tempfile
import time
from pathlib import Path

import torch

import cutline
from cutline.datasets import find_image_files, read_captions, texts_by_image
from cutline.models.library import matcher_for
from cutline.options import Options
from cutline.search.rules import Rules
from cutline.training.data import Captioned, read_splits
from cutline.training.distilling import teach
from cutline.training.features import content_keys, image_features
from cutline.training.model import DESCRIPTION, TrainedModel

RUNS = {
    "lstm": {"arch": "lstm"},
    "conditioned-lstm": {"arch": "conditioned-lstm"},
    "attention": {"arch": "attention"},
    "transformer": {},
    "text-only": {"text_only": True},
    "student": {"distill": "polish"},
}


def learn(args: argparse.Namespace) -> None:
    source = args.data / ("corpus/coco.txt" if args.run == "text-only" else "flickr8k")
    with tempfile.TemporaryDirectory() as scratch:
        if args.run == "student":  # It gets the photos without their captions.
            photos, source = list(read_splits(source, None, print).train), Path(scratch)
            for photo in photos[: args.unlabelled]:
                (source / photo.name).symlink_to(photo.resolve())
        wall, processor = time.perf_counter(), time.process_time()
        cutline.train(source, args.output, epochs=args.epochs, **RUNS[args.run])
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(f"trained in {wall:.0f} s, with {processor:.0f} s of processor time")


def judged_images(args: argparse.Namespace) -> Captioned:
    if args.run == "text-only" and args.split == "test":
        records = read_captions(args.data / "coco/captions.json")
        files = find_image_files(records, args.data / "coco")
        return {files[image]: texts for image, texts in texts_by_image(records).items()}
    images: Captioned = getattr(read_splits(args.data / "flickr8k", None, print), args.split)
    return dict(list(images.items())[: args.judged])


def report(name: str, captions: dict[Path, str], references: Captioned) -> None:
    scores = cutline.evaluate(
        {path.name: text for path, text in captions.items()},
        {path.name: texts for path, texts in references.items()},
    )
    print(f"{name}, {len(captions)} images:", *(f"{x} {scores[x]:.1f}" for x in scores), sep="  ")
    for path, text in list(captions.items())[:8]:
        print(f"  {path.name}: {text}")


def cost_ratio(model: Path, files: list[Path]) -> float:
    """The processor time to caption prepared photos, over the time only to embed them, in turns."""
    captioner = cutline.Captioner(model=model)
    photos, matcher = list(map(captioner.read, files)), matcher_for(captioner.options)
    captioner.caption_photos(photos[:2])
    captioning = embedding = 0.0
    for start in range(0, len(photos), captioner.method.batch_size):
        batch = photos[start : start + captioner.method.batch_size]
        started = time.process_time()
        matcher.embed_images(torch.stack([photo.pixels for photo in batch]))
        embedded = time.process_time()
        captioner.caption_photos(batch)
        embedding += embedded - started
        captioning += time.process_time() - embedded
    return captioning / embedding


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", choices=RUNS)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--split", choices=("validation", "test"), default="validation")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--unlabelled", type=int, help="the student's photos (default: all)")
    parser.add_argument("--judged", type=int, help="Flickr8k photos to score (default: all)")
    args = parser.parse_args()
    if not (args.output / DESCRIPTION).exists():
        learn(args)

    references, model = judged_images(args), TrainedModel.load(args.output)
    encoder, options = model.load_encoder(), Options(model=str(args.output))
    files, features = image_features(encoder, content_keys(list(references), print), print)
    writer = model.writer(Rules(options))
    texts = [each[0].text for x in features.split(128) for each in writer(model.inputs(x), options)]
    report(args.run, dict(zip(files, texts, strict=True)), references)
    if args.run == "student":
        print(f"the student costs {cost_ratio(args.output, files[:64]):.2f} times the embedding")
        taught = teach(Options(), files, encoder, print)
        report("teacher", {file: texts[0] for file, texts in taught.items()}, references)


if __name__ == "__main__":
    main()
